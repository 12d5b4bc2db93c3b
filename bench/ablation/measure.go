package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/ledger"
	"compressor/internal/rank"
	"compressor/internal/settings"
	"compressor/packer"
)

const (
	note = 60  // tokens of the plugin's note in the system prompt
	seen = 0.8 // the share of its word triples by which a text is recognised
)

type session struct {
	packer.Session
	budget int
	probes []probe
	lines  map[string][]triple // that packs have shown
}

type probe struct {
	Question string `json:"question"`
	Answer   any    `json:"answer"`
	Evidence []int  `json:"evidence"`
	needles  [][]triple
}

type triple [3]string

// load reads the sessions of a corpus, with their questions.
func load(dir string, budget int) ([]*session, error) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.session.jsonl"))
	if len(paths) == 0 {
		return nil, fmt.Errorf("no sessions in %s; set SHARED to the folder that holds the corpus", dir)
	}
	var sessions []*session
	for _, path := range paths {
		g, cfg := graph.New(), settings.Default()
		s := &session{budget: budget - note, lines: map[string][]triple{}}
		if err := eachLine(path, func(line string) error {
			m, err := chat.Parse(strconv.Itoa(len(g.Messages)), line)
			g.Append(graph.Analyze(m, true))
			return err
		}); err != nil {
			return nil, err
		}
		if err := eachLine(strings.TrimSuffix(path, "session.jsonl")+"probes.jsonl", func(line string) error {
			var p probe
			err := json.Unmarshal([]byte(line), &p)
			for _, at := range p.Evidence {
				if n := p.needle(g.Messages[at].Text); len(n) > 0 {
					p.needles = append(p.needles, n)
				}
			}
			if len(p.needles) > 0 {
				s.probes = append(s.probes, p)
			}
			return err
		}); err != nil {
			return nil, err
		}
		index := rank.New(g, rank.Options{Rows: cfg.KMax, Ema: cfg.PoolEma, SpansPerTurn: cfg.ChunksPerTurn, Protect: cfg.ProtectKinds})
		s.Session = packer.Session{Agent: "main", Graph: g, Index: index, Settings: cfg}
		sessions = append(sessions, s)
	}
	return sessions, nil
}

func eachLine(path string, fn func(string) error) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(data)) {
		if err := fn(line); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

// needle returns what must be visible of a message: all of a short one, and of
// a long one the two sentences that are closest to the answer.
func (p probe) needle(text string) []triple {
	if graph.IsShort(text) {
		return triples(text)
	}
	answer, question := telling(fmt.Sprint(p.Answer)), telling(p.Question)
	closeness := func(sentence string) (n int) {
		for w := range telling(sentence) {
			n += 2*answer[w] + question[w]
		}
		return n
	}
	all := sentences(text)
	slices.SortStableFunc(all, func(a, b string) int { return cmp.Compare(closeness(b), closeness(a)) })
	return triples(strings.Join(all[:min(len(all), 2)], "\n"))
}

var (
	wordPattern = regexp.MustCompile(`\p{Han}|[^\p{Han}\p{P}\p{S}\p{Z}\p{C}\p{M}]+`)
	endPattern  = regexp.MustCompile(`[.!?]\s+|[。！？\n]+`)
)

func words(text string) []string { return wordPattern.FindAllString(strings.ToLower(text), -1) }

func sentences(text string) []string {
	return slices.DeleteFunc(endPattern.Split(text, -1), func(s string) bool { return strings.TrimSpace(s) == "" })
}

// telling maps the long words, numbers and Han characters of text to 1.
func telling(text string) map[string]int {
	set := map[string]int{}
	for _, w := range words(text) {
		if utf8.RuneCountInString(w) > 3 || strings.ContainsFunc(w, func(r rune) bool { return unicode.In(r, unicode.Digit, unicode.Han) }) {
			set[w] = 1
		}
	}
	return set
}

func triples(text string) (found []triple) {
	for _, s := range sentences(text) {
		for w := words(s); len(w) >= 3; w = w[1:] {
			found = append(found, triple(w))
		}
	}
	return found
}

// A tally sums the share of evidence that each question got.
type tally struct{ found, questions float64 }

func mean(tallies ...tally) float64 {
	var sum tally
	for _, t := range tallies {
		sum = tally{sum.found + t.found, sum.questions + t.questions}
	}
	return sum.found / sum.questions
}

// measure asks all questions, and tallies the sessions at even and at odd places apart.
func measure(sessions []*session, w rank.Weights) (even, odd tally) {
	var halves [2]tally
	for i, s := range sessions {
		s.Index.Weights = w
		var epoch packer.Epoch
		for _, p := range s.probes {
			epoch = s.ask(epoch, p.Question)
			halves[i%2].found += s.shown(epoch, p)
			halves[i%2].questions++
		}
	}
	return halves[0], halves[1]
}

func (s *session) ask(e packer.Epoch, question string) packer.Epoch {
	messages := s.Graph.Messages
	r := packer.Request{
		First: e.Tail, End: len(messages), Prompt: question, Budget: s.budget, Prices: ledger.ListPrices("claude"), Handles: true,
		Now: time.UnixMilli(messages[len(messages)-1].Time).Add(time.Minute).UTC(),
	}
	for _, m := range messages[r.First:] {
		r.Sizes = append(r.Sizes, m.Tokens)
	}
	return s.Pack(e, r).Epoch
}

// shown returns the share of a question's evidence that an epoch shows.
func (s *session) shown(e packer.Epoch, p probe) float64 {
	texts := []string{e.Checkpoint}
	for _, m := range s.Graph.Messages[e.Tail:] {
		texts = append(texts, m.Text)
	}
	for _, b := range e.Blocks {
		texts = append(texts, b.Text)
	}
	visible := map[triple]bool{}
	for line := range strings.Lines(strings.Join(texts, "\n")) {
		if _, ok := s.lines[line]; !ok {
			s.lines[line] = triples(line)
		}
		for _, t := range s.lines[line] {
			visible[t] = true
		}
	}
	var found float64
	for _, needle := range p.needles {
		missing := slices.DeleteFunc(slices.Clone(needle), func(t triple) bool { return visible[t] })
		if float64(len(needle)-len(missing)) >= seen*float64(len(needle)) {
			found++
		}
	}
	return found / float64(len(p.needles))
}
