package packer

import (
	"slices"
	"strings"

	"compressor/internal/chat"
	"compressor/internal/text"
)

const restoredHeading = "[RESTORED]\n"

// Restore quotes messages [from, e.Tail), which the host can no longer send, at
// the end of an epoch's checkpoint. If they do not all fit, the newest go in.
// It returns how many it put back, and how many it did not.
func (s *Session) Restore(e Epoch, r Request, from int) (_ Epoch, restored, left int) {
	const percent = 80 // of the budget, so that the epoch has room to grow
	if limit := s.Settings.MaxContextTokens; limit > 0 {
		r.Budget = min(r.Budget, limit)
	}
	q := Quoter{Graph: s.Graph, Zone: r.Now.Location(), Handles: e.Handles}
	room := purse(r.Budget*percent/100 - s.Size(e, r) - text.Tokens(restoredHeading))
	var quotes []string
	for at := e.Tail - 1; at >= from; at-- {
		switch {
		case s.Graph.Messages[at].Origin == chat.Noise:
		case left == 0 && room.buy(q.Whole(at)):
			quotes = append(quotes, q.Whole(at))
		default:
			left++
		}
	}
	if len(quotes) > 0 {
		slices.Reverse(quotes)
		e.Checkpoint = strings.TrimSuffix(e.Checkpoint, endLine) + restoredHeading + strings.Join(quotes, "") + endLine
		e.Tokens = text.Tokens(e.Checkpoint) + chat.Framing
		e.Opening = s.Size(e, r) // or the planner would take them for excess at once
	}
	return e, len(quotes), left
}
