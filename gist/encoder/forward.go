package encoder

import (
	"fmt"
	"math"

	"compressor/gist/encoder/internal/kernel"
)

// batchTokens is the most tokens that go through the network together. The
// texts of a batch lie side by side, one column for each token, so that the
// weights are read once for all of them and only the last tile is padded.
const batchTokens = 2 * MaxTokens

// A workspace is the memory for one run of the network.
type workspace struct {
	memory    []float32
	embedding []float32
}

// activations are the matrices of a run, each with a column for every token.
type activations struct {
	state, update               kernel.Matrix // what passes from layer to layer, and what is about to be added to it
	query, key, value, attended kernel.Matrix
	inner                       kernel.Matrix
	scores                      kernel.Matrix // of one head on one text
}

// strideFor leaves room for a whole tile after any column. An odd number of
// tiles spreads a column over all the sets of the processor's cache.
func strideFor(tokens int) int {
	tiles := kernel.RoundUp(tokens, kernel.TileCols)/kernel.TileCols + 1
	return (tiles | 1) * kernel.TileCols
}

func (n *network) newWorkspace() *workspace {
	rows := 6*n.Width + n.InnerWidth + MaxTokens
	return &workspace{make([]float32, rows*strideFor(batchTokens)), make([]float32, n.Width)}
}

// divide lays out the activations for a number of tokens. It clears them, since
// what the last run left in the padding could be numbers that are slow to work on.
func (n *network) divide(work *workspace, tokens int) *activations {
	free, stride := work.memory, strideFor(tokens)
	take := func(rows int) kernel.Matrix {
		m := kernel.Matrix{Data: free[:rows*stride], Rows: rows, Cols: tokens, Stride: stride}
		free = free[len(m.Data):]
		clear(m.Data)
		return m
	}
	return &activations{
		state: take(n.Width), update: take(n.Width),
		query: take(n.Width), key: take(n.Width), value: take(n.Width), attended: take(n.Width),
		inner: take(n.InnerWidth), scores: take(MaxTokens),
	}
}

// run returns the vector of each text. The texts have at most batchTokens tokens in all.
func (n *network) run(work *workspace, texts [][]int32) ([][]float32, error) {
	total := 0
	for _, tokens := range texts {
		total += len(tokens)
	}
	a := n.divide(work, total)
	if err := n.embed(a, texts, work.embedding); err != nil {
		return nil, err
	}
	for _, l := range n.layers {
		l.query.apply(a.query, a.state)
		l.key.apply(a.key, a.state)
		l.value.apply(a.value, a.state)
		n.attend(a, texts)
		l.merge.apply(a.update, a.attended)
		l.attentionNorm.addAndApply(a.state, a.update)

		l.expand.apply(a.inner, a.state)
		kernel.GELU(a.inner)
		l.contract.apply(a.update, a.inner)
		l.outputNorm.addAndApply(a.state, a.update)
	}
	return pool(a.state, texts)
}

func (l linear) apply(out, in kernel.Matrix) { kernel.Multiply(out, l.weight, in, l.bias) }

func (n layerNorm) addAndApply(state, update kernel.Matrix) {
	kernel.AddAndNormalize(state, update, n.gain, n.bias, n.epsilon)
}

// embed sets the state from each token's word and position. It reads words into buffer.
func (n *network) embed(a *activations, texts [][]int32, buffer []float32) error {
	col, segment := 0, n.segments.Row(0)
	for _, tokens := range texts {
		for i, token := range tokens {
			if token < 0 || int(token) >= n.Words {
				return fmt.Errorf("the model's %s has words that its %s lacks", tokenizerFile, weightsFile)
			}
			if err := n.weights.read(buffer, n.wordsOffset+int(token)*n.Width*floatBytes); err != nil {
				return fmt.Errorf("the model's %s can no longer be read: %w", weightsFile, err)
			}
			for feature, position := range n.positions.Row(i) {
				a.update.Data[feature*a.update.Stride+col] = buffer[feature] + segment[feature] + position
			}
			col++
		}
	}
	n.embeddingNorm.addAndApply(a.state, a.update)
	return nil
}

// attend lets each token attend to those of its own text. A text's last tile
// spills into the columns of the next, so the texts must be taken from left to right.
func (n *network) attend(a *activations, texts [][]int32) {
	width := n.Width / n.Heads
	scale := float32(1 / math.Sqrt(float64(width)))
	for head := range n.Heads {
		col := 0
		for _, tokens := range texts {
			part := func(m kernel.Matrix) kernel.Matrix { return m.Part(head*width, col, width, len(tokens)) }
			scores := a.scores.Part(0, 0, len(tokens), len(tokens))
			kernel.MultiplyTransposed(scores, part(a.key), part(a.query))
			kernel.Softmax(scores, scale)
			kernel.Multiply(part(a.attended), part(a.value), scores, nil)
			col += len(tokens)
		}
	}
}

// pool returns the mean of each text's columns, scaled to a length of 1.
func pool(state kernel.Matrix, texts [][]int32) ([][]float32, error) {
	vectors, col := make([][]float32, len(texts)), 0
	for i, tokens := range texts {
		vectors[i] = make([]float32, state.Rows)
		for feature := range state.Rows {
			for _, x := range state.Row(feature)[col:][:len(tokens)] {
				vectors[i][feature] += x
			}
		}
		if !scaleToUnit(vectors[i]) {
			return nil, fmt.Errorf("the model's %s is damaged: it gives no usable vector", weightsFile)
		}
		col += len(tokens)
	}
	return vectors, nil
}
