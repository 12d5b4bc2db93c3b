package engine

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/text"
	"compressor/packer"
)

const (
	maxShared    = 32 // other sessions that a search loads, the most recent first
	quotedShared = 3  // those of them that it quotes
	sharedTokens = 600
)

// shared returns the other sessions that this one's searches may read. Any chat
// sees its own earlier sessions. The operator's also see each other, groups and
// cron jobs, unless a guest has written in them. No chat sees another sender's.
func (s *session) shared(ctx context.Context) ([]graph.Head, error) {
	key, kind := s.head.Key, chat.SessionKindOf(s.head.Key)
	operators := chat.IsOperatorSession(key)
	if operators && !s.onlyOwnerSpoke() || kind != chat.PrivateSession && kind != chat.GroupSession {
		return nil, nil
	}
	heads, err := s.graphs.Heads(ctx)
	heads = slices.DeleteFunc(heads, func(h graph.Head) bool {
		kind := chat.SessionKindOf(h.Key)
		seen := h.Key == key || operators && (chat.IsOperatorSession(h.Key) || kind == chat.GroupSession || kind == chat.CronSession)
		return !seen || h.ID == s.head.ID || h.Position == 0
	})
	return heads[:min(len(heads), maxShared)], err
}

func (s *session) onlyOwnerSpoke() bool {
	from := func(origin chat.Origin) bool {
		return slices.ContainsFunc(s.Graph.Messages, func(m *graph.Message) bool { return m.Origin == origin })
	}
	return from(chat.Owner) && !from(chat.Guest)
}

// handles matches those in the pack's own lines, which alone start in the first column.
var handles = regexp.MustCompile(`(?m)^([>*][^#\n]*?) #\d+`)

// searchShared quotes the sessions whose finds hold most of the query's words.
// The quotes carry no handles, as a handle only ever opens the caller's own history.
func (e *Engine) searchShared(ctx context.Context, own Ref, heads []graph.Head, search packer.Search) string {
	type find struct {
		content string
		words   int
	}
	var finds []find
	search.Budget = sharedTokens
	for _, head := range heads {
		var content string
		err := e.with(ctx, Ref{Agent: own.Agent, ID: head.ID}, func(s *session) error {
			// The main session can hold other senders' direct messages.
			if !chat.IsOperatorSession(head.Key) || s.onlyOwnerSpoke() {
				content = s.Recall(search)
			}
			return nil
		})
		if err != nil {
			e.log.Warn("searching another session", "error", err)
		}
		if content == "" {
			continue
		}
		found := text.Terms(content)
		words := slices.DeleteFunc(text.Terms(search.Query), func(t text.Term) bool { return !slices.Contains(found, t) })
		day := time.UnixMilli(head.Updated).In(search.Now.Location()).Format(time.DateOnly)
		finds = append(finds, find{
			fmt.Sprintf("From another session (%s, last used %s):\n%s", chat.SessionKindOf(head.Key), day, handles.ReplaceAllString(content, "$1")),
			len(words),
		})
	}
	slices.SortStableFunc(finds, func(a, b find) int { return cmp.Compare(b.words, a.words) })
	var b strings.Builder
	for _, f := range finds[:min(len(finds), quotedShared)] {
		b.WriteString(f.content)
	}
	return b.String()
}
