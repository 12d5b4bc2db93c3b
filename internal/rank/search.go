package rank

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/text"
)

// Bounds on the work of one search.
const (
	maxPostings = 16_000 // read for the query, and a quarter as many for its echo
	maxSeeds    = 128    // best matches whose surroundings are scored
	maxNear     = 128    // spans that are scored by their meaning
	maxDated    = 256    // spans scored for each time that the prompt names
	echoSources = 4      // best matches whose words are searched for in turn
	echoWords   = 24
	lift        = 3 // about the most that its surroundings multiply a match by
)

// A Hit is a span that bears on a query.
type Hit struct {
	Span  int
	Score float32
	Parts Parts
	Fit   Fit
}

// A Fit says how well a span itself answers a query. Something always scores best, even for a subject that never came up.
type Fit uint8

// The fits.
const (
	Far   Fit = iota // it shares a word, or stands beside a better hit
	Near             // it may be what was meant
	Close            // it is plainly about what was asked
)

// scratch holds what one search has learnt of each span and message. Between
// searches it is all zero.
type scratch struct {
	spans    []spanMatch
	messages []messageMatch
	touched  []int32 // spans that are not zero
}

type spanMatch struct {
	words           uint64  // bit i: holds the query's word i
	score           float32 // of its words and its meaning
	meaning         float32 // that part of it
	closeness, echo float32
	touched, scored bool
}

type messageMatch struct {
	words uint64
	score float32 // of its best span
}

func (s *scratch) touch(span int32) *spanMatch {
	m := &s.spans[span]
	if !m.touched {
		m.touched, s.touched = true, append(s.touched, span)
	}
	return m
}

// Search returns the spans that bear on q, best first.
func (x *Index) Search(q Query) []Hit {
	x.catchUp()
	p := x.plan(q)
	if len(p.words)+len(p.near)+len(p.dates) == 0 {
		return nil
	}
	s := &x.scratch
	defer func() {
		for _, span := range s.touched {
			s.spans[span], s.messages[x.g.Spans[span].Message] = spanMatch{}, messageMatch{}
		}
		s.touched = s.touched[:0]
	}()

	x.match(&p)
	seeds := x.best(&p, maxSeeds, func(m *spanMatch) float32 { return m.score })
	x.echo(&p, seeds[:min(len(seeds), echoSources)])
	echoes := x.best(&p, maxSeeds/2, func(m *spanMatch) float32 { return x.Weights.Echo * m.echo })

	hits := make([]Hit, 0, 8*len(seeds))
	consider := func(from, to int32) {
		for span := max(from, 0); span < min(to, p.end); span++ {
			m := s.touch(span)
			if m.scored || !p.admits(span) {
				continue
			}
			m.scored = true
			at := int(x.g.Spans[span].Message)
			parts := x.priors(&p, span)
			parts.Words, parts.Meaning, parts.Echo = m.score-m.meaning, m.meaning, x.Weights.Echo*m.echo*p.closest
			if p.closest > 0 {
				parts.Neighbours = x.neighbours(&p, span)
			}
			if len(p.dates) > 0 {
				parts.Date = x.Weights.Date * p.dated(x.g.Messages[at].Time)
			}
			if score := parts.score(); score > p.floor {
				hits = append(hits, Hit{int(span), score, parts, x.fit(&p, span)})
			}
		}
	}
	for _, span := range seeds {
		consider(span-reach, span+reach+1)
		next := int32(x.g.FirstSpan(int(x.g.Spans[span].Message) + 1))
		consider(next, next+1)
	}
	for _, span := range echoes {
		consider(span, span+1)
	}
	for _, r := range p.dates {
		for _, span := range x.saidIn(r, p.end) {
			consider(span, span+1)
		}
	}
	x.preferDated(&p, hits)
	slices.SortFunc(hits, func(a, b Hit) int {
		if keyOf(a.Score, int32(a.Span)) > keyOf(b.Score, int32(b.Span)) {
			return -1
		}
		return 1 // no span is listed twice
	})
	return hits
}

// fit judges a span by the share of the query's words that it holds, and by its closeness in meaning.
func (x *Index) fit(p *plan, span int32) Fit {
	if p.mass == 0 { // the query asks for a time alone
		return Close
	}
	m := &x.scratch.spans[span]
	// The model is the better judge of whether one shared word is chance, but it reads no tool's output.
	byWordsAlone := len(p.near) == 0 || x.g.Spans[span].Origin == chat.Tool || bits.OnesCount64(m.words) > 1
	switch words := p.weigh(m.words); {
	case words >= p.enough || m.closeness >= 1.6:
		return Close
	case words >= p.enough/2 && byWordsAlone || m.closeness >= 0.6:
		return Near
	}
	return Far
}

