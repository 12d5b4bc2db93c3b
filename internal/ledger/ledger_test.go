package ledger

import (
	"math"
	"slices"
	"testing"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
)

const claude = "anthropic/claude-sonnet-4-6"

// session returns turns of a prompt and an answer of 1,000 tokens each, passed
// through whole. Usage is given the size of each request by our count.
func session(turns int, pause time.Duration, usage func(tokens int) chat.Usage) ([]graph.Message, []Turn) {
	var (
		messages []graph.Message
		records  []Turn
	)
	for i := range turns {
		now, history := 1+int64(i)*pause.Milliseconds(), 2000*i
		records = append(records, Turn{At: 2 * i, Time: now, Tokens: history, Budget: 170_000})
		messages = append(messages,
			graph.Message{Role: chat.User, Origin: chat.Owner, Time: now, Tokens: 1000},
			graph.Message{Role: chat.Assistant, Origin: chat.Model, Time: now, Tokens: 1000, Model: claude, Usage: usage(history + 1000)})
	}
	return messages, records
}

func unreported(int) chat.Usage { return chat.Usage{} }

// billedAt returns usage at the given rates, as the host reports it.
func billedAt(rates chat.Rates) func(int) chat.Usage {
	return func(n int) chat.Usage {
		return chat.Usage{Input: 3, CacheRead: n - 103, CacheWrite: 100, Output: 1000, Rates: rates}
	}
}

func TestPricesComeFromTheHost(t *testing.T) {
	const short = 5 * time.Minute
	for _, test := range []struct {
		model, retention string
		rates            chat.Rates
		want             Prices
	}{
		{claude, "short", chat.Rates{}, Prices{0.1, 1.25, 5, short, 0}},
		{claude, "long", chat.Rates{}, Prices{0.1, 2, 5, time.Hour, 0}},
		{claude, "short", chat.Rates{Input: 3, CacheRead: 0.3, CacheWrite: 6, Output: 15}, Prices{0.1, 2, 5, time.Hour, 3}},
		{"anthropic/claude-fable-5-1", "short", chat.Rates{Input: 10, CacheRead: 0.25, CacheWrite: 12.5, Output: 50}, Prices{0.025, 1.25, 5, short, 10}},
		{"openai/gpt-6-sol", "short", chat.Rates{Input: 2, CacheRead: 0.2, CacheWrite: 2.5, Output: 10}, Prices{0.1, 1.25, 5, 30 * time.Minute, 2}},
		{"openai/gpt-5.5", "short", chat.Rates{Input: 5, CacheRead: 0.5, Output: 30}, Prices{0.1, 1, 6, short, 5}},
		{"openai/gpt-5.5", "long", chat.Rates{Input: 5, CacheRead: 0.5, Output: 30}, Prices{0.1, 1, 6, 24 * time.Hour, 5}},
		{"xai/grok-4.7", "long", chat.Rates{Input: 2, CacheRead: 0.5, Output: 6}, Prices{0.25, 1, 3, short, 2}},
		{"openrouter/DeepSeek/v4", "short", chat.Rates{Input: 0.14, CacheRead: 0.0028, Output: 0.28}, Prices{0.02, 1, 2, 3 * time.Hour, 0.14}},
	} {
		messages, turns := session(3, time.Minute, billedAt(test.rates))
		for i := range turns {
			turns[i].Retention, messages[2*i+1].Model = test.retention, test.model
		}
		messages[5].Usage.Rates.CacheRead = 0 // an answer that read nothing says nothing of that rate
		if got := Learn(test.model, messages, turns).Prices; got != test.want {
			t.Errorf("%s with %s retention at %v: got %v, want %v", test.model, test.retention, test.rates, got, test.want)
		}
	}
}

func TestEachRequestIsBilledAtItsOwnModelsPrices(t *testing.T) {
	messages, turns := session(3, time.Minute, billedAt(chat.Rates{Input: 4, CacheRead: 0.4, CacheWrite: 5, Output: 20}))
	messages[5].Model, messages[5].Usage.Rates = "xai/grok", chat.Rates{Input: 2}
	bill := Compare(messages, turns, nil)
	// The new model finds no cache.
	const want = (1000*5 + (1000*0.4 + 2000*5) + 5000*2) / 1e6
	const reported = (2*(3*4+100*5+1000*20) + (897+2897)*0.4 + 3*2) / 1e6
	if math.Abs(bill.Ours.Dollars-want) > 1e-8 || bill.Builtin != bill.Ours || math.Abs(bill.Reported.Dollars-reported) > 1e-8 {
		t.Errorf("got %+v, want $%v for both engines and $%v reported", bill, want, reported)
	}
}

