package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"compressor/internal/engine"
	"compressor/internal/report"
	"compressor/internal/store"
	"compressor/packer"
)

func (c *talk) expectSight(words string, seen report.Seen, why string) {
	c.t.Helper()
	hits := c.search(words, c.ref).Hits
	if len(hits) == 0 || hits[0].Sight.Seen != seen || !strings.Contains(hits[0].Sight.Why, why) {
		c.t.Fatalf("%q finds %+v, want first one that is seen %s, for %q", words, hits, seen, why)
	}
	source, err := report.Recall(c.t.Context(), c.Engine, c.ref, engine.Lookup{Handle: fmt.Sprint(hits[0].Source), Now: c.now})
	if err != nil || source.Sight.Seen != seen {
		c.t.Errorf("the source of %q has the sight %v, %v; want %s", words, source.Sight, err, seen)
	}
}

func TestEachHitSaysWhetherTheModelSeesIt(t *testing.T) {
	c := newTalk(t)
	c.turn("My passport is in the blue drawer.", "Noted.")
	c.turn("The heron nests by the mill. The otter lives under the weir.", "Noted.")
	c.turn("The spare key is with Rosalind.", "Noted.")
	c.read("air.js", code("zeppelin", 20))
	c.expectSight("zeppelin", report.Whole, "a recent message")
	for _, words := range []string{"otter", "Rosalind"} {
		c.work()
		_, err := c.Unpin(t.Context(), c.ref, words, c.now)
		c.must(err)
	}
	c.turn("Go on.", "Done.")

	c.expectSight("passport", report.Whole, "the checkpoint")
	c.expectSight("heron", report.Part, "it has these words")
	c.expectSight("otter", report.Part, "took it out")
	c.expectSight("Rosalind", report.None, "took it out")
	c.expectSight("unit3", report.None, "older tool output")

	c.beside("main", c.ref.Key).turn("Hello.", "Hello.")
	c.expectSight("passport", report.None, "a reset or a rewind")
	c.reset()
	if results := c.search("passport", c.ref); results.Total > 0 || len(results.Reset) != 1 {
		t.Errorf("after a reset, a search gives %+v", results)
	}
}

func TestNothingIsClaimedOfAnotherRuntimesThread(t *testing.T) {
	c := newTalk(t)
	c.add("user", `"content":"My passport is in the blue drawer."`)
	c.answer(`"Noted."`)
	c.sync()
	c.expectSight("passport", report.Unknown, "Codex")
}

func TestTheTailIsShownAsItIsSent(t *testing.T) {
	c := newTalk(t)
	long := "A list:\n\n" + strings.Repeat("    an indented line\n\n", 100) + "The end."
	c.turn(long, "Noted.")
	c.add("user", `"content":"/compressor status"`)
	c.add("assistant", `"provider":"openclaw","content":"The host's own reply."`)
	original := code("unit", 2000)
	shrunk := c.read("unit.js", original)
	c.add("custom", `"customType":"openclaw.nested-tool.v1","details":{"toolName":"read","toolCallId":"n","input":{"path":"a"},"result":{"content":"A wombat."}}`)
	c.sync()

	var got []string
	for _, l := range c.explain("").Lines {
		got = append(got, l.Words)
	}
	want := []string{long, "Noted.", "/compressor status", "Go on.", `call read {"path":"unit.js"}`, strings.TrimSpace(shrunk), "Done."}
	if shrunk == original || !slices.EqualFunc(got, want, func(a, b string) bool { return strings.TrimSuffix(a, "\n") == b }) {
		t.Errorf("the lines are\n%q, want\n%q", got, want)
	}
	c.expectSight("wombat", report.None, "a script")
	c.expectSight("unit 1000", report.Part, "when it arrived; these words are left out")
}

func TestAClearedResultIsShownAsItsStub(t *testing.T) {
	c := newTalk(t)
	c.ask("Read them all.")
	for i := range 20 {
		c.answer(fmt.Sprintf(`[{"type":"toolCall","id":"c%d","name":"read","arguments":{"path":"%[1]d.js"}}]`, i))
		c.add("toolResult", fmt.Sprintf(`"toolCallId":"c%d","toolName":"read","content":%q`, i, code(fmt.Sprint("unit", i), 100)))
	}
	cleared, err := c.Clear(t.Context(), c.ref, engine.Round{Host: engine.Host{Now: c.now, Recall: true}, Feed: c.feed(), Budget: 12_000})
	if err != nil || len(cleared.Stubs) == 0 {
		t.Fatalf("nothing was cleared: %v", err)
	}
	lines, output := c.explain("").Lines, 0
	for _, stub := range cleared.Stubs {
		if !slices.ContainsFunc(lines, func(l report.Line) bool { return l.Words == stub.Text }) {
			t.Errorf("no line is the stub %q", stub.Text)
		}
	}
	c.expectSight("unit5", report.None, "cleared")
	for _, l := range c.status().Layers {
		if l.Name == "tool output" {
			output = l.Tokens
		}
	}
	if all := c.status().Tokens; output <= 0 || output > all {
		t.Errorf("tool output takes %d of %d tokens", output, all)
	}
}

