package embed

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nlpodyssey/safetensors"
	"github.com/viterin/vek/vek32"

	"compressor/internal/parallel"
	"compressor/internal/terms"
)

const (
	tensorName = "embeddings.word_embeddings.weight"
	// chance is the cosine that unrelated words reach: three standard
	// deviations in 384 dimensions.
	chance = 0.15
	// maxTerms bounds the time to compare each term with all others.
	maxTerms = 1 << 16
	// shortestWord keeps out letters and abbreviations, which resemble one another.
	shortestWord = 3
)

// Files are the two files of a BERT-like model that [Build] reads.
type Files struct {
	Vocabulary []byte // vocab.txt: a token a line
	Weights    []byte // model.safetensors
}

// Build finds the kin of each whole word in a model's vocabulary. It takes some seconds.
func Build(ctx context.Context, f Files) (Model, error) {
	byTerm, err := f.vectors()
	if err != nil {
		return Model{}, err
	}
	switch n := len(byTerm); {
	case n < 2:
		return Model{}, errors.New(vocabularyFile + " has no words to compare")
	case n > maxTerms:
		return Model{}, fmt.Errorf("%s has %d words, and the limit is %d", vocabularyFile, n, maxTerms)
	}
	all := slices.Sorted(maps.Keys(byTerm))
	vectors := make([][]float32, len(all))
	for i, t := range all {
		vectors[i] = byTerm[t]
	}
	centre(vectors)

	const batch = 16 // vectors that stay in the CPU's cache while all others pass by
	rows := make([]byte, len(all)*rowSize)
	parallel.For((len(all)+batch-1)/batch, func(b int) {
		if ctx.Err() != nil {
			return
		}
		from := b * batch
		found := make([][]kin, min(batch, len(all)-from))
		for j, other := range vectors {
			for i := range found {
				if cosine := vek32.Dot(vectors[from+i], other); cosine > chance && from+i != j {
					found[i] = append(found[i], kin{all[j], cosine})
				}
			}
		}
		for i := range found {
			writeRow(rows[(from+i)*rowSize:], all[from+i], found[i])
		}
	})
	return Model{rows}, ctx.Err()
}

type kin struct {
	term   terms.Term
	cosine float32
}

func writeRow(row []byte, t terms.Term, found []kin) {
	slices.SortStableFunc(found, func(a, b kin) int { return cmp.Compare(b.cosine, a.cosine) })
	binary.LittleEndian.PutUint32(row, uint32(t))
	for i, k := range found[:min(len(found), maxKin)] {
		pair := row[termSize+i*pairSize:]
		binary.LittleEndian.PutUint32(pair, uint32(k.term))
		pair[termSize] = byte((k.cosine - chance) / (1 - chance) * math.MaxUint8)
	}
}

// vectors returns, for each term, the sum of the vectors of its words.
func (f Files) vectors() (map[terms.Term][]float32, error) {
	tensors, err := safetensors.Deserialize(f.Weights)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", weightsFile, err)
	}
	table, ok := tensors.Tensor(tensorName)
	if !ok || table.DType() != safetensors.F32 || len(table.Shape()) != 2 || len(table.Data()) == 0 {
		return nil, fmt.Errorf("%s has no matrix %s of 32-bit floats", weightsFile, tensorName)
	}
	tokens := strings.Split(strings.TrimRight(strings.TrimPrefix(string(f.Vocabulary), "\ufeff"), "\r\n"), "\n")
	if uint64(len(tokens)) != table.Shape()[0] {
		return nil, fmt.Errorf("%s has %d tokens, but %s has %d", vocabularyFile, len(tokens), weightsFile, table.Shape()[0])
	}
	byTerm, size := map[terms.Term][]float32{}, len(table.Data())/len(tokens)
	for i, token := range tokens {
		word := strings.TrimSpace(token)
		found := terms.Of(word)
		if len(found) != 1 || utf8.RuneCountInString(word) < shortestWord ||
			strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
			continue
		}
		v := make([]float32, table.Shape()[1])
		if _, err := binary.Decode(table.Data()[i*size:], binary.LittleEndian, v); err != nil {
			return nil, fmt.Errorf("read %s: %w", weightsFile, err)
		}
		if sum, ok := byTerm[found[0]]; ok {
			vek32.Add_Inplace(v, sum)
		}
		byTerm[found[0]] = v
	}
	return byTerm, nil
}

// centre takes away what all vectors share, and gives each a length of 1.
func centre(vectors [][]float32) {
	mean := make([]float32, len(vectors[0]))
	for _, v := range vectors {
		normalise(v)
		vek32.Add_Inplace(mean, v)
	}
	vek32.DivNumber_Inplace(mean, float32(len(vectors)))
	for _, v := range vectors {
		vek32.Sub_Inplace(v, mean)
		normalise(v)
	}
}

func normalise(v []float32) {
	if norm := vek32.Norm(v); norm > 0 {
		vek32.DivNumber_Inplace(v, norm)
	}
}
