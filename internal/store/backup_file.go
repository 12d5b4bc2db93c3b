package store

import (
	"cmp"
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
)

// A backup's file is JSONL. Each line is an object with one member, which names the record's kind:
//
//	{"session":{"format":2,"agent":"main","id":"9f82","key":"agent:main:main",...}}
//	{"message":{"role":"user","origin":"owner","text":"Never push to main.",...}}
//	{"pin":{...}}  {"original":{...}}  {"turn":{...}}  {"block":{...}}  {"tombstone":{...}}
//	{"run":{...}}  {"bill":{...}}  {"notes":{...}}  {"epoch":{...}}
//
// The session comes first. The epoch comes last, so a file that was cut short is
// noticed. Format 1 wrote some names with capitals, which decoding ignores.
type backupLine struct {
	Session   *sessionJSON    `json:"session,omitempty"`
	Message   *graph.Record   `json:"message,omitempty"`
	Pin       *pinJSON        `json:"pin,omitempty"`
	Original  *Original       `json:"original,omitempty"`
	Turn      *turnJSON       `json:"turn,omitempty"`
	Block     json.RawMessage `json:"block,omitempty"`
	Tombstone *Tombstone      `json:"tombstone,omitempty"`
	Run       *ledger.Run     `json:"run,omitempty"`
	Bill      *pastBill       `json:"bill,omitempty"`
	Notes     *notes.Book     `json:"notes,omitempty"`
	Epoch     json.RawMessage `json:"epoch,omitempty"`
}

type sessionJSON struct {
	Format       int    `json:"format"`
	Agent        string `json:"agent"`
	ID           string `json:"id"`
	Key          string `json:"key"`
	Conversation string `json:"conversation"`
	Cursor       string `json:"cursor"`
	Position     int    `json:"position"`
}

type pinJSON struct {
	Kind   graph.PinKind `json:"kind"`
	Text   string        `json:"text"`
	Time   int64         `json:"time"`
	Handle int           `json:"message"`
}

type turnJSON struct {
	At      int    `json:"at"`
	Time    int64  `json:"time"`
	Tokens  int    `json:"tokens"`
	Budget  int    `json:"budget"`
	Rebuild string `json:"rebuild"`

	Retention string `json:"retention,omitempty"`
}

// Write writes the backup, a line at a time.
func (b *Backup) Write(w io.Writer) (err error) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	put := func(line backupLine) {
		if err == nil {
			err = encoder.Encode(line)
		}
	}
	put(backupLine{Session: &sessionJSON{Format, b.Agent, b.Head.ID, b.Head.Key, b.Head.Conversation, b.Head.Cursor, b.Head.Position}})
	for _, m := range b.Messages {
		put(backupLine{Message: &m})
	}
	for _, p := range b.Pins {
		put(backupLine{Pin: new(pinJSON(p))})
	}
	for _, o := range b.Originals {
		put(backupLine{Original: &o})
	}
	for _, t := range b.Turns {
		put(backupLine{Turn: new(turnJSON(t))})
	}
	for _, block := range b.Blocks {
		put(backupLine{Block: block})
	}
	for _, t := range b.Tombstones {
		put(backupLine{Tombstone: &t})
	}
	for _, run := range b.runs {
		put(backupLine{Run: &run})
	}
	for _, bill := range b.bills {
		put(backupLine{Bill: &bill})
	}
	if b.Notes.Spent.Calls > 0 {
		put(backupLine{Notes: &b.Notes})
	}
	put(backupLine{Epoch: json.RawMessage(cmp.Or(string(b.Checkpoint), "{}"))})
	return err
}

var backupOpening = regexp.MustCompile(`^\s*\{\s*"session"\s*:\s*\{[^{}]*"format"\s*:`)

// IsBackup reports whether text opens as a backup does.
func IsBackup(text string) bool { return backupOpening.MatchString(text) }

