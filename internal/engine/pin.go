package engine

// The owner steers [RULES] in two ways: a pin adds a line, and a lift takes out
// a rule that extraction found. A lift is stored among the pins, so it is
// forked, exported and forgotten with them, and outlives the graph.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"compressor/graph"
	"compressor/internal/extract"
	"compressor/internal/secret"
	"compressor/internal/text"
	"compressor/internal/vault"
	"compressor/packer"
)

// liftMark is the Message of a pin that lifts the rule with its text, as said up to its time.
const liftMark = -1

func isLift(p packer.Pin) bool { return p.Message == liftMark }

// A Rule is a pin, or a standing instruction that is in force.
type Rule struct {
	Text   string `json:"text"`
	Source int    `json:"source,omitempty"` // the handle of its message; 0 if it was typed as a pin
	Time   int64  `json:"time"`             // Unix ms
	Pinned bool   `json:"pinned"`
}

// Rules lists a session's pins, and then the rules that it has found.
func (e *Engine) Rules(ctx context.Context, ref Ref) (rules []Rule, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		rules = s.rules()
		return nil
	})
	return rules, err
}

// Pin puts a rule, or the message with a handle such as "38" or "#38", into
// every request from the next on. It refuses what the rules' share cannot hold.
func (e *Engine) Pin(ctx context.Context, ref Ref, what string, now time.Time) (rule Rule, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		pin := packer.Pin{Text: oneLine(secret.Mask(strings.ToValidUTF8(what, "\uFFFD"))), Time: now.UnixMilli()}
		if n, ok := parseHandle(what); ok {
			if n < 1 || n > len(s.Graph.Messages) {
				return fmt.Errorf("there is no message #%d; the session has %d", n, len(s.Graph.Messages))
			}
			pin.Text, pin.Message = oneLine(s.Graph.Messages[n-1].Text), n
		}
		if pin.Text == "" {
			return errors.New("there is no text to pin")
		}
		s.Pins = append(slices.DeleteFunc(s.Pins, func(p packer.Pin) bool { return p.Text == pin.Text }), pin)
		r := s.next(now)
		holds := func(l packer.Line) bool { return l.Section == "RULES" && strings.Contains(l.Text, `"`+pin.Text+`"`) }
		if !slices.ContainsFunc(packer.Lines(s.Pack(s.epoch, r).Checkpoint), holds) {
			return errors.New("that does not fit in the rules' share of the budget; pin only the words that matter, or unpin something")
		}
		rule = Rule{pin.Text, pin.Message, pin.Time, true}
		return s.savePins(ctx)
	})
	return rule, err
}

// Unpin removes the pin, or lifts the rule, that has a handle or holds some
// words. A lifted rule holds again if it is said again.
func (e *Engine) Unpin(ctx context.Context, ref Ref, what string) (rule Rule, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		if rule, err = findRule(s.rules(), what); err != nil {
			return err
		}
		s.Pins = slices.DeleteFunc(s.Pins, func(p packer.Pin) bool { return p.Text == rule.Text })
		// A message that is unpinned keeps its rules. A typed pin takes its spoken twin along.
		for _, r := range slices.Backward(s.rules()) {
			if r.Text == rule.Text && (!rule.Pinned || rule.Source == 0) {
				s.Pins = append(s.Pins, packer.Pin{Text: r.Text, Time: r.Time, Message: liftMark})
				break
			}
		}
		return s.savePins(ctx)
	})
	return rule, err
}

func (s *session) savePins(ctx context.Context) error {
	return errors.Join(s.vault.SetPins(ctx, s.scope(), s.Pins), s.loadVault(ctx))
}

func findRule(rules []Rule, what string) (Rule, error) {
	const shown = 60 // bytes
	n, isHandle := parseHandle(what)
	words := strings.ToLower(oneLine(what))
	var found []Rule
	for _, r := range rules {
		switch s := strings.ToLower(r.Text); {
		case isHandle && n > 0 && r.Source == n && r.Pinned, !isHandle && s == words:
			return r, nil
		case slices.ContainsFunc(found, func(f Rule) bool { return f.Text == r.Text }):
		case isHandle && n > 0 && r.Source == n, !isHandle && words != "" && strings.Contains(s, words):
			found = append(found, r)
		}
	}
	switch len(found) {
	case 0:
		return Rule{}, fmt.Errorf(`no pin or rule matches %q; "pin" without a text lists them`, what)
	case 1:
		return found[0], nil
	}
	return Rule{}, fmt.Errorf("%q matches %d, such as %q and %q; give words that only one has",
		what, len(found), text.Clip(found[0].Text, shown), text.Clip(found[1].Text, shown))
}

