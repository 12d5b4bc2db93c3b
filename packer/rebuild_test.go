package packer

import (
	"testing"
	"time"

	"compressor/graph"
	"compressor/internal/ledger"
)

func TestWhyItRebuilds(t *testing.T) {
	for _, test := range []struct {
		name      string
		exchanges int // since a checkpoint, of 500 tokens each
		change    func(*script, *Request)
		want      Reason
	}{
		{"a little excess is carried", 12, nil, ""},
		{"much excess is not", 45, nil, Priced},
		{"cheap reads put it off", 30, func(_ *script, r *Request) { r.Prices.Read = 0.025 }, ""},
		{"very cheap reads keep it all", 150, func(_ *script, r *Request) { r.Prices.Read = 0.008 }, ""},
		{"an expired cache makes it free", 20, func(_ *script, r *Request) { r.Now = r.Now.Add(time.Hour) }, Expired},
		{"so does having no cache", 20, func(_ *script, r *Request) { r.Prices = ledger.Prices{Read: 1, Write: 1} }, Expired},
		{"a pause alone does not", 1, func(_ *script, r *Request) { r.Now = r.Now.Add(time.Hour) }, ""},
		{"never by price within a turn", 45, func(_ *script, r *Request) { r.MidTurn = true }, ""},
		{"never by price if the user says so", 45, func(_ *script, r *Request) { r.OnlyWhenNeeded = true }, ""},
		{"the budget forces it", 12, func(_ *script, r *Request) { r.Budget, r.MidTurn = 5000, true }, OverBudget},
		{"a pin is new", 1, func(s *script, _ *Request) { s.Pins = []graph.Pin{{Kind: graph.Pinned, Text: "Be brief."}} }, Changed},
		{"the host lost the tail", 12, func(_ *script, r *Request) { r.First, r.Sent = r.End-2, r.Sent[r.End-2:] }, HostCut},
		{"the recall tool went", 1, func(_ *script, r *Request) { r.Handles = false }, Changed},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newScript()
			s.chatter(60)
			s.compact()
			s.chatter(test.exchanges)
			r := s.request("thanks")
			if test.change != nil {
				test.change(s, &r)
			}
			if plan := s.pack(r); plan.Rebuild != test.want || plan.Size > r.Budget {
				t.Errorf("rebuild %q at %d tokens, want %q within %d", plan.Rebuild, plan.Size, test.want, r.Budget)
			}
		})
	}
}

func TestAShortSessionPassesThrough(t *testing.T) {
	s := newScript()
	s.chatter(30)
	s.now = s.now.Add(time.Hour)
	if plan := s.pack(s.request("Describe garden plot 2.")); plan.Rebuilt || len(plan.Blocks) > 0 {
		t.Errorf("got a checkpoint or a block for %d tokens", plan.Size)
	}
}

func TestALeanCheckpointIsReplacedOnceThereIsRoom(t *testing.T) {
	s := newScript()
	s.chatter(300)
	s.budget = 6000
	lean := s.pack(s.request("thanks"))
	s.chatter(1)
	s.budget = 170_000
	if full := s.pack(s.request("thanks")); full.Rebuild != Regrown || full.Kept.Messages <= lean.Kept.Messages {
		t.Errorf("rebuild %q with %d requests, want %q with more than %d", full.Rebuild, full.Kept.Messages, Regrown, lean.Kept.Messages)
	}
}
