// Train-worth retrains the models of package worth from its training text, and
// prints how well they do on text that they were not trained on. The same text
// always gives the same bytes.
//
// Run it from the root of the repository:
//
//	go run ./cmd/train-worth
package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"compressor/internal/worth/model"
)

// A speaker describes one of the two models.
type speaker struct {
	name string
	// classes maps the labels of the training text to the model's classes.
	classes map[string]int
	need    model.Need
	rows    int
}

var (
	person = speaker{
		name: "person",
		classes: map[string]int{
			"rule": model.Rule, "ban": model.Ban, "fact": model.Fact, "decision": model.Decision,
			"open": model.Open, "task": model.Task, "relayed": model.Relayed, "passing": model.Passing,
		},
		need: model.PersonNeed(),
		rows: 88 << 10,
	}
	assistant = speaker{
		name: "assistant",
		classes: map[string]int{
			"a-finding": model.Finding, "a-plan": model.Plan, "a-open": model.Remaining,
			"a-done": model.Done, "a-passing": model.Filler,
		},
		need: model.AssistantNeed(),
		rows: 24 << 10,
	}
)

func main() {
	if err := run(filepath.Join("internal", "worth"), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "train-worth:", err)
		os.Exit(1)
	}
}

// run trains on the text under dir, writes the weights there and reports to out.
func run(dir string, out io.Writer) error {
	people, assistants, err := readExamples(os.DirFS(filepath.Join(dir, "training")))
	if err != nil {
		return err
	}

	// The thresholds never see the held-out lines, so their figures are fair.
	rest, heldOut := split(people, 0)
	thresholds := chooseThresholds(crossValidate(person, rest))
	judged := judge(fit(person, rest), heldOut)
	reportKeep(out, person, judged)
	reportLabels(out, judged, thresholds)

	rest, heldOut = split(assistants, 0)
	reportKeep(out, assistant, judge(fit(assistant, rest), heldOut))

	personModel := fit(person, people)
	for label, threshold := range thresholds {
		personModel.SetThreshold(label, threshold)
	}
	if err := os.WriteFile(person.file(dir), personModel, 0o644); err != nil {
		return err
	}
	return os.WriteFile(assistant.file(dir), fit(assistant, assistants), 0o644)
}

// file returns where under dir the speaker's weights are kept.
func (s speaker) file(dir string) string { return filepath.Join(dir, s.name+".bin") }
