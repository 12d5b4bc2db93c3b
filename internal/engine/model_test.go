package engine

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"compressor/internal/embed"
	"compressor/internal/embed/embedtest"
)

func TestTheInstalledModelIsFollowed(t *testing.T) {
	var in installed
	state := t.TempDir()
	expect := func(when string, words int) {
		t.Helper()
		if got := in.current(state, slog.New(slog.DiscardHandler)).Len(); got != words {
			t.Errorf("%s: the model has %d words, want %d", when, got, words)
		}
	}
	expect("at first", 0)
	for i, groups := range [][]string{{"pet", "car"}, {"pet dog", "car"}} {
		files, err := embed.Read(embedtest.Folder(t, groups...))
		if err != nil {
			t.Fatal(err)
		}
		model, err := embed.Build(t.Context(), files)
		if err != nil {
			t.Fatal(err)
		}
		if err := model.Install(state); err != nil {
			t.Fatal(err)
		}
		expect("installed", 2+i)
	}
	if err := os.Rename(filepath.Join(embedtest.Folder(t, "pet"), "vocab.txt"), filepath.Join(state, embed.File)); err != nil {
		t.Fatal(err)
	}
	expect("damaged", 0)
}
