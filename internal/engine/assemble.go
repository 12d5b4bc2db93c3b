package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/ledger"
	"compressor/internal/secret"
	"compressor/internal/store"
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
	MidTurn bool   // the turn is under way and has outgrown its plan
	Partial bool   // the host has messages before View

	Retention string // the host's cacheRetention for the model
}

// systemTokens returns the size of System, and that of its last paragraph. Only
// that is ours to bill: the rest is the host's memory section, which any engine sends.
func (t Turn) systemTokens() (all, ours int) {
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
	Stubs      []Stub
	End        int // the number of messages before the turn
	Tokens     int // in the provider's tokens, System included
	Rebuild    packer.Reason
}

// A Block is a message that goes before a position of the view.
type Block struct {
	Before int
	Text   string
}

// Assemble plans a turn's history. The same turn gets the same plan.
func (e *Engine) Assemble(ctx context.Context, ref store.Ref, t Turn) (plan Plan, err error) {
	var refusal error // the feed is kept all the same
	err = e.With(ctx, ref, func(s *Session) error {
		if err := s.ingest(t.Feed); err != nil {
			return err
		}
		v := align(t.View, s.Graph.Messages)
		if refusal = s.refuse(t, v); refusal == nil {
			plan, err = s.assemble(t, v)
		}
		return err
	})
	return plan, cmp.Or(err, refusal)
}

func isReal(m graph.Message) bool { return m.Origin != chat.Noise }

// refuse returns the reason why a turn cannot be planned from its view, if there is one.
func (s *Session) refuse(t Turn, v view) error {
	switch {
	case v.ahead && (t.Feed == nil || t.Feed.More):
		return ErrBehind
	case t.Partial && s.Epoch.Tail < v.first && slices.ContainsFunc(s.Graph.Messages[s.Epoch.Tail:v.first], isReal):
		return ErrPartial
	}
	return nil
}

func (s *Session) assemble(t Turn, v view) (Plan, error) {
	provider := ledger.Learn(t.Model, s.Graph.Messages[:v.end], s.Turns)
	system, ours := t.systemTokens()
	budget := int(float64(t.Budget) / provider.Scale)

	r := s.request(v.first, v.sizes, budget-system, t.Now)
	r.HostPreamble, r.Prompt = v.preamble, secret.Mask(chat.Typed(t.Prompt))
	r.Prices, r.Handles, r.MidTurn = provider.Prices, t.Recall, t.MidTurn
	packed := s.Packer().Pack(s.Epoch, r)

	turn := ledger.Turn{At: v.end, Time: t.Now.UnixMilli(), Tokens: packed.Size + ours, Budget: budget, Retention: t.Retention}
	if end := len(s.Graph.Messages); t.MidTurn && end > v.end+1 { // the turn's earlier requests were billed as they went
		turn.At, turn.Tokens = end, turn.Tokens+s.tokensFrom(v.end)-packed.Saved(v.end, end)
	} else if len(t.View) == 0 && s.LastTurn().At > 0 { // the host has cleared its view, but the earlier turns were still billed
		turn.At = max(len(s.Graph.Messages), s.LastTurn().At)
	}
	plan := Plan{Checkpoint: packed.Checkpoint(), Tokens: int(float64(packed.Size+system) * provider.Scale), Rebuild: packed.Rebuild, End: v.end}
	if packed.Rebuilt {
		plan.Tail, plan.Thinking = v.position(packed.Tail), v.position(packed.At)
	}
	for _, b := range packed.Blocks {
		plan.Blocks = append(plan.Blocks, Block{v.position(b.At), b.Text()})
	}
	for _, stub := range packed.Stubs {
		if at := slices.Index(v.messages, stub.At); at != unmatched {
			plan.Stubs = append(plan.Stubs, Stub{Position: at, Text: stub.Text})
		}
	}
	return plan, s.Adopt(packed, turn)
}
