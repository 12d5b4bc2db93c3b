// Package extract finds the statements in a message that are worth keeping word for word.
package extract

// Kind is the type of a statement.
type Kind uint8

// Kinds. Their values are stored.
const (
	Rule       Kind = iota + 1 // a standing instruction
	OpenItem                   // work that was asked for or promised
	Decision                   // a choice that was made
	Fact                       // a value or a circumstance
	Preference                 // a person's liking or habit
)

// A Statement is a sentence, or a few, of a message's text.
type Statement struct {
	Kind       Kind
	Start, End int     // offsets into the text
	Confidence float32 // from 0 to 1
	Task       bool    // a rule that belongs to the task at hand and ends with it
}
