// Package extract finds the statements in a message that are worth keeping word for word.
//
// Start with [Statements]. It cuts a message's prose into sentences, looks up
// each sentence's cue phrases, and decides its kind from those. Only a person's
// own words make a rule, a request, a preference or a withdrawal. Where in
// doubt it keeps a rule, and it does not report the lifting of one.
package extract

import (
	"strings"

	"compressor/internal/chat"
	"compressor/internal/text"
)

// Kind is the type of a statement.
type Kind uint8

// Kinds. Their values are stored.
const (
	Rule       Kind = iota + 1 // a standing instruction
	OpenItem                   // work that was asked for or promised
	Decision                   // a choice that was made
	Fact                       // a value or a circumstance
	Preference                 // a person's liking or habit
)

// These kinds act on earlier statements. They become edges, not nodes, and a
// sentence may have one of them beside a kind from above.
const (
	Permission Kind = iota + 128 // "you can push without asking now"
	Withdrawal                   // "forget that rule", "cancel the migration"
	Correction                   // "undo that, back to 20"
	Update                       // "the pool size is now 50"
	Completion                   // "the migration is done"
	TaskEnd                      // "new task: ..."
)

// Acts reports whether the kind acts on an earlier statement.
func (k Kind) Acts() bool { return k >= Permission }

// A Statement is a sentence, or a few, of a message's text.
type Statement struct {
	Kind       Kind
	Start, End int     // offsets into the text
	Confidence float32 // from 0 to 1; a rank of the cue's strength, not a probability

	// Task marks a rule that ends with the task at hand, or an open item that
	// the next answer is to deal with.
	Task bool
}

const (
	maxStatement = 400  // bytes
	maxRule      = 1200 // bytes; a rule that is cut short may lose its exception
	maxOfModel   = 3    // decisions and promises from one answer
	maxRequests  = 5    // plain requests from one message
	maxActs      = 32   // from one message; more are pasted material, and each searches the past
)

// Statements returns what m states, in the order of its text. It is safe for concurrent use.
func Statements(m *chat.Message) []Statement {
	switch {
	case m.Origin.Person():
		return ofPerson(m.Text)
	case m.Origin == chat.Model:
		return ofModel(m.Text)
	}
	return nil
}

func ofPerson(content string) []Statement {
	var found []Statement
	requests, acts, listed := 0, 0, 0
	for start, end := range sentences(content, nil) {
		if start < listed {
			continue
		}
		s := content[start:end]
		c, words := cuesOf(s)
		if c == 0 || s[0] == '#' && !c.has(standing|later) {
			continue
		}
		asks := isQuestion(s, c)
		tagged := c.has(standing|henceforth|ban|duty) && !c.has(question) && hasTag(s)
		if asks && !c.has(polite) && !tagged {
			continue
		}
		act := Kind(0)
		if !asks {
			act = actOf(s, c, words)
		}
		if act != 0 && acts < maxActs {
			acts++
			found = append(found, Statement{Kind: act, Start: start, End: start + len(text.Clip(s, maxStatement)), Confidence: 0.7})
		}
		st := classify(s, c, words, asks)
		if st.Kind == 0 || act == Permission || act == Withdrawal && st.Kind != Decision && st.Kind != Rule {
			continue
		}
		if st.Kind == OpenItem && st.Task {
			if requests++; requests > maxRequests {
				continue
			}
		}
		limit := maxStatement
		if st.Kind == Rule {
			limit = maxRule
		}
		end = withList(content, start, end, limit)
		if st.Kind == Rule || !st.Task && st.Kind == OpenItem {
			listed = end
		}
		st.Start, st.End = start, start+len(text.Clip(content[start:end], limit))
		found = append(found, st)
	}
	return found
}

// Confidences of rules. Below 0.6 the packer takes one for a guess.
const (
	explicit = 0.9 // it says that it lasts: "always", "from now on"
	implied  = 0.7 // it is an instruction with nothing that ties it to the moment
	guessed  = 0.5
)

// classify returns what a person's sentence states, without its range.
func classify(s string, c cue, words int, asks bool) Statement {
	if words < 2 {
		return Statement{}
	}
	if asks && c.has(polite) && !c.has(standing|henceforth|later) {
		return Statement{Kind: OpenItem, Confidence: 0.5, Task: true}
	}
	if rule := asRule(s, c, words); rule.Kind != 0 {
		return rule
	}
	valued := c.has(is) && HasValue(strings.TrimLeft(s, digits+". "))
	switch instructs := !c.has(cheer); {
	case instructs && (c.has(later) || c.has(someday) && (c.has(order) && !c.has(story) || c.has(intent) && !c.has(plan))):
		return Statement{Kind: OpenItem, Confidence: 0.8}
	case instructs && c.has(decide|propose):
		if len(TopicOf(s).Subject) > 0 {
			return Statement{Kind: Decision, Confidence: 0.8}
		}
	case c.has(prefer):
		return Statement{Kind: Preference, Confidence: 0.7}
	case instructs && c.has(order|duty) && (!valued || words > shortSentence):
		return Statement{Kind: OpenItem, Confidence: 0.6, Task: true}
	case c.has(leans):
	case instructs && c.has(self) || c.has(home):
		return Statement{Kind: Fact, Confidence: 0.8}
	case valued, c.has(plan) && c.has(someday), c.has(owned) && c.has(is) && words <= shortSentence && endsInName(s):
		return Statement{Kind: Fact, Confidence: 0.5}
	}
	return Statement{}
}

