package engine

// Forgetting has three steps. A tombstone goes into the vault, from where every
// process applies it to all that it takes in from then on. Each session that it
// names is then rewritten. Last, the files are cleared of the old bytes.
//
// The tombstone comes first so that a call that is under way elsewhere either
// ends before the rewriting starts, or sees the tombstone as it ends.

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/db"
	"compressor/internal/text"
	"compressor/internal/tombstone"
	"compressor/internal/vault"
	"compressor/packer"
)

// A Forgetting selects what meets all its conditions. It reaches only what has
// been said so far: what is said again afterwards is remembered.
type Forgetting struct {
	Session      Ref       // the zero Ref for every session of every agent
	Since, Until time.Time // zero for no bound
	Phrase       string    // whatever its case and spacing; empty for whole messages
	DryRun       bool      // only report what would go
}

// Forgotten reports what went.
type Forgotten struct {
	Sessions []Erased `json:"sessions"`
	SetAside []string `json:"setAside"` // damaged files, which cannot be edited and so go whole
}

// Erased counts what was changed or removed of one session.
type Erased struct {
	Agent     string `json:"agent"`
	ID        string `json:"id"`
	Key       string `json:"key"`
	Messages  int    `json:"messages"`
	Originals int    `json:"originals"`
	Pins      int    `json:"pins"`
	Example   string `json:"-"` // the start of the first of the messages
}

// Forget removes what f selects from the stores and their files' bytes, for
// good. If it fails, running it again finishes the job.
func (e *Engine) Forget(ctx context.Context, f Forgetting) (Forgotten, error) {
	out := Forgotten{Sessions: []Erased{}, SetAside: []string{}}
	t := tombstone.Tombstone{Until: time.Now().UnixMilli() + 1, Phrase: tombstone.Fingerprint(f.Phrase)}
	if f.Phrase != "" && t.Phrase == nil {
		return out, errors.New("the phrase is blank")
	}
	if !f.Since.IsZero() {
		t.Since = f.Since.UnixMilli()
	}
	if !f.Until.IsZero() {
		t.Until = min(t.Until, f.Until.UnixMilli())
	}
	dirs, err := agentsIn(e.cfg.StateDir)
	if err != nil {
		return out, err
	}
	for _, name := range slices.Sorted(maps.Keys(dirs)) {
		if f.Session.ID != "" && f.Session.Agent != name {
			continue
		}
		var erased []Erased
		a := e.agentAt(dirs[name])
		err := a.retry(ctx, func(st *stores) (err error) {
			erased, err = e.forget(ctx, st, name, t, f)
			return err
		})
		if err == nil && !f.DryRun {
			err = a.scrub(ctx)
		}
		aside, asideErr := a.removeSetAside(f.DryRun || err != nil)
		out.Sessions, out.SetAside = append(out.Sessions, erased...), append(out.SetAside, aside...)
		if err := errors.Join(err, asideErr); err != nil {
			return out, err
		}
	}
	return out, nil
}

// forget buries a tombstone in one agent's vault, and applies it.
func (e *Engine) forget(ctx context.Context, st *stores, agent string, t tombstone.Tombstone, f Forgetting) ([]Erased, error) {
	tombstones := tombstone.List{t}
	if f.Session.ID != "" {
		s, err := e.refresh(ctx, st, f.Session, nil)
		if err != nil {
			return nil, err
		}
		tombstones = s.narrow(t)
	}
	for _, t := range tombstones {
		if !f.DryRun {
			if err := st.vault.Bury(ctx, t); err != nil {
				return nil, err
			}
		}
	}
	refs, err := st.sessions(ctx, agent)
	if err != nil {
		return nil, err
	}
	var all []Erased
	for _, ref := range refs {
		own := slices.DeleteFunc(slices.Clone(tombstones), func(t tombstone.Tombstone) bool { return !t.Names(ref.ID, ref.Key) })
		if err := ctx.Err(); err != nil {
			return nil, err
		} else if len(own) == 0 {
			continue
		}
		erased, err := e.eraseFrom(ctx, st, ref, own, f.DryRun)
		if err != nil {
			return nil, err
		}
		if erased.Messages+erased.Originals+erased.Pins > 0 {
			all = append(all, erased)
		}
	}
	if !f.DryRun && f.Session.ID != "" && f.Phrase == "" && f.Since.IsZero() && f.Until.IsZero() {
		return all, st.delete(ctx, f.Session.ID)
	}
	return all, nil
}

// eraseFrom applies tombstones to a session, which may be in use meanwhile.
func (e *Engine) eraseFrom(ctx context.Context, st *stores, ref Ref, tombstones tombstone.List, dryRun bool) (Erased, error) {
	for {
		s, err := e.refresh(ctx, st, ref, nil)
		if err != nil {
			return Erased{}, err
		}
		if erased, err := s.erase(ctx, tombstones, dryRun); !errors.Is(err, graph.ErrStale) || ctx.Err() != nil {
			return erased, err
		}
	}
}

// narrow returns t for this session alone, and for its copies. A rewind gives a
// copy a new id under the same key, which other sessions only have at other times.
func (s *session) narrow(t tombstone.Tombstone) tombstone.List {
	own, copies, messages := t, t, s.Graph.Messages
	own.Subject, copies.Subject = tombstone.Subject(s.head.ID), tombstone.Subject(s.head.Key)
	if len(messages) == 0 || messages[0].Time == 0 || s.head.Key == "" {
		return tombstone.List{own}
	}
	copies.Since, copies.Until = max(t.Since, messages[0].Time), min(t.Until, messages[len(messages)-1].Time+1)
	return tombstone.List{own, copies}
}

