package store

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"compressor/internal/store/sqlite"
)

// Forgetting begins with a tombstone in the catalog. Every transaction on a
// session first applies the tombstones that are new to it, so from then on no
// process can show or store what they cover, even if this one is killed. Forget
// then visits each session, to have that done at once.

// A Forgetting selects what meets all its conditions. It reaches only what has
// been said so far: what is said again afterwards is remembered.
type Forgetting struct {
	Session      Ref       // the zero Ref for every session of every agent
	Since, Until time.Time // zero for no bound
	Phrase       string    // whole words, whatever their case and spacing; empty for whole messages
	DryRun       bool      // only report what would go
}

// WithoutPhrase returns a text with a mark for each occurrence of the phrase.
func (f Forgetting) WithoutPhrase(text string) string {
	return erasePhrases(text, []fingerprint{fingerprintOf(f.Phrase)})
}

// Forgotten reports what went.
type Forgotten struct {
	Sessions []Erased `json:"sessions"`
	SetAside []string `json:"setAside"` // damaged files, which cannot be edited and so go whole
	// Notes counts lines of the daily memory files, which the store itself does not reach.
	Notes int `json:"notes"`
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
	// Times holds the time of each thing that was changed.
	Times []int64 `json:"-"`
	// Said holds the messages as they still are, tools' results aside. Only a dry run sets it.
	Said []Said `json:"-"`
}

// Said is the text of a message, with its calls and its time in Unix ms.
type Said struct {
	Time int64
	Text string
}

func (e *Erased) add(more Erased) {
	e.Messages, e.Originals, e.Pins = e.Messages+more.Messages, e.Originals+more.Originals, e.Pins+more.Pins
	e.Example, e.Times, e.Said = cmp.Or(e.Example, more.Example), append(e.Times, more.Times...), append(e.Said, more.Said...)
}

// Forget removes what f selects from the files' rows and bytes, for good. If it
// fails, running it again finishes the job.
func (st *Store) Forget(ctx context.Context, f Forgetting) (Forgotten, error) {
	out := Forgotten{Sessions: []Erased{}, SetAside: []string{}}
	wanted := Tombstone{Until: math.MaxInt64, Phrase: fingerprintOf(f.Phrase)}
	if f.Phrase != "" && wanted.Phrase == nil {
		return out, errors.New("the phrase is blank")
	}
	if !f.Since.IsZero() {
		wanted.Since = f.Since.UnixMilli()
	}
	if !f.Until.IsZero() {
		wanted.Until = f.Until.UnixMilli()
	}
	agents, err := st.Agents()
	if f.Session.ID != "" {
		agents = []string{f.Session.Agent}
	}
	now := time.Now().UnixMilli()
	if !f.DryRun && len(agents) > 0 {
		err = errors.Join(err, st.warnPlugin(now))
	}
	for _, agent := range agents {
		err = errors.Join(err, st.forgetIn(ctx, st.catalog(agent), f, wanted, now+1, &out))
	}
	if !f.DryRun && len(agents) > 0 {
		for _, erased := range out.Sessions {
			now = max(now, slices.Max(erased.Times))
		}
		err = errors.Join(err, st.warnPlugin(now))
	}
	return out, err
}

// warnPlugin writes the file by which the plugin knows, even without the sidecar,
// that its last plan and the host's messages up to a time may hold forgotten text.
func (st *Store) warnPlugin(until int64) error {
	path := filepath.Join(st.dir, "forgotten")
	if data, err := os.ReadFile(path); err == nil {
		earlier, _ := strconv.ParseInt(strings.TrimSpace(string(data)), 10, 64) // a garbled one is replaced
		until = max(until, earlier)
	}
	return replaceFile(path, []byte(strconv.FormatInt(until, 10)+"\n"))
}

// forgetIn forgets in one agent's sessions. The tombstone that it buries ends now, as it must not cover what is yet to be said.
func (st *Store) forgetIn(ctx context.Context, c *catalog, f Forgetting, wanted Tombstone, now int64, out *Forgotten) error {
	selected := Tombstones{wanted}
	if f.Session.ID != "" {
		var err error
		if selected, err = st.narrow(f.Session, wanted); err != nil {
			return err
		}
	}
	past := slices.Clone(selected)
	for i := range past {
		past[i].Until = min(past[i].Until, now)
	}
	if !f.DryRun {
		if err := c.bury(past...); err != nil {
			return err
		}
	}
	listings, err := st.List(c.agent)
	for _, l := range listings {
		own := slices.DeleteFunc(slices.Clone(selected), func(t Tombstone) bool {
			return t.subject != "" && t.subject != subjectOf(l.ID) && t.subject != subjectOf(l.Key)
		})
		if ctx.Err() != nil {
			return ctx.Err()
		} else if len(own) == 0 {
			continue
		}
		whole := l.ID == f.Session.ID && f.Phrase == "" && f.Since.IsZero() && f.Until.IsZero()
		erased, failure := st.forgetInSession(l.Ref, own, now, whole, f.DryRun)
		if err = errors.Join(err, failure); len(erased.Times) > 0 {
			out.Sessions = append(out.Sessions, erased)
		}
	}
	aside, failure := c.dir.removeSetAside(f.Session.ID, f.DryRun || err != nil)
	out.SetAside = append(out.SetAside, aside...)
	return errors.Join(err, failure)
}