// asRule returns the rule that a sentence gives, if any.
func asRule(s string, c cue, words int) Statement {
	commands := c.has(order | ban | duty)
	rule := Statement{Kind: Rule, Confidence: implied, Task: c.has(brief)}
	switch {
	case c.has(cheer) && !c.has(asking|henceforth), c.has(story) && !commands && !c.has(asking|henceforth):
		return Statement{}
	case c.has(standing) && (commands || !c.has(prefer)), c.has(henceforth) && (commands || !c.has(intent)):
		rule.Confidence, rule.Task = explicit, c.has(brief) && !c.has(henceforth|habit)
	case c.has(later):
		return Statement{}
	case c.has(ban) && c.has(unless|habit), c.has(use) && c.has(not), c.has(duty) && c.has(every),
		c.has(order|duty) && c.has(habit) && !c.has(prefer|intent|story):
		if words > longSentence {
			rule.Confidence = guessed
		}
	case c.has(ban) && !c.has(prefer):
		// A bare prohibition lasts if it is short, sober and names its object.
		rule.Task = c.has(brief | order | points)
		if rule.Task || words > shortSentence || c.has(hedge|story) || strings.HasSuffix(s, "!") {
			rule.Confidence = guessed
		}
	default:
		return Statement{}
	}
	return rule
}

// endsInName reports whether the last word of s is written as a name, a path or code.
func endsInName(s string) bool {
	s = strings.TrimRight(s, ".! ")
	last := s[strings.LastIndexByte(s, ' ')+1:]
	return strings.ToLower(last) != last || strings.ContainsAny(last, "./_@`\"")
}

// longSentence is the most words within which two cues surely belong together.
const longSentence = 40

// shortSentence is the most words of a remark that leans on what came before it.
const shortSentence = 14

// actOf returns what a person's sentence does to earlier statements, or 0.
func actOf(s string, c cue, words int) Kind {
	firm := !c.has(hedge)
	switch {
	case c.has(permit) && c.has(lasting|henceforth) && firm && !c.has(brief|standing|negation),
		c.has(waive) && c.has(ceased|henceforth) && firm && !c.has(brief):
		return Permission
	case c.has(cancel) && firm && !c.has(later|brief|negation):
		return Withdrawal
	case c.has(correct|actually) && words <= shortSentence && HasValue(s), c.has(correct) && (!c.has(order) || c.has(actually)):
		return Correction
	case c.has(newTask) && firm && !c.has(negation):
		return TaskEnd
	case c.has(done) && firm && !c.has(negation|order|intent|later|ban|duty|standing) && !c.has(change):
		return Completion
	case c.has(change|actually|correct|former) && !c.has(ban|standing):
		return Update
	}
	return 0
}

// ofModel returns an answer's decisions, promises and reports of finished work.
func ofModel(text string) []Statement {
	const maxCompletions = 8
	var found []Statement
	stated, completions := 0, 0
	worthCutting := func(line string) bool {
		c, _ := cuesOf(line)
		return c.has(decide|done) || c.has(intent) && c.has(someday)
	}
	for start, end := range sentences(text, worthCutting) {
		s := text[start:end]
		c, words := cuesOf(s)
		if c.has(hedge) || isQuestion(s, c) || len(s) > maxStatement {
			continue
		}
		st := Statement{Start: start, End: end, Confidence: 0.5}
		switch {
		case c.has(done) && !c.has(negation|intent|order|later) && completions < maxCompletions:
			st.Kind = Completion
			completions++
		case words < 4 || stated == maxOfModel || strings.HasSuffix(s, ":"):
			continue
		case c.has(decide) && !c.has(cheer):
			st.Kind = Decision
			stated++
		case c.has(intent) && c.has(someday):
			st.Kind, st.Confidence, st.Task = OpenItem, 0.4, true
			stated++
		default:
			continue
		}
		found = append(found, st)
	}
	return found
}

// hasTag reports whether a question is only a tag after a statement: "never push, ok?"
func hasTag(s string) bool {
	const longest = len(", understood?")
	comma := strings.LastIndexAny(s, ",，")
	return comma >= 0 && len(s)-comma <= longest
}

func isQuestion(s string, c cue) bool {
	s = strings.TrimRight(s, `!*_) `)
	return strings.HasSuffix(s, "?") || strings.HasSuffix(s, "？") || c.has(question) && !c.has(order|ban|duty|standing|is)
}
