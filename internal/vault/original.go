package vault

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"compressor/internal/db"
)

// HandlePrefix opens the handle of every original.
const HandlePrefix = "#r"

// An Original is a tool result as it was before shrinking.
type Original struct {
	Handle       string
	CallID, Tool string
	Time         int64 // Unix ms
	Saved        int   // tokens that shrinking took off
	Text         string
}

// Handle returns the handle for a call's result, such as "#r3fa9c107".
func Handle(callID, text string) string {
	sum := sha256.Sum256([]byte(callID + "\x00" + text))
	return fmt.Sprintf("%s%x", HandlePrefix, sum[:4])
}

// Keep stores an original, and returns once it is on the disk.
func (v *Vault) Keep(ctx context.Context, s Scope, o Original) error {
	err := v.Durably(ctx, "INSERT OR REPLACE INTO originals VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		s.Session, s.Conversation, o.Handle, o.CallID, o.Tool, o.Time, o.Saved, db.Compress([]byte(o.Text)))
	if err != nil {
		return fmt.Errorf("keep original: %w", err)
	}
	return nil
}

// Original returns the original behind one of a conversation's handles.
func (v *Vault) Original(ctx context.Context, s Scope, handle string) (Original, bool, error) {
	return v.original(ctx, inScope+" AND handle = ?3", s.Session, s.Conversation, handle)
}

// Adopt returns the original of a shrunk result that a conversation holds. If
// it came from the session that this one was forked or rewound from, it is
// copied, so that it outlives that session.
func (v *Vault) Adopt(ctx context.Context, s Scope, callID, shrunk string) (Original, bool, error) {
	if !strings.Contains(shrunk, HandlePrefix) {
		return Original{}, false, nil
	}
	const quoted = " call_id = ?3 AND instr(?4, handle)"
	args := []any{s.Session, s.Conversation, callID, shrunk}
	o, own, err := v.original(ctx, inScope+" AND"+quoted, args...)
	if own || err != nil {
		return o, own, err
	}
	o, found, err := v.original(ctx, " WHERE"+quoted, args...)
	if !found {
		return o, false, err
	}
	return o, true, v.Keep(ctx, s, o)
}

func (v *Vault) original(ctx context.Context, where string, args ...any) (Original, bool, error) {
	var blob []byte
	found, err := db.All(ctx, v, func(o *Original) []any { return []any{&o.Handle, &o.CallID, &o.Tool, &o.Time, &o.Saved, &blob} },
		"SELECT handle, call_id, tool, time, saved, text FROM originals"+where+" LIMIT 1", args...)
	if len(found) == 0 {
		return Original{}, false, err
	}
	o := found[0]
	o.Text, err = db.Expand(blob)
	return o, err == nil, err
}
