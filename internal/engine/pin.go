package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"compressor/graph"
	"compressor/internal/secret"
	"compressor/internal/store"
	"compressor/internal/text"
	"compressor/internal/worth"
	"compressor/packer"
)

// The owner steers the checkpoint in two ways: pin adds a line to it, and unpin
// takes out a pin or any other line. Both are stored as pins; see [graph.Pin].

// A Rule is a pin, a standing instruction, or a line that was taken out.
type Rule struct {
	Text   string `json:"text"`
	Source int    `json:"source,omitempty"` // the handle of its message; 0 if it was typed as a pin
	Time   int64  `json:"time"`             // Unix ms
	Pinned bool   `json:"pinned"`
	// Probable says that the words are quoted without a label, as they may hold no rule.
	Probable bool `json:"probable,omitempty"`
	// Later quotes the later words that may have changed or ended it.
	Later []string `json:"later,omitempty"`
}

// Rules lists a session's pins, and then the rules that it has found.
func (s *Session) Rules() []Rule {
	rules := []Rule{}
	for _, p := range s.Pins {
		if p.Kind == graph.Pinned {
			rules = append(rules, Rule{Text: p.Text, Source: p.Handle, Time: p.Time, Pinned: true})
		}
	}
	for _, claim := range s.Packer().Wishes() {
		rule := Rule{Text: claim.Words, Source: int(claim.Message) + 1, Time: s.Graph.Messages[claim.Message].Time}
		rule.Probable = claim.Label != worth.Rule
		for _, later := range claim.Later {
			rule.Later = append(rule.Later, text.OneLine(s.Graph.Quote(later)))
		}
		rules = append(rules, rule)
	}
	return rules
}

// Pin puts a rule, or the message with a handle such as "38" or "#38", into
// every request from the next on. It refuses what the rules' share cannot hold.
func (e *Engine) Pin(ctx context.Context, ref store.Ref, what string, now time.Time) (rule Rule, err error) {
	err = e.With(ctx, ref, func(s *Session) error {
		pin := graph.Pin{Kind: graph.Pinned, Text: text.OneLine(secret.Mask(strings.ToValidUTF8(what, "\uFFFD"))), Time: now.UnixMilli()}
		if n, ok := parseHandle(what); ok {
			if n < 1 || n > len(s.Graph.Messages) {
				return fmt.Errorf("there is no message #%d; the session has %d", n, len(s.Graph.Messages))
			}
			pin.Text, pin.Handle = text.OneLine(s.Graph.Record(n-1).Text), n
		}
		if pin.Text == "" {
			return errors.New("there is no text to pin")
		}
		p := s.Packer()
		p.Pins = append(s.pinsWithout(pin.Text), pin)
		if !p.PinsFit(s.NextRequest(now)) {
			return errors.New("that does not fit in the rules' share of the budget; pin only the words that matter, or unpin something")
		}
		rule = Rule{Text: pin.Text, Source: pin.Handle, Time: pin.Time, Pinned: true}
		return s.SetPins(p.Pins)
	})
	return rule, err
}

func (s *Session) pinsWithout(words string) []graph.Pin {
	return slices.DeleteFunc(slices.Clone(s.Pins), func(p graph.Pin) bool { return p.Text == words })
}

// Unpin removes the pin that has a handle or holds some words. If there is none,
// it takes that message, or the sentence with those words, out of the checkpoint.
// Words that were taken out count again if they are said again.
func (e *Engine) Unpin(ctx context.Context, ref store.Ref, what string, now time.Time) (rule Rule, err error) {
	err = e.With(ctx, ref, func(s *Session) error {
		if rule, err = choose(what, s.removable(now)); err != nil {
			return err
		}
		pins, lift := s.pinsWithout(rule.Text), graph.Pin{Kind: graph.Lifted, Text: rule.Text}
		for _, m := range s.Graph.Messages {
			lift.Time = max(lift.Time, m.Time)
		}
		if _, byHandle := parseHandle(what); byHandle {
			lift.Handle = rule.Source
		}
		if !rule.Pinned && rule.Source > 0 && rule.Source <= len(s.Graph.Messages) {
			rule.Time = s.Graph.Messages[rule.Source-1].Time
		}
		// A message that is unpinned goes back to being quoted like any other. A rule
		// that was typed as a pin may also have been said, and is then meant to go too.
		isSaid := func(r Rule) bool { return !r.Pinned && r.Text == rule.Text }
		if !rule.Pinned || rule.Source == 0 && slices.ContainsFunc(s.Rules(), isSaid) {
			pins = append(pins, lift)
		}
		return s.SetPins(pins)
	})
	return rule, err
}

// removable returns what unpin can take out, by rank: the pins and rules, and then the other lines.
func (s *Session) removable(now time.Time) [2][]Rule {
	ranks := [2][]Rule{s.Rules()}
	for _, p := range s.Pins {
		if p.Kind == graph.Focus {
			ranks[0] = append(ranks[0], Rule{Text: p.Text, Time: p.Time, Pinned: true})
		}
	}
	p, r := s.Packer(), s.NextRequest(now)
	r.Force = packer.Asked
	lines := p.Pack(s.Epoch, r).Lines
	if p.IsCurrent(s.Epoch) { // the owner may mean a line that the next rebuild would drop anyway
		lines = append(lines, s.Epoch.Written()...)
	}
	for _, l := range lines {
		if l.Words != "" && l.Kind != packer.Pinned && l.Kind != packer.Focus {
			ranks[1] = append(ranks[1], Rule{Text: l.Words, Source: l.Source})
		}
	}
	return ranks
}

// choose returns the one thing that a handle or some words name, from the first rank that has any.
func choose(what string, ranks [2][]Rule) (Rule, error) {
	const shown = 60 // bytes
	n, byHandle := parseHandle(what)
	words := strings.ToLower(text.OneLine(what))
	for _, rank := range ranks {
		var found []Rule
		for _, r := range rank {
			if !byHandle && !r.Pinned {
				r.Text = packer.SentenceWith(r.Text, words)
			}
			r.Text = text.OneLine(r.Text)
			switch lower := strings.ToLower(r.Text); {
			case byHandle && n > 0 && r.Source == n, !byHandle && words != "" && lower == words:
				return r, nil
			case !byHandle && words != "" && strings.Contains(lower, words) && !slices.ContainsFunc(found, func(f Rule) bool { return f.Text == r.Text }):
				found = append(found, r)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return Rule{}, fmt.Errorf("%q matches %d, such as %q and %q; give words that only one has",
				what, len(found), text.Clip(found[0].Text, shown), text.Clip(found[1].Text, shown))
		}
	}
	return Rule{}, fmt.Errorf(`no pin or rule matches %q, nor any line of the checkpoint; "pin" lists the rules, and "explain" the lines`, what)
}

func parseHandle(s string) (int, bool) {
	n, err := strconv.Atoi(strings.TrimPrefix(strings.TrimSpace(s), "#"))
	return n, err == nil
}
