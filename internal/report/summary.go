package report

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/ledger"
	"compressor/internal/store"
)

// A Summary is one session in a list.
type Summary struct {
	Agent   string           `json:"agent"`
	ID      string           `json:"id"`
	Key     string           `json:"key"`
	Kind    chat.SessionKind `json:"kind"`
	Current bool             `json:"current"` // no later session has taken its key
	Updated int64            `json:"updated"` // Unix ms
	Figures
}

// Figures say how large a session is and what it costs. Shares run from 0 to 1.
type Figures struct {
	Model    string `json:"model"`
	Messages int    `json:"messages"`
	History  int    `json:"historyTokens"` // all that was ever said
	Tokens   int    `json:"tokens"`        // what is sent of it now

	// Budget is the part of the model's window that the host leaves for
	// history, and Share the part of that in use. Both are 0 before the first turn.
	Budget int     `json:"budget"`
	Share  float64 `json:"share"`

	RulesLeftOut int `json:"rulesLeftOut"` // that the checkpoint had no room for

	Requests int      `json:"requests"`
	CacheHit *float64 `json:"cacheHit"` // of the input that the provider reported, if it did
	Saving   float64  `json:"saving"`   // see [ledger.Bill.Saving]

	// Cost is the estimated bill for history, in uncached tokens.
	Cost        float64 `json:"cost"`
	BuiltinCost float64 `json:"builtinCost"`
}

// Sessions lists every agent's sessions, the most recently used first. If some
// cannot be read, it returns the rest along with the error.
//
// Figures need all of a session's index, which is too slow for a long list. So
// they are kept in the catalog, and only sessions that have changed are opened.
func Sessions(ctx context.Context, e *engine.Engine) ([]Summary, error) {
	all, err := e.Store.List()
	out := make([]Summary, len(all))
	for i, l := range all {
		if out[i] = summaryOf(l, all[:i]); json.Unmarshal(l.Figures, &out[i].Figures) == nil {
			continue
		}
		err = errors.Join(err, e.Glance(ctx, l.Ref, func(s *engine.Session) error {
			out[i].Figures, _ = measure(s)
			kept, _ := json.Marshal(out[i].Figures) // all its numbers are finite
			_ = s.SetFigures(kept)                  // on a full disk they are worked out each time
			return nil
		}))
	}
	return out, err
}

func summaryOf(s store.Listing, later []store.Listing) Summary {
	succeeds := func(other store.Listing) bool { return other.Agent == s.Agent && other.Key == s.Key && s.Key != "" }
	return Summary{
		Agent: s.Agent, ID: s.ID, Key: s.Key, Kind: chat.SessionKindOf(s.Key),
		Current: !slices.ContainsFunc(later, succeeds), Updated: s.Updated,
	}
}

func measure(s *engine.Session) (Figures, ledger.Bill) {
	messages, last := s.Graph.Messages, s.LastTurn()
	bill := s.Bill()
	f := Figures{Messages: len(messages), Tokens: last.Tokens, Budget: last.Budget, Requests: len(bill.Requests), Saving: bill.Saving()}
	f.Cost, f.BuiltinCost, f.RulesLeftOut = bill.Ours.Cost, bill.Builtin.Cost, s.Epoch.Kept.RulesLeftOut
	for at, m := range messages {
		if f.History += m.Tokens + m.Saved; at >= last.At {
			f.Tokens += m.Tokens
		}
		if m.Origin == chat.Model && m.Model != "" {
			f.Model = m.Model
		}
	}
	if f.Budget > 0 {
		f.Share = float64(f.Tokens) / float64(f.Budget)
	}
	if r := bill.Reported; r.Sent > 0 {
		f.CacheHit = new(float64(r.CacheRead) / float64(r.Sent))
	}
	return f, bill
}
