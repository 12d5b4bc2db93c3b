package model

// Unreachable is a threshold that no evidence reaches.
const Unreachable = 2

// A text is fully trusted when at least the share familiar of its words occurs
// in the training text, and not at all when at most the share foreign does.
// With a language left out of training, its median line has a share of 0 to 0.4;
// new English lines have 0.9.
const (
	foreign  = 0.3
	familiar = 0.6
)

// maxLabelledWords is the length of the longest text that may get a label. Few
// training lines are longer, and the model is too sure of itself beyond them.
const maxLabelledWords = 40

// maxQuotedWords is how many words in quotation marks are taken for a name or a format, and not for someone's speech.
const maxQuotedWords = 3

// A Need says, for each class, how likely its texts are to be needed later.
type Need [Classes]float32

// PersonNeed returns the Need of what a person says.
func PersonNeed() Need {
	return Need{Rule: 1, Ban: 1, Fact: 0.95, Decision: 0.95, Open: 0.9, Task: 0.55, Relayed: 0.45, Passing: 0.02}
}

// AssistantNeed returns the Need of what the assistant says.
func AssistantNeed() Need {
	return Need{Finding: 0.95, Plan: 0.9, Remaining: 0.9, Done: 0.5, Filler: 0.02}
}

// A Verdict is what a model makes of one text.
type Verdict struct {
	// Class holds the probability of each class.
	Class [Classes]float32
	// Trust is 1 for a text in a language that training saw, and falls to 0 for
	// one in which the probabilities mean nothing.
	Trust float32

	mayLabel bool
}

// Judge classifies a text. It does not allocate.
func (m Model) Judge(text string) Verdict {
	var f Features
	f.Read(text)
	v := Verdict{Class: m.probabilities(&f)}
	v.Trust = min(max((m.familiarity(&f)-foreign)/(familiar-foreign), 0), 1)
	v.mayLabel = v.Trust == 1 && !f.asks && f.quoted <= maxQuotedWords && !f.truncated && f.wordCount <= maxLabelledWords
	return v
}

// Keep returns the probability that the text is needed later. It tends to one
// half as trust falls, and faster from below, since forgetting is the worse error.
func (v Verdict) Keep(need Need) float32 {
	var keep float32
	for c, p := range v.Class {
		keep += p * need[c]
	}
	trust := v.Trust
	if keep < 0.5 {
		trust *= trust
	}
	return min(trust*keep+(1-trust)/2, 1)
}

// Evidence returns the probability that a label fits a person's text. It is 0
// for a text that must get no label: one that asks something, may quote someone,
// is long or is not fully trusted.
func (v Verdict) Evidence(label int) float32 {
	if !v.mayLabel {
		return 0
	}
	return [Labels]float32{
		RuleLabel:     v.Class[Rule] + v.Class[Ban],
		DecisionLabel: v.Class[Decision],
		OpenLabel:     v.Class[Open],
	}[label]
}