// sessions lists those that either store holds anything of.
func (st *stores) sessions(ctx context.Context, agent string) ([]Ref, error) {
	heads, headsErr := st.graphs.Heads(ctx)
	ids, idsErr := st.vault.SessionIDs(ctx)
	var refs []Ref
	listed := map[string]bool{}
	for _, h := range heads {
		refs, listed[h.ID] = append(refs, Ref{Agent: agent, ID: h.ID, Key: h.Key}), true
	}
	for _, id := range ids {
		if !listed[id] {
			refs = append(refs, Ref{Agent: agent, ID: id})
		}
	}
	return refs, errors.Join(headsErr, idsErr)
}

// erase rewrites a session without what some tombstones cover.
func (s *session) erase(ctx context.Context, tombstones tombstone.List, dryRun bool) (out Erased, err error) {
	const exampleBytes = 80
	out = Erased{Agent: s.Agent, ID: s.head.ID, Key: s.head.Key}
	var (
		messages = s.Graph.Messages
		drafts   []graph.Message     // from the first that changes
		results  = map[string]bool{} // handles of those that go whole
	)
	for _, m := range messages {
		draft := *m
		if tombstones.Message(&draft.Message) && (!m.Forgotten || m.Origin != chat.Noise || m.Text != draft.Text) {
			if out.Messages, draft.Forgotten = out.Messages+1, true; out.Example == "" {
				out.Example = strings.Join(strings.Fields(text.Clip(m.Text, exampleBytes)), " ")
			}
		}
		if m.Saved > 0 && tombstones.Covers(m.Time) {
			results[vault.Handle(m.CallID, m.Text)] = true
		}
		if out.Messages > 0 {
			drafts = append(drafts, draft)
		}
	}
	ranges := slices.ContainsFunc(tombstones, func(t tombstone.Tombstone) bool { return len(t.Phrase) == 0 })
	out.Originals, out.Pins, err = s.vault.Erase(ctx, s.head.ID, vault.Erasure{
		Tombstones: tombstones, DryRun: dryRun,
		Original: func(o vault.Original) bool { return results[vault.Handle(o.CallID, o.Text)] },
		// Where the graph has been dropped, there is no telling when a pinned or quoted message was said.
		Pin: func(p packer.Pin) bool {
			return p.Message > len(messages) && ranges || 0 < p.Message && p.Message <= len(messages) && tombstones.Covers(messages[p.Message-1].Time)
		},
		Epoch: out.Messages > 0 || s.lastTurn().At > len(messages) || len(messages) == 0,
	})
	if err != nil || dryRun || out.Messages == 0 {
		return out, err
	}
	s.truncate(len(messages) - len(drafts))
	s.extend(drafts)
	return out, s.graphs.Amend(ctx, &s.head, s.Graph)
}

// heedTombstones applies those that were buried since the session was loaded.
// The call that has just run did not know of them, so it is reported as stale.
func (s *session) heedTombstones(ctx context.Context) error {
	all, err := s.vault.Tombstones(ctx, s.head.ID, s.head.Key)
	if err != nil || len(all) <= len(s.tombstones) {
		return err
	}
	if _, err := s.erase(ctx, all[len(s.tombstones):], false); err != nil {
		return err
	}
	// Whoever forgets clears the logs too, so one that is busy now is no fault.
	_, _ = s.graphs.EmptyLog(ctx), s.vault.EmptyLog(ctx)
	return graph.ErrStale
}

// storedTombstones returns those on the disk that apply to an ephemeral session,
// which may stand in for a stored one. It creates no store.
func (e *Engine) storedTombstones(ctx context.Context, ref Ref) (list tombstone.List, err error) {
	ref.Ephemeral = false
	a := e.agentAt(e.agentDir(ref))
	if _, err := os.Stat(a.path(vaultFile)); err != nil || e.cfg.StateDir == "" {
		return nil, nil
	}
	err = a.retry(ctx, func(st *stores) error {
		list, err = st.vault.Tombstones(ctx, ref.ID, ref.Key)
		return err
	})
	return list, err
}

// Delete removes all that is held of a session, from the files' bytes too. A
// feed that is still on its way brings nothing back.
func (e *Engine) Delete(ctx context.Context, ref Ref) error {
	return e.hold(ctx, ref, func(a *agent, slot *slot) error {
		if slot.session = nil; ref.Ephemeral {
			return a.close()
		}
		err := a.retry(ctx, func(st *stores) error {
			t := tombstone.Tombstone{Subject: tombstone.Subject(ref.ID), Until: time.Now().UnixMilli() + 1}
			return errors.Join(st.vault.Bury(ctx, t), st.delete(ctx, ref.ID))
		})
		if err != nil {
			return err
		}
		_, err = a.removeSetAside(false)
		return errors.Join(err, a.scrub(ctx))
	})
}

func (st *stores) delete(ctx context.Context, id string) error {
	return errors.Join(st.graphs.Delete(ctx, id), st.vault.Delete(ctx, id))
}

// scrub clears the files of the bytes of deleted rows.
func (a *agent) scrub(ctx context.Context) error {
	return a.retry(ctx, func(st *stores) error { return errors.Join(st.graphs.Scrub(ctx), st.vault.Scrub(ctx)) })
}

// removeSetAside returns the damaged files that were set aside, and removes them unless it is to keep them.
func (a *agent) removeSetAside(keep bool) ([]string, error) {
	entries, err := os.ReadDir(a.dir)
	var paths []string
	for _, entry := range entries {
		if path := filepath.Join(a.dir, entry.Name()); strings.Contains(entry.Name(), db.Aside) {
			if paths = append(paths, path); !keep {
				err = errors.Join(err, os.RemoveAll(path))
			}
		}
	}
	return paths, err
}
