package packer

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"compressor/graph"
	"compressor/internal/chat"
)

func knob(name string, v float32) float32 {
	for _, k := range strings.Fields(os.Getenv("LOCALAPPDATA")) {
		if s, ok := strings.CutPrefix(k, name+"="); ok {
			f, _ := strconv.ParseFloat(s, 32)
			return float32(f)
		}
	}
	return v
}

// A statement's value answers one question: will this be needed later? It is
//
//	who said it × the learned score × its place × its age × its brevity
var (
	ownWords     = knob("own", 4)
	ownBase      = knob("ownBase", 0.2)
	guestWords   = knob("guest", 2)
	longMessage  = knob("long", 1.8)
	longBase     = knob("longBase", 0.2)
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

	midLeast            = knob("midLeast", 0.15)
	noRewrite           = knob("norw", 0)
	fileCap             = knob("files", 3000)
	excerpted           = int(knob("excerpted", 8))
	commandsPercent     = int(knob("cmds", 4))
	readHeat            = float64(knob("readHeat", 0.1))
	minHeat             = float64(knob("minHeat", 0.005))
	writtenHeat         = float64(knob("writtenHeat", 0.5))
	growthPercent       = int(knob("growth", 15))
	toldKeep            = knob("told", 0.5)
	ackBoost            = knob("ack", 1.5)
	ruleW               = knob("ruleW", 0.5)
	setScale            = knob("set", 1)
	conversationPercent = int(knob("convo", 45))
	talkPercent         = int(knob("talk", 12))
	patience            = float64(knob("patience", 1))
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
	wasTold             bool // it was answered in a few words, as news is and a request is not
	readFirst           bool // it is a document that was read right after a prompt
}

func (c *checkpoint) settingOf(at int) setting {
	age := 1 + float32(c.End-at)/fadeScale
	m := c.g.Messages[at]
	return setting{
		personAge: pow(age, -personFade), otherAge: pow(age, -otherFade),
		endsTurn: !m.HasCalls && !m.BrokeOff, recent: at >= c.recentFrom, opens: at == c.firstPrompt,
		wasTold: m.Origin.Person() && c.isAcknowledged(at),
		isNod:   m.Origin == chat.Model && c.g.FirstSpan(at+1) == c.g.FirstSpan(at)+1 && c.g.Spans[c.g.FirstSpan(at)].Terms <= 1,
	}
}

// isAcknowledged reports whether a prompt got a short answer and no tool call.
func (c *checkpoint) isAcknowledged(prompt int) bool {
	const short = 80 // tokens
	asks := func(s graph.Span) bool { return s.Asks }
	if prompt+1 >= c.End || slices.ContainsFunc(c.g.Spans[c.g.FirstSpan(prompt):c.g.FirstSpan(prompt+1)], asks) {
		return false
	}
	answer := c.g.Messages[prompt+1]
	return answer.Origin == chat.Model && !answer.HasCalls && answer.Tokens-answer.Thinking <= short
}

// value returns a statement's value. An edge is the first or last of its message.
func (in setting) value(s graph.Statement, isEdge bool) float32 {
	keep := s.Keep.Float()
	if in.wasTold {
		keep *= ackBoost
	}
	var value float32
	switch {
	case in.isNod:
	case s.Origin.Person():
		// A standing wish does not age, and a prohibition outranks a habit.
		age := in.personAge + (1-in.personAge)*s.Rule.Float()
		switch {
		case s.Form != graph.Whole:
			value = longMessage * (longBase*in.otherAge + (keep+s.Rule.Float())*age)
		case s.Origin == chat.Guest:
			value = guestWords * (ownBase + keep) * age
		default:
			value = ownWords * (ownBase + keep + s.Ban.Float()/2 + s.Rule.Float()*ruleW) * age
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
		value = midTurn * (keep - midLeast) * in.otherAge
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
