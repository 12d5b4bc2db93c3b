package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/ledger"
	"compressor/internal/secret"
	"compressor/internal/text"
	"compressor/packer"
)

// ErrBehind reports a turn whose newest messages have not been taken in, so
// that their size is unknown. Nothing was planned.
var ErrBehind = errors.New("the host shows messages that its transcript has not given yet")

// ErrPartial reports a partial view that starts after the epoch's tail. The feed
// was taken in; the caller asks again with all the host's messages.
var ErrPartial = errors.New("the view starts after the epoch's tail")

// Host is the Gateway's side of a call.
type Host struct {
	Now    time.Time // in the user's zone
	Model  string    // "provider/model", if known
	Recall bool      // the model can call the recall tool
}

// A Turn asks what the model should see before a prompt.
type Turn struct {
	Host
	Feed    *Feed   // to take in first, if any
	View    []Shown // the end of the host's messages
	Prompt  string
	Budget  int    // in the provider's tokens, for the plan and System
	System  string // what the plugin adds to the system prompt
	Further bool   // the turn is under way and has outgrown its plan
	Partial bool   // the host has messages before View
}

// systemTokens returns the size of System, and that of its last paragraph. Only
// that is ours to bill: the rest is the host's memory section, which any engine sends.
func (t Turn) systemTokens() (all, note int) {
	if t.System == "" {
		return 0, 0
	}
	last := t.System[max(strings.LastIndex(t.System, "\n\n"), 0):]
	return text.Tokens(t.System) + chat.Framing, text.Tokens(last) + chat.Framing
}

// A Plan is the checkpoint, then the view from Tail on with the blocks put in.
type Plan struct {
	Checkpoint string
	Tail       int
	Thinking   int // messages before this position lose their thinking
	Blocks     []Block
	Tokens     int // in the provider's tokens, System included
	Rebuild    packer.Reason
}

// A Block is a message that goes before a position of the view.
type Block struct {
	Before int
	Text   string
}

// Assemble plans a turn's history. The same turn gets the same plan.
func (e *Engine) Assemble(ctx context.Context, ref Ref, t Turn) (plan Plan, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		if _, err := s.ingest(ctx, t.Feed, ""); err != nil {
			return err
		}
		plan, err = s.assemble(ctx, t)
		return err
	})
	return plan, err
}

func isReal(m *graph.Message) bool { return m.Origin != chat.Noise }

func (s *session) assemble(ctx context.Context, t Turn) (Plan, error) {
	v := align(t.View, s.Graph.Messages)
	if v.ahead && (t.Feed == nil || t.Feed.More) {
		return Plan{}, ErrBehind
	}
	if t.Partial && s.epoch.Tail < v.first && slices.ContainsFunc(s.Graph.Messages[s.epoch.Tail:v.first], isReal) {
		return Plan{}, ErrPartial
	}
	provider := ledger.Learn(t.Model, s.Graph.Messages[:v.end], s.turns)
	system, note := t.systemTokens()
	budget := int(float64(t.Budget) / provider.Scale)
	if len(t.View) == 0 {
		// Whatever the graph holds is this turn's own, or was cleared by the host.
		var pins packer.Plan
		if len(s.Pins) > 0 {
			pins = s.Pack(packer.Epoch{}, packer.Request{Budget: budget - system, Now: t.Now})
		}
		plan := Plan{Checkpoint: pins.Checkpoint, Tokens: pins.Size + system}
		return plan, s.adopt(ctx, packer.Plan{}, ledger.Turn{Time: t.Now.UnixMilli(), Tokens: pins.Size + note, Budget: budget})
	}

	r := s.withoutForgotten(packer.Request{
		First: v.first, End: v.end, Sizes: v.sizes, Lead: v.lead,
		Prompt: secret.Mask(chat.Typed(t.Prompt)), Budget: budget - system, Now: t.Now,
		Prices: provider.Prices, Handles: t.Recall, Further: t.Further,
	})
	packed := s.Pack(s.epoch, r)
	if r.First > v.first && !packed.Rebuilt { // the history was rewritten, and only forgotten messages precede
		r.Force = packer.Changed
		packed = s.Pack(s.epoch, r)
	}
	if err := s.adopt(ctx, packed, ledger.Turn{At: v.end, Time: t.Now.UnixMilli(), Tokens: packed.Size + note, Budget: budget}); err != nil {
		return Plan{}, err
	}

	plan := Plan{Checkpoint: packed.Checkpoint, Tokens: int(float64(packed.Size+system) * provider.Scale), Rebuild: packed.Rebuild}
	if packed.Rebuilt {
		plan.Tail, plan.Thinking = v.position(packed.Tail), v.position(packed.At)
	}
	for _, b := range packed.Blocks {
		plan.Blocks = append(plan.Blocks, Block{v.position(b.At), b.Text})
	}
	return plan, nil
}
