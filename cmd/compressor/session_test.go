package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/settings"
	"compressor/internal/store"
)

// A liveRun drives an engine of its own on the store, as a Gateway's sidecar does.
type liveRun struct {
	*engine.Engine
	tb   testing.TB
	ref  store.Ref
	now  time.Time
	view []engine.Shown
	news []engine.Entry
}

func (r *liveRun) must(err error) {
	if r.tb.Helper(); err != nil {
		r.tb.Fatal(err)
	}
}

func useNewStore(tb testing.TB) {
	tb.Helper()
	tb.Setenv("OPENCLAW_STATE_DIR", tb.TempDir())
	tb.Setenv(settings.Env, "{}")
}

func startRun(tb testing.TB, id, key string) *liveRun {
	tb.Helper()
	cfg, err := settings.Load()
	r := &liveRun{Engine: engine.New(cfg, slog.New(slog.DiscardHandler)), tb: tb, ref: store.Ref{Agent: "main", ID: id, Key: key}, now: time.Now().Add(-time.Hour)}
	r.must(err)
	tb.Cleanup(func() { r.must(r.Close()) })
	return r
}

func (r *liveRun) add(role, fields string) {
	r.now = r.now.Add(10 * time.Millisecond)
	r.view = append(r.view, engine.Shown{Role: role, Time: r.now.UnixMilli()})
	r.news = append(r.news, engine.Entry{ID: fmt.Sprint(r.ref.ID, len(r.view)), JSON: fmt.Sprintf(`{"role":%q,"timestamp":%d,%s}`, role, r.now.UnixMilli(), fields)})
}

// ask feeds the engine what is new, and returns its plan for a prompt.
func (r *liveRun) ask(prompt string) engine.Plan {
	from, err := r.Ingest(r.tb.Context(), r.ref, nil)
	r.must(err)
	feed := &engine.Feed{From: from, Cursor: fmt.Sprint(len(r.view)), Entries: r.news}
	plan, err := r.Assemble(r.tb.Context(), r.ref, engine.Turn{Host: engine.Host{Now: r.now, Recall: true}, Feed: feed, View: r.view, Prompt: prompt, Budget: 20_000})
	r.must(err)
	r.news = nil
	return plan
}

func (r *liveRun) turn(prompt string, lines int) {
	const model = `"provider":"anthropic","model":"claude-sonnet-4-5","usage":{"input":3000,"cacheRead":27000},`
	content := func(text string) string {
		data, _ := json.Marshal(text)
		return `"content":` + string(data)
	}
	var log strings.Builder
	for i := range lines {
		fmt.Fprintf(&log, "compiled unit %d of batch %d in %d ms\n", i, len(r.view), i*7%90)
	}
	call, text := chat.Call{ID: fmt.Sprint("c", len(r.view)), Name: "exec", Args: `{"command":"make"}`}, log.String()
	if lines > 1000 {
		shrunk, _, err := r.Shrink(r.tb.Context(), r.ref, engine.Arrival{Call: call, Text: text, Room: 3000, Recall: true})
		r.must(err)
		text = cmp.Or(shrunk, text)
	}
	r.add("user", content(prompt))
	r.add("assistant", model+fmt.Sprintf(`"content":[{"type":"toolCall","id":%q,"name":"exec","arguments":%s}]`, call.ID, call.Args))
	r.add("toolResult", fmt.Sprintf(`"toolCallId":%q,"toolName":"exec",`, call.ID)+content(text))
	r.add("assistant", model+content("It builds."))
}

// playStory fills a new store with a session that has outgrown its budget.
func playStory(t *testing.T) *liveRun {
	t.Helper()
	useNewStore(t)
	r := startRun(t, "9f82a1c", "agent:main:main")
	r.turn("Never push to main without asking.", 2000)
	r.turn("The staging port is 6379. \x1b[2J\u009b```", 5)
	for i := range 20 {
		prompt := fmt.Sprintf("Build step %d.", i)
		r.ask(prompt)
		r.turn(prompt, 100)
	}
	r.ask("")
	return r
}

// expectRun runs a command line, and checks its status and that it prints some texts.
func expectRun(t *testing.T, stdin, line string, status int, wanted ...string) string {
	t.Helper()
	got, stdout, stderr := execute(t, stdin, strings.Fields(line)...)
	for _, want := range append(wanted, "") {
		if got != status || !strings.Contains(stdout+stderr, want) || strings.ContainsAny(stdout+stderr, "\x1b\u009b") {
			t.Fatalf("compressor %s: status %d, want %d and %q with no escape, in:\n%.3000s%s", line, got, status, want, stdout, stderr)
		}
	}
	return stdout
}

