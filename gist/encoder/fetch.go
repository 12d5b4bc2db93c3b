package encoder

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// defaultHub serves the models unless HF_ENDPOINT names a mirror.
const defaultHub = "https://huggingface.co"

// stallLimit is how long a download may go without a byte. A mirror may have to
// get the whole file itself before it answers.
const stallLimit = 5 * time.Minute

// Size returns the number of bytes in a known model's files.
func (m Model) Size() int64 {
	var size int64
	for _, f := range m.files {
		size += f.size
	}
	return size
}

// Fetch downloads those files of a known model that are missing from its [Dir] or
// damaged, and reports whether there were any. A file takes its place only once
// it is whole and has the expected SHA-256. Fetch honours HF_ENDPOINT and the usual
// proxy variables. While it downloads, it tells progress how much of [Model.Size] it has.
func Fetch(ctx context.Context, model Model, progress func(bytes int64)) (downloaded bool, err error) {
	dir, err := Dir(model.Name)
	if err != nil {
		return false, err
	}
	if sum, err := checksum(dir); err == nil && sum == model.checksum {
		return false, nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return false, err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return false, fmt.Errorf("wait for another download: %w", err)
	}
	defer lock.Close()

	hub := strings.TrimRight(cmp.Or(strings.TrimSpace(os.Getenv("HF_ENDPOINT")), defaultHub), "/")
	var done int64
	for _, f := range model.files {
		if path := filepath.Join(dir, f.name); !f.isAt(path) {
			url := hub + "/" + model.repository + "/resolve/" + model.revision + "/" + f.name
			if err := f.download(ctx, url, path, func(bytes int64) { progress(done + bytes) }); err != nil {
				return downloaded, fmt.Errorf("download %s of %s: %w", f.name, model.Name, err)
			}
			downloaded = true
		}
		done += f.size
	}
	return downloaded, nil
}

// isAt reports whether path holds exactly this file.
func (f file) isAt(path string) bool {
	hash := sha256.New()
	return copyFile(hash, path) == nil && hex.EncodeToString(hash.Sum(nil)) == f.sha256
}

// download puts the file at path. The caller holds the folder's lock.
func (f file) download(ctx context.Context, url, path string, progress func(int64)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(errors.New("the server has stopped sending")) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %d %s", request.URL.Host, response.StatusCode, http.StatusText(response.StatusCode))
	}

	partial, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	count := &counter{report: func(bytes int64) {
		stall.Reset(stallLimit)
		progress(bytes)
	}}
	_, err = io.Copy(io.MultiWriter(partial, count), io.LimitReader(response.Body, f.size))
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if !f.isAt(partial.Name()) {
		return fmt.Errorf("what %s sent does not have the expected SHA-256", request.URL.Host)
	}
	return os.Rename(partial.Name(), path)
}

// A counter reports how many bytes have been written to it so far.
type counter struct {
	bytes  int64
	report func(int64)
}

func (c *counter) Write(p []byte) (int, error) {
	c.bytes += int64(len(p))
	c.report(c.bytes)
	return len(p), nil
}
