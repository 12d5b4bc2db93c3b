package engine_test

// The tests drive the engine as the plugin does: a thread keeps a transcript in
// the host's JSON, feeds it, and applies each plan to its messages.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/settings"
	"compressor/internal/store"
	"compressor/internal/text"
)

const systemNote = "Earlier history may arrive as quoted notes."

var firstDay = time.Date(2025, 3, 3, 9, 0, 0, 0, time.UTC)

// tester is what [testing.T] and rapid's T share.
type tester interface {
	Helper()
	Context() context.Context
	Cleanup(func())
	Errorf(string, ...any)
	Fatalf(string, ...any)
}

type object = map[string]any

// A gateway is an engine on a state folder.
type gateway struct {
	*engine.Engine
	t   tester
	cfg settings.Settings
	log *bytes.Buffer
}

func newGateway(t tester, configure ...func(*settings.Settings)) *gateway {
	dir, err := os.MkdirTemp("", "engine")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	cfg := settings.Default()
	cfg.StateDir = dir
	for _, fn := range configure {
		fn(&cfg)
	}
	return startGateway(t, cfg)
}

func startGateway(t tester, cfg settings.Settings) *gateway {
	g := &gateway{t: t, cfg: cfg, log: &bytes.Buffer{}}
	g.restart()
	t.Cleanup(func() { must(t, g.Close()) })
	return g
}

// restart closes the engine, runs each fn, and starts another.
func (g *gateway) restart(meanwhile ...func()) {
	if g.Engine != nil {
		must(g.t, g.Close())
	}
	for _, fn := range meanwhile {
		fn()
	}
	g.Engine = engine.New(g.cfg, slog.New(slog.NewTextHandler(g.log, nil)))
}

func must(t tester, err error) {
	if t.Helper(); err != nil {
		t.Fatalf("%v", err)
	}
}

// A thread is one of the host's sessions.
type thread struct {
	*gateway
	ref          store.Ref
	conversation string
	generation   int // changes when the host's cursors no longer hold
	entries      []entry
	now          time.Time
	budget       int
	noRecall     bool
}

type entry struct {
	engine.Entry
	role string
	time int64
}

func (g *gateway) thread(id, key string) *thread {
	agent := strings.Split(key, ":")[1]
	return &thread{gateway: g, ref: store.Ref{Agent: agent, ID: id, Key: key}, now: firstDay, budget: 8000}
}

func (g *gateway) main() *thread { return g.thread("session-one", "agent:main:main") }

// fork returns a session that opens with the first n entries of this one.
func (h *thread) fork(id, key string, n int) *thread {
	f := h.thread(id, key)
	f.entries, f.now = slices.Clone(h.entries[:n]), h.now
	return f
}

func (h *thread) add(role string, content any, more ...object) {
	h.now = h.now.Add(time.Second)
	m := object{"role": role, "content": content, "timestamp": h.now.UnixMilli()}
	for _, fields := range more {
		maps.Copy(m, fields)
	}
	h.addRaw(role, toJSON(m))
}

func (h *thread) addRaw(role, source string) {
	id := fmt.Sprint(h.ref.ID, "-", len(h.entries))
	h.entries = append(h.entries, entry{engine.Entry{ID: id, JSON: source}, role, h.now.UnixMilli()})
}

func toJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func textBlocks(text string) []object { return []object{{"type": "text", "text": text}} }

func sentBy(id, name string, owner bool) object {
	return object{"__openclaw": object{"senderId": id, "senderName": name, "senderIsOwner": owner}}
}

func (h *thread) exchange(prompt, answer string, sender ...object) {
	h.add("user", prompt, sender...)
	h.add("assistant", textBlocks(answer))
}

// call adds an assistant message that calls a tool once for each of args, and returns the calls' ids.
func (h *thread) call(tool string, args ...object) (ids []string) {
	var content []object
	for i, a := range args {
		ids = append(ids, fmt.Sprint("call_", len(h.entries), "_", i))
		content = append(content, object{"type": "toolCall", "id": ids[i], "name": tool, "arguments": a})
	}
	h.add("assistant", content)
	return ids
}

func (h *thread) result(id, tool, text string, more ...object) {
	h.add("toolResult", textBlocks(text), append(more, object{"toolCallId": id, "toolName": tool})...)
}

