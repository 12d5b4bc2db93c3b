package packer

import (
	"cmp"
	"iter"
	"strings"

	"github.com/tidwall/gjson"

	"compressor/graph"
	"compressor/internal/chat"
)

// Lengths of a name, in bytes. A shorter one is easily guessed.
const minName, maxName = 6, 160

// What a name scores in a message, by where it stands.
const (
	writtenWeight = 4   // in a person's or the agent's own words and calls
	outputWeight  = 1   // in a tool's output
	fileWeight    = 0.5 // in a file that was read
	repeatWeight  = 0.2 // of those, each further time in one message
)

// A lexicon remembers the names in a graph's newest messages, so that a rebuild
// reads only those that the last one has not. It changes no result.
type lexicon struct {
	g        *graph.Graph
	numbers  map[string]int32
	names    []string
	messages map[int]reading
}

// A reading is what a lexicon found in one message.
type reading struct {
	bytes    int
	mentions []mention
}

// A mention is one name in one message.
type mention struct {
	name   int32
	weight float32
	file   string
}

// follow turns the lexicon to a graph. It starts anew once most of its names
// must belong to messages that it has let go.
func (l *lexicon) follow(g *graph.Graph) {
	const mostNames = 100_000
	if l.g != g || len(l.names) > mostNames {
		*l = lexicon{g: g, numbers: map[string]int32{}, messages: map[int]reading{}}
	}
}

// read returns the names in a message.
func (l *lexicon) read(at int) reading {
	r, ok := l.messages[at]
	if ok {
		return r
	}
	place := map[int32]int{}
	for text, from := range texts(l.g, at) {
		text = text[:min(len(text), scanBytes/4-r.bytes)]
		r.bytes += len(text)
		for name := range namesIn(text) {
			n, known := l.numbers[name]
			if !known {
				n = int32(len(l.names))
				l.numbers[name], l.names = n, append(l.names, name)
			}
			if i, again := place[n]; again {
				r.mentions[i].weight += from.weight * repeatWeight
				r.mentions[i].file = cmp.Or(r.mentions[i].file, from.file)
			} else {
				place[n], r.mentions = len(r.mentions), append(r.mentions, mention{n, from.weight, from.file})
			}
		}
	}
	l.messages[at] = r
	return r
}

// A source says which file a text is about, and how much a name in it weighs.
type source struct {
	file   string
	weight float32
}

// texts yields what a message says, and the strings of its calls.
func texts(g *graph.Graph, at int) iter.Seq2[string, source] {
	return func(yield func(string, source) bool) {
		m := g.Messages[at]
		from := source{weight: writtenWeight}
		if m.Role == chat.ToolResult {
			from.weight = outputWeight
			if step, ok := g.StepOf(at); ok && step.Op == chat.Read {
				from = source{step.Path, fileWeight}
			}
		}
		if m.Origin == chat.Noise || !yield(m.Text, from) {
			return
		}
		for _, call := range m.Calls {
			from := source{chat.ActionsOf(call.Name, call.Args)[0].Path, writtenWeight}
			if !eachString(gjson.Parse(call.Args), 0, func(s string) bool { return yield(s, from) }) {
				return
			}
		}
	}
}

// eachString calls fn for the strings in a JSON value, until it returns false.
func eachString(v gjson.Result, depth int, fn func(string) bool) bool {
	const maxDepth = 4
	more := true
	if v.Type == gjson.String {
		more = fn(v.Str)
	} else if v.Type == gjson.JSON && depth < maxDepth {
		v.ForEach(func(_, inner gjson.Result) bool {
			more = eachString(inner, depth+1, fn)
			return more
		})
	}
	return more
}

// namesIn yields the words of text that are spelt like code: paths, qualified
// names, and words with an underscore, a digit or an inner capital.
func namesIn(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(text); i++ {
			if text[i] == '[' { // the "m" that ends a terminal's colour starts no name
				if rest := strings.TrimLeft(text[i+1:], "0123456789;"); len(rest) < len(text)-i-1 && strings.HasPrefix(rest, "m") {
					i = len(text) - len(rest)
					continue
				}
			}
			if !isLetter(text[i]) {
				continue
			}
			start, end, code := i, i+1, false
			for i++; i < len(text); i++ {
				c, before := text[i], text[i-1]
				if isLetter(c) || isDigit(c) {
					end = i + 1
					code = code || isDigit(c) || before == '_' || before == '.' || before == '/' || c <= 'Z' && before >= 'a'
				} else if c != '.' && c != '/' && c != '-' {
					i--
					break
				}
			}
			if start > 0 && isDigit(text[start-1]) { // keep a hash whole
				for start > 0 && isDigit(text[start-1]) {
					start--
				}
			} else if start > 0 && text[start-1] == '/' {
				start--
			}
			if code && end-start >= minName && end-start <= maxName && !yield(text[start:end]) {
				return
			}
		}
	}
}

// parts yields a name and the shorter ones that it shows: "a.b.c" shows "a.b" and "b.c".
func parts(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		more := yield(name)
		for i := 0; more && i < len(name); i++ {
			if name[i] == '.' || name[i] == '/' {
				more = yield(name[:i]) && yield(name[i+1:])
			}
		}
	}
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 || c == '_' }
func isDigit(c byte) bool  { return c-'0' < 10 }
