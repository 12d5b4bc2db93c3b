package store

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"compressor/graph"
	"compressor/internal/chat"
)

// A fork or a rewind gives a copy of a transcript a new session id, and the host
// does not say so. The copy is known by its first entry, which it shares with its source.

// rootOf returns what identifies a transcript's first entry, or "" if nothing does.
func rootOf(first chat.Message) string {
	if first.ID == "" || first.Time == 0 {
		return ""
	}
	return fmt.Sprint(first.ID, "@", first.Time)
}

// Inherit gives a new session the pins and tombstones of the one that also opens
// with first, if any. It leaves out the pins of messages after the first n.
func (s *Session) Inherit(first chat.Message, n int) (err error) {
	root := rootOf(first)
	if root == "" || s.ephemeral {
		return nil
	}
	if s.Source, err = s.catalog.newest("root", root, s.ID); err != nil || s.Source == "" {
		return err
	}
	theirs, err := s.catalog.tombstones(s.Source, "", nil)
	if err != nil {
		return err
	}
	if err := s.adoptTombstones(slices.DeleteFunc(theirs, func(t Tombstone) bool { return t.subject != subjectOf(s.Source) })); err != nil {
		return err
	}
	pins := slices.DeleteFunc(s.pinsOf(s.Source), func(p graph.Pin) bool { return p.Handle > n })
	if len(pins) == 0 {
		return nil
	}
	return s.SetPins(append(pins, s.Pins...))
}

// adoptTombstones makes tombstones apply to this session, which must not yet hold what they cover.
func (s *Session) adoptTombstones(tombstones Tombstones) (err error) {
	for i := range tombstones {
		tombstones[i].subject = subjectOf(s.ID)
	}
	if err := s.catalog.bury(tombstones...); err != nil {
		return err
	}
	s.Tombstones, err = s.currentTombstones()
	s.applied = len(s.Tombstones)
	return err
}

// BorrowPins gives an ephemeral session the pins of the stored one with its key,
// for which it stands in while that one is read from the host.
func (s *Session) BorrowPins() error {
	if s.Key == "" || !exists(string(s.catalog.dir)) {
		return nil
	}
	id, err := s.catalog.newest("key", s.Key, s.ID)
	if err != nil || id == "" {
		return err
	}
	pins := s.pinsOf(id)
	for i := range pins {
		pins[i].Handle = 0 // the messages are numbered differently here
	}
	if len(pins) == 0 {
		return nil
	}
	return s.SetPins(pins)
}

// pinsOf returns the pins of another of the agent's sessions, less what is forgotten in this one.
func (s *Session) pinsOf(id string) []graph.Pin {
	pins, err := peek(s.catalog.dir.sessionFile(id), readPins)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // the other session's trouble must not become this one's
		s.store.log.Warn("reading another session's pins", "error", err)
	}
	pins, _ = s.Tombstones.erasePins(pins, func(int) bool { return false })
	return pins
}
