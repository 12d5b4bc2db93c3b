// Package embedtest makes up tiny embedding models for tests.
package embedtest

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Folder writes a model to a temporary folder. Each group lists words of one
// meaning, with spaces between them.
func Folder(tb testing.TB, groups ...string) string {
	tb.Helper()
	var (
		vocabulary, table []byte
		words             int
	)
	for g, group := range groups {
		for word := range strings.FieldsSeq(group) {
			vocabulary, words = append(vocabulary, word+"\n"...), words+1
			row := make([]byte, 4*len(groups))
			binary.LittleEndian.PutUint32(row[4*g:], math.Float32bits(1))
			table = append(table, row...)
		}
	}
	header := fmt.Sprintf(`{"embeddings.word_embeddings.weight":{"dtype":"F32","shape":[%d,%d],"data_offsets":[0,%d]}}`,
		words, len(groups), len(table))
	weights := append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...), table...)

	dir := tb.TempDir()
	for name, data := range map[string][]byte{"vocab.txt": vocabulary, "model.safetensors": weights} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}