func TestARunIsBilledUnderBothEngines(t *testing.T) {
	messages, turns := session(3, time.Minute, unreported)
	turns[1].Tokens, turns[1].Rebuild, turns[2].Tokens = 500, "asked", 2500
	review := Run{At: 4, Time: turns[1].Time + 30_000, Kind: "skill review", Tokens: 9000, Requests: 2}
	var got []Entry
	for _, e := range Compare(messages, turns, []Run{review, {At: 99, Requests: 1}}).Requests[2:] {
		got = append(got, Entry{Run: e.Run, Ours: e.Ours, Builtin: e.Builtin})
	}
	want := []Entry{
		{Run: review.Kind, Ours: Estimate{2500, 2500 * 1.25, 0}, Builtin: Estimate{4000, 4000 * 1.25, 0}},
		{Run: review.Kind, Ours: Estimate{2500, 2500 * 0.1, 0}, Builtin: Estimate{4000, 4000 * 0.1, 0}},
		// The session's own cache is as the review found it.
		{Ours: Estimate{3500, 1500*0.1 + 2000*1.25, 0}, Builtin: Estimate{5000, 3000*0.1 + 2000*1.25, 0}},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestLearn(t *testing.T) {
	const fixed = 9000 // the host's prompt
	listed := UsualPrices()
	cached := func(scale float64) func(int) chat.Usage {
		return func(n int) chat.Usage {
			return chat.Usage{CacheRead: fixed + int(scale*float64(n)) - 100, CacheWrite: 100}
		}
	}
	for _, test := range []struct {
		name  string
		model string
		pause time.Duration
		usage func(int) chat.Usage
		want  Provider
	}{
		{"nothing reported", claude, time.Minute, unreported, Provider{listed, 1}},
		{"a denser tokenizer", claude, time.Minute, cached(1.5), Provider{listed, 1.5}},
		{"named without its provider", "claude-sonnet-4-6", time.Minute, cached(1.5), Provider{listed, 1.5}},
		{"a sparser one is not relied on", claude, time.Minute, cached(0.5), Provider{listed, 1}},
		{"another model's usage", "claude-haiku", time.Minute, cached(1.5), Provider{listed, 1}},
		{"no cache", claude, time.Minute, func(n int) chat.Usage { return chat.Usage{Input: fixed + n} }, Provider{Prices{1, 1, 5, listed.Lifetime, 0}, 1}},
		{"misses after expiry prove nothing", claude, time.Hour, func(n int) chat.Usage { return chat.Usage{Input: fixed + n} }, Provider{listed, 1}},
		{"a longer lifetime", claude, 40 * time.Minute, cached(1), Provider{Prices{0.1, 1.25, 5, time.Hour, 0}, 1}},
	} {
		messages, turns := session(10, test.pause, test.usage)
		if got := Learn(test.model, messages, turns); got != test.want {
			t.Errorf("%s: got %+v, want %+v", test.name, got, test.want)
		}
	}
}

func TestCompare(t *testing.T) {
	// Requests of 1,000, 3,000 and 5,000 tokens.
	const whole = 1000*1.25 + (1000*0.1 + 2000*1.25) + (3000*0.1 + 2000*1.25)
	for _, test := range []struct {
		name          string
		pause         time.Duration
		change        func([]graph.Message, []Turn)
		ours, builtin float64
	}{
		{"passing through costs the same", time.Minute, nil, whole, whole},
		{"an expired cache is written again", time.Hour, nil, 9000 * 1.25, 9000 * 1.25},
		{"a rebuild that did not pay shows as a loss", time.Minute, func(_ []graph.Message, t []Turn) {
			t[2].Tokens, t[2].Rebuild = 3000, "asked"
		}, 1000*1.25 + (1000*0.1 + 2000*1.25) + 4000*1.25, whole},
		{"the built-in engine carries what we shrank", time.Minute, func(m []graph.Message, _ []Turn) { m[4].Saved = 400 }, whole, whole + 400*1.25},
		{"and pays for its summary", time.Minute, func(_ []graph.Message, t []Turn) {
			t[2].Budget = 4000
		}, whole, 1000*1.25 + (1000*0.1 + 2000*1.25) + (2000 + 5*1500) + (1500+3000)*1.25},
	} {
		messages, turns := session(3, test.pause, unreported)
		if test.change != nil {
			test.change(messages, turns)
		}
		bill := Compare(messages, turns, nil)
		if math.Abs(bill.Ours.Cost-test.ours) > 0.01 || math.Abs(bill.Builtin.Cost-test.builtin) > 0.01 ||
			math.Abs(bill.Saving()-(1-test.ours/test.builtin)) > 1e-6 {
			t.Errorf("%s: %v against %v, want %v against %v", test.name, bill.Ours.Cost, bill.Builtin.Cost, test.ours, test.builtin)
		}
	}
}

func TestARebuildCountsAtTheRequestThatPaysForIt(t *testing.T) {
	messages, turns := session(4, time.Minute, unreported)
	// Two compactions come before the second request, and one after the last.
	turns[1].Rebuild = "asked"
	turns = slices.Insert(turns, 2, Turn{At: 3, Tokens: 2000, Budget: 170_000, Rebuild: "asked"})
	turns = append(turns, Turn{At: 8, Budget: 170_000, Rebuild: "asked"})
	bill := Compare(messages, turns, nil)
	if len(bill.Rebuilds) != 1 || bill.Rebuilds["asked"] != 1 || bill.Requests[1].Rebuild != "asked" || bill.Requests[2].Rebuild != "" {
		t.Errorf("rebuilds %v of the requests %+v, want one, at the second", bill.Rebuilds, bill.Requests)
	}
}
