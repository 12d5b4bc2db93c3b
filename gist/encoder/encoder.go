// Package encoder turns short texts into vectors whose cosine says how close
// their meanings are.
//
// It runs a BERT sentence encoder, without cgo, straight from the files that the
// Hugging Face hub serves. [Fetch] downloads a model, [Open] opens it,
// [Encoder.Encode] gives a text's vector, and a [Table] compares one vector with
// many. Nothing but Fetch uses the network. Damaged files give errors, not crashes.
package encoder

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"runtime/debug"
	"sync"
)

// MaxTokens is how much of a text counts: about 90 English words. The known
// models were trained on texts of this length, so split longer ones.
const MaxTokens = 128

// An Encoder is an open model. It is safe for concurrent use, and each call
// works on the caller's goroutine alone.
type Encoder struct {
	model      Model
	tokenizer  *tokenizer
	network    *network
	workspaces sync.Pool

	mu     sync.RWMutex // held for reading while the weights are in use
	closed bool
}

// Open opens the model that a setting names: a known model, which must have been
// fetched, or the absolute path of a folder. The error is [ErrOff] if the setting
// is [Off], and wraps [ErrMissing] if one of the model's files is not there.
func Open(setting string) (*Encoder, error) {
	dir, err := Dir(setting)
	if err != nil {
		return nil, err
	}
	e, err := open(setting, dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w: %w", ErrMissing, err)
	case err != nil:
		return nil, fmt.Errorf("the model in %s cannot be used: %w", dir, err)
	}
	return e, nil
}

func open(setting, dir string) (*Encoder, error) {
	model, err := identify(setting, dir)
	if err != nil {
		return nil, err
	}
	description, err := readJSON(filepath.Join(dir, tokenizerFile))
	if err != nil {
		return nil, err
	}
	e := &Encoder{model: model}
	if e.tokenizer, err = parseTokenizer(description); err != nil {
		return nil, fmt.Errorf("%s: %w", tokenizerFile, err)
	}
	if e.network, err = openNetwork(dir); err != nil {
		return nil, err
	}
	e.workspaces.New = func() any { return e.network.newWorkspace() }
	if model.repository == "" {
		if err := e.calibrate(); err != nil {
			return nil, errors.Join(err, e.Close())
		}
	}
	return e, nil
}

// Close waits for the calls in progress and frees the model. Later calls to encode fail.
func (e *Encoder) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil
	}
	e.closed = true
	return e.network.weights.close()
}

// Model describes the open model.
func (e *Encoder) Model() Model { return e.model }

// ID is a checksum of the model's files, with which to tag stored vectors.
// Vectors with different tags cannot be compared.
func (e *Encoder) ID() string { return e.model.checksum }

// Dimensions returns the length of the vectors.
func (e *Encoder) Dimensions() int { return e.network.Width }

// Encode returns the vector, of length 1, for the first [MaxTokens] tokens of
// text. It fails only after Close, or if the model's files are damaged.
func (e *Encoder) Encode(text string) ([]float32, error) {
	vectors, err := e.EncodeAll([]string{text})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// EncodeAll returns exactly the vectors that Encode would, but is faster for short texts.
func (e *Encoder) EncodeAll(texts []string) (vectors [][]float32, err error) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if e.closed {
		return nil, errors.New("the model is closed")
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer recoverFault(&err)
	work := e.workspaces.Get().(*workspace)
	defer e.workspaces.Put(work)

	tokens := make([][]int32, len(texts))
	for i, text := range texts {
		tokens[i] = e.tokenizer.tokens(text)
	}
	for len(vectors) < len(texts) {
		batch, err := e.network.run(work, firstBatch(tokens[len(vectors):]))
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, batch...)
	}
	return vectors, nil
}

// firstBatch returns as many of the first texts as fit in a workspace.
func firstBatch(texts [][]int32) [][]int32 {
	total := 0
	for i, tokens := range texts {
		if total += len(tokens); total > batchTokens {
			return texts[:i]
		}
	}
	return texts
}

// recoverFault, when deferred, turns a memory fault into an error. The weights
// are mapped, so using them faults if their file has been cut short or its disk has gone.
func recoverFault(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the model failed, perhaps because its %s can no longer be read: %v", weightsFile, cause)
	}
}

// Cosine returns the cosine between two vectors from the same encoder.
func Cosine(a, b []float32) float32 {
	var sum float32
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// scaleToUnit gives v a length of 1, and reports whether that was possible.
func scaleToUnit(v []float32) bool {
	length := math.Sqrt(float64(Cosine(v, v)))
	for i := range v {
		v[i] /= float32(length)
	}
	return length > 0 && !math.IsInf(length, 0)
}
