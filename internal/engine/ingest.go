package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/tidwall/gjson"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/parallel"
	"compressor/internal/vault"
)

// maxEntryBytes is the size of the largest message whose text is kept.
const maxEntryBytes = 16 << 20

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
		s.head.Position, s.head.Fed = 0, true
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
	if len(messages) > 0 && len(s.Graph.Messages) == 0 {
		if err := s.inherit(ctx, messages, feed.More); err != nil {
			return err
		}
	}

	for len(messages) > 0 && s.head.Position < len(s.Graph.Messages) && s.Graph.Holds(s.head.Position, messages[0]) {
		if err := s.keepIfCut(ctx, s.Graph.Messages[s.head.Position], messages[0]); err != nil {
			return err
		}
		s.Graph.Refresh(s.head.Position, messages[0])
		messages = messages[1:]
		s.head.Position++
	}
	if len(messages) > 0 || !feed.More {
		s.truncate(s.head.Position)
	}
	s.head.Cursor = feed.Cursor
	return s.take(ctx, messages)
}

// keepIfCut moves a result that the host has cut to the vault, as ours is now the only copy.
func (s *session) keepIfCut(ctx context.Context, ours *graph.Message, hosts chat.Message) error {
	if hosts.Tokens >= ours.Tokens || ours.Origin != chat.Tool {
		return nil
	}
	return s.vault.Keep(ctx, s.scope(), vault.Original{
		Handle: vault.Handle(ours.CallID, ours.Text), CallID: ours.CallID, Tool: ours.Tool, Time: ours.Time,
		Saved: ours.Saved + ours.Tokens - hosts.Tokens, Text: ours.Text, Copy: vault.Digest(hosts.Time, hosts.Text),
	})
}

// inherit gives a new session the pins and tombstones of the one that its first
// messages are a copy of, if any.
func (s *session) inherit(ctx context.Context, messages []chat.Message, more bool) error {
	if len(s.turns) > 0 { // it is not new, but read again
		return nil
	}
	source, ok, err := s.graphs.Source(ctx, s.head.ID, messages[0])
	if !ok {
		return err
	}
	n := len(messages)
	if more {
		n = math.MaxInt32
	}
	if err := s.vault.InheritPins(ctx, s.scope(), vault.Scope{Session: source.ID, Conversation: source.Conversation}, n); err != nil {
		return err
	}
	if err := s.vault.InheritTombstones(ctx, s.head.ID, source.ID); err != nil {
		return err
	}
	if s.tombstones, err = s.vault.Tombstones(ctx, s.head.ID, s.head.Key); err != nil {
		return err
	}
	return s.loadVault(ctx)
}

// parse reads an entry. One that is too large, too deep or no JSON becomes noise
// with its place, its size and its calls, so that it never blocks its session.
func parse(e Entry) chat.Message {
	if len(e.JSON) <= maxEntryBytes {
		if m, err := chat.Parse(e.ID, e.JSON); err == nil {
			return m
		}
	}
	get := func(path string) gjson.Result { return gjson.Get(e.JSON, path) }
	m := chat.Message{
		ID: e.ID, Role: chat.RoleOf(get("role").Str), Time: get("timestamp").Int(), CallID: strings.Clone(get("toolCallId").Str),
		Tokens: chat.Framing + len(e.JSON), // no text has more tokens than bytes
		Text:   fmt.Sprintf("(not kept: %d bytes that are too many, too deeply nested or not JSON)", len(e.JSON)),
	}
	for _, id := range get(`content.#(type=="toolCall")#.id`).Array() {
		m.Calls = append(m.Calls, chat.Call{ID: strings.Clone(id.Str), Args: "{}"})
	}
	return m
}

func (s *session) truncate(n int) {
	if n < len(s.Graph.Messages) {
		s.setGraph(s.Graph.Before(n))
	}
}

// take appends messages to the graph, each shrunk result as its original and
// all without what was forgotten.
func (s *session) take(ctx context.Context, messages []chat.Message) error {
	originals, err := s.vault.Adopt(ctx, s.scope(), messages, s.tombstones)
	if err != nil {
		return err
	}
	drafts := make([]graph.Message, len(messages))
	parallel.For(len(messages), func(i int) {
		m := &drafts[i]
		if m.Message = messages[i]; m.Heartbeat && !s.Settings.SkipHeartbeats {
			m.Origin = chat.Program
		}
		m.Forgotten = s.tombstones.Message(&m.Message)
		if original, ok := originals[i]; ok {
			m.Text, m.Saved = original.Text, original.Saved
			m.Forgotten = s.tombstones.Message(&m.Message) || m.Forgotten
		}
	})
	s.extend(drafts)
	s.head.Position += len(messages)
	return nil
}

// extend analyses messages and appends them to the graph.
func (s *session) extend(drafts []graph.Message) {
	analysed := make([]*graph.Message, len(drafts))
	parallel.For(len(drafts), func(i int) {
		analysed[i] = graph.Analyze(drafts[i].Message, s.Settings.IngestToolResults)
		analysed[i].Saved, analysed[i].Forgotten = drafts[i].Saved, drafts[i].Forgotten
	})
	for _, m := range analysed {
		s.Graph.Append(m)
	}
	s.Index.Update()
}
