package gist

import (
	"regexp"
	"slices"
	"unicode/utf8"

	"compressor/gist/encoder"
)

// To a model that cannot read a language, all texts in it are alike, and their
// cosines would push out the matches that words find. So a session goes by meaning
// only while the model can read its people, and then without its foreign passages.

const (
	// leastLegibility is the average that people's words must reach. With the
	// English model it is near 0.9 in English, 0.3 in Spanish and 0 in Chinese.
	leastLegibility = 0.6
	// foreign is the legibility below which a text is taken for another language,
	// if it is longer than a rare word or two.
	foreign, fewWords = 0.5, 32 // bytes
)

// isLegible reports whether the model can read what people have written lately.
func (v *Vectors) isLegible() bool {
	const sample, stale = 64, 32 // spans; messages after which to look again
	if n := len(v.g.Messages); n == v.judged || v.judged >= stale && n < v.judged+stale {
		return v.legible
	}
	var sum, weights float32
	taken, last := 0, int32(-1)
	for _, span := range slices.Backward(v.g.Spans) {
		if !span.Origin.Person() || span.Message == last { // a long paste counts once
			continue
		}
		weight := float32(min(span.Len(), 4*fewWords)) // "ok" says little of a language
		sum, weights = sum+weight*legibility(v.encoder, v.g.Quote(span.Extent)), weights+weight
		if taken, last = taken+1, span.Message; taken == sample {
			break
		}
	}
	v.legible, v.judged = sum >= leastLegibility*weights, len(v.g.Messages)
	return v.legible
}

// Illegible reports whether the model works, but is not used because it cannot read the session's language.
func (v *Vectors) Illegible() bool {
	v.encoder = v.model.ready()
	return v.encoder != nil && !v.isLegible()
}

// plainEnglish matches words that hardly any English sentence lacks, and that few other languages have.
var plainEnglish = regexp.MustCompile(`(?i)(^|\s)(the|and|or|of|to|with|for|is|are|have|it|my|you|that|this|what|how|can'?t|don'?t)\s`)

// legibility is the encoder's, except that English with some rare words counts as
// legible. Those are often what matters: "Rafi can't have cashews or pistachios."
func legibility(e *encoder.Encoder, text string) float32 {
	const someKnown, legible = 0.2, 0.8
	share := e.Legibility(text)
	if share >= someKnown && share < legible && plainEnglish.MatchString(text) {
		return legible
	}
	return share
}

func isForeign(e *encoder.Encoder, text string) bool {
	isShortAndLatin := len(text) <= fewWords && len(text) < 2*utf8.RuneCountInString(text)
	return !isShortAndLatin && legibility(e, text) < foreign
}

// canRead reports whether a span's vector would mean anything.
func canRead(e *encoder.Encoder, text string) bool {
	return !isForeign(e, text) && e.Legibility(text) > 0
}
