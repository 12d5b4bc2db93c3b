// Ablation measures what each of the ranker's signals earns.
//
// Usage:
//
//	go run ./bench/ablation [-budget TOKENS]
//
// It asks each question of the recall corpora after its whole session, by default
// at 4,096 tokens, and prints the share of the evidence that the pack shows: with all
// signals, and then without each. The corpus is read from $SHARED/corpus, by
// default ../shared/corpus.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"compressor/internal/rank"
)

var corpora = []string{"locomo", "beam", "memdaily"}

// signals lists how to turn each signal off.
var signals = []struct {
	name string
	off  func(*rank.Weights)
}{
	{"neighbours", func(w *rank.Weights) { w.Answer, w.Before, w.After, w.Around = 0, 0, 0, 0 }},
	{"answer to a question", func(w *rank.Weights) { w.Answer = w.Before }},
	{"short spans borrow more", func(w *rank.Weights) { w.Lean = 0 }},
	{"episode (C_t)", func(w *rank.Weights) { w.Episode = 0 }},
	{"node (G_t)", func(w *rank.Weights) { w.Node = 1 }},
	{"echo", func(w *rank.Weights) { w.Echo = 0 }},
	{"date", func(w *rank.Weights) { w.Date = 0 }},
	{"speaker", func(w *rank.Weights) { w.Speaker, w.Name = 1, 1 }},
	{"origin", func(w *rank.Weights) { w.Model, w.Tool = 1, 1 }},
	{"place", func(w *rank.Weights) { w.Later = 1 }},
	{"trust in close matches", func(w *rank.Weights) { w.Close = 1 }},
	{"news", func(w *rank.Weights) { w.News = 0 }},
	{"length", func(w *rank.Weights) { w.Length = 0 }},
	{"framing words", func(w *rank.Weights) { w.Frame = 1 }},
	{"words that come in runs", func(w *rank.Weights) { w.Topic = 0 }},
	{"words outside the question", func(w *rank.Weights) { w.Aside = 1 }},
	{"borrowing", func(w *rank.Weights) { w.Borrowed = 0 }},
}

func main() {
	log.SetFlags(0)
	budget := flag.Int("budget", 4096, "the host's token budget")
	flag.Parse()
	var all [][]*session
	for _, name := range corpora {
		sessions, err := load(filepath.Join(cmp.Or(os.Getenv("SHARED"), "../shared"), "corpus", name), *budget)
		if err != nil {
			log.Fatal(err)
		}
		all = append(all, sessions)
	}

	fmt.Println("| Sessions | locomo | beam | memdaily |\n| --- | --- | --- | --- |")
	base := halves(all)

	fmt.Println("\n| Signal's gain, in points | locomo | beam | memdaily |\n| --- | --- | --- | --- |")
	for _, signal := range signals {
		w := rank.DefaultWeights()
		signal.off(&w)
		row(signal.name, "%+.1f", func(c int) float64 {
			even, odd := measure(all[c], w)
			return 100 * (base[c] - mean(even, odd))
		})
	}
}

// halves prints the figures of the default weights, and returns those for all sessions.
func halves(all [][]*session) []float64 {
	even, odd, whole := make([]tally, len(all)), make([]tally, len(all)), make([]float64, len(all))
	for c := range all {
		even[c], odd[c] = measure(all[c], rank.DefaultWeights())
		whole[c] = mean(even[c], odd[c])
	}
	row("even", "%.3f", func(c int) float64 { return mean(even[c]) })
	row("odd", "%.3f", func(c int) float64 { return mean(odd[c]) })
	row("all", "%.3f", func(c int) float64 { return whole[c] })
	return whole
}

func row(name, format string, value func(corpus int) float64) {
	fmt.Printf("| %s |", name)
	for c := range corpora {
		fmt.Printf(" "+format+" |", value(c))
	}
	fmt.Println()
}
