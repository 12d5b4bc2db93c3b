package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"compressor/internal/chat"
	"compressor/internal/shrink"
)

const (
	window = 170_000 // tokens

	// Prices of a token written to and read from the provider's cache.
	writePrice, readPrice = 1.25, 0.1
)

// A tally sums results. Their bill is what they cost within their own turn.
type tally struct {
	results, before, after int
	bill, billSaved        float64
}

func (t *tally) add(r shrink.Result, price float64) {
	t.results++
	t.before += r.Before
	t.after += r.After
	t.bill += price * float64(r.Before)
	t.billSaved += price * float64(r.Before-r.After)
}

// measureResults prints what each reducer saves.
func measureResults(sessions [][]chat.Message, show bool) {
	var (
		all   tally
		by    = map[string]tally{}
		spent time.Duration
	)
	for _, session := range sessions {
		actions := map[string]chat.Action{}
		room := window
		for i, m := range session {
			if m.Role == chat.User {
				room = window
			}
			for _, c := range m.Calls {
				actions[c.ID] = chat.ActionsOf(c.Name, c.Args)[0]
			}
			room -= m.Tokens
			if m.Role != chat.ToolResult {
				continue
			}
			a := actions[m.CallID]
			start := time.Now()
			r := shrink.Reduce(m.Text, shrink.Options{Action: a, Handle: "#r3fa9c1", Room: max(room+m.Tokens, 1)})
			spent += time.Since(start)
			room += r.Before - r.After

			p, name := price(session[i:]), cmp.Or(r.Reducer, "(unchanged)")
			t := by[name]
			t.add(r, p)
			by[name] = t
			all.add(r, p)
			if show && r.Reducer != "" {
				fmt.Printf("━━ %s %s %d→%d %s %q\n%s\n", m.CallID, r.Reducer, r.Before, r.After, a.Tool, a.Path+a.Target, r.Text)
			}
		}
	}

	fmt.Println("| Reducer | Results | Tokens before | Tokens saved | Of these results | Of all results' bill |")
	fmt.Println("| --- | ---: | ---: | ---: | ---: | ---: |")
	row := func(name string, t tally) {
		saved := t.before - t.after
		fmt.Printf("| %s | %d | %d | %d | %.1f%% | %.1f%% |\n",
			name, t.results, t.before, saved, 100*float64(saved)/float64(t.before), 100*t.billSaved/all.bill)
	}
	for _, name := range slices.SortedFunc(maps.Keys(by), func(a, b string) int { return cmp.Compare(by[b].billSaved, by[a].billSaved) }) {
		row(name, by[name])
	}
	row("all", all)
	fmt.Printf("\n%.2f ms a result\n", spent.Seconds()*1000/float64(all.results))
}

// price returns what a token of the first message costs until its turn ends.
func price(messages []chat.Message) float64 {
	sum, next := 0.0, writePrice
	for _, m := range messages {
		if m.Role == chat.User {
			break
		}
		if m.Role == chat.Assistant {
			sum, next = sum+next, readPrice
		}
	}
	return sum
}
