package rank

// A span's score is a sum of evidence, times priors:
//
//	(words + meaning + neighbours + echo + date) × speaker × time × origin × place × news
//
// The evidence is scaled by the weight of the whole query, so a span that holds
// every word of the prompt scores about 1 whatever the prompt's length, and a
// fixed threshold can tell an answer from a chance match. For "which port does
// Ana's cache use?":
//
//	#37 Bo:  which port is the cache on?   words 0.71
//	#38 Ana: 6379, since Monday            neighbours 0.55, speaker ×2

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"compressor/internal/chat"
	"compressor/internal/text"
)

// Weights say what each signal is worth.
type Weights struct {
	Aside    float32 // a word outside the prompt's questions
	Borrowed float32 // a word of the turn before, for a short question
	Name     float32 // a word of a speaker's name
	Frame    float32 // a word about the conversation itself, such as "mention"
	Topic    float32 // the exponent of how much a word comes in runs

	Length  float32 // how far the words of a long span count for less, from 0 to 1
	Meaning float32 // closeness to the prompt, by the model

	Before float32 // the score of a message, for those after it
	After  float32 // the score of a message, for those before it
	Fade   float32 // of the last two, with each further message
	Around float32 // words that the span lacks and its neighbours hold

	Echo float32 // rare words shared with the best matches
	Date float32 // said at a time that the prompt names

	Speaker  float32 // said by someone whom the prompt names
	Elsewhen float32 // not said at the time that the prompt names, where that has a close match
	Model    float32 // said by the assistant
	Tool     float32 // written by a tool or a program
	Later    float32 // not the opening of its message
	Close    float32 // the share of the closest match's score from which the last three fade
	News     float32 // for each doubling of the words that it brought into the session
}

// DefaultWeights returns the weights in use. docs/recall.md says what each earns.
func DefaultWeights() Weights {
	return Weights{
		Aside: 0.5, Borrowed: 0.5, Name: 0.2, Frame: 0.2, Topic: 0.2,
		Length: 0.5, Meaning: 0.3,
		Before: 0.15, After: 0.2, Fade: 0.8, Around: 0.2,
		Echo: 0.1, Date: 0.3,
		Speaker: 2, Elsewhen: 0.5, Model: 0.3, Tool: 0.5, Later: 0.5, Close: 0.5, News: 0.1,
	}
}

// Parts are the parts of a score. The first five are added, and the sum is
// multiplied by the rest.
type Parts struct {
	Words      float32 `json:"words"`
	Meaning    float32 `json:"meaning"`
	Neighbours float32 `json:"neighbours"`
	Echo       float32 `json:"echo"`
	Date       float32 `json:"date"`

	Speaker float32 `json:"speaker"`
	Time    float32 `json:"time"`
	Origin  float32 `json:"origin"`
	Place   float32 `json:"place"`
	News    float32 `json:"news"`
}

func (p Parts) score() float32 {
	return (p.Words + p.Meaning + p.Neighbours + p.Echo + p.Date) * p.Speaker * p.Time * p.Origin * p.Place * p.News
}

// String lists the parts that have an effect.
func (p Parts) String() string {
	var parts []string
	add := func(format string, value, neutral float32) {
		if value != neutral {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}
	add("words %.2f", p.Words, 0)
	add("meaning %.2f", p.Meaning, 0)
	add("neighbours %.2f", p.Neighbours, 0)
	add("echo %.2f", p.Echo, 0)
	add("date %.2f", p.Date, 0)
	add("speaker ×%.1f", p.Speaker, 1)
	add("time ×%.1f", p.Time, 1)
	add("origin ×%.1f", p.Origin, 1)
	add("place ×%.1f", p.Place, 1)
	add("news ×%.1f", p.News, 1)
	return strings.Join(parts, ", ")
}

// priors returns the parts of a span's score that do not depend on its words.
func (x *Index) priors(p *plan, span int32) Parts {
	e, w := x.g.Spans[span], &x.Weights
	parts := Parts{Speaker: 1, Time: 1, Origin: 1, Place: 1, News: 1 + w.News*float32(bits.Len8(e.NewTerms))}
	if slices.Contains(p.speakers, x.speaker[e.Message]) {
		parts.Speaker = w.Speaker
	}
	switch {
	case e.Origin.Person() || x.speakers.isRegular(x.speaker[e.Message]):
	case e.Origin == chat.Model:
		parts.Origin = w.Model
	default:
		parts.Origin = w.Tool
	}
	if e.Origin != chat.Tool && int(span) != x.g.FirstSpan(int(e.Message)) {
		parts.Place = w.Later
	}
	// The doubt about who spoke, and where, fades for the closest matches: the
	// answer to "what did you suggest?" is deep in a message of the assistant's.
	if near := x.scratch.spans[span].score / p.closest; near > w.Close {
		trust := (near - w.Close) / (1 - w.Close)
		parts.Origin += (1 - parts.Origin) * trust
		parts.Place += (1 - parts.Place) * trust
	}
	return parts
}

// highestPrior returns the most that priors can multiply a score by.
func (x *Index) highestPrior(p *plan) float32 {
	const doublings = 8 // of the most new terms that a span can count
	most := 1 + x.Weights.News*doublings
	if len(p.speakers) > 0 {
		most *= x.Weights.Speaker
	}
	return most
}

// reach is how many messages to either side are a span's neighbours.
const reach = 4

// neighbours returns what the messages around a span lend to its score.
func (x *Index) neighbours(p *plan, span int32) float32 {
	e, w, s := x.g.Spans[span], &x.Weights, &x.scratch
	at := int(e.Message)
	have := s.spans[span].words
	sum := w.Around * p.weigh(s.messages[at].words&^have)
	have |= s.messages[at].words
	fade := float32(1)
	for d := 1; d <= reach; d++ {
		for _, n := range [2]int{at - d, at + d} {
			if n < 0 || n >= len(s.messages) || s.messages[n].words == 0 {
				continue
			}
			near, share := s.messages[n], w.After
			if n < at {
				share = w.Before
			}
			sum += fade * (share*near.score + w.Around*p.weigh(near.words&^have))
			have |= near.words
		}
		fade *= w.Fade
	}
	return sum
}

// weigh returns the share of the query that a set of its words makes up.
func (p *plan) weigh(set uint64) float32 {
	var sum float32
	for ; set != 0; set &= set - 1 {
		sum += p.words[bits.TrailingZeros64(set)].weight
	}
	return sum / p.mass
}

// hindsight is how long after an event people still tell of it.
const hindsight = 7 * 24 * time.Hour

// dated returns 1 for a time that the prompt names, else 0. If it also has a subject, the days after that time get a half.
func (p *plan) dated(ms int64) float32 {
	t := time.UnixMilli(ms)
	within := func(slack time.Duration) bool {
		return slices.ContainsFunc(p.dates, func(r text.Period) bool { return !t.Before(r.From) && t.Before(r.To.Add(slack)) })
	}
	switch {
	case within(0):
		return 1
	case p.mass > 0 && within(hindsight):
		return 0.5
	}
	return 0
}