// match scores spans by the query's words and its meaning. The first is BM25
// without term counts, which tell little in so short a text.
func (x *Index) match(p *plan) {
	s := &x.scratch
	visit(p.words, maxPostings, func(i int, span int32) {
		m := s.touch(span)
		m.words |= 1 << i
		m.score += p.words[i].weight / p.mass
	})
	const short, usual = 8, 20 // terms
	for _, span := range s.touched {
		s.spans[span].score /= 1 + x.Weights.Length*(float32(max(x.g.Spans[span].Terms, short))/usual-1)
	}
	for _, near := range p.near {
		m := s.touch(near.Span)
		m.closeness, m.meaning = near.Closeness, x.Weights.Meaning*(near.Closeness-p.usual)
		m.score += m.meaning
	}
	for _, span := range s.touched {
		m, e := &s.spans[span], x.g.Spans[span]
		p.closest = max(p.closest, m.score)
		whole := &s.messages[e.Message]
		whole.words |= m.words
		whole.score = max(whole.score, m.score)
	}
}

// visit calls fn for the spans of each word, up to a limit in all. Rare words
// come first and leave their unused share to common ones, of which only the
// newest spans may fit.
func visit(words []word, limit int, fn func(word int, span int32)) {
	for i, w := range words {
		n := min(len(w.spans), limit/min(len(words)-i, 4))
		limit -= n
		for _, span := range w.spans[len(w.spans)-n:] {
			fn(i, span)
		}
	}
}

// A key sorts by a positive value and then by a number. Sorting plain integers
// is several times faster than sorting with a function.
type key uint64

func keyOf(value float32, n int32) key { return key(math.Float32bits(value))<<32 | key(uint32(n)) }
func (k key) value() float32           { return math.Float32frombits(uint32(k >> 32)) }
func (k key) number() int32            { return int32(uint32(k)) }

// best returns the touched spans with the n highest values, priors counted, best first.
func (x *Index) best(p *plan, n int, value func(*spanMatch) float32) []int32 {
	var (
		top   = make([]key, 0, 2*n)
		floor = p.floor / lift
		most  = x.highestPrior(p)
	)
	prune := func() {
		slices.Sort(top)
		slices.Reverse(top)
		if len(top) >= n {
			top, floor = top[:n], top[n-1].value()
		}
	}
	for _, span := range x.scratch.touched {
		evidence := value(&x.scratch.spans[span])
		if evidence*most <= floor {
			continue
		}
		parts := x.priors(p, span)
		parts.Words = evidence
		if v := parts.score(); v > floor && p.admits(span) {
			if top = append(top, keyOf(v, span)); len(top) == 2*n {
				prune()
			}
		}
	}
	prune()
	spans := make([]int32, len(top))
	for i, k := range top {
		spans[i] = k.number()
	}
	return spans
}

// echo follows the rare words of the best matches to the other spans that
// mention them, which may share no word with the prompt: from "the workshop is
// on Friday" to "the workshop costs 40". The strongest echo is 1.
func (x *Index) echo(p *plan, sources []int32) {
	s := &x.scratch
	weights := map[text.Term]float32{}
	for _, span := range sources {
		share := s.spans[span].score / s.spans[sources[0]].score
		for _, t := range graph.TermsOf(x.g.Quote(x.g.Spans[span].Extent)) {
			weights[t] += share * share
		}
	}
	for _, w := range p.words {
		delete(weights, w.term)
	}
	var words []word
	for t, weight := range weights {
		if w := x.word(t, weight, p.end); len(w.spans) > 1 && !smallTalk[t] {
			words = append(words, w)
		}
	}
	slices.SortFunc(words, heaviestFirst)
	words = words[:min(len(words), echoWords)]
	var strongest float32
	visit(words, maxPostings/4, func(i int, span int32) {
		m := s.touch(span)
		if m.echo += words[i].weight; !slices.Contains(sources, span) {
			strongest = max(strongest, m.echo)
		}
	})
	for _, span := range s.touched {
		if m := &s.spans[span]; m.echo > 0 {
			m.echo /= max(strongest, m.echo)
		}
	}
}

// saidIn returns the spans of a period. Of a long one, it returns the openings of people's messages, spread over all of it.
func (x *Index) saidIn(r text.Period, end int32) (spans []int32) {
	from, to := x.firstAt(r.From.UnixMilli()), min(x.firstAt(r.To.UnixMilli()), end)
	for span := from; span < to; span++ {
		if s := &x.g.Spans[span]; to-from <= maxDated || s.Origin.Person() && int(span) == x.g.FirstSpan(int(s.Message)) {
			spans = append(spans, span)
		}
	}
	n := min(len(spans), maxDated)
	for i := range n {
		spans[i] = spans[i*len(spans)/n]
	}
	return spans[:n]
}

// preferDated marks down the hits from other times, if the time that the prompt names has a
// close one. Otherwise that may be when something happens, and not when it was said.
func (x *Index) preferDated(p *plan, hits []Hit) {
	if !slices.ContainsFunc(hits, func(h Hit) bool { return h.Fit == Close && h.Parts.Date == x.Weights.Date }) || len(p.dates) == 0 {
		return
	}
	for i := range hits {
		if h := &hits[i]; h.Parts.Date == 0 {
			h.Parts.Time = x.Weights.Elsewhen
			h.Score = h.Parts.score()
		}
	}
}

// firstAt returns the first span from a time on. A clock that stepped back
// moves the answer by no more than that step.
func (x *Index) firstAt(ms int64) int32 {
	return int32(x.g.FirstSpan(sort.Search(len(x.g.Messages), func(i int) bool { return x.g.Messages[i].Time >= ms })))
}
