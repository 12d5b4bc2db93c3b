package engine

import (
	"cmp"
	"context"
	"errors"
	"math"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/parallel"
	"compressor/internal/store"
)

// ErrCursor reports a feed that does not follow what the session holds. Nothing
// was changed; the caller reads the transcript again from [Engine.Ingest]'s cursor.
var ErrCursor = errors.New("the feed does not start at the session's cursor")

// A Feed is a run of the host's transcript.
type Feed struct {
	From, Cursor string // the places before and after the entries
	Restart      bool   // the entries open the conversation, whatever From says
	More         bool   // further entries follow
	Conversation string // the reset that began the conversation, if any
	Entries      []Entry
}

// An Entry is a message in the host's JSON form.
type Entry struct{ ID, JSON string }

// Ingest takes in a feed, which may be nil, and returns where to read on.
func (e *Engine) Ingest(ctx context.Context, ref store.Ref, feed *Feed) (cursor string, err error) {
	err = e.With(ctx, ref, func(s *Session) error {
		err := s.ingest(feed)
		cursor = s.Cursor
		return err
	})
	return cursor, err
}

// CommitTurn takes in a feed and records a turn's key, both or neither. It
// reports whether the key was committed before.
func (e *Engine) CommitTurn(ctx context.Context, ref store.Ref, feed *Feed, key string) (duplicate bool, err error) {
	err = e.With(ctx, ref, func(s *Session) error {
		if err = s.ingest(feed); err == nil && key != "" {
			duplicate, err = s.Commit(key)
		}
		return err
	})
	return duplicate, err
}

// ingest brings the session in line with a feed, which may be nil.
func (s *Session) ingest(feed *Feed) error {
	switch {
	case feed == nil:
		return nil
	case feed.Restart:
		s.Position, s.FromHost = 0, true
	case feed.From != s.Cursor || feed.Conversation != s.Conversation:
		return ErrCursor
	}
	if feed.Conversation != s.Conversation {
		if err := s.Reset(feed.Conversation); err != nil {
			return err
		}
	}
	messages := make([]chat.Message, len(feed.Entries))
	parallel.For(len(messages), func(i int) { messages[i] = chat.ParseOrPlaceholder(feed.Entries[i].ID, feed.Entries[i].JSON) })

	if isNew := len(s.Graph.Messages)+len(s.Turns) == 0; isNew && len(messages) > 0 {
		copied := len(messages)
		if feed.More {
			copied = math.MaxInt32
		}
		if err := s.Inherit(messages[0], copied); err != nil {
			return err
		}
	}
	messages, err := s.skipKnown(messages)
	if err == nil && (len(messages) > 0 || !feed.More) {
		err = s.Truncate(s.Position)
	}
	if err := cmp.Or(err, s.Take(messages)); err != nil {
		return err
	}
	if s.Cursor = feed.Cursor; !feed.More {
		s.Source = ""
	}
	return s.refresh()
}

// skipKnown passes over the messages that the session holds already, as after a
// restart of the feed, and returns the rest. The host may have given them new
// ids and cut their text, and then ours is the better copy.
func (s *Session) skipKnown(messages []chat.Message) ([]chat.Message, error) {
	resized := map[int]graph.Record{}
	for at, ours := range s.Graph.Records(s.Position, min(s.Position+len(messages), len(s.Graph.Messages))) {
		hosts := messages[0]
		if !ours.Matches(hosts) {
			break
		}
		messages, s.Position = messages[1:], at+1
		var err error
		if cut := ours.Tokens - hosts.Tokens; cut != 0 {
			if cut > 0 && ours.Origin == chat.Tool { // ours is now the only copy
				err = s.Keep(store.Original{
					Handle: store.HandleOf(ours.CallID, ours.Text), CallID: ours.CallID, Tool: ours.Tool, Time: ours.Time,
					Saved: ours.Saved + cut, Text: ours.Text, Copy: store.Digest(hosts.Time, hosts.Text),
				})
			}
			ours.ID, ours.Tokens, ours.Saved = hosts.ID, hosts.Tokens, max(ours.Saved+cut, 0)
			if ours.Shrunk = ""; ours.Saved > 0 && !ours.Forgotten {
				ours.Shrunk = hosts.Text
			}
			resized[at] = ours
		} else if ours.ID != hosts.ID {
			err = s.Rename(at, ours, hosts.ID)
		}
		if err != nil {
			return nil, err
		}
	}
	return messages, s.Replace(resized)
}

// Take appends messages, each shrunk result as its original and all without what was forgotten.
func (s *Session) Take(messages []chat.Message) error {
	records := make([]graph.Record, len(messages))
	for i, m := range messages {
		records[i] = store.RecordOf(m, s.Settings.SkipHeartbeats)
	}
	if err := s.RestoreOriginals(records); err != nil {
		return err
	}
	s.Position += len(records)
	return s.Append(records)
}
