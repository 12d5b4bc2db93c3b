package encoder

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Legibility says how well the model can read a text, from 0 to 1. It takes
// microseconds. To a model that cannot read them, texts are all alike, so that
// their cosines are high and mean nothing.
//
// It is the share of the text's letters that are in words which the model knows,
// and 0 if there are no letters. The English model can spell out nearly any word,
// so there a word counts only if it is one token in the Latin alphabet. With that
// model, 99 in 100 English messages reach 0.5, against 14 in Spanish and 1 in
// Chinese. A short text with a rare word can be low, so the average over a
// person's messages is the surer guide: it is near 0.9 in English and 0.3 in Spanish.
func (e *Encoder) Legibility(text string) float32 {
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }
	var letters, known int
	for run := range e.tokenizer.words(opening(text)) {
		for word := range strings.FieldsFuncSeq(run, isBreak) {
			count := utf8.RuneCountInString(word)
			if letters += count; e.knows(word) {
				known += count
			}
		}
	}
	return float32(known) / float32(max(letters, 1))
}

// knows reports whether the model knows a word that has been normalised.
func (e *Encoder) knows(word string) bool {
	tokens := e.tokenizer.appendTokens(nil, word)
	if slices.Contains(tokens, e.tokenizer.unknown()) {
		return false
	}
	isASCII := len(word) == utf8.RuneCountInString(word)
	return !e.model.englishOnly || len(tokens) == 1 && isASCII
}
