package shrink

import (
	"hash/fnv"
	"io"
	"iter"
	"strings"

	"compressor/internal/chat"
)

// window is the number of lines in a row by which text is recognised. A line
// is left out only if every window that holds it is in view, so window-1 lines
// stay on each side of an insertion, a change or a deletion.
const window = 4

// distinct is the size in bytes from which a window's first lines are taken to
// name one place. Shorter ones, such as closing braces, recur in any file.
const distinct = 80

// Seen is the text that is still in the model's view. It ignores line numbers,
// so it knows lines that an edit has moved. The zero value is empty. Add must
// not run at the same time as another use.
type Seen struct {
	texts int32
	// The newest text with each window, and with each window less its last
	// line. Where they differ, a newer text went on differently: the window is
	// an old version, and its return is news.
	windows, leads map[uint64]int32
}

// Add notes that the model can see text. Add texts in the order it sees them.
func (s *Seen) Add(text string) {
	if s.windows == nil {
		s.windows, s.leads = map[uint64]int32{}, map[uint64]int32{}
	}
	s.texts++
	for _, w := range windows(newDoc(text).lines) {
		s.windows[w.all] = s.texts
		if w.distinct && !w.marker {
			s.leads[w.lead] = s.texts
		}
	}
}

// A fingerprint identifies a window.
type fingerprint struct {
	all, lead uint64
	distinct  bool
	marker    bool // it ends in a remark of ours or the host's, not in content
}

// windows yields each window's first line and fingerprint.
func windows(lines []line) iter.Seq2[int, fingerprint] {
	return func(yield func(int, fingerprint) bool) {
		var (
			hashes [window]uint64
			sizes  [window]int
		)
		h := fnv.New64a()
		for i, l := range lines {
			_, text := chat.NumberedLine(l.text)
			text = strings.TrimRight(text, "\r\n")
			h.Reset()
			_, _ = io.WriteString(h, text) // a hash never fails
			hashes[i%window], sizes[i%window] = h.Sum64(), len(text)
			first := i + 1 - window
			if first < 0 {
				continue
			}
			const prime = 1099511628211
			var lead uint64
			size := 0
			for j := first; j < i; j++ {
				lead = (lead + hashes[j%window]) * prime
				size += sizes[j%window]
			}
			marker := text == "" || text[0] == '[' && text[len(text)-1] == ']'
			if !yield(first, fingerprint{lead + hashes[i%window], lead, size >= distinct, marker}) {
				return
			}
		}
	}
}

// dropSeen leaves out runs of lines that the model can see elsewhere. The ends
// of the text stay, so that the model can tell which text is meant.
func (d *doc) dropSeen(s *Seen, what string) {
	if s == nil || len(s.windows) == 0 {
		return
	}
	fresh := make([]bool, len(d.lines))
	for i, w := range windows(d.lines) {
		if text := s.windows[w.all]; text == 0 || text < s.leads[w.lead] {
			for j := range window {
				fresh[i+j] = true
			}
		}
	}
	const ends, minRun = 2, 5
	d.dropRuns(minRun, 0, &cut{"seen", what}, func(i int) bool {
		return !fresh[i] && i >= ends && i < len(fresh)-ends
	})
}