// narrow returns a tombstone for one session alone, and one for its copies. A rewind
// gives a copy a new id under the same key, which other sessions only have at other times.
func (st *Store) narrow(ref Ref, t Tombstone) (narrowed Tombstones, err error) {
	s := st.Session(ref)
	defer s.Close()
	err = s.Transact("", func() error {
		own, copies, messages := t, t, s.Graph.Messages
		own.subject, copies.subject = subjectOf(s.ID), subjectOf(s.Key)
		if narrowed = (Tombstones{own}); len(messages) > 0 && messages[0].Time != 0 && s.Key != "" {
			copies.Since, copies.Until = max(t.Since, messages[0].Time), min(t.Until, messages[len(messages)-1].Time+1)
			narrowed = append(narrowed, copies)
		}
		return nil
	})
	return narrowed, err
}

func (st *Store) forgetInSession(ref Ref, selected Tombstones, now int64, whole, dryRun bool) (out Erased, err error) {
	s := st.Session(ref)
	s.keepsPlace = true
	defer s.Close()
	err = s.Transact("", func() error {
		out = Erased{Agent: ref.Agent, ID: s.ID, Key: s.Key}
		rest := slices.Clone(selected)
		if !dryRun {
			// The transaction has applied the tombstones, which end now. What is
			// left was stamped by a clock that was ahead.
			out.add(s.erased)
			for i := range rest {
				rest[i].Since = max(rest[i].Since, now)
			}
		}
		ahead, err := s.erase(rest, dryRun)
		if out.add(ahead); err != nil || dryRun || len(ahead.Times) == 0 {
			return err
		}
		s.unscrubbed = true
		return s.adoptTombstones(tombstonesAt(ahead.Times, selected[0].Phrase))
	})
	switch {
	case err != nil || dryRun:
		return out, err
	case whole:
		return out, s.remove()
	}
	return out, s.scrub()
}

// tombstonesAt covers some times and little else. Those that lie close together share a tombstone.
func tombstonesAt(times []int64, phrase []byte) (all Tombstones) {
	const near = int64(time.Minute / time.Millisecond)
	for _, t := range slices.Sorted(slices.Values(times)) {
		if n := len(all) - 1; n >= 0 && t < all[n].Until+near {
			all[n].Until = t + 1
		} else {
			all = append(all, Tombstone{Since: t, Until: t + 1, Phrase: phrase})
		}
	}
	return all
}

// Delete removes all that is held of the session, from the files' bytes too, and
// closes it. A feed that is still on its way brings nothing back. It must not be
// called inside a transaction.
func (s *Session) Delete() error {
	if s.ephemeral {
		return s.Close()
	}
	if err := s.catalog.bury(Tombstone{subject: subjectOf(s.ID), Until: time.Now().UnixMilli() + 1}); err != nil {
		return err
	}
	_, err := s.catalog.dir.removeSetAside(s.ID, false)
	return errors.Join(err, s.remove())
}

// remove deletes the session's files. Another process that has them open notices at its next transaction.
func (s *Session) remove() error {
	_ = s.closeFile() // it is to go anyway
	err := s.catalog.dir.locked(func() error {
		return errors.Join(sqlite.Remove(s.path()), sqlite.Remove(s.path()+spareSuffix), sqlite.Remove(s.path()+sparePinsSuffix))
	})
	if err != nil {
		return err
	}
	return s.catalog.unlist(s.ID)
}

// removeSetAside returns the damaged files that may hold text of a session, or
// for an empty id of any. It removes them, unless it is to keep them.
func (f folder) removeSetAside(id string, keep bool) (aside []string, err error) {
	paths, _, err := f.files()
	for _, path := range paths {
		ofAnother := id != "" && filepath.Dir(path) == f.sessions() && !strings.HasPrefix(path, f.sessionFile(id))
		if strings.Contains(filepath.Base(path), sqlite.AsideMark) && !ofAnother {
			if aside = append(aside, path); !keep {
				err = errors.Join(err, os.Remove(path))
			}
		}
	}
	return aside, err
}
