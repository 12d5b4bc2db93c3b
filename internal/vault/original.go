package vault

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"compressor/internal/chat"
	"compressor/internal/db"
	"compressor/internal/tombstone"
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
	Copy         string // the [Digest] of what the host has instead
}

// Digest identifies the host's copy of a result. Time is that of its message,
// or 0 for a result that has yet to become one.
func Digest(time int64, text string) string {
	sum := sha256.Sum256(fmt.Append(nil, time, "\x00", text))
	return hex.EncodeToString(sum[:12])
}

// Handle returns the handle for a call's result, such as "#r3fa9c107".
func Handle(callID, text string) string {
	sum := sha256.Sum256([]byte(callID + "\x00" + text))
	return fmt.Sprintf("%s%x", HandlePrefix, sum[:4])
}

// Keep stores an original, and returns once it is on the disk. It fails rather
// than replace that of another call, should their handles be the same.
func (v *Vault) Keep(ctx context.Context, s Scope, o Original) error {
	err := v.Durably(ctx, `INSERT INTO originals VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
		ON CONFLICT DO UPDATE SET call_id = iif(call_id = ?4, ?4, NULL), saved = ?7, text = ?8, copy = ?9`,
		s.Session, s.Conversation, o.Handle, o.CallID, o.Tool, o.Time, o.Saved, db.Compress([]byte(o.Text)), o.Copy)
	if err != nil {
		return fmt.Errorf("keep original: %w", err)
	}
	return nil
}

// Original returns the original behind one of a conversation's handles.
func (v *Vault) Original(ctx context.Context, s Scope, handle string) (Original, bool, error) {
	return v.original(ctx, inScope+" AND handle = ?3", s.Session, s.Conversation, handle)
}

// EachOriginal calls fn with a session's originals, one at a time and oldest
// first, those from before a reset included.
func (v *Vault) EachOriginal(ctx context.Context, session string, fn func(Scope, Original) error) error {
	type name struct{ conversation, handle string }
	names, err := db.All(ctx, v, func(n *name) []any { return []any{&n.conversation, &n.handle} },
		"SELECT conversation, handle FROM originals WHERE session = ? ORDER BY rowid", session)
	if err != nil {
		return err
	}
	for _, n := range names {
		s := Scope{session, n.conversation}
		o, ok, err := v.Original(ctx, s, n.handle)
		if ok {
			err = fn(s, o)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Adopt returns, by index, the originals of those messages that are shrunk or
// cut results. One from the session that this was forked or rewound from is
// copied, less what is forgotten here, so that it outlives that session.
func (v *Vault) Adopt(ctx context.Context, s Scope, messages []chat.Message, forgotten tombstone.List) (map[int]Original, error) {
	var calls []string
	for _, m := range messages {
		if m.Role == chat.ToolResult && m.Text != "" {
			calls = append(calls, m.CallID)
		}
	}
	if len(calls) == 0 {
		return nil, nil
	}
	list, _ := json.Marshal(calls) // strings always encode
	calls, err := db.All(ctx, v, db.Value[string],
		"SELECT DISTINCT call_id FROM originals WHERE call_id IN (SELECT value FROM json_each(?)) ORDER BY call_id", string(list))
	if err != nil {
		return nil, err
	}
	originals := map[int]Original{}
	for i, m := range messages {
		if _, held := slices.BinarySearch(calls, m.CallID); !held || m.Role != chat.ToolResult || forgotten.Covers(m.Time) {
			continue
		}
		o, ok, err := v.adopt(ctx, s, m, forgotten)
		if err != nil {
			return nil, err
		} else if ok {
			originals[i] = o
		}
	}
	return originals, nil
}

func (v *Vault) adopt(ctx context.Context, s Scope, m chat.Message, forgotten tombstone.List) (Original, bool, error) {
	args := []any{s.Session, s.Conversation, m.CallID, m.Text, Digest(0, m.Text), Digest(m.Time, m.Text)}
	o, own, err := v.original(ctx, " INDEXED BY originals_by_call"+inScope+" AND call_id = ?3 AND (instr(?4, handle) OR copy IN (?5, ?6))", args...)
	if own || err != nil {
		return o, own, err
	}
	// Call ids repeat and a model can print any handle, so only the very copy is proof.
	o, found, err := v.original(ctx, " WHERE call_id = ?3 AND (instr(?4, handle) AND copy = ?5 OR copy = ?6)", args...)
	if !found {
		return o, false, err
	}
	o.Text = forgotten.Text(m.Time, o.Text)
	return o, true, v.Keep(ctx, s, o)
}

// original returns the first that a clause selects. One whose text is damaged
// is taken to be missing, which leaves its session the host's copy.
func (v *Vault) original(ctx context.Context, clause string, args ...any) (Original, bool, error) {
	var blob []byte
	found, err := db.All(ctx, v, func(o *Original) []any {
		return []any{&o.Handle, &o.CallID, &o.Tool, &o.Time, &o.Saved, &o.Copy, &blob}
	},
		"SELECT handle, call_id, tool, time, saved, copy, text FROM originals"+clause+" LIMIT 1", args...)
	if len(found) == 0 {
		return Original{}, false, err
	}
	o := found[0]
	o.Text, err = db.Expand(blob)
	return o, err == nil, nil
}
