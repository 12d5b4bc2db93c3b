// Ablation measures what each of the ranker's signals earns.
//
//	go run ./bench/ablation [-model MODEL] [CORPUS_FOLDER]
//
// It asks each question of the yardstick's recall corpora after its whole session,
// and prints the share of the evidence that the request shows: with all signals, and
// then the points that are lost without each. It packs in process and does not check
// dates, so its figures differ a little from the yardstick's. The first run takes some
// minutes to encode the sessions, and keeps their vectors in the user's cache folder.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"

	"compressor/gist"
	"compressor/gist/encoder"
	"compressor/internal/rank"
)

var corpora = []struct {
	name   string
	budget int
}{{"locomo", 4096}, {"beam", 4096}, {"memdaily", 4096}, {"wishes", 2048}}

// signals lists how to turn each signal off.
var signals = []struct {
	name string
	off  func(*rank.Weights)
}{
	{"meaning", func(w *rank.Weights) { w.Meaning = 0 }},
	{"neighbours", func(w *rank.Weights) { w.Before, w.After, w.Around = 0, 0, 0 }},
	{"echo", func(w *rank.Weights) { w.Echo = 0 }},
	{"date", func(w *rank.Weights) { w.Date, w.Elsewhen = 0, 1 }},
	{"speaker", func(w *rank.Weights) { w.Speaker, w.Name = 1, 1 }},
	{"origin and place", func(w *rank.Weights) { w.Model, w.Tool, w.Later = 1, 1, 1 }},
	{"news", func(w *rank.Weights) { w.News = 0 }},
	{"length", func(w *rank.Weights) { w.Length = 0 }},
	{"weights of words", func(w *rank.Weights) { w.Aside, w.Frame, w.Topic = 1, 1, 0 }},
}

func main() {
	log.SetFlags(0)
	model := flag.String("model", encoder.English, "a value of the model setting")
	flag.Parse()
	if err := run(*model, cmp.Or(flag.Arg(0), "../shared/corpus")); err != nil {
		log.Fatal(err)
	}
}

func run(setting, dir string) error {
	cache, err := os.UserCacheDir()
	cache = filepath.Join(cache, "compressor", "ablation")
	if err := cmp.Or(err, os.MkdirAll(cache, 0o700)); err != nil {
		return err
	}
	model := gist.NewModel(setting, slog.Default())
	defer model.Close()

	sessions, whole := make([][]*session, len(corpora)), make([]float64, len(corpora))
	fmt.Printf("%-28s", "")
	for i, corpus := range corpora {
		if sessions[i], err = load(filepath.Join(dir, corpus.name), cache, model); err != nil {
			return err
		}
		fmt.Printf("%10s", corpus.name)
	}
	fmt.Printf("\n%-28s", "all signals")
	for i, corpus := range corpora {
		whole[i] = found(sessions[i], corpus.budget, rank.DefaultWeights())
		fmt.Printf("%10.3f", whole[i])
	}
	for _, signal := range signals {
		weights := rank.DefaultWeights()
		signal.off(&weights)
		fmt.Printf("\n%-28s", signal.name)
		for i, corpus := range corpora {
			fmt.Printf("%+10.1f", 100*(whole[i]-found(sessions[i], corpus.budget, weights)))
		}
	}
	fmt.Println()
	return nil
}
