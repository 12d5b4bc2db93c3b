package extract

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A cue is a set of things that a sentence's wording signals.
type cue uint64

const (
	filler     cue = 1 << iota // may precede a clause's first word: "please", "and"
	idiom                      // hides the cues inside it: "don't worry"
	standing                   // a rule by itself: "never ...", "ask me first"
	henceforth                 // "from now on"
	habit                      // makes an order a rule: "whenever"
	ban                        // a prohibition
	duty                       // a constraint: "must be", "make sure"
	every                      // makes a duty general: "all ..."
	cheer                      // encouragement or small talk, which instructs nobody
	story                      // tells of others or of the past
	points                     // leans on what came before: "this", "here"
	leans                      // opens a sentence that lacks its own subject: "it is", "needs to"
	owned                      // opens a sentence with a definite subject: "the", "my"
	plan                       // what the speaker will do themselves
	home                       // says where the speaker lives
	former                     // precedes a value that was given up: "moved from"
	unless                     // makes a ban general: "without", "any"
	not                        // the rejected half of "use X, not Y"
	use                        // its chosen half
	brief                      // limits a rule to the task: "for now"
	order                      // an imperative
	polite                     // a request in a question's form
	later                      // deferred work by itself: "remind me"
	someday                    // defers an order or an intent: "tomorrow"
	intent                     // "I will", "we need to"
	decide                     // a choice
	propose                    // a choice if a person says it; a model says it of every example
	prefer                     // a liking or a habit
	self                       // a fact by itself: "my name is"
	is                         // gives something a value
	change                     // says that a value is new
	correct                    // takes back what was just said
	actually                   // may do so, if a value follows
	cancel                     // withdraws work or a rule
	permit                     // allows something
	waive                      // drops a duty
	ceased                     // does so for good
	language                   // names a language
	lasting                    // makes a permission more than a single one
	hedge                      // a condition, a doubt or reported speech
	negation                   // "not", "failed"
	ruleWord                   // "rule"
	asking                     // speaks of asking for approval
	done                       // reports work as finished
	newTask                    // closes the task at hand
	generic                    // says nothing of a subject: "go ahead", "thing"
	joins                      // "and", "or"
	accept                     // takes work on
	unable                     // the work was not done
	question                   // opens or ends a question that may lack its mark
)

func (c cue) has(some cue) bool { return c&some != 0 }

// A word is the hash of a folded word, or of one character of a script without spaces.
type word uint32

// The ends of a clause are matched like words.
const (
	clauseStart word = 1
	clauseEnd   word = 2
)

type token struct {
	word       word
	start, end int32
}

// A trie holds the phrases word by word. Matching costs one array look-up for most
// words, however many phrases and languages there are.
type trie struct {
	next map[uint64]uint32 // from a node and a word to a node; the root is 0
	cues []cue             // of the phrase that ends at each node

	// opens marks the low bits of every word that begins a phrase, which spares most words the map.
	opens [1 << 16]bool
}

var cueTrie = sync.OnceValue(func() *trie {
	t := &trie{next: map[uint64]uint32{}, cues: []cue{0}}
	for c, list := range phrases {
		for phrase := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == '|' || r == '\n' }) {
			t.add(strings.TrimSpace(phrase), c)
		}
	}
	return t
})

func (t *trie) add(phrase string, c cue) {
	path := tokenize(nil, phrase)
	if !strings.HasSuffix(phrase, "$") {
		path = path[:len(path)-1]
	}
	if strings.HasPrefix(phrase, "^") {
		path = append([]token{{word: clauseStart}}, path...)
	}
	t.opens[uint16(path[0].word)] = true
	var node uint32
	for _, tok := range path {
		child := t.child(node, tok.word)
		if child == 0 {
			child = uint32(len(t.cues))
			t.next[uint64(node)<<32|uint64(tok.word)] = child
			t.cues = append(t.cues, 0)
		}
		node = child
	}
	t.cues[node] |= c
}

func (t *trie) child(node uint32, w word) uint32 { return t.next[uint64(node)<<32|uint64(w)] }

// longest returns the cues and length of the longest phrase under node that opens tokens.
func (t *trie) longest(node uint32, tokens []token) (c cue, n int) {
	for i, tok := range tokens {
		if node = t.child(node, tok.word); node == 0 {
			break
		}
		if t.cues[node] != 0 {
			c, n = t.cues[node], i+1
		}
	}
	return c, n
}

