package embed

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"compressor/internal/embed/embedtest"
	"compressor/internal/terms"
)

func tiny(t *testing.T) (dir string, f Files) {
	t.Helper()
	dir = embedtest.Folder(t, "pet pets dog ##ing [PAD] xy", "car truck", "soup")
	f, err := Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	return dir, f
}

func build(t *testing.T, f Files) Model {
	t.Helper()
	m, err := Build(t.Context(), f)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestKin(t *testing.T) {
	_, f := tiny(t)
	m := build(t, f)
	for word, want := range map[string]string{"Pets": "dog", "dog": "pet", "trucks": "car", "soup": "", "unknown": "", "xy": ""} {
		var got []terms.Term
		for k, likeness := range m.Kin(terms.Of(word)[0]) {
			if got = append(got, k); likeness < 0.99 {
				t.Errorf("a kin of %q has likeness %v, want 1", word, likeness)
			}
		}
		if !slices.Equal(got, terms.Of(want)) {
			t.Errorf("Kin(%q) = %v, want the terms of %q", word, got, want)
		}
	}
	f.Vocabulary = append([]byte("\ufeff"), bytes.ReplaceAll(f.Vocabulary, []byte("\n"), []byte("\r\n"))...)
	if !bytes.Equal(build(t, f).rows, m.rows) {
		t.Error("a byte order mark and CRLF changed the model")
	}
}

func TestBuildNamesWhatIsWrong(t *testing.T) {
	_, f := tiny(t)
	for want, bad := range map[string]Files{
		"read model.safetensors": {f.Vocabulary, f.Weights[:len(f.Weights)-1]},
		"has no matrix":          {f.Vocabulary, bytes.Replace(f.Weights, []byte("F32"), []byte("I32"), 1)},
		"has 1 tokens":           {[]byte("pet\n"), f.Weights},
		"no words":               {bytes.Repeat([]byte("[X]\n"), 9), f.Weights},
	} {
		if _, err := Build(t.Context(), bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Build: %v, want an error with %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Build(ctx, f); !errors.Is(err, context.Canceled) {
		t.Errorf("Build after an interrupt: %v", err)
	}
}

func TestFetch(t *testing.T) {
	dir, want := tiny(t)
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	pin := func(data []byte) Pin { return Pin{len(data), fmt.Sprintf("%x", sha256.Sum256(data))} }
	good := Source{server.URL, pin(want.Vocabulary), pin(want.Weights)}
	got, err := Fetch(t.Context(), good, func(int) {})
	if err != nil || !bytes.Equal(got.Weights, want.Weights) || !bytes.Equal(got.Vocabulary, want.Vocabulary) {
		t.Errorf("Fetch gave other files, or %v", err)
	}
	for want, bad := range map[string]Source{
		"checksum": {server.URL, good.Vocabulary, pin([]byte("other"))},
		"404":      {server.URL + "/gone", good.Vocabulary, good.Weights},
	} {
		if _, err := Fetch(t.Context(), bad, func(int) {}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Fetch: %v, want an error with %q", err, want)
		}
	}
}

func TestInstall(t *testing.T) {
	_, f := tiny(t)
	m, state := build(t, f), filepath.Join(t.TempDir(), "state")
	if err := m.Install(state); err != nil {
		t.Fatal(err)
	}
	if got, err := Load(state); err != nil || !bytes.Equal(got.rows, m.rows) {
		t.Errorf("Load gave another model, or %v", err)
	}
	path := filepath.Join(state, File)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is not private: %v, %v", info, err)
	}
	if err := os.Truncate(path, int64(len(magic)+rowSize+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(state); err == nil || !strings.Contains(err.Error(), "model fetch") {
		t.Errorf("Load of a cut file: %v, want the remedy", err)
	}
}
