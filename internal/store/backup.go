package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/ledger"
	"compressor/internal/notes"
	"compressor/internal/secret"
)

// ErrExists reports an import of a session that is stored already.
var ErrExists = errors.New("the session is stored already")

// A Backup is all that is held of one session, but for its index.
type Backup struct {
	Agent      string
	Head       Head
	Messages   []graph.Record
	Pins       []graph.Pin
	Originals  []Original
	Turns      []ledger.Turn
	Tombstones Tombstones
	Notes      notes.Book
	// The epoch, as its documents.
	Checkpoint json.RawMessage
	Blocks     []json.RawMessage

	runs  []ledger.Run
	bills []pastBill
}

// Export returns the session's backup.
func (s *Session) Export() (*Backup, error) {
	b := &Backup{Agent: s.Agent, Head: s.Head, Pins: slices.Clone(s.Pins), Turns: slices.Clone(s.Turns), Tombstones: s.Tombstones}
	for _, r := range s.Graph.Records(0, len(s.Graph.Messages)) {
		b.Messages = append(b.Messages, r)
	}
	b.runs, b.bills = decodeAll[ledger.Run](s, Runs), decodeAll[pastBill](s, pastBills)
	var errs [4]error
	errs[0] = s.EachOriginal(func(o Original) error {
		b.Originals = append(b.Originals, o)
		return nil
	})
	b.Notes, errs[1] = s.Notes()
	_, errs[2] = s.Document(Checkpoint, &b.Checkpoint)
	b.Blocks, errs[3] = s.Documents(Block)
	return b, cmp.Or(errs[:]...)
}

// BackupOf returns a transcript as a session of an agent. The same messages always get the same name.
func BackupOf(agent string, messages []chat.Message, skipHeartbeats bool) *Backup {
	b, sum := &Backup{Agent: agent}, sha256.New()
	for _, m := range messages {
		b.Messages = append(b.Messages, RecordOf(m, skipHeartbeats))
		fmt.Fprintln(sum, m.Role, m.Time, len(m.Text), m.Text, m.Calls)
	}
	name := fmt.Sprintf("%x", sum.Sum(nil)[:4])
	b.Head = Head{ID: "import-" + name, Key: "agent:" + agent + ":import:" + name, Position: len(messages)}
	return b
}

// RecordOf returns a message as it is to be stored.
func RecordOf(m chat.Message, skipHeartbeats bool) graph.Record {
	if m.Heartbeat && !skipHeartbeats {
		m.Origin = chat.Program
	}
	return graph.Record{Message: m}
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
func (st *Store) Import(ctx context.Context, b *Backup, replace bool, progress func(int)) (out Imported, err error) {
	s := st.Session(Ref{Agent: b.Agent, ID: b.Head.ID, Key: b.Head.Key})
	defer func() { err = errors.Join(err, s.Close()) }()
	err = s.Transact(b.Head.Key, func() error {
		if len(s.Graph.Messages)+len(s.Pins) > 0 && !replace {
			return fmt.Errorf("%w: %q", ErrExists, cmp.Or(s.Key, s.ID))
		}
		ours := s.Tombstones
		if err := s.restore(ctx, b, progress); err != nil {
			return err
		}
		if _, err := s.erase(ours, false); err != nil {
			return err
		}
		out = Imported{Agent: b.Agent, ID: s.ID, Key: s.Key, Messages: len(b.Messages), Pins: len(s.Pins), Originals: len(b.Originals)}
		for _, m := range s.Graph.Messages {
			if m.Forgotten {
				out.Forgotten++
			}
		}
		return nil
	})
	return out, err
}

func (s *Session) restore(ctx context.Context, b *Backup, progress func(int)) error {
	const batch = 1000
	err := s.Reset(b.Head.Conversation)
	for records := range slices.Chunk(b.Messages, batch) {
		if len(s.Graph.Messages) == 0 {
			s.root = rootOf(records[0].Message)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		err = s.Graph.Append(records)
		progress(len(s.Graph.Messages))
	}
	s.Cursor, s.Position, s.FromHost = b.Head.Cursor, b.Head.Position, false
	s.unscrubbed, s.wantsSpare = true, true

	// The release that wrote the backup may have known fewer secrets.
	pins := slices.Clone(b.Pins)
	for i := range pins {
		pins[i].Text = secret.Mask(pins[i].Text)
	}
	for _, o := range b.Originals {
		o.Text = secret.Mask(o.Text)
		err = cmp.Or(err, writeOriginal(s.db, o))
	}
	for _, t := range b.Turns {
		err = cmp.Or(err, s.AddTurn(t))
	}
	for _, run := range b.runs {
		err = cmp.Or(err, s.PutDocument(Runs, int(run.Time), run))
	}
	for _, bill := range b.bills {
		err = cmp.Or(err, s.putBill(bill))
	}
	if b.Checkpoint != nil {
		err = cmp.Or(err, s.PutDocument(Checkpoint, 0, b.Checkpoint))
	}
	for _, block := range b.Blocks {
		err = cmp.Or(err, s.PutDocument(Block, placeOf(block), block))
	}
	if b.Notes.Spent.Calls > 0 {
		err = cmp.Or(err, s.SetNotes(b.Notes))
	}
	// A backup has no say over other sessions.
	unknown := slices.DeleteFunc(slices.Clone(b.Tombstones), func(t Tombstone) bool {
		return slices.ContainsFunc(s.Tombstones, func(o Tombstone) bool {
			return o.Since == t.Since && o.Until == t.Until && slices.Equal(o.Phrase, t.Phrase)
		})
	})
	return cmp.Or(err, s.SetPins(pins), s.adoptTombstones(unknown))
}

// placeOf returns the message that a block goes before.
func placeOf(block json.RawMessage) int { return int(gjson.GetBytes(block, "at").Int()) }