// match calls found with each phrase of tokens and its cues.
func (t *trie) match(tokens []token, found func(c cue, from, to int)) {
	opening, first := t.child(0, clauseStart), true
	for i := 0; i < len(tokens); i++ {
		if !first && tokens[i].word != clauseEnd && !t.opens[uint16(tokens[i].word)] {
			continue
		}
		c, n := t.longest(0, tokens[i:])
		if first {
			switch tied, m := t.longest(opening, tokens[i:]); {
			case m < n && c.has(idiom|later|permit|waive|cancel|prefer):
			case m > n && (c.has(idiom) || tied.has(idiom|cancel)):
				c, n = tied, m
			default:
				c, n = c|tied, max(n, m)
			}
		}
		if c != 0 {
			found(c, i, i+n)
		}
		first = c.has(filler|henceforth) || tokens[i].word == clauseEnd
		if c.has(idiom | filler | henceforth | later | permit | waive | cancel) {
			i += n - 1
			first = first || tokens[i].word == clauseEnd
		}
	}
}

// cuesOf returns the cues in text and the number of its words.
func cuesOf(text string) (all cue, words int) {
	var buffer [96]token
	t, tokens := cueTrie(), tokenize(buffer[:0], text)
	subject := 0 // the first word that is no filler
	t.match(tokens, func(c cue, from, to int) {
		if tokens[subject].word == clauseEnd && subject < from {
			subject++
		}
		if from > subject {
			c &^= leans | owned | every
		} else if c.has(filler) {
			subject = to
		}
		// The word after "always" or "never" tells an order from a description.
		if c.has(standing) && c.has(generic) && to == from+1 && to < len(tokens) {
			if next, _ := t.longest(t.child(0, clauseStart), tokens[to:]); next.has(order) {
				c |= order
			} else if inflected(text[tokens[to].start:tokens[to].end]) {
				c |= story
			}
		}
		all |= c
	})
	return all, len(tokens) - 1
}

// inflected reports whether an English verb has an ending that no imperative has.
func inflected(verb string) bool {
	ends := func(suffix string) bool { return strings.HasSuffix(verb, suffix) }
	return len(verb) > len("bring") && (ends("ing") || ends("ed") && !ends("eed")) || ends("s") && !ends("ss") && !ends("us")
}

// tokenize appends the words of text, with clauseEnd after each clause. A
// quotation or inline code counts as one word that matches nothing.
func tokenize(dst []token, text string) []token {
	const basis, prime = 2166136261, 16777619
	for i := 0; i < len(text); {
		start, h := i, word(basis)
		for i < len(text) {
			if c := text[i]; c|0x20-'a' < 26 || c-'0' < 10 || c == '_' {
				h = (h ^ word(c|0x20)) * prime
				i++
			} else if c == '\'' && i > start {
				i++
			} else if c < utf8.RuneSelf {
				break
			} else if r, size := utf8.DecodeRuneInString(text[i:]); r == '’' || unicode.Is(unicode.Mn, r) {
				i += size
			} else if r < firstUnspaced && unicode.IsLetter(r) {
				h = (h ^ word(plain(r))) * prime
				i += size
			} else {
				break
			}
		}
		if i > start {
			dst = append(dst, token{h, int32(start), int32(i)})
			continue
		}
		if text[i] == ' ' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		i += size
		switch n := quoted(r, text[i:]); {
		case n > 0:
			i += n
			dst = append(dst, token{basis, int32(start), int32(i)})
		case unicode.IsLetter(r):
			dst = append(dst, token{word(r), int32(start), int32(i)})
		case strings.ContainsRune("，。；：！？、—–(\n", r),
			strings.ContainsRune(",.;:!?-", r) && (i == len(text) || text[i] <= ' '):
			dst = endClause(dst, start)
		}
	}
	return endClause(dst, len(text))
}

// firstUnspaced is where the Chinese, Japanese and Korean scripts begin.
const firstUnspaced = 0x2e80

func endClause(dst []token, at int) []token {
	if len(dst) > 0 && dst[len(dst)-1].word == clauseEnd {
		return dst
	}
	return append(dst, token{clauseEnd, int32(at), int32(at)})
}

// plain returns a letter in lower case, and without an accent that people often leave out.
func plain(r rune) rune {
	const latin1 = "aaaaaaaceeeeiiiidnooooo-ouuuuy" // from à on
	if r = unicode.ToLower(r); r >= 'à' && r <= 'ý' {
		return rune(latin1[r-'à'])
	}
	return r
}

// quoted returns how much of rest belongs to a quotation that r opens, or 0.
func quoted(r rune, rest string) int {
	const longest = 400 // bytes; keeps unmatched marks from making the scan quadratic
	var closers string
	switch r {
	case '"', '`':
		closers = string(r)
	case '“', '„':
		closers = "”“"
	case '«':
		closers = "»"
	case '「', '『':
		closers = "」』"
	default:
		return 0
	}
	at := strings.IndexAny(rest[:min(len(rest), longest)], closers)
	if at < 0 {
		return 0
	}
	_, size := utf8.DecodeRuneInString(rest[at:])
	return at + size
}
