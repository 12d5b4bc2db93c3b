package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"compressor/internal/worth/model"
)

const (
	// wantedPrecision is above the 0.95 that a label promises, because real
	// messages are more varied than the training text.
	wantedPrecision = 0.98
	// leastThreshold holds however well a label does on the training text.
	leastThreshold = 0.94
	// leastTrials is how often a label must have been given for its precision
	// to mean anything.
	leastTrials = 20
)

// A class is lasting if its need is above lastingNeed, passing if it is below
// passingNeed, and middling in between.
const (
	lastingNeed = 0.75
	passingNeed = 0.25
)

// labels gives each label's name and the classes for which it is right.
var labels = [model.Labels]struct {
	name    string
	classes []int
}{
	model.RuleLabel:     {"Rule", []int{model.Rule, model.Ban}},
	model.DecisionLabel: {"Decision", []int{model.Decision}},
	model.OpenLabel:     {"OpenItem", []int{model.Open}},
}

// A trial is an example with the verdict of a model that was not trained on it.
type trial struct {
	example
	model.Verdict
}

func (t trial) deserves(label int) bool { return slices.Contains(labels[label].classes, t.class) }

func judge(m model.Model, examples []example) []trial {
	trials := make([]trial, len(examples))
	for i, e := range examples {
		trials[i] = trial{e, m.Judge(e.text)}
	}
	return trials
}

// crossValidate judges each fold with a model trained on the others.
func crossValidate(s speaker, examples []example) []trial {
	var trials []trial
	for part := uint32(1); part < parts; part++ {
		rest, fold := split(examples, part)
		trials = append(trials, judge(fit(s, rest), fold)...)
	}
	return trials
}

// chooseThresholds returns for each label the lowest threshold at which it has
// the wanted precision. A label that never has it is never given.
func chooseThresholds(trials []trial) (thresholds [model.Labels]float32) {
	for label := range thresholds {
		thresholds[label] = model.Unreachable
		slices.SortStableFunc(trials, func(a, b trial) int { return cmp.Compare(b.Evidence(label), a.Evidence(label)) })
		right := 0
		for i, t := range trials {
			if t.Evidence(label) < leastThreshold {
				break
			}
			if t.deserves(label) {
				right++
				if i+1 >= leastTrials && float64(right) >= wantedPrecision*float64(i+1) {
					thresholds[label] = t.Evidence(label)
				}
			}
		}
	}
	return thresholds
}

// reportLabels prints the precision and recall of each label.
func reportLabels(out io.Writer, trials []trial, thresholds [model.Labels]float32) {
	for label, threshold := range thresholds {
		var given, right, deserved float64
		for _, t := range trials {
			if t.deserves(label) {
				deserved++
			}
			if t.Evidence(label) >= threshold {
				given++
				if t.deserves(label) {
					right++
				}
			}
		}
		fmt.Fprintf(out, "  %-8s threshold %.3f, precision %.3f (%.0f of %.0f), recall %.3f\n",
			labels[label].name, threshold, right/given, right, given, right/deserved)
	}
}

// reportKeep prints how well Keep ranks, in English and in the other languages.
func reportKeep(out io.Writer, s speaker, trials []trial) {
	var english, others []trial
	for _, t := range trials {
		if t.language == "en" {
			english = append(english, t)
		} else {
			others = append(others, t)
		}
	}
	fmt.Fprintf(out, "%s, %d held-out lines\n", s.name, len(trials))
	fmt.Fprintf(out, "  Keep     AUC %.3f in English, %.3f in other languages\n", auc(english, s.need), auc(others, s.need))
}

// auc returns how often a text of a lasting class has a higher Keep than one of
// a passing class. The middling classes are left out.
func auc(trials []trial, need model.Need) float64 {
	var lasting, passing []float32
	for _, t := range trials {
		switch {
		case need[t.class] > lastingNeed:
			lasting = append(lasting, t.Keep(need))
		case need[t.class] < passingNeed:
			passing = append(passing, t.Keep(need))
		}
	}
	var wins float64
	for _, a := range lasting {
		for _, b := range passing {
			wins += float64(cmp.Compare(a, b)+1) / 2 // a tie counts half
		}
	}
	return wins / float64(len(lasting)*len(passing))
}
