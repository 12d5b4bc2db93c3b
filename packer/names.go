package packer

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// The lines for names that belong to no file of the ledger.
const (
	otherPaths = "* Paths seen: "
	otherNames = "* Names seen in commands and their output: "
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
	score  float32
	file   string  // where it weighed most
	weight float32 // there
}

// names chooses the identifiers and paths that the agent is likeliest to use
// again and cannot see in shown or the tail. It groups them by their file, or
// under otherPaths and otherNames.
func (c *checkpoint) names(files, shown []string, room *purse) map[string][]string {
	if !room.buy(otherPaths + "\n" + otherNames + "\n") {
		return nil
	}
	found, order := c.candidates()
	hide := func(text string) {
		for name := range namesIn(text) {
			for part := range parts(name) {
				if n, ok := c.lexicon.numbers[part]; ok {
					found[n].score = 0
				}
			}
		}
	}
	for _, text := range shown {
		hide(text)
	}
	for at := c.tail; at < c.End; at++ {
		for text := range texts(c.g, at) {
			if c.g.Messages[at].Saved == 0 {
				hide(text)
			}
		}
	}

	groups := map[string][]string{}
	for _, n := range order {
		name, group := c.lexicon.names[n], found[n].file
		if found[n].score == 0 {
			continue
		}
		if !room.buy(" " + name + ",") {
			break
		}
		hide(name)
		switch {
		case slices.Contains(files, group):
		case strings.Contains(name, "/"):
			group = otherPaths
		default:
			group = otherNames
		}
		groups[group] = append(groups[group], name)
	}
	return groups
}

// candidates scores the lexicon's names, and lists those of the newest history
// best first. A name scores for each message that has it: most if the agent
// itself wrote it, and less the older the message is.
func (p *pack) candidates() (found []candidate, order []int32) {
	p.lexicon.follow(p.g)
	from := p.End
	for bytes := 0; from > max(p.End-horizon, 0) && bytes < scanBytes; {
		from--
		bytes += p.lexicon.read(from).bytes
	}
	maps.DeleteFunc(p.lexicon.messages, func(at int, _ reading) bool { return at < from })

	found = make([]candidate, len(p.lexicon.names))
	for at := p.End - 1; at >= from; at-- {
		fresh := float32(p.freshness(at))
		for _, m := range p.lexicon.read(at).mentions {
			n, weight := &found[m.name], fresh*m.weight
			if n.score == 0 {
				order = append(order, m.name)
			}
			if n.score += weight; m.file != "" && weight > n.weight {
				n.file, n.weight = m.file, weight
			}
		}
	}
	slices.SortFunc(order, func(a, b int32) int {
		if c := cmp.Compare(found[b].score, found[a].score); c != 0 {
			return c
		}
		return strings.Compare(p.lexicon.names[a], p.lexicon.names[b])
	})
	return found, order
}
