// Package graph is G_t: a session's messages in SQLite, and the index that is derived from them.
//
// A [Record] is a message with its text. Memory holds no text, only the index:
//
//	[Message]    who wrote it, when, and its size
//	[Span]       a stretch of it that search can find, by its terms
//	[Statement]  a sentence or short message that a checkpoint can quote, with its worth
//	[Step]       a tool call, joined to its result and its file
//
// Start with [Load], or with [Of] for a graph that lives in memory alone. Text
// is fetched by key through [Graph.Record] and [Graph.Quote]. Those return no
// error, so that callers can stay simple: they give empty text, and the owner of
// the graph checks [Graph.Err] before it uses any result.
package graph

import (
	"encoding/binary"
	"math"
	"sort"
	"strings"

	"compressor/internal/chat"
	"compressor/internal/parallel"
	"compressor/internal/store/sqlite"
	"compressor/internal/text"
)

// A Graph is one conversation. It is not safe for concurrent use.
//
// Its parts refer to messages by index. The handle that people and models see
// for Messages[i] is #i+1. Callers must not change the slices.
type Graph struct {
	Messages   []Message
	Spans      []Span
	Statements []Statement

	firstSpan []int32               // of each message, and last the number of spans
	postings  map[text.Term][]int32 // the spans that hold each term, in order
	steps     steps
	names     map[string]string // see intern

	options      Options
	db           *sqlite.Conn // nil in memory
	fetched      map[int]*fetched
	fetchedBytes int
	err          error
}

// A Message is what the index knows of a [Record].
type Message struct {
	Time int64 // Unix ms, or 0
	// Tokens is the size of the host's copy. Thinking is its thinking blocks'
	// part of that, and Saved what shrinking took off it.
	Tokens, Thinking, Saved int

	Role      chat.Role
	Origin    chat.Origin
	Outcome   chat.Outcome // of a tool's result, or of the job that a report tells of
	IsProse   bool         // it is a tool's result that reads like a document
	HasCalls  bool
	BrokeOff  bool // it is an answer that ended in an error or was aborted
	Forgotten bool

	CallID  uint32 // a checksum of the id of the call that it answers, or 0
	Speaker string // the sender's name, or the label that opens the text, as in "Ana: hello"
	Model   string
	Usage   chat.Usage
}

// An Extent is a stretch of one of a message's [chat.Passage]s.
type Extent struct {
	Message    int32
	Start, End int32 // offsets into the passage's text
	Passage    uint16
	Origin     chat.Origin // of the passage
}

// Len returns the extent's length in bytes.
func (e Extent) Len() int { return int(e.End - e.Start) }

// Overlap returns the number of bytes that two extents share.
func (e Extent) Overlap(other Extent) int {
	if e.Message != other.Message || e.Passage != other.Passage {
		return 0
	}
	return int(max(min(e.End, other.End)-max(e.Start, other.Start), 0))
}

// Of returns the graph of some messages, which it keeps in memory with their secrets masked. It cannot be changed.
func Of(messages []chat.Message, o Options) *Graph {
	g, records := newGraph(o), make([]Record, len(messages))
	parallel.For(len(messages), func(i int) {
		records[i].Message = messages[i]
		records[i].mask()
	})
	for at, r := range records {
		g.fetched[at] = &fetched{Record: r}
	}
	g.add(g.analyse(records))
	return g
}

func newGraph(o Options) *Graph {
	return &Graph{
		options: o, firstSpan: []int32{0}, postings: map[text.Term][]int32{}, steps: newSteps(),
		names: map[string]string{}, fetched: map[int]*fetched{},
	}
}

// add appends a chunk, which must begin at the graph's end.
func (g *Graph) add(c *chunk) {
	base, calls := int32(len(g.Spans)), c.Steps
	g.Spans = append(g.Spans, c.Spans...)
	g.Statements = append(g.Statements, c.Statements...)
	next := base
	for _, m := range c.Messages {
		at := len(g.Messages)
		for int(next) < len(g.Spans) && int(g.Spans[next].Message) == at {
			next++
		}
		n := 0
		for ; n < len(calls) && calls[n].Call == at; n++ {
			s := &calls[n]
			g.intern(&s.Tool, &s.Path, &s.Dir, &s.Job, &s.Skill)
			s.Target = strings.Clone(s.Target)
		}
		g.intern(&m.Speaker, &m.Model)
		g.Messages, g.firstSpan = append(g.Messages, m), append(g.firstSpan, next)
		g.steps.add(at, m, calls[:n])
		calls = calls[n:]
	}

	packed := c.Postings
	for _, term := range c.Terms {
		list := g.postings[term]
		isNew := len(list) == 0
		list, packed = unpackSpans(list, packed, base)
		if first := &g.Spans[list[0]]; isNew && first.NewTerms < math.MaxUint8 {
			first.NewTerms++
		}
		g.postings[term] = list
	}
}

// intern replaces names by the graph's own copies. A name that was cut from a
// message would keep all of that message in memory.
func (g *Graph) intern(names ...*string) {
	for _, name := range names {
		if *name == "" {
			continue
		}
		own, ok := g.names[*name]
		if !ok {
			own = strings.Clone(*name)
			g.names[own] = own
		}
		*name = own
	}
}

// unpackSpans appends one term's spans from a chunk's postings, and returns the rest of those.
func unpackSpans(list []int32, packed []byte, base int32) ([]int32, []byte) {
	for span := base - 1; ; {
		gap, size := uint64(packed[0]), 1
		if gap >= 0x80 {
			gap, size = binary.Uvarint(packed)
		}
		if packed = packed[size:]; gap == 0 {
			return list, packed
		}
		span += int32(gap)
		list = append(list, span)
	}
}

// SpansWith returns the numbers of the spans that hold a term, in order.
func (g *Graph) SpansWith(term text.Term) []int32 { return g.postings[term] }

// FirstSpan returns the number of the first span from a message on.
func (g *Graph) FirstSpan(message int) int { return int(g.firstSpan[message]) }

// FirstStatement returns the index of the first statement from a message on.
func (g *Graph) FirstStatement(message int) int {
	return sort.Search(len(g.Statements), func(i int) bool { return int(g.Statements[i].Message) >= message })
}

// NextPrompt returns the first message in the user's role after at, or limit if there is none before that.
func (g *Graph) NextPrompt(at, limit int) int {
	next := at + 1
	for next < limit && !g.Messages[next].IsPrompt() {
		next++
	}
	return next
}

// LastPrompt returns the last message in the user's role before end, or limit if there is none after that.
func (g *Graph) LastPrompt(end, limit int) int {
	at := end - 1
	for at > limit && !g.Messages[at].IsPrompt() {
		at--
	}
	return max(at, limit)
}

// IsPrompt reports whether the message opens a turn of the conversation.
func (m *Message) IsPrompt() bool { return m.Role == chat.User && m.Origin != chat.Noise }

// OnlyOwnerSpoke reports whether the owner has written, and no guest has.
func (g *Graph) OnlyOwnerSpoke() bool {
	owner := false
	for i := range g.Messages {
		origin := g.Messages[i].Origin
		if origin == chat.Guest {
			return false
		}
		owner = owner || origin == chat.Owner
	}
	return owner
}
