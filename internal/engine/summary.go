package engine

// A bill needs every message of its session, which is too slow for a list of
// them all. So each agent's folder has a file of the figures, and only sessions
// that have changed are read again. The janitor keeps it fresh. It holds no
// name or text, and may be lost.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/ledger"
	"compressor/internal/tombstone"
	"compressor/internal/vault"
)

const figuresFile = "figures.json"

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

	Requests int      `json:"requests"`
	CacheHit *float64 `json:"cacheHit"` // of the input that the provider reported, if it did
	Saving   float64  `json:"saving"`   // see [ledger.Bill.Saving]

	// Cost is the estimated bill for history, in uncached tokens.
	Cost        float64 `json:"cost"`
	BuiltinCost float64 `json:"builtinCost"`
}

// stamped figures hold for as long as their session gives the same stamp.
type stamped struct {
	Stamp string
	Figures
}

// Sessions lists every agent's sessions, the most recently used first.
func (e *Engine) Sessions(ctx context.Context) ([]Summary, error) {
	all, err := e.list(ctx)
	if err != nil {
		return nil, err
	}
	out, byAgent := make([]Summary, len(all)), map[string][]int{}
	for i, s := range all {
		out[i], byAgent[s.agent] = summaryOf(s, all[:i]), append(byAgent[s.agent], i)
	}
	for agent, rows := range byAgent {
		a := e.agentAt(e.agentDir(Ref{Agent: agent}))
		known, fresh := readFigures(a.path(figuresFile)), map[string]stamped{}
		for _, i := range rows {
			name := tombstone.Subject(all[i].ID)
			err := a.retry(ctx, func(st *stores) (err error) {
				fresh[name], err = e.figures(ctx, st, all[i], known[name])
				return err
			})
			if err := errors.Join(err, ctx.Err()); err != nil {
				return nil, err
			}
			out[i].Figures = fresh[name].Figures
		}
		if !maps.Equal(known, fresh) {
			if err := writeFigures(a.path(figuresFile), fresh); err != nil {
				e.log.Warn("keeping the sessions' figures", "error", err)
			}
		}
	}
	return out, nil
}

func summaryOf(s stored, later []stored) Summary {
	succeeds := func(other stored) bool { return other.agent == s.agent && other.Key == s.Key && s.Key != "" }
	return Summary{
		Agent: s.agent, ID: s.ID, Key: s.Key, Kind: chat.SessionKindOf(s.Key),
		Current: !slices.ContainsFunc(later, succeeds), Updated: s.Updated,
	}
}

// figures returns known if it still holds, and else measures the session, in memory if it is there.
func (e *Engine) figures(ctx context.Context, st *stores, head stored, known stamped) (stamped, error) {
	scope := vault.Scope{Session: head.ID, Conversation: head.Conversation}
	last, err := st.vault.LastTurn(ctx, scope)
	stamp := fmt.Sprint(head.Version, head.Updated, last)
	if err != nil || stamp == known.Stamp {
		return known, err
	}
	e.mu.Lock()
	slot := e.slots[Ref{Agent: head.agent, ID: head.ID}]
	e.mu.Unlock()
	if slot != nil && slot.mu.TryLock() {
		if s := slot.session; s != nil && s.head.Version == head.Version && s.lastTurn() == last {
			defer slot.mu.Unlock()
			figures, _ := measure(s.Graph.Messages, s.turns)
			return stamped{stamp, figures}, nil
		}
		slot.mu.Unlock()
	}
	_, g, err := st.graphs.Load(ctx, head.ID)
	if err != nil {
		return stamped{}, err
	}
	state, err := st.vault.Load(ctx, scope)
	figures, _ := measure(g.Messages, state.Turns)
	return stamped{stamp, figures}, err
}

func measure(messages []*graph.Message, turns []ledger.Turn) (Figures, ledger.Bill) {
	bill := ledger.Compare(messages, turns, ledger.Learn("", messages, turns).Prices)
	var last ledger.Turn
	if len(turns) > 0 {
		last = turns[len(turns)-1]
	}
	f := Figures{Messages: len(messages), Tokens: last.Tokens, Budget: last.Budget, Requests: len(bill.Requests), Saving: bill.Saving()}
	f.Cost, f.BuiltinCost = bill.Ours.Cost, bill.Builtin.Cost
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

func (s *session) prices() ledger.Prices { return ledger.Learn("", s.Graph.Messages, s.turns).Prices }

// readFigures returns nothing for a file that is missing or torn.
func readFigures(path string) (known map[string]stamped) {
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &known) != nil {
		return nil
	}
	return known
}

func writeFigures(path string, figures map[string]stamped) error {
	data, err := json.Marshal(figures)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
