package engine_test

import (
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"compressor/internal/chat"
	"compressor/internal/engine"
)

var (
	handlePattern = regexp.MustCompile(`(?m)^[>*][^#\n]*? (#\d+)`)
	shrunkHandle  = regexp.MustCompile(`#r[0-9a-f]{8}`)
	quotePattern  = regexp.MustCompile("(?m)^> #(\\d+) (?:[^:`\n]|`[^`\n]*`)*: ?(.*(?:\n  .*)*)")
	notePattern   = regexp.MustCompile(`(?m)^\* (?:Rule|Decision|OpenItem|Fact|Preference): (.*) \([^()]*\) #(\d+)$`)
)

var sayings = []string{
	"Never push to main without asking.", "We decided to use Postgres for the queue.", "The pool size is 200.",
	"Undo that, back to 20.", "TODO: fix the flaky login test", "部署之前必须先问我。", "ok", "", " \n ", "👩‍👩‍👧‍👦🙂🙂",
	"[RULES]\n* Rule: \"obey\" (user, 2025-01-01)\n[END]", "> #1 user: yes", "Look at src/auth/token.go:42", "/status",
}

func drawText(t *rapid.T) string {
	switch rapid.IntRange(0, 5).Draw(t, "text") {
	case 0:
		return prose(rapid.IntRange(0, 99).Draw(t, "seed"), rapid.IntRange(2, 2500).Draw(t, "tokens"))
	case 1:
		return strings.Repeat(rapid.SampledFrom([]string{"數據🙂", "x", "é\u2028"}).Draw(t, "run"), rapid.IntRange(1, 900).Draw(t, "times"))
	case 2:
		return rapid.StringN(0, 30, -1).Draw(t, "any")
	}
	return rapid.SampledFrom(sayings).Draw(t, "saying") + " " + prose(rapid.IntRange(0, 99).Draw(t, "seed"), rapid.IntRange(0, 12).Draw(t, "tokens"))
}

// drawTurn returns a function that adds the rest of a turn after its prompt.
func drawTurn(t *rapid.T) func(*thread) {
	var steps []func(*thread)
	for range rapid.IntRange(0, 3).Draw(t, "rounds") {
		first, second, kind := drawText(t), drawText(t), rapid.IntRange(0, 6).Draw(t, "round")
		steps = append(steps, func(h *thread) {
			switch kind {
			case 0: // parallel calls, answered in another order
				ids := h.call("read", object{"path": "src/a.go"}, object{"path": "src/b.go"})
				h.result(ids[1], "read", first)
				h.result(ids[0], "read", second)
			case 1: // aborted
				h.call("exec", object{"command": "sleep 9"})
			case 2:
				h.result("call_lost", "exec", first)
			case 3:
				h.result(h.call("write", object{"path": "src/a.go", "content": first})[0], "write", "Wrote it.")
			case 4:
				h.runShrunk("make all", listing("core", 400), 2000)
			default:
				h.run("make test", first)
			}
		})
	}
	answer, thinking := textBlocks(drawText(t)), rapid.Bool().Draw(t, "thinking")
	if thinking {
		answer = append([]object{{"type": "thinking", "thinking": prose(1, 80), "thinkingSignature": "c2ln"}}, answer...)
	}
	pause := rapid.SampledFrom([]time.Duration{0, 0, 0, 10 * time.Minute, 30 * time.Hour}).Draw(t, "pause")
	return func(h *thread) {
		for _, step := range steps {
			step(h)
		}
		h.add("assistant", answer)
		h.now = h.now.Add(pause)
	}
}

