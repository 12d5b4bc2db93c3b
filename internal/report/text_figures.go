package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"compressor/internal/ledger"
	"compressor/internal/settings"
)

// unknown stands for a figure that there is nothing to compute from.
const unknown = "-"

// leastBill is the bill, in tokens, below which a saving is not shown: beside a
// history of a few words, our constant note alone looks like a tenfold loss.
const leastBill = 10_000

// Sessions lists sessions.
func (s Style) Sessions(all []Summary) string {
	if len(all) == 0 {
		return "No sessions yet. They appear once the Gateway has run a turn; \"openclaw compressor doctor\" checks that it can.\n"
	}
	rows := [][]string{{"SESSION", "KIND", "MODEL", "MESSAGES", "TOKENS", "WINDOW", "CACHE", "SAVING", "USED"}}
	for _, e := range all {
		window, cache, saving := Shares(e.Figures)
		rows = append(rows, []string{Name(e), e.Kind.String(), cmp.Or(e.Model, unknown), Comma(e.Messages), Comma(e.Tokens), window, cache, saving, s.Time(e.Updated)})
	}
	return s.table(rows)
}

// Name returns what a session goes by: its key, or its id once a later one has the key.
func Name(e Summary) string {
	if !e.Current || e.Key == "" {
		return e.ID
	}
	return e.Key
}

// Shares writes the share of the window, the cache hit rate and the saving, each if it is known.
func Shares(f Figures) (window, cache, saving string) {
	window, cache, saving = unknown, unknown, unknown
	if f.Budget > 0 {
		window = Percent(f.Share)
	}
	if f.CacheHit != nil {
		cache = Percent(*f.CacheHit)
	}
	if max(f.Cost, f.BuiltinCost) >= leastBill {
		saving = Percent(f.Saving)
	}
	return window, cache, saving
}

// Status shows a session's layers, bill and wastes.
func (s Style) Status(st Status) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s (%s, %s)\nHistory: %s tokens in %s messages, sent as %s",
		s.paint(bold, cell(Name(st.Summary))), st.Kind, cell(cmp.Or(st.Model, "no model yet")), Comma(st.History), Comma(st.Messages), Comma(st.Tokens))
	window, cache, _ := Shares(st.Figures)
	if st.Budget > 0 {
		fmt.Fprintf(&b, ": %s of the %s that the window leaves for it", window, Comma(st.Budget))
	}
	rows, total := [][]string{{"LAYER", "TOKENS", "SHARE"}}, 0
	for _, l := range st.Layers {
		total += l.Tokens
	}
	for _, l := range st.Layers {
		size := Comma(l.Tokens)
		if l.Fixed {
			size = "~" + size
		}
		rows = append(rows, []string{l.Name, size, Percent(float64(l.Tokens) / float64(max(total, 1)))})
	}
	b.WriteString(".\n\n" + s.table(rows))
	if st.Requests > 0 {
		b.WriteString("\n" + s.Bill(st.Bill))
	}
	if st.CacheHit != nil {
		fmt.Fprintf(&b, "The provider reported %s tokens of input, %s of them from its cache.\n", Comma(st.Bill.Reported.Sent), cache)
	}
	if len(st.Wastes) > 0 {
		b.WriteString("\n" + s.paint(bold, "Largest wastes, in tokens a request") + "\n")
	}
	for _, w := range st.Wastes {
		fmt.Fprintf(&b, "%8s  %s\n%8s  %s\n", Comma(w.Tokens), cell(w.What), "", s.paint(cyan, w.Remedy))
	}
	return b.String()
}

// Bill sets a bill beside the built-in engine's.
func (s Style) Bill(bill ledger.Bill) string {
	var b strings.Builder
	b.WriteString(s.table([][]string{
		{"ESTIMATE OVER " + Comma(len(bill.Requests)) + " REQUESTS", "TOKENS SENT", "BILL"},
		{"built-in engine", Comma(bill.Builtin.Tokens), Comma(int(bill.Builtin.Cost))},
		{"compressor", Comma(bill.Ours.Tokens), Comma(int(bill.Ours.Cost))},
	}))
	verdict, share := "saving", bill.Saving()
	if share < 0 {
		verdict, share = "LOSS", -share
	}
	fmt.Fprintf(&b, "Estimated %s: %s of the bill for history, in uncached tokens (cache reads at %g, writes at %g).\n",
		verdict, Percent(share), bill.Prices.Read, bill.Prices.Write)
	fmt.Fprintf(&b, "Rebuilds: %s. Taken off tool results on arrival: %s tokens.\n", tally(bill.Rebuilds), Comma(bill.Shrunk))
	return b.String() + notesBill(bill)
}

// tally lists counts, the largest first: "3 exec, 1 read".
func tally(counts map[string]int) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, name := range names {
		names[i] = Comma(counts[name]) + " " + cell(name)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// Settings lists each value, as it would be written in the config file, with its source.
func (s Style) Settings(values []settings.Value) string {
	rows := [][]string{{"SETTING", "FROM", "VALUE"}}
	for _, v := range values {
		text, _ := json.Marshal(v.Value) // it was read from JSON
		rows = append(rows, []string{v.Key, string(v.Source), string(text)})
	}
	return s.table(rows)
}
