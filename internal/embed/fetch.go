package embed

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

const (
	vocabularyFile = "vocab.txt"
	weightsFile    = "model.safetensors"

	// patience is how long a download may go without a byte.
	patience = time.Minute
)

// A Source is one revision of a model on the web.
type Source struct {
	URL                 string // of its folder
	Vocabulary, Weights Pin
}

// A Pin says what a file must be.
type Pin struct {
	Size   int
	SHA256 string
}

// Default returns the model that the ranker's weights were chosen with.
func Default() Source {
	return Source{
		URL:        "https://huggingface.co/sentence-transformers/all-MiniLM-L6-v2/resolve/1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
		Vocabulary: Pin{231_508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
		Weights:    Pin{90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
	}
}

// Fetch downloads a model and checks it. It tells progress how many bytes of the weights have come.
func Fetch(ctx context.Context, s Source, progress func(done int)) (f Files, err error) {
	if f.Vocabulary, err = download(ctx, s.URL+"/"+vocabularyFile, s.Vocabulary, func(int) {}); err == nil {
		f.Weights, err = download(ctx, s.URL+"/"+weightsFile, s.Weights, progress)
	}
	return f, err
}

func download(ctx context.Context, url string, pin Pin, progress func(int)) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(patience, func() { cancel(errors.New("the download stalled")) })
	defer stalled.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("get %s: %s", url, response.Status)
	}
	const step = 64 << 10
	data := bytes.NewBuffer(make([]byte, 0, pin.Size+2*step))
	for data.Len() <= pin.Size {
		if _, err := io.CopyN(data, response.Body, step); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("get %s: %w", url, err)
		}
		stalled.Reset(patience)
		progress(data.Len())
	}
	if sum := sha256.Sum256(data.Bytes()); hex.EncodeToString(sum[:]) != pin.SHA256 {
		return nil, fmt.Errorf("get %s: its checksum is not the expected %s", url, pin.SHA256)
	}
	return data.Bytes(), nil
}

// Read reads a model from a folder.
func Read(dir string) (f Files, err error) {
	if f.Vocabulary, err = os.ReadFile(filepath.Join(dir, vocabularyFile)); err == nil {
		f.Weights, err = os.ReadFile(filepath.Join(dir, weightsFile))
	}
	return f, err
}
