package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"compressor/internal/worth/model"
)

const (
	epochs       = 20
	learningRate = 0.7
	// dropout is the share of an example's features that each step hides, so
	// that no verdict rests on one accident of wording.
	dropout = 0.5
	// damping keeps the first steps of a rare feature small.
	damping = 0.3
)

// An input is one feature of an example: its row and how much it counts.
type input struct {
	row      int32
	strength float32
}

// A learner is multinomial logistic regression, trained with AdaGrad. Products
// are converted before they are added for the reason given at [model.Softmax].
type learner struct {
	weights [][model.Classes]float32 // the last row is the bias
	squares []float32                // for each row, the sum of its squared gradients
}

// fit trains a speaker's model on the examples.
func fit(s speaker, examples []example) model.Model {
	examples = append(slices.Clip(examples), padded(s, examples)...)
	inputs := make([][]input, len(examples))
	var words []uint32
	for i, e := range examples {
		var f model.Features
		f.Read(e.text)
		inputs[i] = inputsOf(&f, s.rows)
		words = append(words, f.Words()...)
	}

	l := learner{make([][model.Classes]float32, s.rows+1), make([]float32, s.rows+1)}
	bias := input{row: int32(s.rows), strength: 1}
	random := rand.New(rand.NewPCG(1, 2))
	var shown []input
	for range epochs {
		for _, i := range random.Perm(len(examples)) {
			shown = append(shown[:0], bias)
			for _, in := range inputs[i] {
				if random.Float32() >= dropout {
					shown = append(shown, input{in.row, in.strength / (1 - dropout)})
				}
			}
			l.learn(shown, examples[i].class)
		}
	}
	return model.New(l.weights[bias.row], l.weights[:bias.row], words)
}

// padded returns a copy of half the examples, each with a passing line of its
// language before or after it. People tuck what matters into small talk, and the
// message is worth no less for that.
func padded(s speaker, examples []example) []example {
	passing := map[string][]string{}
	for _, e := range examples {
		if s.need[e.class] < passingNeed {
			passing[e.language] = append(passing[e.language], e.text)
		}
	}
	random := rand.New(rand.NewPCG(3, 4))
	var copies []example
	for _, e := range examples {
		padding := passing[e.language]
		if len(padding) == 0 || random.IntN(2) == 0 {
			continue
		}
		texts := []string{e.text, padding[random.IntN(len(padding))]}
		first := random.IntN(2)
		e.text = texts[first] + " " + texts[1-first]
		copies = append(copies, e)
	}
	return copies
}

func inputsOf(f *model.Features, rows int) []input {
	phrase, spelling := model.Strength(f)
	inputs := make([]input, 0, len(f.Phrases())+len(f.Spellings()))
	for _, feature := range f.Phrases() {
		inputs = append(inputs, input{int32(model.Row(feature, rows)), phrase})
	}
	for _, feature := range f.Spellings() {
		inputs = append(inputs, input{int32(model.Row(feature, rows)), spelling})
	}
	return inputs
}

// learn takes one step towards giving the inputs their class.
func (l *learner) learn(inputs []input, class int) {
	var scores [model.Classes]float32
	for _, in := range inputs {
		for c, weight := range &l.weights[in.row] {
			scores[c] += float32(weight * in.strength)
		}
	}
	gradient := model.Softmax(scores)
	gradient[class]--
	var square float32
	for _, g := range gradient {
		square += float32(g * g)
	}
	for _, in := range inputs {
		l.squares[in.row] += float32(square * in.strength * in.strength)
		step := learningRate * in.strength / float32(math.Sqrt(float64(damping+l.squares[in.row])))
		row := &l.weights[in.row]
		for c, g := range &gradient {
			row[c] -= float32(step * g)
		}
	}
}
