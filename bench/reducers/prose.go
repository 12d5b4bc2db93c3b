package main

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"compressor/internal/chat"
	"compressor/internal/shrink"
	"compressor/internal/text"
)

// measureProse prints the mean saving and keyword F1 at several budgets.
func measureProse(sessions [][]chat.Message, show bool) {
	fmt.Println("| Budget | Saved | Keyword F1 | Lowest F1 | Time a text |")
	fmt.Println("| --- | ---: | ---: | ---: | ---: |")
	for _, share := range []float64{0.8, 0.5, 0.25, 0.125} {
		var (
			saved, mean, lowest = 0.0, 0.0, 1.0
			spent               time.Duration
		)
		n := float64(len(sessions))
		for _, session := range sessions {
			var b strings.Builder
			for _, m := range session {
				b.WriteString(m.Text + "\n\n")
			}
			s := b.String()
			budget := int(share * float64(text.Tokens(s)))
			start := time.Now()
			r := shrink.Fit(s, "", budget)
			spent += time.Since(start)
			score := f1(s, r.Text)
			saved += (1 - float64(r.After)/float64(r.Before)) / n
			mean, lowest = mean+score/n, min(lowest, score)
			if show {
				fmt.Printf("━━ %s %d→%d\n%s\n", r.Reducer, r.Before, r.After, r.Text)
			}
		}
		fmt.Printf("| %g%% | %.1f%% | %.3f | %.3f | %.0f ms |\n", 100*share, 100*saved, mean, lowest, spent.Seconds()*1000/n)
	}
}

var word = regexp.MustCompile(`[\pL\pN_]{3,}`)

// keywords returns a text's 30 most frequent words, and the count of each word.
func keywords(s string) ([]string, map[string]int) {
	count := map[string]int{}
	for _, w := range word.FindAllString(strings.ToLower(s), -1) {
		if !text.IsStopWord(w) {
			count[w]++
		}
	}
	words := slices.SortedFunc(maps.Keys(count), func(a, b string) int { return cmp.Or(count[b]-count[a], cmp.Compare(a, b)) })
	return words[:min(len(words), 30)], count
}

// f1 joins recall, the share of the original's keywords that occur in the
// result, and precision, the share of the result's that are the original's.
func f1(original, result string) float64 {
	want, _ := keywords(original)
	got, occurs := keywords(result)
	var recall, precision float64
	for _, w := range want {
		if occurs[w] > 0 {
			recall += 1 / float64(len(want))
		}
		if slices.Contains(got, w) {
			precision += 1 / float64(len(got))
		}
	}
	if recall == 0 {
		return 0
	}
	return 2 * recall * precision / (recall + precision)
}
