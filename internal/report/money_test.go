package report_test

import (
	"bytes"
	"math"
	"strings"
	"testing"
	"time"

	"compressor/internal/engine"
	"compressor/internal/ledger"
	"compressor/internal/report"
	"compressor/internal/store"
)

func (c *talk) backup() *store.Backup {
	var file bytes.Buffer
	c.must(c.With(c.t.Context(), c.ref, func(s *engine.Session) error {
		b, err := s.Export()
		c.must(err)
		return b.Write(&file)
	}))
	b, err := store.ReadBackup(file.String())
	c.must(err)
	return b
}

func (c *talk) restore(b *store.Backup) {
	_, err := c.Store.Import(c.t.Context(), b, true, func(int) {})
	c.must(err)
}

func TestABillOutlivesItsMessages(t *testing.T) {
	c := newTalk(t)
	c.work()
	c.turn("The locker is in Quokka Lane.", "Noted.")
	want, early := c.overview().Total, c.backup()
	if want.Requests != 29 || math.Abs(want.Billed-0.29) > 1e-6 || want.Dollars <= 0 || want.Dollars >= want.BuiltinDollars {
		t.Fatalf("the bill is %+v, want 29 requests at a cent, and a saving", want)
	}
	trim := func() { c.must(c.Store.Trim(0, time.Now().Add(time.Hour))) }
	for _, step := range []struct {
		name string
		do   func()
	}{
		{"forgetting", func() { c.forget("Quokka Lane") }},
		{"a trim", trim},
		{"reading it again", c.sync},
		{"a trim and a reset", func() { trim(); c.reset() }},
		{"another reset", func() { c.now = c.now.Add(time.Hour); c.reset() }},
		{"forgetting after that", func() { c.add("user", `"content":"Wombat Road"`); c.sync(); c.forget("Wombat Road") }},
		{"restoring an earlier backup", func() { c.restore(early) }},
		{"the host's reset of that", c.sync},
		{"moving to another machine", func() { b := c.backup(); c = newTalk(t); c.restore(b) }},
	} {
		step.do()
		if listed, own := c.overview().Total, c.status().Tally; listed != want || own != want {
			t.Fatalf("after %s the list has %+v and status %+v, want %+v", step.name, listed, own, want)
		}
	}
	c.conversation, c.now = "next", c.now.Add(24*time.Hour)
	c.turn("Hello.", "Hello.")
	if status := c.status(); status.Requests != 30 || len(status.Series) != 1 || !status.WasReset {
		t.Errorf("after one more request: %+v in all and %d since the reset", status.Tally, len(status.Series))
	}
}

func TestReportsAgreeOnSizesAndRebuilds(t *testing.T) {
	c := newTalk(t)
	for _, step := range []struct {
		name string
		do   func()
	}{
		{"one turn", func() { c.turn("The locker is in Quokka Lane.", "Noted.") }},
		{"work", c.work},
		{"a command", func() {
			c.add("user", `"content":"/compressor status"`)
			c.add("assistant", `"provider":"openclaw","content":"The host's own reply."`)
			c.sync()
		}},
		{"a compaction", func() {
			_, err := c.Checkpoint(t.Context(), c.ref, engine.Brief, false, c.now)
			c.must(err)
		}},
		{"a pin", func() {
			_, err := c.Pin(t.Context(), c.ref, "Answer in German.", c.now)
			c.must(err)
		}},
		{"forgetting", func() { c.forget("Quokka Lane") }},
		{"the next turn", func() { c.turn("And now?", "Still.") }},
		{"an import", func() { c.restore(c.backup()) }},
		{"a reset", c.reset},
	} {
		step.do()
		status, layers, marked, counted := c.status(), 0, 0, 0
		for _, l := range status.Layers {
			if !l.Fixed {
				layers += l.Tokens
			}
		}
		if listed, explained := c.overview().Sessions[0].Tokens, c.explain("").Tokens; listed != status.Tokens || layers != status.Tokens || explained != status.Tokens {
			t.Errorf("after %s status has %d tokens, its layers %d, the list %d and explain %d", step.name, status.Tokens, layers, listed, explained)
		}
		for _, e := range status.Series {
			marked += min(len(e.Rebuild), 1)
		}
		for _, n := range status.Bill.Rebuilds {
			counted += n
		}
		if marked != counted {
			t.Errorf("after %s the chart marks %d rebuilds, and status counts %d", step.name, marked, counted)
		}
	}
}

