package packer

import (
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/text"
)

// The owner can take a line out of the checkpoint with unpin. That leaves a pin
// of the kind Lifted, which names either a whole message or one sentence.

// IsLifted reports whether the owner has taken out some words of a message.
// Words that were said again afterwards count again.
func (s *Session) IsLifted(at int, words string) bool {
	return slices.ContainsFunc(s.Pins, func(pin graph.Pin) bool {
		if pin.Kind != graph.Lifted || pin.Handle > 0 {
			return pin.Kind == graph.Lifted && pin.Handle == at+1
		}
		return s.Graph.Messages[at].Time <= pin.Time && mostlySame(text.OneLine(words), pin.Text)
	})
}

// mostlySame reports whether one text is all or most of the other.
func mostlySame(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	return 5*len(b) >= 4*len(a) && strings.Contains(a, b)
}

// Unlifted returns an extent's text, less what the owner has taken out.
func (s *Session) Unlifted(e graph.Extent) string { return s.newPack(Request{}).words(e) }

// words fetches an extent's text, with a gap for each sentence that was lifted. It is empty if all were.
func (p *pack) words(e graph.Extent) string {
	all, at := p.g.Quote(e), int(e.Message)
	if !slices.ContainsFunc(p.Pins, func(pin graph.Pin) bool { return pin.Kind == graph.Lifted }) {
		return all
	} else if p.IsLifted(at, all) {
		return ""
	}
	var b strings.Builder
	done, anyKept := 0, false
	for start, end := range text.Sentences(all) {
		if p.IsLifted(at, all[start:end]) {
			b.WriteString(all[done:start] + gap)
			done = end
		} else {
			anyKept = true
		}
	}
	if !anyKept {
		return ""
	}
	return b.String() + all[done:]
}

// SentenceWith returns the sentence of a line's words that holds some words in
// lower case, which is what a lift can name. If no single one does, it returns them all.
func SentenceWith(all, words string) string {
	for piece := range strings.SplitSeq(all, gap) {
		for start, end := range text.Sentences(piece) {
			if strings.Contains(strings.ToLower(text.OneLine(piece[start:end])), words) {
				return piece[start:end]
			}
		}
	}
	return all
}
