package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"compressor/graph"
	"compressor/internal/chat/transcript"
	"compressor/internal/text"
	"compressor/internal/workspace"
	"compressor/packer"
)

// observe notes each session in a workspace of its own. It also prints how many
// tokens Claude reported for one of ours.
func observe(folder, scratch string) error {
	names, _ := filepath.Glob(filepath.Join(folder, "*.session.jsonl")) // the pattern is valid
	if len(names) == 0 {
		return fmt.Errorf("no *.session.jsonl files in %s", folder)
	}
	var faults []error
	var before, after, edited, answers, ours, theirs int
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		messages, err := transcript.Read(strings.NewReader(string(data)))
		if err != nil {
			return err
		}
		g, size := graph.Of(messages, graph.Options{}), 0
		for _, m := range messages {
			size += m.Tokens
			if n := text.Tokens(m.Text); strings.Contains(m.Model, "claude") && len(m.Calls)+m.Thinking == 0 && n >= 100 && m.Usage.Output > n/2 {
				answers, ours, theirs = answers+1, ours+n, theirs+m.Usage.Output
			}
		}
		notes, err := note(g, filepath.Join(scratch, filepath.Base(name)))
		if err != nil {
			return err
		}
		paths := editedPaths(string(data))
		for _, path := range paths {
			if !strings.Contains(notes, path) {
				faults = append(faults, fmt.Errorf("%s: the notes lack %s", name, path))
			}
		}
		noted := text.Tokens(notes)
		before, after, edited = before+size, after+noted, edited+len(paths)
		fmt.Printf("%-34s %7d -> %5d tokens, %.1f%% cut\n", filepath.Base(name), size, noted, 100-100*float64(noted)/float64(size))
	}
	fmt.Printf("all: %d -> %d tokens, %.1f%% cut; %d of %d edited paths kept\n", before, after, 100-100*float64(after)/float64(before), edited-len(faults), edited)
	fmt.Printf("Claude counted %d tokens for our %d in %d answers of text alone: %.2f\n", theirs, ours, answers, float64(theirs)/float64(ours))
	return errors.Join(faults...)
}

// note returns the files that a session's notes make in a new workspace.
func note(g *graph.Graph, dir string) (string, error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	if _, err := workspace.AppendNotes(context.Background(), dir, workspace.Story(&packer.Session{Graph: g}, time.Now().UTC())); err != nil {
		return "", err
	}
	w, err := workspace.Read(dir, workspace.Limits{})
	if err != nil {
		return "", err
	}
	return strings.Join(texts(w), ""), nil
}

// editedPaths reads the paths from the raw calls, apart from the tools package.
func editedPaths(session string) []string {
	var paths []string
	for line := range strings.Lines(session) {
		for _, call := range gjson.Get(line, `content.#(type=="toolCall")#`).Array() {
			if name := strings.ToLower(call.Get("name").Str); strings.HasSuffix(name, "edit") || name == "write" {
				paths = append(paths, call.Get("arguments.path").Str+call.Get("arguments.file_path").Str)
			}
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), func(p string) bool { return p == "" })
}
