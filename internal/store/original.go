package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/store/sqlite"
)

// HandlePrefix opens the handle of every original.
const HandlePrefix = "#r"

// An Original is a tool result of which the model got a shorter copy, which
// may be all that the host's transcript has. Its JSON form is part of the backup format.
type Original struct {
	Conversation string `json:"conversation"`
	Handle       string `json:"handle"`
	CallID       string `json:"callId"`
	Tool         string `json:"tool"`
	Time         int64  `json:"time"`  // Unix ms
	Saved        int    `json:"saved"` // tokens that the copy lacks
	Copy         string `json:"copy"`  // the [Digest] of the host's copy
	Text         string `json:"text"`
}

// Digest identifies the host's copy of a result. Time is that of its message,
// or 0 for a result that has yet to become one.
func Digest(time int64, text string) string {
	sum := sha256.Sum256(fmt.Append(nil, time, "\x00", text))
	return hex.EncodeToString(sum[:12])
}

// HandleOf returns the handle for a call's result, such as "#r3fa9c107".
func HandleOf(callID, text string) string {
	sum := sha256.Sum256([]byte(callID + "\x00" + text))
	return fmt.Sprintf("%s%x", HandlePrefix, sum[:4])
}

// Keep stores an original in the present conversation. It is on the disk once the transaction has ended.
func (s *Session) Keep(o Original) error {
	o.Conversation, s.mustSync = s.Conversation, true
	return writeOriginal(s.db, o)
}

func writeOriginal(db *sqlite.Conn, o Original) error {
	return db.Exec("INSERT INTO originals VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE SET saved = ?6, copy = ?7, text = ?8",
		o.Conversation, o.Handle, o.CallID, o.Tool, o.Time, o.Saved, o.Copy, sqlite.Compress([]byte(o.Text)))
}

// readOriginal returns the first that a clause selects. One whose text is
// damaged is taken to be missing, which leaves its session the host's copy.
func readOriginal(db *sqlite.Conn, clause string, args ...any) (Original, bool, error) {
	var blob []byte
	o, found, err := sqlite.First(db, func(o *Original) []any {
		return []any{&o.Conversation, &o.Handle, &o.CallID, &o.Tool, &o.Time, &o.Saved, &o.Copy, &blob}
	}, "SELECT * FROM originals WHERE "+clause+" LIMIT 1", args...)
	if !found {
		return o, false, err
	}
	text, damage := sqlite.Expand(blob)
	o.Text = string(text)
	return o, damage == nil, err
}

// Original returns the original behind one of the present conversation's handles.
func (s *Session) Original(handle string) (Original, bool, error) {
	return readOriginal(s.db, "conversation = ? AND handle = ?", s.Conversation, handle)
}

// Shrunk returns the tokens that were taken off the present conversation's results when they arrived.
func (s *Session) Shrunk() (int, error) {
	tokens, _, err := sqlite.First(s.db, sqlite.Column[int], "SELECT coalesce(sum(saved), 0) FROM originals WHERE conversation = ?", s.Conversation)
	return tokens, err
}

// EachOriginal calls fn with the session's originals, one at a time and oldest
// first, those from before a reset included.
func (s *Session) EachOriginal(fn func(Original) error) error {
	rows, err := sqlite.All(s.db, sqlite.Column[int64], "SELECT rowid FROM originals ORDER BY rowid")
	if err != nil {
		return err
	}
	for _, row := range rows {
		o, found, err := readOriginal(s.db, "rowid = ?", row)
		if found {
			err = fn(o)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// RestoreOriginals gives each record that is a shrunk or cut result its
// original text. An original of the session that this one was forked from is
// copied, less what is forgotten here, so that it outlives that session.
func (s *Session) RestoreOriginals(records []graph.Record) error {
	// A model can print any handle, and call ids repeat. Only in its own session is a handle proof enough.
	const own = "conversation = ?1 AND call_id = ?2 AND (instr(?3, handle) OR copy IN (?4, ?5))"
	const copied = "call_id = ?2 AND (instr(?3, handle) AND copy = ?4 OR copy = ?5)"

	if s.Source != "" {
		inherited, err := peek(s.catalog.dir.sessionFile(s.Source), func(db *sqlite.Conn) (map[int]Original, error) {
			return s.originalsOf(db, records, copied)
		})
		if err != nil { // the source may be gone by now, and the host's copies still serve
			s.store.log.Warn("reading the originals of a fork's source", "error", err)
		}
		for i := range records {
			if o, ok := inherited[i]; ok {
				o.Text = s.Tombstones.Text(records[i].Time, o.Text)
				if err := s.Keep(o); err != nil {
					return err
				}
			}
		}
	}
	originals, err := s.originalsOf(s.db, records, own)
	for i, o := range originals {
		records[i].Text, records[i].Shrunk, records[i].Saved = o.Text, records[i].Text, o.Saved
	}
	return err
}

// originalsOf returns, by index, the originals in db that a clause selects for some records.
func (s *Session) originalsOf(db *sqlite.Conn, records []graph.Record, clause string) (map[int]Original, error) {
	var calls []string
	for _, r := range records {
		if r.Role == chat.ToolResult && r.Text != "" {
			calls = append(calls, r.CallID)
		}
	}
	if len(calls) == 0 {
		return nil, nil
	}
	list, _ := json.Marshal(calls) // strings always encode
	calls, err := sqlite.All(db, sqlite.Column[string],
		"SELECT DISTINCT call_id FROM originals WHERE call_id IN (SELECT value FROM json_each(?)) ORDER BY call_id", string(list))
	if err != nil {
		return nil, err
	}
	originals := map[int]Original{}
	for i, r := range records {
		if _, held := slices.BinarySearch(calls, r.CallID); !held || r.Role != chat.ToolResult || s.Tombstones.Covers(r.Time) {
			continue
		}
		o, found, err := readOriginal(db, clause, s.Conversation, r.CallID, r.Text, Digest(0, r.Text), Digest(r.Time, r.Text))
		if err != nil {
			return nil, err
		} else if found {
			originals[i] = o
		}
	}
	return originals, nil
}
