package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"compressor/gist"
	"compressor/internal/text"
)

const (
	// maxPrompt is how many bytes of each end of a long prompt are searched
	// for. What lies between is pasted material.
	maxPrompt = 2048
	// maxWords is the number of bits in a set of query words.
	maxWords = 64
	maxDates = 4
	// followUp is the most terms that a question can have and still lean on the turn before.
	followUp = 2
	// fewKeywords is how many of a long search's words make a close match.
	fewKeywords = 2.5
)

// A Query is a prompt with its setting.
type Query struct {
	Text string
	// Earlier is the prompt of the turn before, from which a short question borrows.
	Earlier string
	// End hides the messages from this index on.
	End int
	// Now dates the prompt's time words, in the user's zone.
	Now time.Time
	// Floor is the lowest score that is of interest. A higher one saves work.
	Floor float32
	// Keywords says that Text was written as a search. That may try many words, of which a match needs only a few.
	Keywords bool
	// Only, if not nil, admits the spans that may be hits.
	Only func(span int) bool
}

// A word is a term of the query with the spans that hold it.
type word struct {
	term   text.Term
	weight float32
	spans  []int32
}

// A plan is a query, resolved against an index.
type plan struct {
	words    []word       // heaviest first
	mass     float32      // the weight of all words, those that no span holds too
	closest  float32      // the highest score of any span's own words and meaning
	near     []gist.Match // the spans that are closest in meaning
	usual    float32      // the closeness of the best span that is not among them
	enough   float32      // the share of the mass that a close match holds
	speakers []uint16
	dates    []text.Period
	end      int32 // the first hidden span
	floor    float32
	only     func(span int) bool
}

func (x *Index) plan(q Query) plan {
	s := q.Text
	if len(s) > 2*maxPrompt {
		s = text.Clip(s, maxPrompt) + "\n" + strings.ToValidUTF8(s[len(s)-maxPrompt:], "")
	}
	found := text.Terms(s)
	p := plan{speakers: x.speakers.named(s, found), end: int32(x.g.FirstSpan(q.End)), only: q.Only, floor: q.Floor}

	weights, asks, hasSubject := map[text.Term]float32{}, text.IsQuestion(s), false
	for start, end := range text.Sentences(s) {
		sentence, weight := s[start:end], float32(1)
		if asks && !text.IsQuestion(sentence) {
			weight = x.Weights.Aside
		} else if dates := text.Dates(sentence, q.Now); len(dates) > 0 {
			p.dates = append(p.dates, dates...)
			sentence = text.WithoutRelativeDates(sentence, q.Now)
		}
		for _, t := range text.Terms(sentence) {
			if !smallTalk[t] {
				weights[t], hasSubject = max(weights[t], weight), hasSubject || !framing[t]
			}
		}
	}
	if !hasSubject && len(p.dates) > 0 { // "what did we talk about last week?" asks for a time alone
		clear(weights)
	} else if len(weights) <= followUp && asks {
		for _, t := range text.Terms(text.Clip(q.Earlier, maxPrompt)) {
			if !smallTalk[t] {
				weights[t] = max(weights[t], x.Weights.Borrowed)
			}
		}
	}
	for _, n := range p.speakers {
		for _, t := range x.speakers.all[n-1].name {
			weights[t] *= x.Weights.Name
		}
	}

	p.dates = p.dates[:min(len(p.dates), maxDates)]
	for t, weight := range weights {
		if framing[t] {
			weight *= x.Weights.Frame
		}
		w := x.word(t, weight, p.end)
		w.weight *= x.topicality(w.spans)
		p.words = append(p.words, w)
	}
	if p.enough = 0.5; q.Keywords {
		p.enough = min(p.enough, fewKeywords/float32(len(weights)))
	}
	slices.SortFunc(p.words, heaviestFirst)
	for _, w := range p.words {
		p.mass += w.weight
	}
	p.words = slices.DeleteFunc(p.words, func(w word) bool { return len(w.spans) == 0 || w.weight == 0 })
	p.words = p.words[:min(len(p.words), maxWords)]
	if hasSubject {
		p.near, p.usual = x.nearest(s, &p)
	}
	return p
}

func (p *plan) admits(span int32) bool { return p.only == nil || p.only(int(span)) }

// word looks a term up among the spans before end.
func (x *Index) word(t text.Term, weight float32, end int32) word {
	list := x.g.SpansWith(t)
	n, _ := slices.BinarySearch(list, end)
	return word{term: t, weight: weight * rarity(max(n, 1), max(int(end), 1)), spans: list[:n]}
}

// topicality returns a factor, about 1, for a word that these spans hold. A
// subject comes up in runs of messages, and a turn of phrase is spread evenly.
func (x *Index) topicality(spans []int32) float32 {
	const sample, run = 64, 2 // newest spans; messages apart
	spans = spans[max(len(spans)-sample, 0):]
	repeats := 0
	for i := 1; i < len(spans); i++ {
		if x.g.Spans[spans[i]].Message-x.g.Spans[spans[i-1]].Message <= run {
			repeats++
		}
	}
	return power(2*float32(repeats+1)/float32(len(spans)+2), x.Weights.Topic)
}

func power(base, exponent float32) float32 {
	return float32(math.Pow(float64(base), float64(exponent)))
}

func heaviestFirst(a, b word) int {
	return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.term, b.term))
}
