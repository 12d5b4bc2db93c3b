// Package backup writes a session as JSONL, and reads it back the same.
//
// Each line is an object with one member, which names the record's kind:
//
//	{"session":{"format":1,"agent":"main","id":"9f82","key":"agent:main:main",...}}
//	{"message":{"role":"user","origin":"owner","text":"Never push to main.",...}}
//	{"pin":{...}}  {"original":{...}}  {"turn":{...}}  {"block":{...}}  {"tombstone":{...}}
//	{"notes":{...}}  {"epoch":{...}}
//
// The session comes first. The epoch comes last, so a file that was cut short
// is noticed. [Read] checks all of a backup before it returns any of it.
package backup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/ledger"
	"compressor/internal/notes"
	"compressor/internal/tombstone"
	"compressor/internal/vault"
	"compressor/packer"
)

// Format is the version of the records.
const Format = 1

// A Session is all that cannot be derived of one session.
type Session struct {
	Agent    string
	Head     graph.Head
	Messages []graph.Message // their spans are not written
	vault.State
	Originals  []Original
	Tombstones tombstone.List
}

// An Original belongs to the session's conversation, or to one from before a reset.
type Original struct {
	Conversation string
	vault.Original
}

type record struct {
	Session   *header              `json:"session,omitempty"`
	Message   *message             `json:"message,omitempty"`
	Pin       *packer.Pin          `json:"pin,omitempty"`
	Original  *Original            `json:"original,omitempty"`
	Turn      *ledger.Turn         `json:"turn,omitempty"`
	Block     *packer.Block        `json:"block,omitempty"`
	Tombstone *tombstone.Tombstone `json:"tombstone,omitempty"`
	Notes     *notes.Book          `json:"notes,omitempty"`
	Epoch     *packer.Epoch        `json:"epoch,omitempty"`
}

type header struct {
	Format       int    `json:"format"`
	Agent        string `json:"agent"`
	ID           string `json:"id"`
	Key          string `json:"key"`
	Conversation string `json:"conversation"`
	Cursor       string `json:"cursor"`
	Position     int    `json:"position"`
}

// Write writes a session, a line at a time.
func Write(w io.Writer, s *Session) (err error) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	put := func(r record) {
		if err == nil {
			err = encoder.Encode(r)
		}
	}
	put(record{Session: &header{Format, s.Agent, s.Head.ID, s.Head.Key, s.Head.Conversation, s.Head.Cursor, s.Head.Position}})
	for _, m := range s.Messages {
		put(record{Message: messageOf(m)})
	}
	for _, p := range s.Pins {
		put(record{Pin: &p})
	}
	for _, o := range s.Originals {
		put(record{Original: &o})
	}
	for _, t := range s.Turns {
		put(record{Turn: &t})
	}
	for _, b := range s.Epoch.Blocks {
		put(record{Block: &b})
	}
	for _, t := range s.Tombstones {
		t.Subject = "" // it is this session
		put(record{Tombstone: &t})
	}
	if s.Notes.Spent.Calls > 0 {
		put(record{Notes: &s.Notes})
	}
	put(record{Epoch: &s.Epoch})
	return err
}

var opening = regexp.MustCompile(`^\s*\{\s*"session"\s*:\s*\{[^{}]*"format"\s*:`)

// Is reports whether text opens as a backup does.
func Is(text string) bool { return opening.MatchString(text) }

// Read returns the session in a backup. An error names the line at fault.
func Read(text string) (*Session, error) {
	var (
		s       Session
		ended   bool
		decoder = json.NewDecoder(strings.NewReader(text))
	)
	for {
		rest := strings.TrimLeft(text[decoder.InputOffset():], " \t\r\n")
		if rest == "" {
			break
		}
		var r record
		err := decoder.Decode(&r)
		if err == nil && ended {
			err = errors.New("the backup has ended; import one session at a time")
		} else if err == nil {
			err = s.add(r)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d of the backup: %w", 1+strings.Count(text[:len(text)-len(rest)], "\n"), err)
		}
		ended = r.Epoch != nil
	}
	if !ended {
		return nil, errors.New("the backup is cut short: its last line, the epoch, is missing")
	}
	return &s, s.check()
}

func (s *Session) add(r record) error {
	switch h := r.Session; {
	case (h != nil) != (s.Head.ID == ""):
		return errors.New("a backup opens with its one session record")
	case h != nil && h.Format != Format:
		return fmt.Errorf("it has format %d, and this compressor reads format %d; upgrade the plugin", h.Format, Format)
	case h != nil && (h.ID == "" || h.Agent == ""):
		return errors.New("the session lacks its id or agent")
	case h != nil:
		s.Agent, s.Head = h.Agent, graph.Head{ID: h.ID, Key: h.Key, Conversation: h.Conversation, Cursor: h.Cursor, Position: h.Position}
	case r.Message != nil:
		m, err := r.Message.parse()
		s.Messages = append(s.Messages, m)
		return err
	case r.Pin != nil:
		s.Pins = append(s.Pins, *r.Pin)
	case r.Original != nil:
		s.Originals = append(s.Originals, *r.Original)
	case r.Turn != nil:
		s.Turns = append(s.Turns, *r.Turn)
	case r.Block != nil:
		s.Epoch.Blocks = append(s.Epoch.Blocks, *r.Block)
	case r.Tombstone != nil:
		s.Tombstones = append(s.Tombstones, *r.Tombstone)
	case r.Notes != nil:
		s.Notes = *r.Notes
	case r.Epoch != nil:
		r.Epoch.Blocks = s.Epoch.Blocks
		s.Epoch = *r.Epoch
	default:
		return errors.New("the record is of no known kind")
	}
	return nil
}

// check refuses what the engine would trip over.
func (s *Session) check() error {
	e := s.Epoch
	switch {
	case s.Head.Position < 0 || s.Head.Position > len(s.Messages):
		return fmt.Errorf("the backup has %d of its %d messages", len(s.Messages), s.Head.Position)
	case e.Tail < 0 || e.Tail > e.At || !rising(e.Blocks, func(b packer.Block) int { return b.At }):
		return errors.New("the backup's epoch is damaged")
	case !rising(s.Turns, func(t ledger.Turn) int { return t.At }):
		return errors.New("the backup's turns are out of order")
	case slices.ContainsFunc(s.Pins, func(p packer.Pin) bool { return p.Message < -1 }):
		return errors.New("a pin of the backup is damaged")
	case slices.ContainsFunc(s.Tombstones, func(t tombstone.Tombstone) bool {
		return len(t.Phrase) > 0 && len(t.Phrase) != len(tombstone.Fingerprint("x"))
	}):
		return errors.New("a tombstone of the backup is damaged")
	}
	return nil
}

func rising[T any](list []T, at func(T) int) bool {
	last := -1
	for _, item := range list {
		if at(item) <= last {
			return false
		}
		last = at(item)
	}
	return true
}
