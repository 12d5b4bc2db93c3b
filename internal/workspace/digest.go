package workspace

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/parallel"
	"compressor/internal/text"
	"compressor/internal/workspace/markdown"
	"compressor/packer"
)

const (
	maxLine  = 800 // bytes of a digest's line
	halfLife = 30  // days in which a line loses half of what age can take, as in the host's memory search
)

var (
	// labelled matches a note that quotes a speaker.
	labelled = regexp.MustCompile(`^[A-Z][a-z ]+ \((user|assistant)[^)]*\): "((?:[^"\\]|\\.)*)"`)
	comment  = regexp.MustCompile(`\s*<!--.*?-->`)
	ticked   = regexp.MustCompile(`^\[[xX]\] |^~~.*~~$`)
	clock    = regexp.MustCompile(`^\W*\d\d?:\d\d\W*`)
)

// A Digest is the most important lines of the memory files, word for word.
type Digest struct {
	Budget int    `json:"budget"`
	Tokens int    `json:"tokens"`
	Text   string `json:"text"`
}

// A memo is an entry of a memory file.
type memo struct {
	markdown.Entry
	file *File
	day  time.Time
}

// Digests returns a digest of MEMORY.md and the files under memory/ for each
// budget of tokens. A line comes with the later ones on its subject, which may
// have changed it. Ticked tasks are left out, and of lines that are alike all but the newest.
func (w *Workspace) Digests(budgets []int) []Digest {
	memos := w.memos()
	messages := make([]chat.Message, len(memos))
	for i, m := range memos {
		messages[i] = m.message()
	}
	session := packer.Session{Graph: graph.Of(messages, graph.Options{})}
	ranked := rank(memos, session.Graph)

	var digests []Digest
	for _, budget := range budgets {
		const misses = 50 // lines in a row that do not fit, after which none will
		var listed []string
		size := 0
		for i, missed := 0, 0; i < len(ranked) && missed < misses; i++ {
			var group []string
			at := len(listed) // the group goes before any of its later lines that are listed already
			for _, n := range append([]int{ranked[i]}, session.LaterOn(ranked[i])...) {
				line := memos[n].line()
				if known := slices.Index(listed, line); known >= 0 {
					at = min(at, known)
				} else if !slices.Contains(group, line) {
					group = append(group, line)
				}
			}
			if cost := text.Tokens(strings.Join(group, "")); size+cost <= budget {
				listed, size, missed = slices.Insert(listed, at, group...), size+cost, 0
			} else {
				missed++
			}
		}
		d := Digest{Budget: budget, Tokens: size, Text: strings.Join(listed, "")}
		digests = append(digests, d)
	}
	return digests
}

// memos returns the entries, oldest first. MEMORY.md comes last, as its keeper has the last word.
func (w *Workspace) memos() []memo {
	var files []*File
	for i, f := range w.Files {
		if f.IsMemory() {
			files = append(files, &w.Files[i])
		}
	}
	slices.SortStableFunc(files, func(a, b *File) int { return cmp.Or(cmp.Compare(b.Kind, a.Kind), a.day().Compare(b.day())) })
	byFile := make([][]memo, len(files))
	parallel.For(len(files), func(i int) {
		for _, e := range markdown.Entries(files[i].text) {
			if e.Text = comment.ReplaceAllString(e.Text, ""); e.Text != "" && !strings.HasSuffix(e.Text, ":") && !strings.Contains(e.Comment, "superseded") {
				byFile[i] = append(byFile[i], memo{Entry: e, file: files[i], day: files[i].day()})
			}
		}
	})
	return slices.Concat(byFile...)
}

// message returns a memo as if it had been said, for the graph to link.
func (m memo) message() chat.Message {
	c := chat.Message{Role: chat.User, Origin: chat.Owner, Text: text.Clip(clock.ReplaceAllString(m.Text, ""), maxLine)}
	if quote := labelled.FindStringSubmatch(m.Text); quote != nil {
		if c.Text = quote[2]; quote[1] == "assistant" {
			c.Role, c.Origin = chat.Assistant, chat.Model
		}
	}
	return c
}

// rank returns the indexes of the memos that are worth a line, the most important
// first. The graph has a message for each memo.
func rank(memos []memo, g *graph.Graph) (ranked []int) {
	weights := make([]float64, len(memos))
	for _, s := range g.Statements {
		weights[s.Message] = max(weights[s.Message], float64(0.5+2*s.Keep.Float()+1.5*s.Rule.Float()))
	}
	var newest time.Time
	for _, m := range memos {
		if m.file.Kind == Memory && m.day.After(newest) {
			newest = m.day
		}
	}
	var groups alike
	for i, m := range slices.Backward(memos) {
		words := m.message().Text
		if m.file.Kind == Bootstrap {
			words = m.Topic + " " + words
		}
		if _, first := groups.group(words); !first || ticked.MatchString(m.Text) {
			continue
		}
		if strings.HasPrefix(m.Text, "[ ] ") {
			weights[i] = max(weights[i], 2.5)
		}
		// MEMORY.md was chosen to last, and age takes up to three quarters of a daily note's weight.
		if m.file.Kind == Bootstrap {
			weights[i] += 1.5
		} else {
			weights[i] *= 0.25 + 0.75*math.Exp2(-newest.Sub(m.day).Hours()/24/halfLife)
		}
		ranked = append(ranked, i)
	}
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	return ranked
}

func (m memo) line() string {
	s, source := text.Clip(m.Text, maxLine), ""
	if len(s) < len(m.Text) {
		s += " …"
	}
	if m.Topic != "" && !labelled.MatchString(m.Text) {
		s = text.Clip(m.Topic, maxLine/4) + ": " + s
	}
	if m.file.Kind == Memory {
		source = m.day.Format(" (2006-01-02)")
	}
	return fmt.Sprintf("- %s%s\n", s, source)
}
