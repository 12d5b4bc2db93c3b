package engine

import (
	"cmp"
	"context"
	"slices"

	"compressor/graph"
	"compressor/internal/ledger"
	"compressor/internal/rank"
	"compressor/internal/tombstone"
	"compressor/internal/vault"
	"compressor/packer"
)

// A session is one conversation in memory, as its stores have it.
type session struct {
	packer.Session
	*stores
	head  graph.Head
	epoch packer.Epoch
	turns []ledger.Turn

	tombstones tombstone.List // all of which have been applied
	changes    int64          // the vault's, when it was last read
}

// refresh returns s if the store still has it so, and else loads the session.
func (e *Engine) refresh(ctx context.Context, st *stores, ref Ref, s *session) (*session, error) {
	if s != nil && s.stores == st && (ref.Key == "" || ref.Key == s.head.Key) {
		head, err := st.graphs.Head(ctx, s.head.ID)
		if err != nil {
			return nil, err
		}
		if head.Version == s.head.Version {
			if changes, err := st.vault.Changes(ctx); err != nil || changes == s.changes {
				return s, err
			}
			return s, s.loadVault(ctx)
		}
	}
	// Tombstones come first: one that is added later is then applied again rather than never.
	head, err := st.graphs.Head(ctx, ref.ID)
	if err != nil {
		return nil, err
	}
	s = &session{Session: packer.Session{Agent: ref.Agent, Settings: e.cfg}, stores: st}
	key := cmp.Or(ref.Key, head.Key)
	if ref.Ephemeral {
		s.tombstones, err = e.storedTombstones(ctx, ref)
	} else {
		s.tombstones, err = st.vault.Tombstones(ctx, ref.ID, key)
	}
	if err != nil {
		return nil, err
	}
	head, g, err := st.graphs.Load(ctx, head.ID)
	if err != nil {
		return nil, err
	}
	s.head = head
	s.head.Key = key
	s.setGraph(g)
	if ref.Ephemeral {
		if err := e.borrowPins(ctx, s); err != nil {
			return nil, err
		}
	}
	return s, s.loadVault(ctx)
}

func (s *session) setGraph(g *graph.Graph) {
	cfg := s.Settings
	s.Graph = g
	s.Index = rank.New(g, rank.Options{Rows: cfg.KMax, Ema: cfg.PoolEma, SpansPerTurn: cfg.ChunksPerTurn, Protect: cfg.ProtectKinds})
}

func (s *session) scope() vault.Scope {
	return vault.Scope{Session: s.head.ID, Conversation: s.head.Conversation}
}

func (s *session) loadVault(ctx context.Context) (err error) {
	if s.changes, err = s.vault.Changes(ctx); err != nil {
		return err
	}
	state, err := s.vault.Load(ctx, s.scope())
	s.epoch, s.turns, s.Pins, s.Notes = state.Epoch, state.Turns, state.Pins, state.Notes
	return err
}

// adopt makes a plan the session's own, and records its turn.
func (s *session) adopt(ctx context.Context, plan packer.Plan, turn ledger.Turn) error {
	turn.Rebuild = string(plan.Rebuild)
	n := len(s.turns)
	for n > 0 && s.turns[n-1].At >= turn.At {
		if n--; s.turns[n].At == turn.At && turn.Rebuild == "" {
			turn.Rebuild = s.turns[n].Rebuild // of a /compact or an abandoned attempt
		}
	}
	fresh := plan.Rebuild != "" || plan.Rebuilt != s.epoch.Rebuilt
	if err := s.vault.SaveTurn(ctx, s.scope(), turn, plan.Epoch, fresh); err != nil {
		return err
	}
	s.epoch, s.turns = plan.Epoch, append(slices.Delete(s.turns, n, len(s.turns)), turn)
	return nil
}

// lastTurn returns the newest turn, or the zero Turn.
func (s *session) lastTurn() ledger.Turn {
	if len(s.turns) == 0 {
		return ledger.Turn{}
	}
	return s.turns[len(s.turns)-1]
}
