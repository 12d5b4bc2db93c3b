package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"compressor/graph"
	"compressor/internal/backup"
	"compressor/internal/chat"
	"compressor/internal/tombstone"
	"compressor/internal/vault"
)

// ErrExists reports an import of a session that is stored already.
var ErrExists = errors.New("the session is stored already")

// Export returns all that is held of a session and cannot be derived from the rest.
func (e *Engine) Export(ctx context.Context, ref Ref) (out *backup.Session, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		out = &backup.Session{
			Agent: s.Agent, Head: s.head, Tombstones: s.tombstones,
			State: vault.State{Epoch: s.epoch, Turns: slices.Clone(s.turns), Pins: slices.Clone(s.Pins), Notes: s.Notes},
		}
		for _, m := range s.Graph.Messages {
			out.Messages = append(out.Messages, *m)
		}
		return s.vault.EachOriginal(ctx, s.head.ID, func(scope vault.Scope, o vault.Original) error {
			out.Originals = append(out.Originals, backup.Original{Conversation: scope.Conversation, Original: o})
			return nil
		})
	})
	return out, err
}

// FromTranscript returns a transcript as a session of an agent. The same
// messages always get the same name.
func FromTranscript(agent string, messages []chat.Message, skipHeartbeats bool) *backup.Session {
	b, sum := &backup.Session{Agent: agent}, sha256.New()
	for _, m := range messages {
		if m.Heartbeat && !skipHeartbeats {
			m.Origin = chat.Program
		}
		b.Messages = append(b.Messages, graph.Message{Message: m})
		fmt.Fprintln(sum, m.Role, m.Time, len(m.Text), m.Text, m.Calls)
	}
	name := fmt.Sprintf("%x", sum.Sum(nil)[:4])
	b.Head = graph.Head{ID: "import-" + name, Key: "agent:" + agent + ":import:" + name, Position: len(messages)}
	return b
}

// Imported counts what an import has stored.
type Imported struct {
	Agent     string `json:"agent"`
	ID        string `json:"id"`
	Key       string `json:"key"`
	Messages  int    `json:"messages"`
	Forgotten int    `json:"forgotten"` // those of them that are erased, wholly or in part
	Pins      int    `json:"pins"`
	Originals int    `json:"originals"`
}

// Import stores a session. One that is stored already is an [ErrExists] unless
// it may be replaced, and even then keeps its originals. What was forgotten
// here stays forgotten. Progress hears how many messages are done.
func (e *Engine) Import(ctx context.Context, b *backup.Session, replace bool, progress func(int)) (out Imported, err error) {
	err = e.with(ctx, Ref{Agent: b.Agent, ID: b.Head.ID, Key: b.Head.Key}, func(s *session) error {
		if len(s.Graph.Messages)+len(s.Pins) > 0 && !replace {
			return fmt.Errorf("%w: %q", ErrExists, cmp.Or(s.head.Key, s.head.ID))
		}
		const batch = 1000
		s.truncate(0)
		for drafts := range slices.Chunk(b.Messages, batch) {
			if err := ctx.Err(); err != nil {
				return err
			}
			s.extend(drafts)
			progress(len(s.Graph.Messages))
		}
		s.head.Conversation, s.head.Cursor, s.head.Position = b.Head.Conversation, b.Head.Cursor, b.Head.Position
		if err := s.restore(ctx, b); err != nil {
			return err
		}
		out = Imported{Agent: b.Agent, ID: s.head.ID, Key: s.head.Key, Messages: len(b.Messages), Pins: len(s.Pins), Originals: len(b.Originals)}
		for _, m := range s.Graph.Messages {
			if m.Forgotten {
				out.Forgotten++
			}
		}
		return nil
	})
	return out, err
}

// restore writes the vault's part of a backup, and then the graph, so that an
// import that breaks off leaves no session that seems whole.
func (s *session) restore(ctx context.Context, b *backup.Session) error {
	ours := s.tombstones
	for _, t := range b.Tombstones {
		if slices.ContainsFunc(ours, func(o tombstone.Tombstone) bool {
			return o.Since == t.Since && o.Until == t.Until && slices.Equal(o.Phrase, t.Phrase)
		}) {
			continue
		}
		t.Subject = tombstone.Subject(s.head.ID) // a backup has no say over other sessions
		if err := s.vault.Bury(ctx, t); err != nil {
			return err
		}
		s.tombstones = append(s.tombstones, t)
	}
	for _, o := range b.Originals {
		if err := s.vault.Keep(ctx, vault.Scope{Session: s.head.ID, Conversation: o.Conversation}, o.Original); err != nil {
			return err
		}
	}
	if err := errors.Join(s.vault.Reset(ctx, s.scope()), s.vault.Replace(ctx, s.scope(), b.State), s.loadVault(ctx)); err != nil {
		return err
	}
	if len(ours) > 0 {
		if _, err := s.erase(ctx, ours, false); err != nil {
			return err
		}
		if err := errors.Join(s.vault.Scrub(ctx), s.loadVault(ctx)); err != nil {
			return err
		}
	}
	_, err := s.graphs.Save(ctx, &s.head, s.Graph, "")
	return err
}
