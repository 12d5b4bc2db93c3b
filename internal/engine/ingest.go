package engine

import (
	"context"
	"errors"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/parallel"
	"compressor/internal/tokens"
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
func (e *Engine) Ingest(ctx context.Context, ref Ref, feed *Feed) (cursor string, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		_, err := s.ingest(ctx, feed, "")
		cursor = s.head.Cursor
		return err
	})
	return cursor, err
}

// CommitTurn takes in a feed and records a turn's key, both or neither. It
// reports whether the key was committed before.
func (e *Engine) CommitTurn(ctx context.Context, ref Ref, feed *Feed, key string) (duplicate bool, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		duplicate, err = s.ingest(ctx, feed, key)
		return err
	})
	return duplicate, err
}

func (s *session) ingest(ctx context.Context, feed *Feed, commit string) (duplicate bool, err error) {
	if feed != nil && !feed.Restart && (feed.From != s.head.Cursor || feed.Conversation != s.head.Conversation) {
		return false, ErrCursor
	}
	news := feed != nil && (feed.Restart || len(feed.Entries) > 0 || feed.Cursor != s.head.Cursor ||
		!feed.More && s.head.Position < len(s.Graph.Messages))
	if news {
		if err := s.follow(ctx, feed); err != nil {
			return false, err
		}
	} else if commit == "" {
		return false, nil
	}
	return s.graphs.Save(ctx, &s.head, s.Graph, commit)
}

// follow brings the graph in line with a feed. After a restart it keeps the
// messages that it holds for as long as the entries match them: the host may
// have cut their text and renamed them, and then ours is the better copy.
func (s *session) follow(ctx context.Context, feed *Feed) error {
	if feed.Restart {
		s.head.Position = 0
	}
	if feed.Conversation != s.head.Conversation {
		s.head.Conversation = feed.Conversation
		s.truncate(0)
		if err := errors.Join(s.vault.Reset(ctx, s.scope()), s.loadVault(ctx)); err != nil {
			return err
		}
	}
	messages := make([]chat.Message, len(feed.Entries))
	parallel.For(len(messages), func(i int) { messages[i] = parse(feed.Entries[i]) })

	for len(messages) > 0 && s.head.Position < len(s.Graph.Messages) && s.Graph.Refresh(s.head.Position, messages[0]) {
		messages = messages[1:]
		s.head.Position++
	}
	if len(messages) > 0 || !feed.More {
		s.truncate(s.head.Position)
	}
	s.head.Cursor = feed.Cursor
	return s.take(ctx, messages)
}

// parse reads an entry. One that cannot be read keeps its place as noise, so
// that it never blocks its session.
func parse(e Entry) chat.Message {
	m, err := chat.Parse(e.ID, e.JSON)
	if err != nil {
		return chat.Message{ID: e.ID, Tokens: tokens.Count(e.JSON)}
	}
	return m
}

func (s *session) truncate(n int) {
	if n < len(s.Graph.Messages) {
		s.setGraph(s.Graph.Before(n))
	}
}

// take appends messages to the graph, each shrunk result as its original.
func (s *session) take(ctx context.Context, messages []chat.Message) error {
	saved := make([]int, len(messages))
	for i := range messages {
		m := &messages[i]
		if m.Heartbeat && !s.Settings.SkipHeartbeats {
			m.Origin = chat.Program
		}
		if m.Role != chat.ToolResult {
			continue
		}
		original, ok, err := s.vault.Adopt(ctx, s.scope(), m.CallID, m.Text)
		if err != nil {
			return err
		}
		if ok {
			m.Text, saved[i] = original.Text, original.Saved
		}
	}
	analysed := make([]*graph.Message, len(messages))
	parallel.For(len(messages), func(i int) {
		analysed[i] = graph.Analyze(messages[i], s.Settings.IngestToolResults)
		analysed[i].Saved = saved[i]
	})
	for _, m := range analysed {
		s.Graph.Append(m)
	}
	s.Index.Update()
	s.head.Position += len(messages)
	return nil
}