func (h *thread) run(command, output string) {
	h.result(h.call("exec", object{"command": command})[0], "exec", output)
}

// runShrunk is run through the middleware. It returns what the model sees.
func (h *thread) runShrunk(command, output string, room int) string {
	args := object{"command": command}
	id := h.call("exec", args)[0]
	text, _, err := h.Shrink(h.t.Context(), h.ref, engine.Arrival{
		Call: chat.Call{ID: id, Name: "exec", Args: toJSON(args)}, Text: output, Room: room, Recall: !h.noRecall,
	})
	must(h.t, err)
	h.result(id, "exec", cmp.Or(text, output))
	return cmp.Or(text, output)
}

var vocabulary = strings.Fields(`amber basket candle dune ember fjord garden harbour island jasmine kettle lantern meadow
	nectar orchard pebble quarry river saddle timber umbrella valley willow yarn zephyr anchor bridge cellar dolphin engine`)

// prose returns about n tokens that state nothing.
func prose(seed, n int) string {
	r := rand.New(rand.NewPCG(uint64(seed), 1))
	var b strings.Builder
	for i := range n * 3 / 4 {
		b.WriteString(vocabulary[r.IntN(len(vocabulary))])
		if i%9 == 8 {
			b.WriteString(".\n")
		} else {
			b.WriteString(" ")
		}
	}
	return strings.TrimSpace(b.String())
}

func listing(name string, lines int) string {
	var b strings.Builder
	for i := range lines {
		fmt.Fprintf(&b, "compiled %s unit %d of the nightly build in %d ms\n", name, i+1, 10+i*7%90)
	}
	return b.String()
}

// work adds a turn of about n tokens of tool output.
func (h *thread) work(n int) {
	h.add("user", fmt.Sprint("Step ", len(h.entries), ", go on."))
	h.run("cat notes.txt", prose(len(h.entries), n))
	h.add("assistant", textBlocks("Read it."))
}

// evict pushes all that was said out of the tail.
func (h *thread) evict() {
	for range 8 {
		h.work(h.budget / 5)
	}
}

func (h *thread) cursor(n int) string { return fmt.Sprint(h.conversation, "/", h.generation, "/", n) }

// feed returns what the engine lacks.
func (h *thread) feed() (*engine.Feed, error) {
	from, err := h.Ingest(h.t.Context(), h.ref, nil)
	rest, follows := strings.CutPrefix(from, strings.TrimSuffix(h.cursor(0), "0"))
	f := &engine.Feed{From: from, Cursor: h.cursor(len(h.entries)), Restart: !follows, Conversation: h.conversation}
	n, _ := strconv.Atoi(rest)
	for _, e := range h.entries[n:] {
		f.Entries = append(f.Entries, e.Entry)
	}
	return f, err
}

// through gives fn the feed, and again if the engine turns out to be elsewhere.
func (h *thread) through(fn func(*engine.Feed) error) (err error) {
	for range 2 {
		var f *engine.Feed
		if f, err = h.feed(); err == nil {
			err = fn(f)
		}
		if !errors.Is(err, engine.ErrCursor) {
			break
		}
	}
	return err
}

func (h *thread) trySync() error {
	return h.through(func(f *engine.Feed) error {
		_, err := h.Ingest(h.t.Context(), h.ref, f)
		return err
	})
}

func (h *thread) sync() { h.t.Helper(); must(h.t, h.trySync()) }

func (h *thread) host() engine.Host {
	return engine.Host{Now: h.now, Model: "anthropic/claude-sonnet-4-5", Recall: !h.noRecall}
}

func (h *thread) turn(prompt string) engine.Turn {
	t := engine.Turn{Host: h.host(), Prompt: prompt, Budget: h.budget, System: systemNote}
	for _, e := range h.entries {
		t.View = append(t.View, engine.Shown{Role: e.role, Time: e.time})
	}
	return t
}

// A request is what the model sees of the history.
type request struct {
	engine.Plan
	parts []part
}

// A part is one of the host's messages, or with no JSON one of ours.
type part struct {
	chat.Message
	JSON     string
	thinking bool
}

