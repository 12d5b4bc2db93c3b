package packer

import (
	"slices"

	"compressor/internal/chat"
)

// Restore quotes messages [from, e.Tail), which the host can no longer send, at
// the end of an epoch's checkpoint. If they do not all fit, the newest go in.
// It returns how many it put back, and how many it did not.
func (s *Session) Restore(e Epoch, r Request, from int) (_ Epoch, restored, left int) {
	const percent = 80 // of the budget, so that the epoch has room to grow
	r.Handles = e.Handles
	p, room := s.newPack(r), purse(r.Budget*percent/100-s.Size(e, r))
	fits := len(e.Lines) > 0 && room.buy(Restored.heading())
	var quotes []Line
	for at := e.Tail - 1; at >= from; at-- {
		if s.Graph.Messages[at].Origin == chat.Noise {
			continue
		}
		if fits = fits && room.buy(p.Whole(at)); fits {
			quotes = append(quotes, p.Whole(at))
		} else {
			left++
		}
	}
	if len(quotes) > 0 {
		slices.Reverse(quotes)
		e.Lines = slices.Insert(slices.Clone(e.Lines), len(e.Lines)-1, Restored.with(quotes)...)
		e.Tokens = tokensOf(e.Lines)
		e.OpeningSize = s.Size(e, r) // or the planner would take them for excess at once
	}
	return e, len(quotes), left
}