func TestRulesAreListedFromTheMomentTheyAreSaid(t *testing.T) {
	c := newTalk(t)
	expect := func(want ...string) {
		t.Helper()
		var got []string
		for _, r := range c.explain("").Rules {
			got = append(got, fmt.Sprintf("%s #%d %s", r.Text, r.Source, r.Sight.Seen))
		}
		if !slices.Equal(got, want) {
			t.Errorf("the rules are %q, want %q", got, want)
		}
	}
	const push, german = "Never push to main without asking.", "From now on, always answer in German."
	c.turn(push, "Understood.")
	expect(push + " #1 whole")
	c.work()
	_, err := c.Pin(t.Context(), c.ref, "Round to whole seconds.", c.now)
	c.must(err)
	later := fmt.Sprintf("%s #%d whole", german, c.turn(german, "Verstanden."))
	expect("Round to whole seconds. #0 whole", push+" #1 whole", later)

	_, err = c.Unpin(t.Context(), c.ref, "push", c.now)
	c.must(err)
	expect("Round to whole seconds. #0 whole", later)
	for _, e := range c.status().Episodes {
		if strings.Contains(e.Topic, "push") {
			t.Errorf("the lifted rule is an episode's topic: %+v", e)
		}
	}
}

func TestWhyAnswersForItsOwnQuestion(t *testing.T) {
	c := newTalk(t)
	c.turn("My passport is in the blue drawer.", "Noted.")
	c.work()
	c.read("birds.js", code("birds", 30)+"// The heron nests by the mill.\n"+code("birds", 30))
	c.work()
	c.turn("Where does the heron nest?", "I will look.")
	if x := c.explain(""); !slices.ContainsFunc(x.Lines, func(l report.Line) bool {
		return l.Section == packer.Ranked && strings.Contains(l.Words, "by the mill")
	}) {
		t.Fatalf("the last prompt recalled nothing; it missed %+v", x.Missed)
	}
	if answer := report.ChatWhy(c.explain("")); !strings.Contains(answer, "by the mill") {
		t.Errorf("why says:\n%s", answer)
	}
	if answer := report.ChatWhy(c.explain("Where is my passport?")); strings.Contains(answer, "heron") || !strings.Contains(answer, "#1 `My passport is in the blue drawer.`") {
		t.Errorf("why, of the passport, says:\n%s", answer)
	}
}

func TestSearchKeepsSessionsApart(t *testing.T) {
	c := newTalk(t)
	c.restart(func() { c.Settings.ShareGraphByAgent = true })
	c.read("birds", "A heron, in a file.")
	c.turn("A heron by the mill.", "A mill.")
	c.beside("main", "agent:main:birds").turn("Herons by the weir.", "Noted.")
	for _, tt := range []struct {
		words string
		in    store.Ref
		want  string
		all   bool
	}{
		{"heron", store.Ref{}, "s2#1 s1#5 s1#3", true},
		{"heron", c.ref, "s1#5 s1#3", true},
		{"mill heron", store.Ref{}, "s1#5", true},
		{"weir heron", c.ref, "s1#5 s1#3", false},
		{"weir", c.ref, "", false},
		{"the", store.Ref{}, "", false},
	} {
		var got []string
		results := c.search(tt.words, tt.in)
		for _, h := range results.Hits {
			got = append(got, fmt.Sprintf("%s#%d", h.Session, h.Source))
		}
		if strings.Join(got, " ") != tt.want || results.AllWords != tt.all {
			t.Errorf("%q in %q finds %v, with all words: %t; want %s, %t", tt.words, tt.in.ID, got, results.AllWords, tt.want, tt.all)
		}
	}
}

func TestMark(t *testing.T) {
	for _, tt := range []struct{ text, search, want string }{
		{"The Cafés by the mill.", "the cafe", "The [Cafés] by the mill."},
		{"call refreshSession() in src/auth.ts", "session auth", "call [refreshSession]() in src/[auth].ts"},
		{"打开数据库", "数据", "打开[数][据]库"},
		{"a \xff heron", "heron", "a \xff [heron]"},
		{"Nothing.", "", "Nothing."},
	} {
		var got strings.Builder
		for _, p := range report.Mark(tt.text, tt.search) {
			if p.Match {
				p.Text = "[" + p.Text + "]"
			}
			got.WriteString(p.Text)
		}
		if got.String() != tt.want {
			t.Errorf("Mark(%q, %q) = %q, want %q", tt.text, tt.search, got.String(), tt.want)
		}
	}
}
