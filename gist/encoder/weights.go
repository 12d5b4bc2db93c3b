package encoder

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"compressor/gist/encoder/internal/kernel"
)

// weights is an open safetensors file: the length of a header in eight bytes, the
// header, and the tensors' little-endian bytes. The header is JSON such as
//
//	{"pooler.dense.bias": {"dtype": "F32", "shape": [384], "data_offsets": [0, 1536]}}
//
// The file is mapped, so opening it copies nothing and processes share its pages.
type weights struct {
	file    *os.File
	mapped  mmap.MMap
	start   int // of the tensors' bytes
	tensors map[string]tensor
	err     error // from the first tensor that was not as expected
}

type tensor struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

const (
	lengthBytes = 8
	floatBytes  = 4
)

func openWeights(path string) (*weights, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	w := &weights{file: file}
	if w.mapped, err = mmap.Map(file, mmap.RDONLY, 0); err != nil {
		return nil, errors.Join(fmt.Errorf("it is empty or cannot be mapped: %w", err), file.Close())
	}
	if err := w.parseHeader(); err != nil {
		return nil, errors.Join(err, w.close())
	}
	return w, nil
}

func (w *weights) parseHeader() error {
	if len(w.mapped) < lengthBytes || binary.LittleEndian.Uint64(w.mapped) > uint64(len(w.mapped)-lengthBytes) {
		return errors.New("it is cut short, or is not in the safetensors format")
	}
	w.start = lengthBytes + int(binary.LittleEndian.Uint64(w.mapped))
	return json.Unmarshal(w.mapped[lengthBytes:w.start], &w.tensors)
}

func (w *weights) close() error { return errors.Join(w.mapped.Unmap(), w.file.Close()) }

// locate returns where a tensor of the given shape starts in the file, and how
// many numbers it has. If there is no such tensor it sets w.err and returns zeros.
func (w *weights) locate(name string, shape ...int) (offset, count int) {
	count = 1
	for _, size := range shape {
		count *= size
	}
	t, ok := w.tensors[name]
	from, to := t.Offsets[0], t.Offsets[1]
	switch {
	case w.err != nil:
	case !ok:
		w.err = fmt.Errorf("it has no tensor %s", name)
	case t.Type != "F32" || !slices.Equal(t.Shape, shape):
		w.err = fmt.Errorf("tensor %s is %q %v, and should be \"F32\" %v", name, t.Type, t.Shape, shape)
	case from < 0 || from > to || to > len(w.mapped)-w.start || to-from != count*floatBytes:
		w.err = fmt.Errorf("tensor %s is cut short", name)
	default:
		return w.start + from, count
	}
	return 0, 0
}

// floats returns a tensor where it lies in the mapping. Every platform that we build for is little-endian.
func (w *weights) floats(name string, shape ...int) []float32 {
	offset, count := w.locate(name, shape...)
	return unsafe.Slice((*float32)(unsafe.Pointer(&w.mapped[offset])), count)
}

func (w *weights) matrix(name string, rows, cols int) kernel.Matrix {
	return kernel.Matrix{Data: w.floats(name, rows, cols), Rows: rows, Cols: cols, Stride: cols}
}

// read fills dst from an offset in the file. It goes around the mapping, so that
// scattered reads of a large tensor do not make all of it resident.
func (w *weights) read(dst []float32, offset int) error {
	_, err := w.file.ReadAt(unsafe.Slice((*byte)(unsafe.Pointer(&dst[0])), len(dst)*floatBytes), int64(offset))
	return err
}
