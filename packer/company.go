package packer

import (
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/chat"
)

// A statement that is quoted alone can mislead. This file says which others come with it.

// The share of a statement's value with which it brings another along.
const (
	repliedToShare   = 0.7
	shortAnswerShare = 0.8
	leadInShare      = 0.8
	neighbourShare   = 0.5
)

// inseparable returns a statement with those that it must never be read without.
func (c *checkpoint) inseparable(s graph.Statement) []graph.Extent {
	group := []graph.Extent{s.Extent}
	if s.Form == graph.Whole {
		group = slices.DeleteFunc(c.withSequels(s.Extent, c.tail), func(e graph.Extent) bool { return c.cited[e] })
	}
	siblings := c.siblingsOf(s)
	// What a person passes on or pastes comes with their own first words, which say whose it is.
	if s.Form != graph.Whole && s.Origin.Person() || s.Origin == chat.Relayed {
		if i := slices.IndexFunc(siblings, func(other graph.Statement) bool { return other.Origin.Person() }); i >= 0 {
			group = append(group, siblings[i].Extent)
		}
	}
	// Without the "Never:" above it, an item says the opposite.
	for i := slices.Index(siblings, s); isListed(s) && i >= 0; i-- {
		if !isListed(siblings[i]) {
			if c.leadsIn(siblings[i]) {
				group = append(group, siblings[i].Extent)
			}
			break
		}
	}
	if s.Form == graph.Numbered && s.Origin == chat.Model {
		group = append(group, c.choiceAmong(s)...)
	}
	return group
}

func isListed(s graph.Statement) bool { return s.Form == graph.Item || s.Form == graph.Numbered }

// leadsIn reports whether a statement introduces what follows it.
func (c *checkpoint) leadsIn(s graph.Statement) bool {
	return s.Form == graph.Heading || strings.HasSuffix(strings.TrimRight(c.g.Quote(s.Extent), "*_"), ":")
}

// choiceAmong returns the few options that one stands among, and a person's choice
// from them, if one followed. Showing only some could make a rejected option look like the chosen one.
func (c *checkpoint) choiceAmong(option graph.Statement) (options []graph.Extent) {
	const few = 8
	reply := c.g.NextPrompt(int(option.Message), c.End)
	if reply >= c.End || c.answerBefore(reply) != int(option.Message) {
		return nil
	}
	said := c.statementsOf(reply)
	if len(said) == 0 || !said[0].Origin.Person() {
		return nil
	}
	for _, offered := range c.repliedTo(said[0].Extent) {
		options = append(options, offered.Extent)
	}
	if len(options) == 0 || len(options) > few {
		return nil
	} else if reply < c.tail {
		options = append(options, said[0].Extent)
	}
	return options
}

// siblingsOf returns the statements of the message that one belongs to.
func (c *checkpoint) siblingsOf(s graph.Statement) []graph.Statement {
	if s.Origin == chat.Tool {
		return c.sources[int(s.Message)]
	}
	return c.statementsOf(int(s.Message))
}

// context returns the statements that help to read one that was taken, each with a share of its value.
func (c *checkpoint) context(s candidate) (all []candidate) {
	bring := func(share float32, statements ...graph.Statement) {
		for _, other := range statements {
			all = append(all, candidate{Statement: other, value: share * s.value, told: s.told && s.Form == graph.Whole})
		}
	}
	at := int(s.Message)
	if s.Form == graph.Whole && s.Origin.Person() {
		bring(repliedToShare, c.repliedTo(s.Extent)...)
		bring(shortAnswerShare, c.shortAnswerTo(at)...)
		return all
	}
	siblings := c.siblingsOf(s.Statement)
	i := slices.Index(siblings, s.Statement)
	if i > 0 && siblings[i-1].Form != graph.Code {
		share := float32(neighbourShare)
		if c.leadsIn(siblings[i-1]) {
			share = leadInShare
		}
		bring(share, siblings[i-1])
	}
	if i >= 0 && i+1 < len(siblings) && siblings[i+1].Form != graph.Heading {
		bring(neighbourShare, siblings[i+1])
	}
	return all
}
