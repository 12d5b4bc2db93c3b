package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/ledger"
	"compressor/internal/text"
	"compressor/packer"
)

// A Waste is something that each request pays for, and need not.
type Waste struct {
	What   string `json:"what"`
	Tokens int    `json:"tokens"` // in a request
	Remedy string `json:"remedy"`
}

func wastesOf(s *engine.Session, r fixedPrompt, e packer.Epoch, bill ledger.Bill) []Waste {
	const most, least = 5, 500 // wastes, and the tokens of one that is worth a line
	all := slices.Concat(fileWastes(r), unusedWastes(s.Graph, r), outputWaste(s, e), cacheWaste(bill))
	all = slices.DeleteFunc(all, func(w Waste) bool { return w.Tokens < least })
	slices.SortStableFunc(all, func(a, b Waste) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return append([]Waste{}, all[:min(len(all), most)]...)
}

func fileWastes(r fixedPrompt) (wastes []Waste) {
	const large = 1500 // tokens
	for _, f := range r.Files {
		if f.Tokens >= large {
			wastes = append(wastes, Waste{f.Name + " is sent with every request", f.Tokens, `"openclaw compressor workspace audit" shows what can go from it.`})
		}
	}
	return wastes
}

// unusedWastes returns the tools that the session never called, and the skills that it never read.
func unusedWastes(g *graph.Graph, r fixedPrompt) []Waste {
	used := map[string]bool{"recall": true}
	for _, step := range g.Steps(0, len(g.Messages)) {
		used[step.Tool], used[step.Skill] = true, true
	}
	unused := func(items []promptItem, noun, remedy string) Waste {
		const named = 3
		items = slices.DeleteFunc(slices.Clone(items), func(item promptItem) bool { return used[item.Name] })
		slices.SortStableFunc(items, func(a, b promptItem) int { return cmp.Compare(b.Tokens, a.Tokens) })
		var names []string
		for _, item := range items[:min(len(items), named)] {
			names = append(names, item.Name)
		}
		return Waste{fmt.Sprintf("%s that this session never used (largest: %s)", text.Counted(len(items), noun), strings.Join(names, ", ")), totalOf(items), remedy}
	}
	return []Waste{
		unused(r.Tools, "tool", "List those that the agent can do without under tools.deny in openclaw.json."),
		unused(r.Skills, "skill", "Set skills.entries.NAME.enabled to false for those that it can do without."),
	}
}

// outputWaste returns the tool results of earlier turns that are still sent.
func outputWaste(s *engine.Session, e packer.Epoch) []Waste {
	w := Waste{What: "tool output of earlier turns", Remedy: `A rebuild drops it once that pays; "openclaw compressor compact" does so now.`}
	for at := max(e.Tail, e.At); at < min(s.LastTurn().At, len(s.Graph.Messages)); at++ {
		if m := s.Graph.Messages[at]; m.Role == chat.ToolResult {
			w.Tokens += m.Tokens
		}
	}
	return []Waste{w}
}

// cacheWaste returns the history that an average request sends at full price
// because there is no cache, or because it had expired.
func cacheWaste(bill ledger.Bill) []Waste {
	n := max(len(bill.Requests), 1)
	if !bill.Prices.Cached() {
		return []Waste{{"the provider reports no prompt cache", bill.Ours.Tokens / n, "Set params.cacheRetention for the model, or choose a provider that caches."}}
	}
	pauses, lost := 0, 0
	for i := 1; i < len(bill.Requests); i++ {
		before, r := bill.Requests[i-1], bill.Requests[i]
		if time.Duration(r.Time-before.Time)*time.Millisecond > bill.Prices.Lifetime {
			pauses, lost = pauses+1, lost+min(r.Ours.Tokens, before.Ours.Tokens)
		}
	}
	return []Waste{{
		"history written to the cache again after " + text.Counted(pauses, "pause"), lost / n,
		`If the pauses are under an hour, set params.cacheRetention to "long" for the model.`,
	}}
}
