package packer

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"compressor/internal/chat"
	"compressor/internal/tools"
)

// The lines for names that belong to no file of the ledger.
const (
	otherPaths = "* Paths seen: "
	otherNames = "* Names seen in commands and their output: "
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

// scanBytes is how much of the newest history is searched for names.
const scanBytes = 1_200_000

// freshness falls from 1 with a message's age. It falls slowly, as an agent
// often returns to what it did hundreds of messages ago.
func (p *pack) freshness(at int) float64 {
	const scale, power = 20, 0.7 // scale is in messages
	return math.Pow(1+float64(p.End-at)/scale, -power)
}

// A candidate is a name with its claim to a place.
type candidate struct {
	name   string
	score  float64
	last   int     // the message that it was last counted for
	file   string  // where it weighed most
	weight float64 // there
}

// names chooses the identifiers and paths that the agent is likeliest to use
// again and cannot see in shown or the tail. It groups them by their file, or
// under otherPaths and otherNames.
//
// A name scores for each message that has it: most if the agent itself wrote
// it, and less the older the message is.
func (c *checkpoint) names(files, shown []string, room *purse) map[string][]string {
	if !room.buy(otherPaths + "\n" + otherNames + "\n") {
		return nil
	}
	found := map[string]*candidate{}
	var order []*candidate
	count := func(at int, text, file string, weight float64) {
		for name := range namesIn(text) {
			n := found[name]
			if n == nil {
				n = &candidate{name: name, last: -1}
				found[name], order = n, append(order, n)
			}
			if n.last != at {
				n.score, n.last = n.score+weight, at
			} else {
				n.score += weight * repeatWeight
			}
			if file != "" && weight > n.weight {
				n.file, n.weight = file, weight
			}
		}
	}
	budget := scanBytes
	for at := c.End - 1; at >= 0 && budget > 0; at-- {
		fresh := c.freshness(at)
		for text, source := range c.texts(at) {
			text = text[:min(len(text), budget)]
			budget -= len(text)
			count(at, text, source.file, fresh*source.weight)
			if at >= c.tail && c.g.Messages[at].Saved == 0 {
				shown = append(shown, text)
			}
		}
	}
	hide := func(text string) {
		for name := range namesIn(text) {
			for part := range parts(name) {
				if n := found[part]; n != nil {
					n.score = 0
				}
			}
		}
	}
	for _, text := range shown {
		hide(text)
	}

	slices.SortStableFunc(order, func(a, b *candidate) int { return cmp.Compare(b.score, a.score) })
	groups := map[string][]string{}
	for _, n := range order {
		if n.score == 0 {
			continue
		}
		if !room.buy(" " + n.name + ",") {
			break
		}
		hide(n.name)
		group := n.file
		switch {
		case slices.Contains(files, group):
		case strings.Contains(n.name, "/"):
			group = otherPaths
		default:
			group = otherNames
		}
		groups[group] = append(groups[group], n.name)
	}
	return groups
}

// A source says which file a text is about, and how much a name in it weighs.
type source struct {
	file   string
	weight float64
}

// texts yields what a message says, and the strings of its calls.
func (p *pack) texts(at int) iter.Seq2[string, source] {
	return func(yield func(string, source) bool) {
		m := p.g.Messages[at]
		from := source{weight: writtenWeight}
		if m.Role == chat.ToolResult {
			from.weight = outputWeight
			if step, ok := p.g.StepOf(at); ok && step.Op == tools.Read {
				from = source{step.Path, fileWeight}
			}
		}
		if m.Origin == chat.Noise || !yield(m.Text, from) {
			return
		}
		for _, call := range m.Calls {
			from := source{tools.Of(call.Name, call.Args)[0].Path, writtenWeight}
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
