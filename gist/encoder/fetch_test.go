package encoder

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// toyHub returns the English model with the toy's files in place of its own, and
// makes HF_ENDPOINT a server that passes each file to answer.
func toyHub(t *testing.T, answer func(w http.ResponseWriter, name string, data []byte)) (model Model, dir string) {
	t.Helper()
	emptyCache(t)
	model, _ = Known(English)
	files := toyFiles()
	for i, f := range model.files {
		model.files[i] = file{f.name, int64(len(files[f.name])), fmt.Sprintf("%x", sha256.Sum256(files[f.name]))}
	}
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		folder, name := path.Split(r.URL.Path)
		if want := "/mirror/sentence-transformers/" + English + "/resolve/" + model.revision + "/"; folder != want {
			t.Errorf("%s was asked for, want a file in %s", r.URL.Path, want)
		}
		answer(w, name, files[name])
	}))
	t.Cleanup(hub.Close)
	t.Setenv("HF_ENDPOINT", hub.URL+"/mirror/")
	dir, _ = Dir(English)
	return model, dir
}

func TestFetchDownloadsOnlyWhatIsNeeded(t *testing.T) {
	var requests atomic.Int32
	model, dir := toyHub(t, func(w http.ResponseWriter, _ string, data []byte) {
		requests.Add(1)
		_, _ = w.Write(data)
	})
	fetch := func(situation string, want int32) {
		t.Helper()
		var reported []int64
		downloaded, err := Fetch(t.Context(), model, func(bytes int64) { reported = append(reported, bytes) })
		if got := requests.Swap(0); err != nil || got != want || downloaded != (want > 0) {
			t.Fatalf("%s: %d requests, downloaded %t, error %v; want %d requests", situation, got, downloaded, err, want)
		}
		if downloaded && (!slices.IsSorted(reported) || slices.Max(reported) != model.Size()) {
			t.Errorf("%s: progress was %d, want it to rise to %d", situation, reported, model.Size())
		}
	}
	fetch("at first", 3)
	fetch("again", 0)
	writeFiles(t, dir, map[string][]byte{weightsFile: []byte("damaged")})
	fetch("after damage", 1)
	openKnown(t, dir)
}

func TestFetchesAtOnceShareTheWork(t *testing.T) {
	var requests atomic.Int32
	model, _ := toyHub(t, func(w http.ResponseWriter, _ string, data []byte) {
		requests.Add(1)
		_, _ = w.Write(data)
	})
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			if _, err := Fetch(t.Context(), model, func(int64) {}); err != nil {
				t.Error(err)
			}
		})
	}
	if group.Wait(); requests.Load() != 3 {
		t.Errorf("there were %d requests, want one for each file", requests.Load())
	}
}

func TestFailedFetchLeavesNothing(t *testing.T) {
	for want, fail := range map[string]func(http.ResponseWriter, []byte){
		"404 Not Found": func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusNotFound) },
		"SHA-256":       func(w http.ResponseWriter, data []byte) { _, _ = w.Write(make([]byte, len(data))) },
		"unexpected EOF": func(w http.ResponseWriter, data []byte) {
			w.Header().Set("Content-Length", fmt.Sprint(len(data)))
			_, _ = w.Write(data[:100])
		},
	} {
		t.Run(want, func(t *testing.T) {
			model, dir := toyHub(t, func(w http.ResponseWriter, name string, data []byte) {
				if name == weightsFile {
					fail(w, data)
				} else {
					_, _ = w.Write(data)
				}
			})
			if _, err := Fetch(t.Context(), model, func(int64) {}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got error %v, want one with %q", err, want)
			}
			if left, _ := filepath.Glob(filepath.Join(dir, weightsFile+"*")); len(left) > 0 {
				t.Errorf("%q is left", left)
			}
		})
	}
}

func TestFetchStopsWhenCancelled(t *testing.T) {
	model, dir := toyHub(t, func(w http.ResponseWriter, _ string, data []byte) { _, _ = w.Write(data) })
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Fetch(ctx, model, func(int64) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v, want it cancelled", err)
	}
	if _, err := os.Stat(filepath.Join(dir, weightsFile)); err == nil {
		t.Error("the weights were downloaded all the same")
	}
}
