// Encoder measures how well a model alone finds the messages that answer questions.
//
//	go run ./bench/encoder [-prefix TEXT] MODEL [SESSION.session.jsonl...]
//
// MODEL is a value of the model setting. It is tried on the model-written pairs in
// pairs.tsv and on each session of the yardstick's corpus, whose questions are in
// the .probes.jsonl beside it. The columns are the share of the evidence that is
// ranked first and among the top 10 and 50, percentiles of the cosines between
// questions and their evidence ("related") and other messages ("other"), and the
// share of texts whose legibility is at least 0.5.
package main

import (
	"cmp"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tidwall/gjson"

	"compressor/gist/encoder"
)

// pairs has lines of a language, a statement, and a question that the statement bears on.
//
//go:embed pairs.tsv
var pairs string

// A trial is some messages and questions about them.
type trial struct {
	name                string
	messages, questions []string
	evidence            [][]int // for each question, the messages that answer it
}

func main() {
	log.SetFlags(0)
	prefix := flag.String("prefix", "", "text to put before every text, as E5 needs")
	if flag.Parse(); flag.NArg() == 0 {
		log.Fatal("usage: encoder [-prefix TEXT] MODEL [SESSION.session.jsonl...]")
	}
	if err := run(flag.Arg(0), *prefix, flag.Args()[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(model, prefix string, sessions []string) error {
	e, err := encoder.Open(model)
	if err != nil {
		return err
	}
	defer e.Close()
	trials := pairTrials()
	for _, path := range sessions {
		t, err := readTrial(path)
		if err != nil {
			return err
		}
		trials = append(trials, t)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s (weak %.2f, strong %.2f)\n", e.Model().Name, e.Model().Weak, e.Model().Strong)
	fmt.Fprintln(table, "\tfirst\ttop 10\ttop 50\trelated 10%\t50%\tother 50%\t95%\t99.9%\tlegible")
	for _, t := range trials {
		row, err := t.measure(e, prefix)
		if err != nil {
			return err
		}
		fmt.Fprintln(table, t.name+"\t"+row)
	}
	return table.Flush()
}

// pairTrials returns a trial for each language in pairs.
func pairTrials() []*trial {
	var trials []*trial
	for line := range strings.Lines(pairs) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(trials) == 0 || trials[len(trials)-1].name != fields[0] {
			trials = append(trials, &trial{name: fields[0]})
		}
		t := trials[len(trials)-1]
		t.evidence = append(t.evidence, []int{len(t.messages)})
		t.messages, t.questions = append(t.messages, fields[1]), append(t.questions, fields[2])
	}
	return trials
}

// readTrial reads a session and its probes. A message that is repeated counts once.
func readTrial(path string) (*trial, error) {
	stem := strings.TrimSuffix(path, ".session.jsonl")
	session, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	probes, err := os.ReadFile(stem + ".probes.jsonl")
	if err != nil {
		return nil, err
	}
	t := &trial{name: filepath.Base(stem)}
	var messageOnLine []int
	for line := range strings.Lines(string(session)) {
		text := gjson.Get(line, "content.0.text").Str
		if !slices.Contains(t.messages, text) {
			t.messages = append(t.messages, text)
		}
		messageOnLine = append(messageOnLine, slices.Index(t.messages, text))
	}
	for line := range strings.Lines(string(probes)) {
		var evidence []int
		for _, number := range gjson.Get(line, "evidence").Array() {
			evidence = append(evidence, messageOnLine[number.Int()])
		}
		t.questions, t.evidence = append(t.questions, gjson.Get(line, "question").Str), append(t.evidence, evidence)
	}
	return t, nil
}

// measure returns the trial's row of the table. It searches quantized vectors, as the engine does.
func (t *trial) measure(e *encoder.Encoder, prefix string) (string, error) {
	texts, legible := slices.Concat(t.messages, t.questions), 0
	for i, text := range texts {
		if e.Legibility(text) >= 0.5 {
			legible++
		}
		texts[i] = prefix + text
	}
	vectors, err := e.EncodeAll(texts)
	if err != nil {
		return "", err
	}
	messages := encoder.NewTable(e.Dimensions())
	for row := range t.messages {
		if err := messages.Set(row, encoder.Quantize(vectors[row])); err != nil {
			return "", err
		}
	}

	var related, other []float32
	var ranks []int // of the evidence, from 0
	for i, question := range vectors[len(t.messages):] {
		cosines := messages.Cosines(question, nil)
		ranked := slices.SortedFunc(slices.Values(cosines), func(a, b float32) int { return cmp.Compare(b, a) })
		for row, cosine := range cosines {
			if !slices.Contains(t.evidence[i], row) {
				other = append(other, cosine)
				continue
			}
			related, ranks = append(related, cosine), append(ranks, slices.Index(ranked, cosine))
		}
	}
	slices.Sort(ranks)
	within := func(top int) float64 {
		count, _ := slices.BinarySearch(ranks, top)
		return share(count, len(ranks))
	}
	return fmt.Sprintf("%.3f\t%.3f\t%.3f\t%.2f\t%.2f\t%.2f\t%.2f\t%.2f\t%.3f",
		within(1), within(10), within(50), quantile(related, 0.1), quantile(related, 0.5),
		quantile(other, 0.5), quantile(other, 0.95), quantile(other, 0.999), share(legible, len(texts))), nil
}

func share(part, whole int) float64 { return float64(part) / float64(whole) }

// quantile sorts values and returns the one that a fraction of them are below.
func quantile(values []float32, fraction float64) float32 {
	slices.Sort(values)
	return values[int(fraction*float64(len(values)))]
}