func (h *thread) ask(prompt string) (r request) {
	h.t.Helper()
	must(h.t, h.through(func(f *engine.Feed) (err error) {
		t := h.turn(prompt)
		t.Feed = f
		r.Plan, err = h.Assemble(h.t.Context(), h.ref, t)
		return err
	}))
	ours := func(s string) {
		r.parts = append(r.parts, part{Message: chat.Message{Role: chat.User, Text: s, Tokens: text.Tokens(s) + chat.Framing}})
	}
	if r.Checkpoint != "" {
		ours(r.Checkpoint)
	}
	for i := r.Tail; i <= len(h.entries); i++ {
		for _, b := range r.Blocks {
			if b.Before == i {
				ours(b.Text)
			}
		}
		if i < len(h.entries) {
			m, _ := chat.Parse("", h.entries[i].JSON)
			r.parts = append(r.parts, part{m, h.entries[i].JSON, i >= r.Thinking && m.Thinking > 0})
		}
	}
	return r
}

// lines returns each part as it is sent.
func (r request) lines() (lines []string) {
	for _, p := range r.parts {
		lines = append(lines, fmt.Sprint(cmp.Or(p.JSON, p.Text), " ", p.thinking))
	}
	return lines
}

func (r request) String() string { return strings.Join(r.lines(), "\n") }

// pack returns the text that the engine wrote.
func (r request) pack() string {
	texts := []string{r.Checkpoint}
	for _, b := range r.Blocks {
		texts = append(texts, b.Text)
	}
	return strings.Join(texts, "\n")
}

func (r request) extends(earlier request) bool {
	return len(earlier.parts) <= len(r.parts) && slices.Equal(r.lines()[:len(earlier.parts)], earlier.lines())
}

// size counts the request again, apart from the engine's figure.
func (r request) size() int {
	n := text.Tokens(systemNote) + chat.Framing
	for _, p := range r.parts {
		if n += p.Tokens; !p.thinking {
			n -= p.Thinking
		}
	}
	return n
}

func (h *thread) recall(l engine.Lookup) string {
	h.t.Helper()
	l.Now = h.now
	found, err := h.Recall(h.t.Context(), h.ref, l)
	must(h.t, err)
	return found.Text
}

// read returns the whole text behind a handle, page by page, and whether it opens.
func (h *thread) read(handle string) (text string, ok bool) {
	for page := 1; ; page++ {
		title, body, _ := strings.Cut(h.recall(engine.Lookup{Handle: handle, Page: page}), ":\n")
		if !strings.Contains(title, fmt.Sprint(", page ", page, " of ")) {
			return text, page > 1
		}
		text += body
	}
}

func (h *thread) compact(c engine.Compaction) (out engine.Compacted) {
	h.t.Helper()
	must(h.t, h.through(func(f *engine.Feed) (err error) {
		c.Host, c.Feed = h.host(), f
		out, err = h.Compact(h.t.Context(), h.ref, c)
		return err
	}))
	return out
}

// section returns the lines under one of a checkpoint's headings.
func section(checkpoint, heading string) string {
	_, rest, _ := strings.Cut(checkpoint, "\n["+heading+"]\n")
	body, _, _ := strings.Cut(rest, "\n[")
	return body
}

func wantIn(t tester, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%.3000s", want, text)
		}
	}
}

func wantOut(t tester, text string, unwanted ...string) {
	t.Helper()
	for _, bad := range unwanted {
		if i := strings.Index(text, bad); i >= 0 {
			t.Errorf("%q shows in: %.400q", bad, text[max(i-200, 0):])
		}
	}
}

// inspect runs fn on the thread's session.
func (h *thread) inspect(fn func(*engine.Session) error) {
	h.t.Helper()
	must(h.t, h.With(h.t.Context(), h.ref, fn))
}

func (h *thread) export() (b *store.Backup) {
	h.inspect(func(s *engine.Session) (err error) {
		b, err = s.Export()
		return err
	})
	return b
}

// pin pins a message, or with 0 a typed rule.
func (h *thread) pin(message int, rule string) {
	h.t.Helper()
	if h.sync(); message > 0 {
		rule = fmt.Sprint("#", message)
	}
	_, err := h.Pin(h.t.Context(), h.ref, rule, h.now)
	must(h.t, err)
}

// tidy returns the number of sessions that stay in memory.
func (g *gateway) tidy(now time.Time) int {
	left, err := g.Tidy(now)
	must(g.t, err)
	return left
}
