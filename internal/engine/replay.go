package engine

import (
	"context"
	"time"

	"compressor/internal/chat"
	"compressor/internal/ledger"
	"compressor/internal/secret"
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

// Replay plays a transcript turn by turn, as a Gateway with the given budget
// would, and then packs it for a question, which may be empty. Nothing is stored.
// Progress hears how many messages are done.
func (e *Engine) Replay(ctx context.Context, messages []chat.Message, ask string, budget int, zone *time.Location, progress func(int)) (Replay, error) {
	var out Replay
	ref := Ref{Agent: "main", ID: "replay", Ephemeral: true}
	err := e.with(ctx, ref, func(s *session) error {
		p := player{session: s, budget: budget, zone: zone, calls: map[string]chat.Call{}}
		for i, m := range messages {
			progress(i)
			out.HistoryTokens += m.Tokens
			if err := p.play(ctx, m); err != nil {
				return err
			}
		}
		if err := s.take(ctx, p.pending); err != nil {
			return err
		}
		out.Bill, out.Facts = ledger.Compare(s.Graph.Messages, s.turns, s.prices()), s.facts()

		r := p.request(ask)
		r.Force = packer.Asked
		plan := s.Pack(s.epoch, r)
		out.Messages, out.PackTokens, out.Checkpoint = r.End, plan.Size, plan.Checkpoint
		for _, b := range plan.Blocks {
			out.Ranked = b.Text
		}
		q := packer.Quoter{Graph: s.Graph, Zone: zone, Handles: true}
		for at := plan.Tail; at < r.End; at++ {
			out.Tail = append(out.Tail, Quoted{at + 1, s.Graph.Messages[at].Tokens, q.Whole(at)})
		}
		return nil
	})
	if err != nil {
		return Replay{}, err
	}
	return out, e.Delete(ctx, ref)
}

// A player stands in for the host.
type player struct {
	*session
	budget int
	zone   *time.Location
	now    int64

	pending []chat.Message // the turn under way
	size    int            // its tokens
	calls   map[string]chat.Call
}

func (p *player) request(prompt string) packer.Request {
	r := p.unseen()
	r.Prompt, r.Budget, r.Handles = secret.Mask(prompt), p.budget-p.size, true
	r.Now, r.Prices = time.UnixMilli(p.now).In(p.zone), p.prices()
	return r
}

func (p *player) play(ctx context.Context, m chat.Message) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p.now = max(p.now, m.Time)
	m.Usage = chat.Usage{} // it tells of the original run, not of this one
	for _, call := range m.Calls {
		p.calls[call.ID] = call
	}
	switch m.Role {
	case chat.User:
		if err := p.take(ctx, p.pending); err != nil {
			return err
		}
		p.pending, p.size = nil, 0
		r := p.request(m.Text)
		plan := p.Pack(p.epoch, r)
		if err := p.adopt(ctx, plan, ledger.Turn{At: r.End, Time: p.now, Tokens: plan.Size, Budget: p.budget}); err != nil {
			return err
		}
	case chat.ToolResult:
		// A turn that outgrew the budget when it was recorded is played as it was.
		room := max(p.budget-p.size, p.budget/4)
		result, err := p.shrink(ctx, Arrival{Call: p.calls[m.CallID], Text: m.Text, Room: room, Recall: true}, true)
		if err != nil {
			return err
		}
		m.Text, m.Tokens = result.Text, m.Tokens-result.Before+result.After
	default:
	}
	p.pending, p.size = append(p.pending, m), p.size+m.Tokens
	return nil
}
