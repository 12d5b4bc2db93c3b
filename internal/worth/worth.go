// Package worth judges whether something said in a conversation will be needed
// later. Start with [OfPerson] and [OfAssistant].
//
// The judges are two linear models that ship in the binary. They need no set-up,
// do not allocate and are safe for concurrent use. They learn from the
// model-written, model-labelled text in the training folder; after changing it,
// run "go run ./cmd/train-worth".
package worth

import (
	_ "embed" // for the weights
	"hash/crc32"
	"sync"

	"compressor/internal/worth/model"
)

var (
	//go:embed person.bin
	personWeights []byte
	//go:embed assistant.bin
	assistantWeights []byte
)

// A Kind is a label for what a person said.
type Kind uint8

// The kinds.
const (
	None     Kind = iota // no label is sure enough
	Rule                 // a standing wish, instruction, permission or ban
	Decision             // a choice made or a plan agreed
	OpenItem             // something to do later
)

// A Score says what a text is worth. A text in a language that the model does
// not know has a Keep of about one half, and no Label.
type Score struct {
	// Keep is the probability, 0 to 1, that the text will be needed later.
	Keep float32
	// Rule is the probability that it is a standing wish, instruction,
	// permission or ban of the speaker's own.
	Rule float32
	// Ban is the probability that it is a rule that forbids or restricts.
	Ban float32
	// Label is None unless the model is sure enough to be right at least 19
	// times in 20.
	Label Kind
}

// OfPerson scores a person's whole short message, of up to 600 characters, or
// one sentence of a long one. A longer text is scored by its beginning. Only a
// short statement gets a label: never a question, or a text that may quote someone at length.
func OfPerson(text string) Score {
	m := model.Model(personWeights)
	v := m.Judge(text)
	score := Score{
		Keep: v.Keep(model.PersonNeed()),
		Rule: v.Trust * min(v.Class[model.Rule]+v.Class[model.Ban], 1),
		Ban:  v.Trust * v.Class[model.Ban],
	}
	kinds := [model.Labels]Kind{model.RuleLabel: Rule, model.DecisionLabel: Decision, model.OpenLabel: OpenItem}
	for label, kind := range kinds {
		if v.Evidence(label) >= m.Threshold(label) {
			score.Label = kind
		}
	}
	return score
}

// OfAssistant scores one sentence or list item of the assistant's. Only Keep is
// set, since the assistant makes no rules.
func OfAssistant(text string) Score {
	return Score{Keep: model.Model(assistantWeights).Judge(text).Keep(model.AssistantNeed())}
}

// Version returns a checksum of the weights. Scores that were stored under
// another version are out of date.
func Version() uint32 { return checksum() }

var checksum = sync.OnceValue(func() uint32 {
	return crc32.Update(crc32.ChecksumIEEE(personWeights), crc32.IEEETable, assistantWeights)
})
