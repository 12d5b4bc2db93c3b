package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"compressor/internal/chat"
	"compressor/internal/store"
	"compressor/packer"
)

const (
	maxShared    = 32 // other sessions that a search reads, the most recent first
	quotedShared = 3  // those of them that it quotes
	sharedTokens = 600
)

// sharedWith returns the other sessions that a session's searches may read. Any
// chat sees its own earlier sessions. The operator's also see each other, groups
// and cron jobs, unless a guest has written in them. No chat sees another sender's.
func (e *Engine) sharedWith(s *Session) ([]store.Listing, error) {
	kind, operators := chat.SessionKindOf(s.Key), chat.IsOperatorSession(s.Key)
	if operators && !s.Graph.OnlyOwnerSpoke() || kind != chat.PrivateSession && kind != chat.GroupSession {
		return nil, nil
	}
	all, err := e.Store.List(s.Agent)
	all = slices.DeleteFunc(all, func(l store.Listing) bool {
		kind := chat.SessionKindOf(l.Key)
		visible := l.Key == s.Key || operators && (chat.IsOperatorSession(l.Key) || kind == chat.GroupSession || kind == chat.CronSession)
		return !visible || l.ID == s.ID || l.Position == 0
	})
	return all[:min(len(all), maxShared)], err
}

// searchShared quotes the sessions with the best matches. The quotes carry no
// handles, as a handle only ever opens the caller's own history.
func (e *Engine) searchShared(ctx context.Context, others []store.Listing, search packer.Search) []packer.Line {
	search.Budget, search.Handles, search.Strict = sharedTokens, false, true
	var finds [][]packer.Line
	for _, other := range others {
		var lines []packer.Line
		err := e.Glance(ctx, other.Ref, func(s *Session) error {
			// The main session can hold other senders' direct messages.
			if !chat.IsOperatorSession(s.Key) || s.Graph.OnlyOwnerSpoke() {
				lines = s.Packer().Search(search)
			}
			return nil
		})
		if err != nil {
			e.Log.Warn("searching another session", "error", err)
		} else if len(lines) > 0 {
			day := time.UnixMilli(other.Updated).In(search.Now.Location()).Format(time.DateOnly)
			heading := packer.Line{Kind: packer.Frame, Text: fmt.Sprintf("From another session (%s, last used %s):\n", chat.SessionKindOf(other.Key), day)}
			finds = append(finds, append([]packer.Line{heading}, lines...))
		}
	}
	best := func(lines []packer.Line) float32 {
		return slices.MaxFunc(lines, func(a, b packer.Line) int { return cmp.Compare(a.Score, b.Score) }).Score
	}
	slices.SortStableFunc(finds, func(a, b []packer.Line) int { return cmp.Compare(best(b), best(a)) })
	return slices.Concat(finds[:min(len(finds), quotedShared)]...)
}