func TestLookingChangesNothing(t *testing.T) {
	playStory(t)
	before := expectRun(t, "", "export main", exitOK)
	for _, test := range []struct {
		line   string
		status int
		want   string
	}{
		{"sessions", exitOK, "agent:main:main  private  anthropic/claude-sonnet-4-5  88"},
		{"sessions --over 1", exitFault, "90%"},
		{"sessions --over 100 --json", exitOK, "[]"},
		{"status", exitOK, "fixed prompt"},
		{"status 9f --json", exitOK, `"topic": "Never push`},
		{"status nobody", exitFault, "cannot find the session"},
		{"explain main", exitOK, "why: a standing instruction that nobody has lifted\n    * Rule: \"Never push"},
		{"explain main --json --ask staging", exitOK, `"source": 5`},
		{"search main staging port", exitOK, `#5 user: The staging port is 6379. \u001b[2J`},
		{"search main zeppelin", exitFault, "Nothing"},
		{"search main --open 3", exitOK, "compiled unit 200 of"},
		{"search main --since someday", exitFault, "not a time"},
		{"pin main", exitOK, "rule  #1"},
		{"pin main 999", exitFault, "no message #999"},
		{"pin main 3", exitFault, "does not fit"},
		{"unpin main zeppelin", exitFault, "no pin or rule"},
		{"compact main --dry-run", exitOK, "Tools used: 2"},
		{"compact main --undo", exitFault, "no compaction"},
		{"compact main --undo --dry-run", exitUsage, "undo"},
		{"export main --as markdown", exitOK, "````\nThe staging port"},
		{"export main --as facts", exitOK, `"type": "constraint"`},
		{"export main --as pdf", exitUsage, "choose jsonl"},
		{"config", exitOK, `"recall-0.5"`},
		{"__complete status ma", exitOK, "main\n"},
	} {
		t.Run(test.line, func(t *testing.T) { expectRun(t, "", test.line, test.status, test.want) })
	}
	expectRun(t, "", "export main", exitOK, before)
}

func TestSteeringReachesTheNextRequest(t *testing.T) {
	r := playStory(t)
	for _, step := range []struct {
		line, text string
		held       bool
	}{
		{"pin main Answer in German.", `Pinned: "Answer in German."`, true},
		{"pin main 5", `Pinned: "The staging port`, true},
		{"unpin main german", "German", false},
		{"unpin main 1", `Rule: "Never push`, false},
	} {
		expectRun(t, "", step.line, exitOK)
		if plan := r.ask("Go on."); plan.Rebuild != "changed" || strings.Contains(plan.Checkpoint, step.text) != step.held {
			t.Errorf("after %q: rebuild %q, want %q held: %v, in:\n%s", step.line, plan.Rebuild, step.text, step.held, plan.Checkpoint)
		}
	}
	r.turn("Never push to main without asking.", 1)
	r.ask("")
	expectRun(t, "", "pin main", exitOK, "rule  #89")
}

func TestCompactAndUndo(t *testing.T) {
	r := playStory(t)
	before := r.ask("")
	expectRun(t, "", "compact main --depth brief", exitOK, "Kept 1 rule")
	if plan := r.ask(""); plan.Tokens >= before.Tokens || plan.Rebuild != "" {
		t.Errorf("compacted: %d tokens, rebuild %q; want under %d and none", plan.Tokens, plan.Rebuild, before.Tokens)
	}
	expectRun(t, "", "compact main --undo", exitOK, "is back")
	if plan := r.ask(""); plan.Checkpoint != before.Checkpoint || plan.Tail != before.Tail {
		t.Errorf("undone: %+v, want %+v", plan, before)
	}

	r.turn("Build it once more.", 100)
	r.ask("")
	_, err := r.Compact(t.Context(), r.ref, engine.Compaction{Host: engine.Host{Now: r.now, Recall: true}})
	r.must(err)
	r.view = r.view[r.ask("").Tail:]
	expectRun(t, "", "compact main --undo", exitOK, "Gateway has dropped")
	if _, quoted, _ := strings.Cut(r.ask("Go on.").Checkpoint, "[RESTORED]"); !strings.Contains(quoted, "compiled unit 99") {
		t.Errorf("restored %q, want the dropped results", quoted)
	}
}

func TestBackupImportsToTheSameState(t *testing.T) {
	r := playStory(t)
	expectRun(t, "", "pin main Answer in German.", exitOK)
	expectRun(t, "", "unpin main push", exitOK)
	r.ask("Which staging port?")
	saved, explained := expectRun(t, "", "export main", exitOK, `{"original":`, `{"turn":`), expectRun(t, "", "explain main", exitOK)
	status := expectRun(t, "", "status main", exitOK)
	expectRun(t, saved, "import -", exitFault, "--replace")
	expectRun(t, "", "forget main --phrase 6379 --yes", exitOK)
	expectRun(t, saved, "import - --replace", exitOK, "forgotten")
	expectRun(t, "", "search main --exact 6379", exitFault)

	useNewStore(t)
	torn, _, _ := strings.Cut(saved, `{"epoch"`)
	expectRun(t, torn, "import -", exitFault, "cut short")
	expectRun(t, "", "sessions", exitOK, "No sessions")
	expectRun(t, "\uFEFF"+strings.ReplaceAll(saved, "\n", "\r\n\r\n"), "import -", exitOK, "Messages: 88")
	expectRun(t, "", "export main", exitOK, saved)
	expectRun(t, "", "explain main", exitOK, explained)
	expectRun(t, "", "status main", exitOK, status)
}

// BenchmarkLooking runs each command from cold on 100 sessions and 100,000 messages, 10,000 of them in one.
func BenchmarkLooking(b *testing.B) {
	useNewStore(b)
	for n := range 100 {
		r, turns := startRun(b, fmt.Sprint("id", n), fmt.Sprint("agent:main:s", n)), 228
		if n == 0 {
			turns = 2500
		}
		for i := range turns {
			if r.turn(fmt.Sprintf("Move table orders_%d to shard %d.", i, i%17), 8); i%114 == 113 {
				r.ask("")
			}
		}
		r.ask("")
	}
	for _, line := range []string{"sessions", "status s0", "explain s0 --ask orders_7", "search s0 orders_7"} {
		b.Run(strings.Fields(line)[0], func(b *testing.B) {
			once := func() {
				var out strings.Builder
				if run(b.Context(), strings.Fields(line), nil, &out, &out) != exitOK {
					b.Fatal(out.String())
				}
			}
			for once(); b.Loop(); {
				once()
			}
		})
	}
}
