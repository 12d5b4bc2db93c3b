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
	"compressor/internal/text"
)

// Overview lists sessions, with their totals and any trouble.
func (s Style) Overview(o Overview) string {
	if len(o.Sessions)+len(o.Troubles) == 0 {
		return "No sessions yet. They appear once the Gateway has run a turn; \"openclaw compressor doctor\" checks that it can.\n"
	} else if len(o.Sessions) == 0 {
		return s.troubles(o.Troubles)
	}
	return s.Sessions(o.Sessions) + "\n" + s.spans(o.Spans) + note(Unpriced(o.Total)) + s.troubles(o.Troubles)
}

// Sessions lists sessions.
func (s Style) Sessions(all []Summary) string {
	rows := [][]string{{"SESSION", "KIND", "MODEL", "MESSAGES", "TOKENS", "WINDOW", "CACHE", "BILLED", "HISTORY COST", "SAVING", "USED", "TITLE"}}
	for _, e := range all {
		m := MoneyOf(e.Tally)
		rows = append(rows, []string{
			e.Name(), e.Kind.String(), cmp.Or(e.Model, unknown), Comma(e.Messages), e.InView(),
			e.Window(), e.Cache(), m.Billed, m.Cost, m.Saving(), s.Time(e.Updated), cmp.Or(e.Title, unknown),
		})
	}
	return s.table(rows)
}

func (s Style) spans(spans []Span) string {
	rows := [][]string{{"ALL SESSIONS", "REQUESTS", "BILLED", "HISTORY COST", "BUILT-IN ENGINE", "SAVING"}}
	for _, span := range spans {
		m := MoneyOf(span.Tally)
		rows = append(rows, []string{span.Name, Comma(span.Requests), m.Billed, m.Cost, m.Builtin, m.Saving()})
	}
	return s.table(rows)
}

func (s Style) troubles(all []Trouble) string {
	var b strings.Builder
	for _, t := range all {
		fmt.Fprintf(&b, "\n%s\n%s\n%s\n%s\n", s.paint(bold, cell(t.What)), t.Lost, s.paint(cyan, t.Remedy), Safe(t.Detail))
	}
	return b.String()
}

// note returns a sentence as a line, or nothing for none.
func note(sentence string) string {
	if sentence == "" {
		return ""
	}
	return sentence + "\n"
}

// InView writes the tokens of history that the model sees, if that is known.
func (f Figures) InView() string {
	if f.Budget == 0 && f.Messages > 0 { // we have assembled no request
		return unknown
	}
	return Comma(f.Tokens)
}

// Window writes the share of the window that is in use, if it is known.
func (f Figures) Window() string {
	if f.Budget == 0 {
		return unknown
	}
	return Percent(f.Share)
}

// Cache writes the cache hit rate, if it is known.
func (f Figures) Cache() string {
	if f.CacheHit == nil {
		return unknown
	}
	return Percent(*f.CacheHit)
}

// ResetNote is for a session that was reset.
const ResetNote = "This chat was reset. The model sees nothing from before that, and search no longer finds it."

// Status shows a session's layers, bill and wastes.
func (s Style) Status(st Status) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s (%s, %s)\nHistory: %s in %s", s.paint(bold, cell(st.Heading())), st.Kind,
		cell(cmp.Or(st.Model, "no model yet")), text.Counted(st.History, "token"), text.Counted(st.Messages, "message"))
	if st.Budget > 0 {
		fmt.Fprintf(&b, ", of which the model sees %s: %s of the %s that the window leaves for it", st.InView(), st.Window(), Comma(st.Budget))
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
	if len(st.Series) > 0 {
		b.WriteString("\n" + s.Bill(st.Bill))
	}
	if st.CacheHit != nil {
		fmt.Fprintf(&b, "The provider reported %s tokens of input, %s of them from its cache.\n", Comma(st.Bill.Reported.Sent), st.Cache())
	}
	if st.WasReset {
		b.WriteString("\n" + note(ResetNote))
	}
	if m := MoneyOf(st.Tally); st.Requests > len(st.Series) {
		fmt.Fprintf(&b, "Over all its %s, billed: %s; history cost: %s; saving: %s.\n", text.Counted(st.Requests, "request"), m.Billed, m.Cost, m.Saving())
	}
	if len(st.Wastes) > 0 {
		b.WriteString("\n" + s.paint(bold, "Largest wastes, in tokens a request") + "\n")
	}
	for _, w := range st.Wastes {
		fmt.Fprintf(&b, "%8s  %s\n%8s  %s\n", Comma(w.Tokens), cell(w.What), "", s.paint(cyan, w.Remedy))
	}
	return b.String() + s.troubles(st.Troubles)
}

// Bill sets a bill beside the built-in engine's.
func (s Style) Bill(bill ledger.Bill) string {
	var b strings.Builder
	sum := ledger.Sum(bill.Periods())
	m := MoneyOf(sum)
	b.WriteString(s.table([][]string{
		{"ESTIMATE OVER " + strings.ToUpper(text.Counted(sum.Requests, "request")), "TOKENS IN ALL", "HISTORY COST"},
		{"built-in engine", Comma(bill.Builtin.Tokens), m.Builtin},
		{"compressor", Comma(bill.Ours.Tokens), m.Cost},
	}))
	if m.Saved != "" {
		fmt.Fprintf(&b, "Estimated %s: %s, or %s of the cost of history (cache reads at %g of an uncached token, writes at %g).\n",
			m.Verdict(), m.Saved, m.Share, bill.Prices.Read, bill.Prices.Write)
	}
	if sum.Billed > 0 {
		fmt.Fprintf(&b, "OpenClaw billed %s in all, with the fixed prompt and the answers.\n", m.Billed)
	}
	b.WriteString(note(Unpriced(sum)))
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
		value, _ := json.Marshal(v.Value) // it was read from JSON
		rows = append(rows, []string{v.Key, string(v.Source), string(value)})
	}
	return s.table(rows)
}
