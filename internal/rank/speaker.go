package rank

import (
	"math"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/text"
)

// speakers numbers the people of a group chat, from 1. The host names them, or
// else their messages open with a label, as in "Ana: see you at nine".
type speakers struct {
	byName map[string]uint16
	all    []speaker
}

type speaker struct {
	label    string
	name     []text.Term
	messages int
}

// regular is the number of messages that tell a speaker's label from a chance "Note:".
const regular = 5

// add counts a message for its speaker, whose number it returns, or 0.
func (s *speakers) add(name string) uint16 {
	n, known := s.byName[name]
	if !known {
		if name == "" || len(s.all) == math.MaxUint16 {
			return 0
		}
		if s.byName == nil {
			s.byName = map[string]uint16{}
		}
		s.all = append(s.all, speaker{label: name, name: text.Terms(name)})
		n = uint16(len(s.all))
		s.byName[name] = n
	}
	s.all[n-1].messages++
	return n
}

func (s *speakers) isRegular(n uint16) bool { return n > 0 && s.all[n-1].messages >= regular }

// named returns the speakers whom a prompt means: the one whose label opens
// it, or else those whose whole name is among its terms.
func (s *speakers) named(prompt string, found []text.Term) []uint16 {
	if n := s.byName[graph.SpeakerLabel(prompt)]; s.isRegular(n) {
		return []uint16{n}
	}
	var named []uint16
	absent := func(t text.Term) bool { return !slices.Contains(found, t) }
	for i, sp := range s.all {
		if sp.messages >= regular && len(sp.name) > 0 && !slices.ContainsFunc(sp.name, absent) {
			named = append(named, uint16(i+1))
		}
	}
	return named
}

// addressed returns a prompt as it would be put to the speakers that it names. People
// seldom name themselves, so to the model a name would point at what others say to them.
func (s *speakers) addressed(prompt string, named []uint16) string {
	for _, n := range named {
		label := s.all[n-1].label
		prompt = strings.NewReplacer(label+":", "", label+"'s", "your", label, "you").Replace(prompt)
	}
	return prompt
}
