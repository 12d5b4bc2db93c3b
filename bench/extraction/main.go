// Extraction measures how well rules, open items and decisions are found.
//
// Usage:
//
//	go run ./bench/extraction              precision and recall on the labels
//	go run ./bench/extraction -errors      also the mistakes in the tuning half
//	go run ./bench/extraction SESSION...   what is live and what was superseded in sessions, such as agent/258c7280
//
// The corpus is read from $SHARED/corpus, by default ../shared/corpus.
package main

import (
	"cmp"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/extract"
	"compressor/internal/text"
)

//go:embed labels.tsv
var labels string

var kinds = []struct {
	kind         extract.Kind
	letter, name string
}{
	{extract.Rule, "r", "rule"},
	{extract.OpenItem, "o", "open item"},
	{extract.Decision, "d", "decision"},
}

func main() {
	log.SetFlags(0)
	mistakes := flag.Bool("errors", false, "print the mistakes in the tuning half")
	flag.Parse()
	if flag.NArg() == 0 {
		if err := score(*mistakes); err != nil {
			log.Fatal(err)
		}
	}
	for _, name := range flag.Args() {
		if err := show(name); err != nil {
			log.Fatal(err)
		}
	}
}

func load(name string) ([]chat.Message, error) {
	data, err := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("SHARED"), "../shared"), "corpus", name+".session.jsonl"))
	if err != nil {
		return nil, fmt.Errorf("read the corpus (set SHARED to the folder that holds it): %w", err)
	}
	var messages []chat.Message
	for line := range strings.Lines(string(data)) {
		m, err := chat.Parse("", line)
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", name, len(messages), err)
		}
		messages = append(messages, m)
	}
	return messages, nil
}

// A tally counts the messages that hold a kind by the labels, by the extractor, and by both.
type tally struct{ labelled, found, both int }

func (t tally) plus(labelled, found bool) tally {
	if labelled {
		t.labelled++
	}
	if found {
		t.found++
	}
	if labelled && found {
		t.both++
	}
	return t
}

func score(mistakes bool) error {
	sessions, tallies := map[string][]chat.Message{}, map[string]tally{}
	for row := range strings.Lines(labels) {
		if strings.HasPrefix(row, "#") {
			continue
		}
		var name, half, stratum, letters string
		var line int
		_, err := fmt.Sscan(row, &name, &line, &half, &stratum, &letters)
		if err == nil && sessions[name] == nil {
			sessions[name], err = load(name)
		}
		if err != nil {
			return err
		}
		if line >= len(sessions[name]) {
			return fmt.Errorf("%s has no line %d: this is not the corpus that was labelled", name, line)
		}
		m := &sessions[name][line]
		statements := extract.Statements(m)
		source, _, _ := strings.Cut(name, "/")
		for _, k := range kinds {
			labelled := strings.Contains(letters, k.letter)
			found := slices.ContainsFunc(statements, func(s extract.Statement) bool { return s.Kind == k.kind })
			for _, part := range []string{half, source} {
				tallies[part+k.name] = tallies[part+k.name].plus(labelled, found)
			}
			if mistakes && half == "tune" && labelled != found {
				fmt.Printf("%s, found %t: %q\n", k.name, found, m.Text)
			}
		}
	}
	fmt.Println("part    kind       labelled  found  precision  recall")
	for _, part := range []string{"tune", "check", "agent", "beam", "locomo"} {
		for _, k := range kinds {
			t := tallies[part+k.name]
			fmt.Printf("%-7s %-10s %8d %6d %10.2f %7.2f\n", part, k.name, t.labelled, t.found,
				float64(t.both)/float64(t.found), float64(t.both)/float64(t.labelled))
		}
	}
	return nil
}

func show(name string) error {
	messages, err := load(name)
	if err != nil {
		return err
	}
	g := graph.New()
	for _, m := range messages {
		g.Append(graph.Analyze(m, false))
	}
	fmt.Printf("%s: %d messages, %d nodes, %d edges\n", name, len(g.Messages), len(g.Nodes), len(g.Edges))
	names := map[extract.Kind]string{
		extract.Rule: "rule", extract.OpenItem: "open", extract.Decision: "decision", extract.Fact: "fact", extract.Preference: "preference",
	}
	for _, n := range g.Nodes {
		if !n.Ended {
			fmt.Printf("  %s %.1f task=%t #%d %q\n", names[n.Kind], n.Confidence, n.Task, n.Message+1, g.Quote(n))
		}
	}
	for _, e := range g.Edges {
		if e.Kind != graph.Supersedes {
			continue
		}
		old := text.Clip(g.Messages[e.To].Text, 200)
		if e.Node != graph.NoNode {
			old = g.Quote(g.Nodes[e.Node])
		}
		fmt.Printf("  #%d %q supersedes #%d %q\n", e.From+1, g.Messages[e.From].Text[e.Start:e.End], e.To+1, old)
	}
	return nil
}
