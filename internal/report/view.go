package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/text"
	"compressor/packer"
)

// A Sight says how much the model sees of a message, and why.
type Sight struct {
	Seen Seen   `json:"seen"`
	Why  string `json:"why"`
}

// Seen is how much of a message is sent.
type Seen string

// The values of Seen, as JSON has them.
const (
	Whole   Seen = "whole"
	Part    Seen = "part"
	None    Seen = "none"
	Unknown Seen = "unknown"
)

// Label says it in words.
func (s Seen) Label() string {
	return map[Seen]string{Whole: "Seen whole", Part: "Seen in part", None: "Not seen", Unknown: "Not known"}[s]
}

func (s Sight) String() string { return s.Seen.Label() + ": " + s.Why + "." }

// A view is what a session's next request holds of its history. Every size and
// every [Sight] in a report comes from one, so that they agree.
type view struct {
	*engine.Session
	plan     packer.Plan
	request  packer.Request
	replaced bool // a later session has taken its key
}

// viewOf returns the view for a prompt. Without one it is the epoch as it stands, unless that cannot be sent.
func viewOf(s *engine.Session, prompt string, now time.Time) view {
	v, p := view{Session: s, request: s.NextRequest(now)}, s.Packer()
	r := &v.request
	r.Prompt, r.MidTurn = prompt, prompt == ""
	for i := range r.Sent {
		if !v.isSendable(r.First + i) {
			r.Sent[i] = 0
		}
	}
	if prompt == "" && r.Force == "" && len(s.Turns) > 0 && s.Epoch.At <= r.End && p.IsCurrent(s.Epoch) {
		v.plan = packer.Plan{Epoch: s.Epoch, Size: p.Size(s.Epoch, *r)}
	} else {
		v.plan = p.Pack(s.Epoch, *r)
	}
	return v
}

// isSendable reports whether the host passes a message on. It keeps back its own
// replies, idle heartbeats and the calls inside a script, but not a typed command.
func (v view) isSendable(at int) bool {
	m := v.Graph.Messages[at]
	if m.Origin == chat.Noise {
		return m.Role == chat.User && strings.HasPrefix(v.Graph.Record(at).Text, "/")
	}
	return m.Role != chat.Other || !m.HasCalls
}

// asSent returns the text of a message in the tail, and why it reads so.
func (v view) asSent(at int) (string, Sight) {
	r, sight := *v.Graph.Record(at), Sight{Whole, "a recent message"}
	stub, hasStub := v.plan.StubOf(at)
	switch saved := text.Counted(r.Saved+stub.Saved, "token"); {
	case hasStub && !strings.Contains(stub.Text, "\n"): // a note, and no shorter copy
		r.Text, sight = stub.Text, Sight{None, "a result that the model has read, and that a long turn then cleared to save room"}
	case hasStub:
		r.Shrunk = stub.Text
		fallthrough
	case r.Shrunk != "":
		r.Text, sight = r.Shrunk, Sight{Part, "a recent result, shortened by " + saved + " when it arrived"}
	case r.Saved > 0:
		sight = Sight{Part, "a recent result, sent " + saved + " shorter than this original"}
	}
	return strings.TrimPrefix(r.WithCalls(), "\n"), sight
}

// lines returns all that is sent, in order.
func (v view) lines() []Line {
	lines, blocks := explained(v.plan.Lines), v.plan.Blocks
	q := packer.NewQuoter(v.Graph, v.request.Now.Location(), true)
	for at := min(v.plan.Tail, v.request.End); at <= v.request.End; at++ {
		for ; len(blocks) > 0 && blocks[0].At <= at; blocks = blocks[1:] {
			lines = append(lines, explained(blocks[0].Lines)...)
		}
		if at < v.request.End && v.isSendable(at) {
			words, sight := v.asSent(at)
			line := lineOf(q.Quote(at, words), sight.Why)
			line.Section, line.Who = packer.Tail, q.Who(at)
			lines = append(lines, line)
		}
	}
	return lines
}

// packed returns the lines of the checkpoint and the blocks that a test admits.
func (v view) packed(admits func(packer.Line) bool) []packer.Line {
	return slices.DeleteFunc(v.plan.Written(), func(l packer.Line) bool { return !admits(l) })
}

// doubt returns what holds for all of the session's messages, if this view is not what a model gets.
func (v view) doubt() *Sight {
	switch {
	case v.replaced:
		return &Sight{None, "a reset or a rewind ended this session, and the chat went on in a new one"}
	case len(v.Turns) == 0 && len(v.Graph.Messages) > 0:
		return &Sight{Unknown, "compressor has assembled no request here; the session was imported, or its runtime keeps a thread of its own, as Codex and Claude Code do"}
	}
	return nil
}

// sight says how much is sent of a message. If some of its words are of interest, it also says whether they are.
func (v view) sight(at int, words string) Sight {
	if doubt := v.doubt(); doubt != nil {
		return *doubt
	}
	sent, sight := v.sentOf(at)
	if sight.Seen == Whole || words == "" {
		return sight
	}
	elsewhere := v.packed(func(l packer.Line) bool { return l.Source > 0 && holds(l.Words, words) })
	switch {
	case holds(sent, words):
		sight.Why += "; it has these words"
	case len(elsewhere) > 0:
		sight.Why += fmt.Sprintf("; the same words are quoted from #%d", elsewhere[0].Source)
	case v.Packer().IsLifted(at, words):
		sight.Why = whyLifted
	case sight.Seen == Part:
		sight.Why += "; these words are left out"
	}
	return sight
}

// sentOf returns all that is sent of a message.
func (v view) sentOf(at int) (string, Sight) {
	if at >= v.plan.Tail && v.isSendable(at) {
		return v.asSent(at)
	}
	lines := v.packed(func(l packer.Line) bool { return l.Source == at+1 })
	if len(lines) == 0 {
		return "", Sight{None, v.whyUnseen(at)}
	}
	whole := v.Graph.Record(at).WithCalls()
	if i := slices.IndexFunc(lines, func(l packer.Line) bool { return holds(l.Words, whole) }); i >= 0 {
		return lines[i].Words, Sight{Whole, quotedIn(lines[i])}
	}
	var sent []string
	for _, l := range lines {
		sent = append(sent, l.Text)
	}
	return strings.Join(sent, ""), Sight{Part, quotedIn(lines[0])}
}

func quotedIn(l packer.Line) string {
	switch {
	case l.Section == packer.Ranked:
		return "recalled for a recent prompt"
	case l.Kind == packer.Quote:
		return "quoted in the checkpoint"
	}
	return "listed in the checkpoint as " + cmp.Or(why(l), "part of the work so far")
}

// holds reports whether a text has some words, however either is spaced.
func holds(all, words string) bool {
	return words != "" && len(all) > 0 && strings.Contains(text.OneLine(all), text.OneLine(words))
}

const whyLifted = "the owner took it out with unpin"

func (v view) whyUnseen(at int) string {
	switch m, r := v.Graph.Messages[at], v.Graph.Record(at); {
	case m.Forgotten && m.Origin == chat.Noise:
		return "the owner had it forgotten"
	case m.Origin == chat.Noise:
		return "commands, heartbeats and OpenClaw's own replies are not kept in view"
	case v.Packer().IsLifted(at, r.Text):
		return whyLifted
	case r.IsNested():
		return "a script made this call, and the model got only what the script returned"
	case m.Origin == chat.Tool:
		return "older tool output leaves at a rebuild; the agent can fetch it again"
	}
	return "the last rebuild gave its room to words more likely to be needed; a prompt on its subject can bring it back, and a pin keeps it"
}
