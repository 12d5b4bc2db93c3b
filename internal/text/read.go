package text

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a saved file's text, which is UTF-8, or UTF-16 with a byte order
// mark. It refuses any other encoding, and more than limit bytes.
func Read(r io.Reader, limit int) (string, error) {
	var b strings.Builder
	decoder := transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator)
	_, err := io.Copy(&b, io.LimitReader(transform.NewReader(r, decoder), int64(limit)+1))
	switch s := b.String(); {
	case strings.Contains(s, "\x00"):
		return "", errors.New("not text: it has NUL bytes; unpack it if it is an archive, or save it as UTF-8")
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return "", fmt.Errorf("line %d is not UTF-8; save the file in that encoding, not in Windows-1252 or another", 1+strings.Count(s, "\n"))
	case err != nil:
		return "", err
	case len(s) > limit:
		return "", fmt.Errorf("larger than %d MiB; split it", limit>>20)
	default:
		return s, nil
	}
}