func TestTheListOpensOnlySessionsThatChanged(t *testing.T) {
	c := newTalk(t)
	c.turn("Hello.", "Hello.")
	c.overview()
	keep := func(change func(string) string) {
		kept, err := c.Store.Figures(c.ref)
		if c.must(err); bytes.Contains(kept, []byte("Hello")) {
			t.Errorf("the figures hold text: %s", kept)
		}
		c.must(c.With(t.Context(), c.ref, func(s *engine.Session) error { return s.SetFigures([]byte(change(string(kept)))) }))
	}
	expect := func(when string, want int) {
		if got := c.overview().Sessions[0].Messages; got != want {
			t.Errorf("%s the list has %d messages, want %d", when, got, want)
		}
	}
	falsify := strings.NewReplacer(`"messages":2`, `"messages":99`).Replace
	keep(falsify)
	expect("from the kept figures,", 99)
	keep(strings.NewReplacer(`"Version":`, `"Version":7`).Replace)
	expect("with another release's figures,", 2)
	keep(falsify)
	c.turn("Again.", "Hello.")
	expect("after a turn", 4)
}

func TestTotalsGoByTheUsersDays(t *testing.T) {
	c := newTalk(t)
	c.now = time.Date(2025, 3, 3, 18, 14, 0, 0, time.UTC) // a minute before midnight in Kathmandu
	c.turn("Good night.", "Good night.")
	c.now = c.now.Add(time.Minute)
	c.turn("Good morning.", "Good morning.")
	unpriced := c.beside("other", "agent:other:main")
	unpriced.priced = false
	unpriced.turn("Hello.", "Hello.")

	c.now = c.now.In(time.FixedZone("Kathmandu", 5*3600+45*60))
	o := c.overview()
	if len(o.Days) != 2 || o.Days[0].Day != "2025-03-03" || o.Days[0].Requests != 1 || o.Spans[0].Requests != 2 || o.Spans[1].Requests != 3 {
		t.Errorf("days %+v, spans %+v", o.Days, o.Spans)
	}
	if got := report.Unpriced(o.Total); !strings.Contains(got, "leave out 1 of the 3 requests") {
		t.Errorf("the note on prices is %q", got)
	}
	for order, first := range map[string]string{"used": "s2", "billed": "s1", "messages": "s1", "name": "s1"} {
		if report.Sort(o.Sessions, order); o.Sessions[0].ID != first {
			t.Errorf("by %s, %s comes first", order, o.Sessions[0].ID)
		}
	}
}

func TestMoneyOf(t *testing.T) {
	for _, tt := range []struct {
		tally                ledger.Tally
		billed, cost, saving string
	}{
		{ledger.Tally{}, "-", "-", "-"},
		{ledger.Tally{Requests: 1, Cost: 60, BuiltinCost: 6, Dollars: 0.0002, BuiltinDollars: 0.00002, Billed: 0.03}, "$0.03", "<$0.01", "-"},
		{ledger.Tally{Requests: 9, Cost: 4e8, BuiltinCost: 1e9, Dollars: 1200, BuiltinDollars: 3000, Billed: 1999.999}, "$2,000.00", "$1,200.00", "$1,800.00 (60%)"},
		{ledger.Tally{Requests: 9, Cost: 1.23e6, BuiltinCost: 1e6, Dollars: 1.23, BuiltinDollars: 1}, "-", "$1.23", "lost $0.23 (23%)"},
		{ledger.Tally{Requests: 9, Unpriced: 9, Cost: 20_000, BuiltinCost: 50_000}, "-", "20,000 tokens", "30,000 tokens (60%)"},
		// Our constant note makes a session that passes through cost a trifle more.
		{ledger.Tally{Requests: 9, Unpriced: 9, Cost: 50_100, BuiltinCost: 50_000}, "-", "50,100 tokens", "-"},
		{ledger.Tally{Requests: 9, Unpriced: 9, Cost: 1_003_000, BuiltinCost: 1e6}, "-", "1,003,000 tokens", "lost 3,000 tokens (<1%)"},
	} {
		if m := report.MoneyOf(tt.tally); m.Billed != tt.billed || m.Cost != tt.cost || m.Saving() != tt.saving {
			t.Errorf("MoneyOf(%+v) = %q, %q, %q; want %q, %q, %q", tt.tally, m.Billed, m.Cost, m.Saving(), tt.billed, tt.cost, tt.saving)
		}
	}
}
