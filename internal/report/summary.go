package report

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/ledger"
	"compressor/internal/parallel"
	"compressor/internal/store"
)

// A Summary is one session in a list.
type Summary struct {
	Agent   string           `json:"agent"`
	ID      string           `json:"id"`
	Key     string           `json:"key"`
	Title   string           `json:"title,omitempty"` // that the host shows for the key
	Kind    chat.SessionKind `json:"kind"`
	Current bool             `json:"current"` // no later session has taken its key
	Updated int64            `json:"updated"` // Unix ms
	Figures

	periods []ledger.Period // its bill over time
	ref     store.Ref
}

// Name returns what commands know the session by: its key, or its id once a later one has the key.
func (s Summary) Name() string {
	if !s.Current || s.Key == "" {
		return s.ID
	}
	return s.Key
}

// Heading returns what people know the session by.
func (s Summary) Heading() string {
	name := cmp.Or(s.Title, s.Key, s.ID)
	if !s.Current {
		name += " (ended)"
	}
	return name
}

// Figures say how large a session is and what it costs. Shares run from 0 to 1.
type Figures struct {
	Model    string `json:"model"`
	Messages int    `json:"messages"`
	History  int    `json:"historyTokens"` // all that was said since the last reset
	Tokens   int    `json:"tokens"`        // what the model sees of it now

	// Budget is the part of the model's window that the host leaves for
	// history, and Share the part of that in use. Both are 0 before the first turn.
	Budget int     `json:"budget"`
	Share  float64 `json:"share"`

	RulesLeftOut int      `json:"rulesLeftOut"` // that the checkpoint had no room for
	CacheHit     *float64 `json:"cacheHit"`     // of the input that the provider reported, if it did

	// Tally is the bill of all its conversations, those before a reset included.
	ledger.Tally
	Saving float64 `json:"saving"` // see [ledger.Tally.SavedShare]
}

// An Overview is all that is stored, and what it has cost.
type Overview struct {
	Sessions []Summary `json:"sessions"` // the most recently used first
	Totals
	Troubles []Trouble `json:"troubles"`
}

// Err says what the overview lacks because it could not be read, if anything.
func (o Overview) Err() (err error) {
	for _, t := range o.Troubles {
		if !t.Mended {
			err = errors.Join(err, errors.New(t.What+" "+t.Detail))
		}
	}
	return err
}

// keptFigures are what the catalog holds of a session until it next changes.
// Figures need all of a session's index, which is too slow for a long list.
type keptFigures struct {
	Version int
	Figures Figures
	Periods []ledger.Period
}

// figuresVersion must be raised when figures change their meaning.
const figuresVersion = 1

// OverviewOf lists every agent's sessions. What cannot be read is among the troubles, and the rest is listed all the same.
func OverviewOf(ctx context.Context, e *engine.Engine, now time.Time) Overview {
	var o Overview
	o.Sessions, o.Troubles = list(e)
	errs := make([]error, len(o.Sessions))
	parallel.Each(len(errs), func(i int) { errs[i] = o.Sessions[i].load(ctx, e, now) })
	setTitles(ctx, o.Sessions)

	var readable []Summary
	for i, s := range o.Sessions {
		if errs[i] != nil {
			o.Troubles = append(o.Troubles, unreadableSession(s, errs[i]))
		} else {
			readable = append(readable, s)
		}
	}
	o.Sessions, o.Totals = append([]Summary{}, readable...), totalsOf(readable, now)
	o.Troubles = append(o.Troubles, damageInAll(e.Store)...) // last, as opening a session is what finds its damage
	return o
}

// KeepFigures works out the figures of some sessions that have changed, so that no visitor has to wait for them.
func KeepFigures(ctx context.Context, e *engine.Engine, refs ...store.Ref) {
	for _, ref := range refs {
		_ = (&Summary{ref: ref}).load(ctx, e, time.Now()) // the next list tries again, and reports a failure
	}
}

// load gives a listed session its figures, and opens it only if it has changed since they were kept.
func (s *Summary) load(ctx context.Context, e *engine.Engine, now time.Time) error {
	var kept keptFigures
	data, _ := e.Store.Figures(s.ref) // without them, they are worked out
	if json.Unmarshal(data, &kept) == nil && kept.Version == figuresVersion {
		s.Figures, s.periods = kept.Figures, kept.Periods
		return nil
	}
	return e.Glance(ctx, s.ref, func(session *engine.Session) error {
		s.measure(viewOf(session, "", now))
		data, _ := json.Marshal(keptFigures{figuresVersion, s.Figures, s.periods}) // all its numbers are finite
		_ = session.SetFigures(data)                                               // on a full disk they are worked out each time
		return nil
	})
}