func parseHandle(text string) (int, bool) {
	n, err := strconv.Atoi(strings.TrimPrefix(strings.TrimSpace(text), "#"))
	return n, err == nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func (s *session) rules() []Rule {
	rules := []Rule{}
	for _, p := range s.Pins {
		if !isLift(p) {
			rules = append(rules, Rule{p.Text, p.Message, p.Time, true})
		}
	}
	for _, n := range s.nodes() {
		if n.Kind == extract.Rule && !n.Ended {
			rules = append(rules, Rule{Text: oneLine(s.Graph.Quote(n)), Source: n.Message + 1, Time: s.Graph.Messages[n.Message].Time})
		}
	}
	return rules
}

// nodes returns the graph's nodes with the lifted rules ended. The caller must not change them.
func (s *session) nodes() []graph.Node {
	if !slices.ContainsFunc(s.Pins, isLift) {
		return s.Graph.Nodes
	}
	nodes := slices.Clone(s.Graph.Nodes)
	for _, i := range s.Graph.OfKind(extract.Rule) {
		words, said := oneLine(s.Graph.Quote(nodes[i])), s.Graph.Messages[nodes[i].Message].Time
		lifts := func(p packer.Pin) bool { return isLift(p) && p.Text == words && said <= p.Time }
		nodes[i].Ended = nodes[i].Ended || slices.ContainsFunc(s.Pins, lifts)
	}
	return nodes
}

// steered runs fn while the packer sees the lifts as ended rules and not as pins.
func (s *session) steered(fn func()) {
	pins, nodes := s.Pins, s.Graph.Nodes
	defer func() { s.Pins, s.Graph.Nodes = pins, nodes }()
	s.Graph.Nodes = s.nodes()
	s.Pins = slices.DeleteFunc(slices.Clone(pins), isLift)
	fn()
}

// Pack is the packer's, as the owner has steered it. Pins need a checkpoint, so
// a session that has any never passes through untouched.
func (s *session) Pack(e packer.Epoch, r packer.Request) (plan packer.Plan) {
	if s.repinned(e) {
		r.Force = cmp.Or(r.Force, packer.Changed)
	}
	s.steered(func() {
		if plan = s.Session.Pack(e, r); !plan.Rebuilt && len(s.Pins) > 0 {
			r.Force = packer.Changed
			plan = s.Session.Pack(e, r)
		}
	})
	plan.Pins = s.pinsMark()
	return plan
}

// repinned reports whether the pins are not those that an epoch was built with.
// That also catches one that another process added during the rebuild.
func (s *session) repinned(e packer.Epoch) bool { return e.Pins != s.pinsMark() }

// pinsMark identifies the pins, and is 0 for none.
func (s *session) pinsMark() uint32 {
	sum := crc32.NewIEEE()
	for _, p := range s.Pins {
		fmt.Fprintln(sum, p.Time, p.Message, p.Text)
	}
	return sum.Sum32()
}

// borrowPins gives a session in memory the pins of the stored one with its key,
// for which it stands in while that one is read again from the host.
func (e *Engine) borrowPins(ctx context.Context, s *session) error {
	a := e.agentAt(e.agentDir(Ref{Agent: s.Agent}))
	if _, err := os.Stat(a.path(vaultFile)); err != nil || s.head.Key == "" {
		return nil //nolint:nilerr // there is no store, and none is to be made
	}
	return a.retry(ctx, func(st *stores) error {
		heads, err := st.graphs.Heads(ctx)
		i := slices.IndexFunc(heads, func(h graph.Head) bool { return h.Key == s.head.Key })
		if err != nil || i < 0 {
			return err
		}
		state, err := st.vault.Load(ctx, vault.Scope{Session: heads[i].ID, Conversation: heads[i].Conversation})
		for i, p := range state.Pins {
			state.Pins[i].Message = min(p.Message, 0) // handles differ here
		}
		if err != nil || len(state.Pins) == 0 {
			return err
		}
		return s.vault.SetPins(ctx, s.scope(), state.Pins)
	})
}

// next returns the request that the host is likely to make next, without its prompt.
func (s *session) next(now time.Time) packer.Request {
	r := s.unseen()
	r.Budget, r.Now, r.Prices = cmp.Or(s.lastTurn().Budget, DefaultBudget), now, s.prices()
	r.Handles = s.epoch.Handles || s.epoch.Checkpoint == ""
	return r
}
