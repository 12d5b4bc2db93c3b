package engine

import (
	"slices"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/text"
)

// A Shown is one of the messages that the host would send. It has no id, so it
// is matched to the graph's by its role and its time.
type Shown struct {
	Role string
	Time int64
	Text string // only for a role that the transcript lacks
}

const (
	unmatched = -1
	// unknownSize is the tokens assumed of a message that the host made up,
	// such as the result of an aborted call.
	unknownSize = 50
	// maxSkip is how many stored messages may lie between two that are shown.
	maxSkip = 10_000
)

// A view places the host's messages among the graph's.
type view struct {
	messages   []int // the graph's index of each, or unmatched
	first, end int   // the stretch of the graph that it covers
	sizes      []int // the tokens of each of those, as the host would send it
	preamble   int   // tokens of the host's own messages before first
	ahead      bool  // it ends in talk that the graph lacks
}

// align matches from the newest message back. The graph may be ahead, by the
// current turn, and has what the host hides, such as heartbeats; the host has
// context blocks and summaries of its own.
func align(shown []Shown, messages []graph.Message) view {
	v := view{messages: make([]int, len(shown)), first: len(messages), end: unmatched}
	for i, s := range slices.Backward(shown) {
		v.messages[i] = unmatched
		role := chat.RoleOf(s.Role)
		for at := v.first - 1; role != chat.Other && at >= max(v.first-maxSkip, 0); at-- {
			if messages[at].Time == s.Time && messages[at].Role == role {
				v.messages[i], v.first, v.end = at, at, max(v.end, at+1)
				break
			}
		}
		v.ahead = v.ahead || v.end == unmatched && (role == chat.User || role == chat.Assistant)
	}
	if v.end == unmatched { // the host shows only a summary, or nothing at all
		if len(shown) == 0 { // whatever the graph holds is this turn's own, or was cleared by the host
			v.first = 0
		}
		v.end = v.first
	}

	// The host merges the messages of one user, so a real one counts even if it
	// is not shown. The host's own count towards the message before them.
	v.sizes = make([]int, v.end-v.first)
	for i, m := range messages[v.first:v.end] {
		if m.Origin != chat.Noise {
			v.sizes[i] = m.Tokens
		}
	}
	owner := &v.preamble
	for i, at := range v.messages {
		switch {
		case at != unmatched:
			owner = &v.sizes[at-v.first]
			*owner = messages[at].Tokens
		case shown[i].Text != "":
			*owner += text.Tokens(shown[i].Text) + chat.Framing
		default:
			*owner += unknownSize
		}
	}
	return v
}

// position returns where the graph's messages from at on start in the view.
func (v view) position(at int) int {
	if i := slices.IndexFunc(v.messages, func(m int) bool { return m >= at }); i >= 0 {
		return i
	}
	return len(v.messages)
}
