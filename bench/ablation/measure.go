package main

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"compressor/graph"
	"compressor/internal/ledger"
	"compressor/internal/rank"
	"compressor/internal/settings"
	"compressor/internal/text"
	"compressor/packer"
)

// systemNote is about the tokens that the plugin adds to the system prompt.
const systemNote = 100

// found returns the mean share of a question's evidence that the request for it shows.
func found(sessions []*session, budget int, weights rank.Weights) float64 {
	var sum, asked float64
	for _, s := range sessions {
		p, r := s.packer(budget, weights)
		var epoch packer.Epoch
		for _, probe := range s.probes {
			r.Prompt = probe.Question
			epoch = p.Pack(epoch, r).Epoch
			shown, q := epoch.Written(), packer.NewQuoter(s.graph, r.Now.Location(), true)
			for at := epoch.Tail; at < r.End; at++ {
				shown = append(shown, q.Whole(at))
			}
			if share, ok := s.evidenceIn(shown, probe); ok {
				sum, asked = sum+share, asked+1
			}
		}
	}
	return sum / asked
}

// packer returns the session as the packer reads it, and a request after its last message.
func (s *session) packer(budget int, weights rank.Weights) (*packer.Session, packer.Request) {
	cfg, messages := settings.Default(), s.graph.Messages
	index := rank.New(s.graph, s.meaning)
	if weights.Meaning == 0 {
		index = rank.New(s.graph, nil)
	}
	index.Weights = weights
	r := packer.Request{
		Sizes: packer.Sizes{
			WorkingSetTokens: cfg.WorkingSetTokens, KeepRecentTokens: cfg.KeepRecentTokens,
			ForwardBudget: cfg.ForwardBudget, HotSetMaxChars: cfg.HotSetMaxChars,
		},
		End: len(messages), Budget: budget - systemNote, Handles: true, Prices: ledger.UsualPrices(),
		Now: time.UnixMilli(messages[len(messages)-1].Time).Add(time.Minute).UTC(),
	}
	for _, m := range messages {
		r.Sent = append(r.Sent, m.Tokens)
	}
	return &packer.Session{Agent: "main", Graph: s.graph, Index: index}, r
}

// evidenceIn returns the share of a probe's evidence of which the lines show four fifths.
func (s *session) evidenceIn(lines []packer.Line, p probe) (share float64, ok bool) {
	var seen, all float64
	for _, at := range p.Evidence {
		var shown []string
		for _, l := range lines {
			if l.Source == at+1 {
				shown = append(shown, triples(l.Text)...)
			}
		}
		if wanted := needle(s.graph.Record(at).Text, p); len(wanted) > 0 {
			n := len(wanted)
			if all++; 5*len(slices.DeleteFunc(wanted, func(t string) bool { return slices.Contains(shown, t) })) <= n {
				seen++
			}
		}
	}
	return seen / all, all > 0
}

// needle returns what must be shown of a message, as the yardstick has it: the probe's
// quote, else a short message, else the two sentences that are closest to the answer.
func needle(message string, p probe) []string {
	switch {
	case p.Quote != "":
		return triples(p.Quote)
	case graph.IsShort(message):
		return triples(message)
	}
	answer, question, scores := words(string(p.Answer)), words(p.Question), map[string]int{}
	var sentences []string
	for start, end := range text.Sentences(message) {
		sentence, score := message[start:end], 0
		for _, w := range slices.Compact(slices.Sorted(slices.Values(words(sentence)))) {
			if telling := len(w) > 3 || strings.ContainsAny(w, "0123456789"); telling && slices.Contains(answer, w) {
				score += 2
			}
			if len(w) > 3 && slices.Contains(question, w) {
				score++
			}
		}
		sentences, scores[sentence] = append(sentences, sentence), score
	}
	slices.SortStableFunc(sentences, func(a, b string) int { return scores[b] - scores[a] })
	return triples(strings.Join(sentences[:min(len(sentences), 2)], "\n"))
}

var word = regexp.MustCompile(`\p{Han}|[^\p{Han}\P{L}]+|\p{N}+`)

func words(s string) []string { return word.FindAllString(strings.ToLower(s), -1) }

func triples(s string) (all []string) {
	for start, end := range text.Sentences(s) {
		for w := words(s[start:end]); len(w) >= 3; w = w[1:] {
			all = append(all, strings.Join(w[:3], " "))
		}
	}
	return all
}
