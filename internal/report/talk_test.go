package report_test

import (
	"cmp"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"compressor/gist/encoder"
	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/report"
	"compressor/internal/settings"
	"compressor/internal/store"
)

// A talk plays the host for one session.
type talk struct {
	*engine.Engine
	t   *testing.T
	ref store.Ref
	now time.Time

	priced       bool // the host knows the model's prices
	conversation string
	view         []engine.Shown
	entries      []engine.Entry
}

func newTalk(t *testing.T) *talk {
	t.Helper()
	t.Setenv("OPENCLAW_STATE_DIR", t.TempDir())
	cfg := settings.Default()
	cfg.StateDir, cfg.Model = t.TempDir(), encoder.Off
	c := &talk{t: t, ref: store.Ref{Agent: "main", ID: "s1", Key: "agent:main:main"}, now: time.Date(2025, 3, 3, 12, 0, 0, 0, time.UTC), priced: true}
	c.Engine = engine.New(cfg, slog.New(slog.DiscardHandler))
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// beside returns a second session on the same engine.
func (c *talk) beside(agent, key string) *talk {
	return &talk{Engine: c.Engine, t: c.t, ref: store.Ref{Agent: agent, ID: "s2", Key: key}, now: c.now, priced: c.priced}
}

// restart puts a new engine on the same files, after fn has had them to itself.
func (c *talk) restart(fn func()) {
	c.must(c.Close())
	fn()
	c.Engine = engine.New(c.Settings, c.Log)
}

func (c *talk) must(err error) {
	if c.t.Helper(); err != nil {
		c.t.Fatal(err)
	}
}

// add appends a message to the transcript, and returns its handle.
func (c *talk) add(role, fields string) int {
	c.now = c.now.Add(time.Second)
	c.view = append(c.view, engine.Shown{Role: role, Time: c.now.UnixMilli()})
	c.entries = append(c.entries, engine.Entry{
		ID: fmt.Sprint(c.ref.ID, c.conversation, len(c.entries)), JSON: fmt.Sprintf(`{"role":%q,"timestamp":%d,%s}`, role, c.now.UnixMilli(), fields),
	})
	return len(c.entries)
}

// answer adds one of the model's, which the host bills at a cent if it knows the prices.
func (c *talk) answer(content string) {
	cost := ""
	if c.priced {
		cost = `,"cost":{"input":0.003,"cacheRead":0.003,"output":0.004}`
	}
	c.add("assistant", `"model":"m","usage":{"input":1000,"cacheRead":10000,"output":200`+cost+`},"content":`+content)
}

func (c *talk) feed() *engine.Feed {
	return &engine.Feed{Restart: true, Conversation: c.conversation, Entries: c.entries}
}

func (c *talk) sync() {
	_, err := c.Ingest(c.t.Context(), c.ref, c.feed())
	c.must(err)
}

func (c *talk) ask(prompt string) int {
	_, err := c.Assemble(c.t.Context(), c.ref, engine.Turn{Host: engine.Host{Now: c.now, Recall: true}, Feed: c.feed(), View: c.view, Prompt: prompt, Budget: 12_000})
	c.must(err)
	return c.add("user", fmt.Sprintf(`"content":%q`, prompt))
}

// turn returns the handle of its prompt.
func (c *talk) turn(prompt, answer string) int {
	handle := c.ask(prompt)
	c.answer(fmt.Sprintf("%q", answer))
	c.sync()
	return handle
}

// read plays a turn that reads a file. It returns the text that the model got of it.
func (c *talk) read(path, output string) string {
	c.ask("Go on.")
	call := chat.Call{ID: fmt.Sprint("c", len(c.entries)), Name: "read", Args: fmt.Sprintf(`{"path":%q}`, path)}
	c.answer(fmt.Sprintf(`[{"type":"toolCall","id":%q,"name":"read","arguments":%s}]`, call.ID, call.Args))
	shorter, _, err := c.Shrink(c.t.Context(), c.ref, engine.Arrival{Call: call, Text: output, Room: 8000, Recall: true})
	c.must(err)
	sent := cmp.Or(shorter, output)
	c.add("toolResult", fmt.Sprintf(`"toolCallId":%q,"toolName":"read","content":%q`, call.ID, sent))
	c.answer(`"Done."`)
	c.sync()
	return sent
}

// work plays enough turns for a rebuild.
func (c *talk) work() {
	for i := range 14 {
		c.read(fmt.Sprint(len(c.entries), ".js"), code(fmt.Sprint("unit", i), 100))
	}
}

func code(word string, lines int) string {
	var b strings.Builder
	for i := range lines {
		fmt.Fprintf(&b, "%s[%d] = load(key, %d);\n", word, i, i*7%90)
	}
	return b.String()
}

func (c *talk) reset() {
	c.conversation, c.view, c.entries = fmt.Sprint("reset", c.now.Unix()), nil, nil
	c.sync()
}

func (c *talk) overview() report.Overview { return report.OverviewOf(c.t.Context(), c.Engine, c.now) }

func (c *talk) status() report.Status {
	status, err := report.StatusOf(c.t.Context(), c.Engine, c.ref, c.now)
	c.must(err)
	return status
}

func (c *talk) explain(ask string) report.Explanation {
	x, err := report.Explain(c.t.Context(), c.Engine, c.ref, ask, c.now)
	c.must(err)
	return x
}

func (c *talk) search(words string, in store.Ref) report.Results {
	results, err := report.Search{Words: words, Session: in, PerPage: 20, Now: c.now}.Run(c.t.Context(), c.Engine)
	c.must(err)
	return results
}

func (c *talk) forget(phrase string) {
	_, err := c.Store.Forget(c.t.Context(), store.Forgetting{Phrase: phrase})
	c.must(err)
}