// ReadBackup checks all of a backup before it returns any of it. An error names the line at fault.
func ReadBackup(text string) (*Backup, error) {
	var (
		b       Backup
		format  int
		ended   bool
		decoder = json.NewDecoder(strings.NewReader(text))
	)
	for {
		rest := strings.TrimLeft(text[decoder.InputOffset():], " \t\r\n")
		if rest == "" {
			break
		}
		var line backupLine
		err := decoder.Decode(&line)
		if err == nil && ended {
			err = errors.New("the backup has ended; import one session at a time")
		} else if err == nil {
			err = b.add(line)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d of the backup: %w", 1+strings.Count(text[:len(text)-len(rest)], "\n"), err)
		}
		if ended = line.Epoch != nil; line.Session != nil {
			format = line.Session.Format
		}
	}
	if !ended {
		return nil, errors.New("the backup is cut short: its last line, the epoch, is missing")
	}
	if format < Format { // the session rebuilds once instead
		b.Checkpoint, b.Blocks = nil, nil
	}
	return &b, b.check()
}

func (b *Backup) add(line backupLine) error {
	switch h := line.Session; {
	case (h != nil) != (b.Head.ID == ""):
		return errors.New("a backup opens with its one session record")
	case h != nil && (h.Format < 1 || h.Format > Format):
		return fmt.Errorf("it has format %d, and this compressor reads up to format %d; upgrade the plugin", h.Format, Format)
	case h != nil && (h.ID == "" || h.Agent == ""):
		return errors.New("the session lacks its id or agent")
	case h != nil:
		b.Agent, b.Head = h.Agent, Head{ID: h.ID, Key: h.Key, Conversation: h.Conversation, Cursor: h.Cursor, Position: h.Position}
	case line.Message != nil:
		b.Messages = append(b.Messages, *line.Message)
	case line.Pin != nil && line.Pin.Kind == "":
		b.Pins = append(b.Pins, pinOfFormat1(line.Pin.Text, line.Pin.Time, line.Pin.Handle))
	case line.Pin != nil:
		b.Pins = append(b.Pins, graph.Pin(*line.Pin))
	case line.Original != nil:
		b.Originals = append(b.Originals, *line.Original)
	case line.Turn != nil:
		b.Turns = append(b.Turns, ledger.Turn(*line.Turn))
	case line.Block != nil:
		b.Blocks = append(b.Blocks, line.Block)
	case line.Tombstone != nil:
		b.Tombstones = append(b.Tombstones, *line.Tombstone)
	case line.Run != nil:
		b.runs = append(b.runs, *line.Run)
	case line.Bill != nil:
		b.bills = append(b.bills, *line.Bill)
	case line.Notes != nil:
		b.Notes = *line.Notes
	case line.Epoch != nil:
		b.Checkpoint = line.Epoch
	default:
		return errors.New("the record is of no known kind")
	}
	return nil
}

// check refuses what the engine would trip over.
func (b *Backup) check() error {
	const maxRunRequests = 10_000 // a bill has an entry for each
	kinds := []graph.PinKind{graph.Pinned, graph.Lifted, graph.Focus}
	last := -1
	for _, t := range b.Turns {
		if t.At <= last {
			return errors.New("the backup's turns are out of order")
		}
		last = t.At
	}
	switch {
	case b.Head.Position < 0 || b.Head.Position > len(b.Messages):
		return fmt.Errorf("the backup has %d of its %d messages", len(b.Messages), b.Head.Position)
	case slices.ContainsFunc(b.Pins, func(p graph.Pin) bool { return p.Handle < 0 || !slices.Contains(kinds, p.Kind) }):
		return errors.New("a pin of the backup is damaged")
	case slices.ContainsFunc(b.runs, func(r ledger.Run) bool { return r.Requests > maxRunRequests }):
		return errors.New("a run of the backup is damaged")
	case slices.ContainsFunc(b.Tombstones, func(t Tombstone) bool { return len(t.Phrase) > 0 && !fingerprint(t.Phrase).isValid() }):
		return errors.New("a tombstone of the backup is damaged")
	}
	return nil
}
