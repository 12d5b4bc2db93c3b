package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"compressor/internal/worth/model"
)

func TestShippedWeightsMatchTheTrainingText(t *testing.T) {
	shipped, fresh := filepath.Join("..", "..", "internal", "worth"), t.TempDir()
	if err := os.CopyFS(filepath.Join(fresh, "training"), os.DirFS(filepath.Join(shipped, "training"))); err != nil {
		t.Fatal(err)
	}
	if err := run(fresh, io.Discard); err != nil {
		t.Fatal(err)
	}
	for _, s := range []speaker{person, assistant} {
		got, err := os.ReadFile(s.file(shipped))
		if err != nil {
			t.Fatal(err)
		}
		want, err := os.ReadFile(s.file(fresh))
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(got, want) {
			t.Errorf("%s.bin is out of date; run go run ./cmd/train-worth", s.name)
		}
	}
}

func TestReadExamples(t *testing.T) {
	people, assistants, err := readExamples(fstest.MapFS{
		"en-home.tsv": {Data: []byte("\uFEFF# A comment.\r\nban\tno\\nnever\r\n\r\na-done\tFixed.\r\n")},
		"de.tsv":      {Data: []byte("passing\thallo")},
	})
	if err != nil {
		t.Fatal(err)
	}
	if want := []example{{"hallo", model.Passing, "de"}, {"no\nnever", model.Ban, "en"}}; !slices.Equal(people, want) {
		t.Errorf("people = %v, want %v", people, want)
	}
	if want := []example{{"Fixed.", model.Done, "en"}}; !slices.Equal(assistants, want) {
		t.Errorf("assistants = %v, want %v", assistants, want)
	}
}

func TestReadExamplesNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"rule\tfine\nrule with no tab": "en.tsv:2: want a label, a tab and a text",
		"wish\tbe brief":               `en.tsv:1: unknown label "wish"`,
		"# Nothing here.":              "found no training text",
	} {
		_, _, err := readExamples(fstest.MapFS{"en.tsv": {Data: []byte(text)}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("reading %q gave %v, want %q", text, err, want)
		}
	}
}
