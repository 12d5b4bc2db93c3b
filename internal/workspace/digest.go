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
	"compressor/internal/extract"
	"compressor/internal/parallel"
	"compressor/internal/text"
	"compressor/internal/workspace/markdown"
)

const (
	maxLine  = 400 // bytes of a digest's line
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
	file   *File
	day    time.Time
	weight float64 // by what it states; 0 once it has ended
	score  float64
}

// Digests returns a digest of MEMORY.md and the files under memory/ for each
// budget of tokens. It leaves out what a later line has replaced, lifted or
// finished, and of lines that are alike all but the newest.
func (w *Workspace) Digests(budgets []int) []Digest {
	ranked := rank(w.memos())
	var digests []Digest
	for _, budget := range budgets {
		d := Digest{Budget: budget}
		var b strings.Builder
		const misses = 50 // lines in a row that do not fit, after which none will
		for i, missed := 0, 0; i < len(ranked) && missed < misses; i++ {
			line := ranked[i].line()
			if size := text.Tokens(line); d.Tokens+size <= budget {
				b.WriteString(line)
				d.Tokens, missed = d.Tokens+size, 0
			} else {
				missed++
			}
		}
		d.Text = b.String()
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
			if e.Text = comment.ReplaceAllString(e.Text, ""); e.Text != "" && !strings.HasSuffix(e.Text, ":") && !strings.Contains(e.Note, "superseded") {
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

// weigh gives each memo the weight of the weightiest thing that it states.
func weigh(memos []memo) {
	const plain = 0.5
	weights := map[extract.Kind]float64{extract.Rule: 4, extract.Decision: 3, extract.Preference: 3, extract.OpenItem: 2.5, extract.Fact: 1.5}
	messages := make([]*graph.Message, len(memos))
	parallel.For(len(memos), func(i int) { messages[i] = graph.Analyze(memos[i].message(), false) })
	g := graph.New()
	for i, m := range messages {
		g.Append(m)
		if memos[i].weight = plain; strings.HasPrefix(memos[i].Text, "[ ] ") {
			memos[i].weight = weights[extract.OpenItem]
		}
	}
	for _, n := range g.Nodes {
		if !n.Task {
			memos[n.Message].weight = max(memos[n.Message].weight, weights[n.Kind])
		}
	}
	for _, e := range g.Edges {
		// The graph does not see headings, and the same words may hold of two subjects.
		if e.Node != graph.NoNode && (g.Nodes[e.Node].Kind != extract.Fact || memos[e.From].Topic == memos[e.To].Topic) {
			memos[e.To].weight = 0
		}
	}
}

// rank returns the memos that are worth a line, the most important first.
func rank(memos []memo) []memo {
	weigh(memos)
	var newest time.Time
	for _, m := range memos {
		if m.file.Kind == Memory && m.day.After(newest) {
			newest = m.day
		}
	}
	var groups alike
	var ranked []memo
	for _, m := range slices.Backward(memos) {
		words := m.message().Text
		if m.file.Kind == Bootstrap {
			words = m.Topic + " " + words
		}
		if _, first := groups.group(words); !first || m.weight == 0 || ticked.MatchString(m.Text) {
			continue
		}
		// Age takes up to three quarters of a daily note's weight, and MEMORY.md was chosen to last.
		m.score = m.weight * (0.25 + 0.75*math.Exp2(-newest.Sub(m.day).Hours()/24/halfLife))
		if m.file.Kind == Bootstrap {
			m.score = m.weight + 1.5
		}
		ranked = append(ranked, m)
	}
	slices.SortStableFunc(ranked, func(a, b memo) int { return cmp.Compare(b.score, a.score) })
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