// measure sets the figures, and returns the bills of the present conversation and of those before.
func (s *Summary) measure(v view) (bill ledger.Bill, past []ledger.Period) {
	bill, past = v.Bill(), v.PastBills()
	f := Figures{Messages: len(v.Graph.Messages), Tokens: v.plan.Size, Budget: v.LastTurn().Budget, RulesLeftOut: v.plan.Kept.RulesLeftOut}
	for i := range v.Graph.Messages {
		m := &v.Graph.Messages[i]
		if f.History += m.Tokens + m.Saved; m.Origin == chat.Model && m.Model != "" {
			f.Model = m.Model
		}
	}
	if f.Budget > 0 {
		f.Share = float64(f.Tokens) / float64(f.Budget)
	}
	if r := bill.Reported; r.Sent > 0 {
		f.CacheHit = new(float64(r.CacheRead) / float64(r.Sent))
	}
	s.periods = slices.Concat(past, bill.Periods())
	f.Tally = ledger.Sum(s.periods)
	f.Saving = f.SavedShare()
	s.Figures = f
	return bill, past
}

// list returns the stored sessions without their figures, the most recently used first.
func list(e *engine.Engine) (all []Summary, troubles []Trouble) {
	troubles = []Trouble{}
	agents, err := e.Store.Agents()
	if err != nil {
		troubles = append(troubles, TroubleOf("The state folder", err))
	}
	for _, agent := range agents {
		own, err := listAgent(e, agent)
		if all = append(all, own...); err != nil {
			troubles = append(troubles, unreadableAgent(agent, err))
		}
	}
	slices.SortStableFunc(all, func(a, b Summary) int { return cmp.Compare(b.Updated, a.Updated) })
	return all, troubles
}

func listAgent(e *engine.Engine, agent string) (all []Summary, err error) {
	listings, err := e.Store.List(agent)
	taken := map[string]bool{}
	for _, l := range listings {
		all = append(all, summaryOf(l, l.Key == "" || !taken[l.Key]))
		taken[l.Key] = true
	}
	return all, err
}

func summaryOf(l store.Listing, current bool) Summary {
	return Summary{Agent: l.Agent, ID: l.ID, Key: l.Key, Kind: chat.SessionKindOf(l.Key), Current: current, Updated: l.Updated, ref: l.Ref}
}

// summaryFor returns one session without its figures. One that is not stored counts as current.
func summaryFor(e *engine.Engine, ref store.Ref) Summary {
	if !ref.Ephemeral && ref.ID != "" {
		all, _ := listAgent(e, ref.Agent) // a list that cannot be read fails the opening of the session too
		if i := slices.IndexFunc(all, func(s Summary) bool { return s.ID == ref.ID }); i >= 0 {
			return all[i]
		}
	}
	return summaryOf(store.Listing{Ref: ref}, true)
}

// Heading returns what people know a session by.
func Heading(ctx context.Context, e *engine.Engine, ref store.Ref) string {
	return titled(ctx, e, ref).Heading()
}

// titled is summaryFor with the title.
func titled(ctx context.Context, e *engine.Engine, ref store.Ref) Summary {
	own := []Summary{summaryFor(e, ref)}
	setTitles(ctx, own)
	return own[0]
}

// Orders names the orders that [Sort] knows, the default first.
func Orders() []string {
	return []string{"used", "name", "billed", "cost", "saved", "messages", "tokens"}
}

// Sort puts sessions in one of the [Orders]: names from A on, and figures from the largest.
func Sort(all []Summary, order string) {
	slices.SortStableFunc(all, func(a, b Summary) int {
		switch order {
		case "name":
			return cmp.Compare(strings.ToLower(a.Heading()), strings.ToLower(b.Heading()))
		case "billed":
			return cmp.Compare(b.Billed, a.Billed)
		case "cost":
			return cmp.Or(cmp.Compare(b.Dollars, a.Dollars), cmp.Compare(b.Cost, a.Cost))
		case "saved":
			return cmp.Or(cmp.Compare(b.BuiltinDollars-b.Dollars, a.BuiltinDollars-a.Dollars), cmp.Compare(b.BuiltinCost-b.Cost, a.BuiltinCost-a.Cost))
		case "messages":
			return b.Messages - a.Messages
		case "tokens":
			return b.Tokens - a.Tokens
		}
		return cmp.Compare(b.Updated, a.Updated)
	})
}
