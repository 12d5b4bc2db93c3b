// Package ledger knows what requests cost.
//
// [Learn] finds a model's prices, and corrects our token count, from the usage
// that the host records with each answer. [Compare] estimates a session's bill beside that of
// OpenClaw's built-in engine. Both work from a session's messages and its
// [Turn] records alone.
package ledger

import (
	"cmp"
	"iter"
	"sort"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
)

// A Turn records what was sent of the history before a prompt.
type Turn struct {
	At      int    // the number of messages before the prompt
	Time    int64  // Unix ms
	Tokens  int    // of the checkpoint, the tail, the blocks and our note
	Budget  int    // that the host allowed
	Rebuild string // why it rebuilt, or empty
	// Retention is the host's cacheRetention for the model, or empty if that is not known.
	Retention string
}

// A request is one call of the model, seen from the answer that it gave.
type request struct {
	*graph.Message
	at      int           // the answer's index
	turn    Turn          // zero before the first turn that we assembled
	tokens  int           // by our count, less the host's fixed prompt
	extends bool          // it begins with the request before
	rebuild string        // why the history was rebuilt since that one, if it was
	pause   time.Duration // since the request before
}

// requests yields the requests behind messages[from:].
func requests(messages []graph.Message, turns []Turn, from int) iter.Seq[request] {
	return func(yield func(request) bool) {
		next := sort.Search(len(turns), func(i int) bool { return turns[i].At >= from })
		var (
			r         request
			now, last int64
		)
		for at := from; at < len(messages); at++ {
			for ; next < len(turns) && turns[next].At <= at; next++ {
				r.turn, r.tokens = turns[next], turns[next].Tokens
				r.extends, r.rebuild = r.extends && r.turn.Rebuild == "", cmp.Or(r.rebuild, r.turn.Rebuild)
			}
			m := &messages[at]
			if m.Origin == chat.Model && at > from && messages[at-1].Role != chat.Assistant || m.Usage.Sent() > 0 {
				r.Message, r.at, r.pause = m, at, time.Duration(now-last)*time.Millisecond
				if !yield(r) {
					return
				}
				r.extends, r.rebuild, last = true, "", now
			}
			r.tokens += m.Tokens
			now = max(now, m.Time)
		}
	}
}
