// Package model is the linear classifier behind package worth: the features of
// a text, the format of the weights and the arithmetic that joins them. It is
// apart from worth so that the trainer can share it.
//
// A model is used straight from its bytes, with no decoding:
//
//	header      float32s, little-endian: the size of one step of a weight,
//	            a bias for each class, and the threshold of each label
//	vocabulary  a bit for each hash of a word, set if training saw the word
//	rows        a byte for each class: the weight in steps, plus 128
//
// Each feature hashes to one row. A class's score is its bias plus the weights
// of the text's rows, scaled by [Strength], and softmax makes the scores
// probabilities.
package model

import (
	"encoding/binary"
	"math"
)

// Classes is the most classes that a model tells apart.
const Classes = 8

// The classes of what a person says.
const (
	Rule     = iota // a standing wish, instruction, permission or convention
	Ban             // a standing prohibition or restriction
	Fact            // something lasting about the person or the project
	Decision        // a choice made
	Open            // something to do later
	Task            // a goal or correction for the current piece of work
	Relayed         // someone else's words
	Passing         // questions, small talk and one-off requests
)

// The classes of what the assistant says.
const (
	Finding   = iota // a cause, caveat or result
	Plan             // a step, option or decision
	Remaining        // something still to do or to answer
	Done             // what was changed
	Filler           // narration, pleasantries and generic advice
)

// The labels that a model can give, each with its own threshold.
const (
	RuleLabel = iota
	DecisionLabel
	OpenLabel
	Labels // how many there are
)

// Where the parts of a model begin, in bytes.
const (
	biasAt       = 4
	thresholdsAt = biasAt + 4*Classes
	vocabularyAt = thresholdsAt + 4*Labels
	rowsAt       = vocabularyAt + vocabularyBits/8
)

const vocabularyBits = 1 << 19

// A Model is a trained classifier in the format of the package comment.
type Model []byte

// Row returns which of a model's rows holds the weights of a feature.
func Row(feature uint32, rows int) int { return int(uint64(feature) * uint64(rows) >> 32) }

// Strength returns how much each phrase and each spelling of a text counts.
// It falls with their number, so that short and long texts share one scale.
func Strength(f *Features) (phrase, spelling float32) {
	return float32(1 / math.Sqrt(float64(f.phraseCount+4))), float32(0.7 / math.Sqrt(float64(f.spellingCount+16)))
}

// probabilities returns the probability of each class.
func (m Model) probabilities(f *Features) [Classes]float32 {
	phrases, spellings := m.sum(f.Phrases()), m.sum(f.Spellings())
	phrase, spelling := Strength(f)
	var scores [Classes]float32
	for c := range scores {
		steps := float32(phrase*float32(phrases[c])) + float32(spelling*float32(spellings[c]))
		scores[c] = m.float(biasAt+4*c) + float32(m.float(0)*steps)
	}
	return Softmax(scores)
}

// sum adds up the rows of the features, in steps. It adds four classes at a
// time in the 16-bit lanes of a uint64, which hold 256 rows without overflow.
func (m Model) sum(features []uint32) (total [Classes]int) {
	const lanes = 0x00ff00ff00ff00ff
	rows := m[rowsAt:]
	for len(features) > 0 {
		batch := features[:min(len(features), 256)]
		features = features[len(batch):]
		var even, odd uint64
		for _, feature := range batch {
			row := binary.LittleEndian.Uint64(rows[Classes*Row(feature, len(rows)/Classes):])
			even += row & lanes
			odd += row >> 8 & lanes
		}
		for c := 0; c < Classes; c += 2 {
			total[c] += int(uint16(even>>(8*c))) - 128*len(batch)
			total[c+1] += int(uint16(odd>>(8*c))) - 128*len(batch)
		}
	}
	return total
}

// familiarity returns the share of the text's words that training saw.
func (m Model) familiarity(f *Features) float32 {
	if f.wordCount == 0 {
		return 1
	}
	seen := 0
	for _, word := range f.Words() {
		bit := word % vocabularyBits
		seen += int(m[vocabularyAt+bit/8] >> (bit % 8) & 1)
	}
	return float32(seen) / float32(f.wordCount)
}

// Threshold returns the least evidence for which a label is given.
func (m Model) Threshold(label int) float32 { return m.float(thresholdsAt + 4*label) }

// SetThreshold changes the least evidence for which a label is given.
func (m Model) SetThreshold(label int, threshold float32) {
	m.setFloat(thresholdsAt+4*label, threshold)
}

func (m Model) float(at int) float32 {
	return math.Float32frombits(binary.LittleEndian.Uint32(m[at:]))
}

func (m Model) setFloat(at int, v float32) {
	binary.LittleEndian.PutUint32(m[at:], math.Float32bits(v))
}

// New rounds trained weights into a model. The words are those of the training
// text, from [Features.Words]. It gives no label until its thresholds are set.
func New(bias [Classes]float32, rows [][Classes]float32, words []uint32) Model {
	m := make(Model, rowsAt, rowsAt+Classes*len(rows))
	step := float32(1e-9)
	for _, row := range rows {
		for _, weight := range row {
			step = max(step, weight/127, -weight/127)
		}
	}
	m.setFloat(0, step)
	for c, b := range bias {
		m.setFloat(biasAt+4*c, b)
	}
	for label := range Labels {
		m.SetThreshold(label, Unreachable)
	}
	for _, word := range words {
		bit := word % vocabularyBits
		m[vocabularyAt+bit/8] |= 1 << (bit % 8)
	}
	for _, row := range rows {
		for _, weight := range row {
			m = append(m, byte(128+math.Round(float64(weight/step))))
		}
	}
	return m
}

// Softmax turns scores into probabilities.
//
// Training must give the same bytes on every processor. So this does not call
// math.Exp, whose last bit varies, and here and in the trainer each product is
// converted before it is added, which stops the compiler from fusing the two.
func Softmax(scores [Classes]float32) [Classes]float32 {
	top := scores[0]
	for _, score := range scores {
		top = max(top, score)
	}
	var total float32
	for c, score := range scores {
		e := 1 + float64(float64(max(score-top, -30))/1024) // exp(x) is close to (1 + x/1024)^1024
		for range 10 {
			e *= e
		}
		scores[c] = float32(e)
		total += scores[c]
	}
	for c := range scores {
		scores[c] /= total
	}
	return scores
}
