package extract

import (
	"slices"
	"strings"

	"compressor/internal/text"
)

// A Topic is what a sentence is about, apart from the words that make it a
// rule, a permission, a correction and so on.
type Topic struct {
	Subject  []text.Term // sorted, without repeats
	Values   []string    // the words that hold a digit
	Rejected []text.Term // what follows "not" or "instead of"
	Former   []text.Term // the word that follows "moved from" or "replaced"
	Home     bool        // it says where the speaker lives
	Language string      // the language that it names, if any
	Waives   bool        // it drops a duty
	Without  bool        // it says "without" or the like
	Standing bool        // it says "from now on"
	Changes  bool        // it says that something is new
	Asking   bool        // it speaks of asking for approval
	Rule     bool        // it speaks of a rule
	Forbids  bool        // it prohibits something
	Several  bool        // it joins several things with "and", "or" or a list
}

// TopicOf returns the topic of a sentence.
func TopicOf(s string) Topic {
	const markers = filler | henceforth | habit | unless | not | brief | someday | intent | decide | propose | is | change | correct |
		actually | cancel | permit | waive | ceased | lasting | negation | ruleWord | asking | done | later | polite | prefer | generic | joins
	var buffer [96]token
	var all cue
	var named, rejected, left string
	tokens, rest := tokenize(buffer[:0], s), []byte(s)
	blank := func(from, to int) {
		for i := tokens[from].start; i < tokens[to-1].end; i++ {
			rest[i] = ' '
		}
	}
	cueTrie().match(tokens, func(c cue, from, to int) {
		if from == 0 {
			c &^= joins
		}
		if c.has(language) {
			named = s[tokens[from].start:tokens[to-1].end]
		}
		if c.has(not) {
			rejected = s[tokens[to-1].end:]
		}
		if c.has(former) && to < len(tokens) && !strings.HasSuffix(s[:tokens[to].end], "ing") {
			left = s[tokens[to].start:tokens[to].end]
		}
		if all |= c; c.has(markers) {
			blank(from, to)
		}
	})
	topic := Topic{
		Rejected: text.Terms(rejected),
		Former:   text.Terms(left),
		Home:     all.has(home),
		Language: named,
		Waives:   all.has(waive),
		Without:  all.has(unless),
		Standing: all.has(henceforth),
		Changes:  all.has(change | henceforth | actually),
		Asking:   all.has(asking),
		Rule:     all.has(ruleWord),
		Forbids:  all.has(ban | negation),
		Several:  all.has(joins) || strings.Contains(s, "\n"),
	}
	for i, tok := range tokens {
		if w := s[tok.start:tok.end]; HasValue(w) {
			topic.Values = append(topic.Values, w)
			if strings.IndexByte(digits, w[0]) >= 0 {
				blank(i, i+1)
			}
		}
	}
	topic.Subject = text.Terms(string(rest))
	slices.Sort(topic.Subject)
	topic.Subject = slices.Compact(topic.Subject)
	return topic
}

// ChangeIn returns the clause of a long sentence that says what changed, or
// all of a short one.
func ChangeIn(text string) string {
	tokens := tokenize(nil, text)
	clause, found := text, len(tokens) <= shortSentence+1
	cueTrie().match(tokens, func(c cue, from, to int) {
		if found || !c.has(change|former) {
			return
		}
		for from > 0 && tokens[from-1].word != clauseEnd {
			from--
		}
		for tokens[to-1].word != clauseEnd {
			to++
		}
		clause = text[tokens[from].start:tokens[to-1].start]
		found = HasValue(clause)
	})
	return clause
}

const digits = "0123456789"

// HasValue reports whether text holds a number.
func HasValue(text string) bool { return strings.ContainsAny(text, digits) }

// Promises reports whether an answer only takes work on: "Will do."
func Promises(answer string) bool {
	const longest = 200 // bytes; a longer answer holds the work itself
	if len(answer) > longest {
		return false
	}
	c, words := cuesOf(answer)
	return (c.has(accept) || c.has(intent) && words <= shortSentence) && !c.has(done|cheer)
}

// Stalls reports whether an answer that opens with this sentence asks back or
// gives up, and so leaves the request open.
func Stalls(opening string) bool {
	c, _ := cuesOf(opening)
	return c.has(unable) || isQuestion(opening, c)
}
