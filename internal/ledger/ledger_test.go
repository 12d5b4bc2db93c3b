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

func TestListPrices(t *testing.T) {
	for model, want := range map[string]Prices{
		claude:                                 {0.1, 1.25, 5 * time.Minute},
		"openrouter/anthropic/Claude-Opus-5.5": {0.05, 1.25, 5 * time.Minute},
		"anthropic/claude-fable-5-1":           {0.025, 1.25, 5 * time.Minute},
		"openai/gpt-5.6":                       {0.1, 1.25, 30 * time.Minute},
		"openai/gpt-5.4":                       {0.1, 1, 5 * time.Minute},
	} {
		if got := ListPrices(model); got != want {
			t.Errorf("ListPrices(%q) = %v, want %v", model, got, want)
		}
	}
}

func TestLearn(t *testing.T) {
	const fixed = 9000 // the host's prompt
	listed := ListPrices(claude)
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
		{"no cache", claude, time.Minute, func(n int) chat.Usage { return chat.Usage{Input: fixed + n} }, Provider{Prices{1, 1, listed.Lifetime}, 1}},
		{"misses after expiry prove nothing", claude, time.Hour, func(n int) chat.Usage { return chat.Usage{Input: fixed + n} }, Provider{listed, 1}},
		{"a longer lifetime", claude, 40 * time.Minute, cached(1), Provider{Prices{0.1, 1.25, time.Hour}, 1}},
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
		bill := Compare(messages, turns, ListPrices(claude))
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
	bill := Compare(messages, turns, ListPrices(claude))
	if len(bill.Rebuilds) != 1 || bill.Rebuilds["asked"] != 1 || bill.Requests[1].Rebuild != "asked" || bill.Requests[2].Rebuild != "" {
		t.Errorf("rebuilds %v of the requests %+v, want one, at the second", bill.Rebuilds, bill.Requests)
	}
}
