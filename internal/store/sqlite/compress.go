package sqlite

import (
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// maxBlob bounds what a damaged blob can make us allocate.
const maxBlob = 256 << 20

// The constructors fail only on bad options.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<18), zstd.WithZeroFrames(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxBlob))
		return d
	})
)

// Compress returns data as a zstd frame with a checksum, by which damage is noticed.
func Compress(data []byte) []byte { return encoder().EncodeAll(data, nil) }

// Expand undoes Compress.
func Expand(blob []byte) ([]byte, error) {
	data, err := decoder().DecodeAll(blob, nil)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return data, nil
}
