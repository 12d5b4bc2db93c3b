// Workspace measures "workspace compress" and the notes of "workspace observe".
//
//	go run ./bench/workspace stock OPENCLAW    OpenClaw's templates and skills, from its package's folder
//	go run ./bench/workspace observe [FOLDER]  notes on *.session.jsonl files, by default corpus/agent under $SHARED
//
// It fails if anything protected is altered, by a check that shares no code
// with the compressor, or if an edited file is missing from the notes.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"compressor/internal/workspace"
)

func main() {
	log.SetFlags(0)
	dir, err := os.MkdirTemp("", "workspace")
	if err != nil {
		log.Fatal(err)
	}
	flag.Parse()
	if err := errors.Join(run(flag.Arg(0), flag.Arg(1), dir), os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
}

func run(mode, arg, dir string) error {
	switch mode {
	case "stock":
		// The templates go in as one skill each, so that all of them are read.
		templates, _ := filepath.Glob(filepath.Join(arg, "docs/reference/templates/*.md")) // the pattern is valid
		err := os.CopyFS(filepath.Join(dir, "skills"), os.DirFS(filepath.Join(arg, "skills")))
		for _, name := range templates {
			text, failure := os.ReadFile(name)
			err = errors.Join(err, failure, write(filepath.Join(dir, "skills", filepath.Base(name), "SKILL.md"), string(text)))
		}
		return cmp.Or(err, measure(dir))
	case "observe":
		return observe(cmp.Or(arg, filepath.Join(cmp.Or(os.Getenv("SHARED"), "../shared"), "corpus/agent")), dir)
	}
	return errors.New("usage: workspace stock OPENCLAW | observe [FOLDER]")
}

func write(name, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600))
}

// measure compresses and restores a workspace.
func measure(dir string) error {
	ctx, limits := context.Background(), workspace.Limits{File: 20_000, Total: 60_000}
	w, err := workspace.Read(dir, limits)
	if err != nil {
		return err
	}
	before, plan := texts(w), w.Compress()
	if err := plan.Write(ctx, time.Now()); err != nil {
		return err
	}
	fmt.Printf("%d files, %d -> %d tokens, %.1f%% saved\n", len(w.Files), plan.Before, plan.After, 100-100*float64(plan.After)/float64(plan.Before))
	if err := compare(before, texts(w)); err != nil {
		return err
	}
	if w, err = workspace.Read(dir, limits); err != nil || len(w.Compress().Rewrites) > 0 {
		return cmp.Or(err, errors.New("a second run changes something"))
	}
	if _, err := workspace.Restore(ctx, dir); err != nil || strings.Join(texts(w), "\x00") != strings.Join(before, "\x00") {
		return cmp.Or(err, errors.New("restore is not byte for byte"))
	}
	return nil
}

// texts returns the files as they are on the disk; one that cannot be read is empty.
func texts(w *workspace.Workspace) []string {
	var all []string
	for _, f := range w.Files {
		data, _ := os.ReadFile(filepath.Join(w.Dir, f.Path))
		all = append(all, string(data))
	}
	return all
}