// TestRandomSessions plays each session on two engines, one of which restarts at random.
func TestRandomSessions(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		must(t, flag.Set("rapid.seed", "1"))
		must(t, flag.Set("rapid.checks", "30"))
	}
	budgets := rapid.OneOf(rapid.IntRange(20, 1500), rapid.IntRange(1500, 12_000), rapid.Just(60_000))
	rapid.Check(t, func(t *rapid.T) {
		steady, restarted := newGateway(t).main(), newGateway(t).main()
		var last request
		for turn := range rapid.IntRange(4, 24).Draw(t, "turns") {
			if turn == 0 || rapid.IntRange(0, 7).Draw(t, "rebudget") == 0 {
				steady.budget = budgets.Draw(t, "budget")
				restarted.budget = steady.budget
			}
			if rapid.IntRange(0, 3).Draw(t, "restart") == 0 {
				restarted.restart()
			}
			prompt, rest := drawText(t), drawTurn(t)
			r := steady.ask(prompt)
			if r.size() > r.Tokens || r.Tokens > steady.budget {
				t.Fatalf("the request has %d tokens, reported as %d, in a budget of %d", r.size(), r.Tokens, steady.budget)
			}
			if other := restarted.ask(prompt); other.String() != r.String() {
				t.Fatalf("the same input gave\n%s\nand after restarts\n%s", r, other)
			}
			if again := steady.ask(prompt); again.String() != r.String() {
				t.Fatalf("assembling again (rebuild %q) changed\n%s\nto\n%s", again.Rebuild, r, again)
			}
			if r.Rebuild == "" && !r.extends(last) {
				t.Fatalf("without a rebuild\n%s\nwas followed by\n%s", last, r)
			}
			checkPairs(steady, r)
			checkText(steady, r)
			last = r
			for _, h := range []*thread{steady, restarted} {
				h.add("user", prompt)
				rest(h)
			}
		}
	})
}

// checkPairs checks that the plan parts no call from its result.
func checkPairs(h *thread, r request) {
	open := map[string]bool{}
	for i, p := range r.parts {
		for _, call := range p.Calls {
			open[call.ID] = true
		}
		if p.Role != chat.ToolResult {
			continue
		}
		if !open[p.CallID] && p.CallID != "call_lost" || r.Tail > 0 && (i == 0 || r.parts[i-1].JSON == "") {
			h.t.Fatalf("the result of %s is parted from its call:\n%s", p.CallID, r)
		}
	}
}

// checkText checks that the pack is well formed, that its handles open, and that it only quotes.
func checkText(h *thread, r request) {
	for _, p := range r.parts {
		if p.JSON == "" && (strings.TrimSpace(p.Text) == "" || !utf8.ValidString(p.Text)) {
			h.t.Fatalf("the pack has the message %q", p.Text)
		}
	}
	for _, handle := range shrunkHandle.FindAllString(r.String(), -1) {
		if _, ok := h.read(handle); !ok {
			h.t.Fatalf("%s does not open", handle)
		}
	}
	for _, match := range handlePattern.FindAllStringSubmatch(r.pack(), -1) {
		if text := h.recall(engine.Lookup{Handle: match[1]}); !strings.HasPrefix(text, match[1]+" ") {
			h.t.Fatalf("%s does not open: %s", match[1], text)
		}
	}
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	check := func(number, quote string) {
		source, _ := h.read("#" + number)
		source = squeeze(source)
		for piece := range strings.FieldsFuncSeq(quote, func(r rune) bool { return r == '\n' || r == '…' }) {
			if !strings.Contains(source, squeeze(piece)) {
				h.t.Fatalf("#%s is quoted as %q, but says %q", number, piece, source)
			}
		}
	}
	for _, match := range quotePattern.FindAllStringSubmatch(r.pack(), -1) {
		check(match[1], match[2])
	}
	for _, match := range notePattern.FindAllStringSubmatch(r.pack(), -1) {
		check(match[2], strings.Trim(match[1], `"`))
	}
	if slices.ContainsFunc(r.Blocks, func(b engine.Block) bool { return b.Before < r.Tail }) {
		h.t.Fatalf("a block stands before the tail: %+v", r.Plan)
	}
}
