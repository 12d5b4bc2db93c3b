package report

import (
	"cmp"
	"context"
	"errors"
	"time"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/ledger"
	"compressor/internal/secret"
	"compressor/internal/store"
	"compressor/packer"
)

// A Replay is what the engine would have made of a transcript.
type Replay struct {
	Messages int `json:"messages"`
	// Tokens of the whole history, and of the pack that stands for it.
	HistoryTokens int `json:"historyTokens"`
	PackTokens    int `json:"packTokens"`

	// The pack for one more turn, after a rebuild.
	Checkpoint string   `json:"checkpoint"`
	Tail       []Quoted `json:"tail"`
	Ranked     string   `json:"ranked"`

	Bill  ledger.Bill `json:"bill"`
	Facts Facts       `json:"-"`
}

// Quoted is a message as the pack would quote it.
type Quoted struct {
	Handle int    `json:"handle"`
	Tokens int    `json:"tokens"`
	Quote  string `json:"quote"`
}

// RunReplay plays a transcript turn by turn, as a Gateway with the given budget
// would, and then packs it for a question, which may be empty. Nothing is stored.
// Progress hears how many messages are played, and then for a question how many more are encoded.
func RunReplay(ctx context.Context, e *engine.Engine, messages []chat.Message, ask string, budget int, zone *time.Location, progress func(int)) (Replay, error) {
	var out Replay
	ref := store.Ref{Agent: "main", ID: "replay", Ephemeral: true}
	var p player
	play := func(s *engine.Session) error {
		p = player{Session: s, budget: budget, zone: zone, calls: map[string]chat.Call{}}
		for i, m := range messages {
			progress(i)
			out.HistoryTokens += m.Tokens
			if err := cmp.Or(ctx.Err(), p.play(m)); err != nil {
				return err
			}
		}
		if err := s.Take(p.pending); err != nil {
			return err
		}
		out.Bill, out.Facts = s.Bill(), FactsOf(s)
		return nil
	}
	pack := func(s *engine.Session) error {
		r := p.request(ask)
		r.Force = packer.Asked
		plan := s.Packer().Pack(s.Epoch, r)
		out.Messages, out.PackTokens, out.Checkpoint = r.End, plan.Size, plan.Checkpoint()
		for _, b := range plan.Blocks {
			out.Ranked = b.Text()
		}
		q := packer.NewQuoter(s.Graph, zone, true)
		for at := plan.Tail; at < r.End; at++ {
			out.Tail = append(out.Tail, Quoted{at + 1, s.Graph.Messages[at].Tokens, q.Whole(at).Text})
		}
		return nil
	}
	err := e.With(ctx, ref, play)
	if err == nil && ask != "" {
		err = e.Model.CatchUp(ctx, e.VectorsOf(ref), func(left int) { progress(2*len(messages) - left) })
	}
	if err == nil {
		err = e.With(ctx, ref, pack)
	}
	return out, errors.Join(err, e.Delete(context.WithoutCancel(ctx), ref))
}

// A player stands in for the host.
type player struct {
	*engine.Session
	budget int
	zone   *time.Location
	now    int64

	pending []chat.Message // the turn under way
	size    int            // its tokens
	calls   map[string]chat.Call
}

func (p *player) request(prompt string) packer.Request {
	r := p.NextRequest(time.UnixMilli(p.now).In(p.zone))
	r.Prompt, r.Budget, r.Handles = secret.Mask(prompt), p.Capped(p.budget), true
	return r
}

func (p *player) play(m chat.Message) error {
	p.now = max(p.now, m.Time)
	m.Usage = chat.Usage{Rates: m.Usage.Rates} // its counts tell of the original run, not of this one
	for _, call := range m.Calls {
		p.calls[call.ID] = call
	}
	switch m.Role {
	case chat.User:
		if err := p.Take(p.pending); err != nil {
			return err
		}
		p.pending, p.size = nil, 0
		r := p.request(m.Text)
		plan := p.Packer().Pack(p.Epoch, r)
		if err := p.Adopt(plan, ledger.Turn{At: r.End, Time: p.now, Tokens: plan.Size, Budget: p.budget}); err != nil {
			return err
		}
	case chat.ToolResult:
		// A turn that outgrew the budget when it was recorded is played as it was.
		room := max(p.budget-p.size, p.budget/4)
		result, err := p.Shrink(engine.Arrival{Call: p.calls[m.CallID], Text: m.Text, Room: room, Recall: true}, true)
		if err != nil {
			return err
		}
		m.Text, m.Tokens = result.Text, m.Tokens-result.Before+result.After
	default:
	}
	p.pending, p.size = append(p.pending, m), p.size+m.Tokens
	return nil
}
