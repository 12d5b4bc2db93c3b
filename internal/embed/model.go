// Package embed knows which terms mean much the same, from an embedding model.
//
// A pass through a transformer for each prompt and span would not fit a turn,
// and a vector for each span would not fit in memory. So [Build] compares the
// model's word vectors once, and keeps only each term's nearest, its kin:
//
//	"pet"   dog, cat, animal, puppy, ...
//
// A search then looks for the kin of a prompt's words in the index that it has
// anyway. Nothing that is stored depends on the model, so changing it needs no
// new index. [Fetch] is the only use of the network.
package embed

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"path/filepath"
	"sort"

	"compressor/internal/terms"
)

// File is the name of the installed model in the state folder.
const File = "model.kin"

// The file is the magic and then a row for each term, in order of terms. A row
// is the term and maxKin pairs of a term and its likeness in 255ths, the most
// alike first and padded with zeros. Terms are little-endian.
const (
	magic    = "compressor kin 1\n"
	maxKin   = 64 // 24 gained a point less on locomo, and 200 no more
	termSize = 4
	pairSize = termSize + 1
	rowSize  = termSize + maxKin*pairSize
)

// A Model is a table of kin. It never changes, and the zero Model knows no term.
type Model struct{ rows []byte }

// Len returns the number of terms that the model knows.
func (m Model) Len() int { return len(m.rows) / rowSize }

// Kin yields the terms that are like t, the most alike first, each with a
// likeness from 0, which is chance, to 1.
func (m Model) Kin(t terms.Term) iter.Seq2[terms.Term, float32] {
	return func(yield func(terms.Term, float32) bool) {
		i := sort.Search(m.Len(), func(i int) bool { return m.term(i*rowSize) >= t })
		if i == m.Len() || m.term(i*rowSize) != t {
			return
		}
		for at := i*rowSize + termSize; at < (i+1)*rowSize; at += pairSize {
			if likeness := m.rows[at+termSize]; likeness == 0 || !yield(m.term(at), float32(likeness)/math.MaxUint8) {
				return
			}
		}
	}
}

func (m Model) term(at int) terms.Term { return terms.Term(binary.LittleEndian.Uint32(m.rows[at:])) }

// Load reads the model that is installed in a state folder.
func Load(stateDir string) (Model, error) {
	path := filepath.Join(stateDir, File)
	data, err := os.ReadFile(path)
	if err != nil {
		return Model{}, err
	}
	rows, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok || len(rows)%rowSize != 0 {
		return Model{}, fmt.Errorf("%s is damaged or from another version; run `compressor model fetch`", path)
	}
	return Model{rows}, nil
}

// Install puts the model into a state folder, privately, and whole or not at all.
func (m Model) Install(stateDir string) error {
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(stateDir, "."+File)
	if err != nil {
		return err
	}
	_, err = f.Write(append([]byte(magic), m.rows...))
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = os.Rename(f.Name(), filepath.Join(stateDir, File))
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return nil
}
