package packer

// A statement's value answers one question: will this be needed later? It is
//
//	its speaker's weight × (a floor + the learned score) × its age × its place × its brevity
//
// The floor covers the score's misses. Only the order of values matters, so the
// weights are rough. They were chosen with `make bench`.

import (
	"math"
	"slices"

	"compressor/graph"
	"compressor/internal/chat"
)

// The weight and the floor of each kind of statement.
const (
	ownerWeight, guestWeight, personFloor = 4, 2, 0.2 // a person's whole short message
	longWeight, longFloor                 = 1.8, 0.2  // a sentence of a person's long message
	relayedWeight, relayedFloor           = 0.6, 0.2
	programWeight, programFloor           = 0.9, 0.2
	documentWeight, documentFloor         = 0.5, 0.2
	answerFloor                           = 0.05
	narrationFloor                        = -0.15 // most of what is said between calls only announces them
)

// What multiplies a value.
const (
	acknowledgedBoost = 1.5 // of the score; see isAcknowledged
	readFirstBoost    = 1.5 // a ticket or a specification is read right after the prompt
	recentBoost       = 3   // an answer in the last exchanges
	openingBoost      = 2   // the first prompt says what the session is for
	edgeBoost         = 1.3 // people put what they want before or after what they paste
	numberedBoost     = 1.2
	codeShare         = 0.25
	headingShare      = 0.4
)

// A value falls with these powers of age and of length. Over 1,000 messages, a
// person's words keep four fifths of theirs, and all others' two fifths.
const (
	personFade, otherFade, fadeScale = 0.1, 0.4, 100 // the scale is in messages
	thrift                           = 0.3
)

// leastValue is what a statement must be worth to be quoted, however much room there is.
const leastValue = 0.08

// firstSteps is how many of a turn's steps count as its first.
const firstSteps = 3

// A place is what the statements of one message have in common.
type place struct {
	personAge, otherAge float32
	endsTurn            bool // it is an answer with no further call
	recent              bool // it belongs to the last exchanges
	opens               bool // it is the session's first prompt
	isNod               bool // it is an answer of a word or two
	acknowledged        bool
	readFirst           bool // it is a document that was read right after a prompt
}

func (c *checkpoint) placeOf(at int) place {
	age := 1 + float32(c.End-at)/fadeScale
	m, spans := c.g.Messages[at], c.g.Spans[c.g.FirstSpan(at):c.g.FirstSpan(at+1)]
	return place{
		personAge: pow(age, -personFade), otherAge: pow(age, -otherFade),
		endsTurn: !m.HasCalls && !m.BrokeOff, recent: at >= c.recentFrom, opens: at == c.firstPrompt,
		isNod:        m.Origin == chat.Model && len(spans) == 1 && spans[0].Terms <= 1,
		acknowledged: m.Origin.Person() && c.isAcknowledged(at, spans),
	}
}

// isAcknowledged reports whether a prompt asked nothing and got a short answer
// without a tool call, as news does and a request does not.
func (c *checkpoint) isAcknowledged(prompt int, spans []graph.Span) bool {
	const short = 80 // tokens
	if prompt+1 >= c.End || slices.ContainsFunc(spans, func(s graph.Span) bool { return s.Asks }) {
		return false
	}
	answer := c.g.Messages[prompt+1]
	return answer.Origin == chat.Model && !answer.HasCalls && answer.Tokens-answer.Thinking <= short
}

// value returns a statement's value. An edge is the first or last of its message.
func (in place) value(s graph.Statement, isEdge bool) float32 {
	value := in.valueOfWords(s)
	switch {
	case s.Form == graph.Code:
		value *= codeShare
	case s.Form == graph.Heading:
		value *= headingShare
	case s.Form == graph.Numbered:
		value *= numberedBoost
	case s.Form != graph.Whole && isEdge && s.Origin.Person():
		value *= edgeBoost
	}
	if in.opens {
		value *= openingBoost
	}
	const usual, label = 120, 40 // bytes
	return value * pow(float32(s.Len()+label)/usual, -thrift)
}

// valueOfWords weighs a statement by its speaker, its score and its age.
func (in place) valueOfWords(s graph.Statement) float32 {
	keep, rule := s.Keep.Float(), s.Rule.Float()
	if in.acknowledged {
		keep *= acknowledgedBoost
	}
	personAge := in.personAge + (1-in.personAge)*rule // a standing wish does not age
	switch {
	case in.isNod:
		return 0
	case s.Origin.Person() && s.Form != graph.Whole:
		return longWeight * (longFloor*in.otherAge + (keep+rule)*personAge)
	case s.Origin == chat.Guest:
		return guestWeight * (personFloor + keep) * personAge
	case s.Origin == chat.Owner: // a prohibition outranks a habit, and a habit a fact
		return ownerWeight * (personFloor + keep + (rule+s.Ban.Float())/2) * personAge
	case s.Origin == chat.Relayed:
		return relayedWeight * (relayedFloor + keep) * in.otherAge
	case s.Origin == chat.Program:
		return programWeight * (programFloor + keep) * in.otherAge
	case s.Origin == chat.Tool && in.readFirst:
		return readFirstBoost * documentWeight * (documentFloor + keep) * in.otherAge
	case s.Origin == chat.Tool:
		return documentWeight * (documentFloor + keep) * in.otherAge
	case in.endsTurn && in.recent: // the next prompt may refer to any of it
		return recentBoost * max((answerFloor+keep)*in.otherAge, 0.5)
	case in.endsTurn:
		return (answerFloor + keep) * in.otherAge
	}
	return (narrationFloor + keep) * in.otherAge
}

func pow(base, exponent float32) float32 { return float32(math.Pow(float64(base), float64(exponent))) }
