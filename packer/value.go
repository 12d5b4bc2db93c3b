package packer

import (
	"os"
	"strconv"

	"compressor/graph"
	"compressor/internal/chat"
)

func knob(name string, v float32) float32 {
	if f, err := strconv.ParseFloat(os.Getenv("K_"+name), 32); err == nil {
		return float32(f)
	}
	return v
}

// A statement's value answers one question: will this be needed later? It is
//
//	who said it × the learned score × its place × its age × its brevity
var (
	ownWords     = knob("own", 4)
	ownBase      = knob("ownBase", 0.25)
	guestWords   = knob("guest", 2)
	longMessage  = knob("long", 1.2)
	longBase     = knob("longBase", 0.3)
	relayed      = knob("relayed", 0.6)
	finalAnswer  = knob("final", 1)
	midTurn      = knob("mid", 1)
	modelBase    = knob("modelBase", 0.05)
	programWords = knob("program", 0.9)
	source       = knob("source", 0.5)
	sourceFirst  = knob("sourceFirst", 1.5)
	sourceBase   = knob("sourceBase", 0.2)
	edgeBoost    = knob("edge", 1.3)
	codeShare    = knob("code", 0.25)
	headShare    = knob("head", 0.4)
	numbered     = knob("numbered", 1.2)
	recentBoost  = knob("recent", 3)
	openingBoost = knob("opening", 2)

	personFade = knob("personFade", 0.1)
	otherFade  = knob("otherFade", 0.4)
	fadeScale  = knob("fadeScale", 100)
	thrift     = knob("thrift", 0.3)

	leastValue       = knob("least", 0.08)
	repliedToShare   = knob("replied", 0.7)
	shortAnswerShare = knob("shortAnswer", 0.8)
	neighbourShare   = knob("neighbour", 0.5)
	leadInShare      = knob("leadIn", 0.8)

	conversationPercent = int(knob("convo", 72))
	talkPercent         = int(knob("talk", 65))
	patience            = float64(knob("patience", 0.6))
	minExcess           = float64(knob("minExcess", 0.25))
	shortSession        = int(knob("short", 20000))
)

// firstSteps is how many of a turn's steps count as its first.
const firstSteps = 3

// A setting is what the statements of one message have in common.
type setting struct {
	personAge, otherAge float32
	endsTurn            bool // it is an answer with no further call
	recent              bool // it belongs to the last exchanges
	opens               bool // it is the session's first prompt, which says what the session is for
	isNod               bool // it is an answer of a word or two
	readFirst           bool // it is a document that was read right after a prompt
}

func (c *checkpoint) settingOf(at int) setting {
	age := 1 + float32(c.End-at)/fadeScale
	m := c.g.Messages[at]
	return setting{
		personAge: pow(age, -personFade), otherAge: pow(age, -otherFade),
		endsTurn: !m.HasCalls && !m.BrokeOff, recent: at >= c.recentFrom, opens: at == c.firstPrompt,
		isNod: m.Origin == chat.Model && c.g.FirstSpan(at+1) == c.g.FirstSpan(at)+1 && c.g.Spans[c.g.FirstSpan(at)].Terms <= 1,
	}
}

// value returns a statement's value. An edge is the first or last of its message.
func (in setting) value(s graph.Statement, isEdge bool) float32 {
	keep := s.Keep.Float()
	var value float32
	switch {
	case in.isNod:
	case s.Origin.Person():
		// A standing wish does not age, and a prohibition outranks a habit.
		age := in.personAge + (1-in.personAge)*s.Rule.Float()
		switch {
		case s.Form != graph.Whole:
			value = longMessage * (longBase + keep + s.Rule.Float()) * (in.otherAge + (1-in.otherAge)*s.Rule.Float())
		case s.Origin == chat.Guest:
			value = guestWords * (ownBase + keep) * age
		default:
			value = ownWords * (ownBase + keep + s.Ban.Float()/2) * age
		}
	case s.Origin == chat.Relayed:
		value = relayed * (longBase + keep) * in.otherAge
	case s.Origin == chat.Tool:
		if value = source * (sourceBase + keep) * in.otherAge; in.readFirst {
			value *= sourceFirst
		}
	case s.Origin == chat.Program:
		value = programWords * (sourceBase + keep) * in.otherAge
	case in.endsTurn:
		if value = finalAnswer * (modelBase + keep) * in.otherAge; in.recent {
			value = max(value*recentBoost, recentBoost/2)
		}
	default:
		value = midTurn * (modelBase + keep) * in.otherAge
	}
	switch s.Form {
	case graph.Code:
		value *= codeShare
	case graph.Heading:
		value *= headShare
	case graph.Numbered:
		value *= numbered
	case graph.Whole:
	default:
		if isEdge && s.Origin.Person() {
			value *= edgeBoost
		}
	}
	if in.opens {
		value *= openingBoost
	}
	const usual, label = 120, 40 // bytes
	return value * pow(float32(s.Len()+label)/usual, -thrift)
}
