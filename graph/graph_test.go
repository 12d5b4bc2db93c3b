package graph

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"compressor/internal/chat"
	"compressor/internal/store/sqlite"
)

// sample has a message of each kind that the analysis treats in its own way.
func sample() []Record {
	messages := []chat.Message{
		{Role: chat.User, Origin: chat.Owner, Text: "Why is the import slow? Leave the schema alone, whatever you find."},
		{Role: chat.Assistant, Origin: chat.Model, Text: "Looking.", Calls: []chat.Call{{ID: "a", Name: "exec", Args: `{"command":"make bench | tail"}`}}},
		{Role: chat.ToolResult, Origin: chat.Tool, CallID: "a", Tool: "exec", Text: "FAIL import: 40 s"},
		{Role: chat.Assistant, Origin: chat.Model, Text: "## Causes\n\n1. One insert a row\n2. A second index\n\n```sql\nDROP INDEX by_name;\n```\nWhich first?"},
		{Role: chat.User, Origin: chat.Owner, Text: "[Forwarded from Kim at 2026-03-02T09:00:00.000Z]\n" + strings.Repeat("The rows come in at night. ", 30)},
	}
	records := make([]Record, len(messages))
	for i, m := range messages {
		records[i].Message = m
	}
	return records
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func emptyGraph(t *testing.T) *Graph {
	t.Helper()
	db := must(sqlite.Open(sqlite.Memory, sqlite.Schema{Format: 1, SQL: Schema}))
	t.Cleanup(func() { db.Close() })
	return must(Load(db, Options{IndexToolResults: true}))
}

// Stored sessions get a new analysis only if its version is raised.
func TestAnalysisVersion(t *testing.T) {
	const version, sum = 4, 1579948949
	c := emptyGraph(t).analyse(sample())
	for i := range c.Statements { // the weights have a version of their own
		c.Statements[i] = Statement{Extent: c.Statements[i].Extent, Form: c.Statements[i].Form}
	}
	if got := checksum(string(must(json.Marshal(c)))); got != sum || analysisVersion != version {
		t.Errorf("the analysis has changed: raise analysisVersion above %d, and note it here with the sum %d", version, got)
	}
}

func TestAGraphIsTheSameHoweverItWasStored(t *testing.T) {
	var records []Record
	for range 2 * maxShortChunks {
		records = append(records, sample()...)
	}
	atOnce, byTurn := emptyGraph(t), emptyGraph(t)
	if err := atOnce.Append(slices.Clone(records)); err != nil {
		t.Fatal(err)
	}
	for turn := range slices.Chunk(records, 2) {
		if err := byTurn.Append(turn); err != nil {
			t.Fatal(err)
		}
	}
	reloaded := must(Load(byTurn.db, byTurn.options))
	if err := byTurn.db.Exec("UPDATE chunks SET version = 0"); err != nil {
		t.Fatal(err)
	}
	analysedAgain := must(Load(byTurn.db, byTurn.options))

	index := func(g *Graph) string {
		return fmt.Sprintln(g.Messages, g.Spans, g.Statements, g.Steps(0, len(g.Messages)), g.SpansWith(TermsOf("import")[0]))
	}
	for name, g := range map[string]*Graph{"by turn": byTurn, "reloaded": reloaded, "analysed again": analysedAgain} {
		if diff := cmp.Diff(index(atOnce), index(g)); diff != "" {
			t.Errorf("%s (-at once +got):\n%s", name, diff)
		}
	}
}

func TestFindAgreesWithTheIndex(t *testing.T) {
	g := emptyGraph(t)
	for range maxShortChunks + 3 { // some chunks are merged, and some are not
		if err := g.Append(sample()); err != nil {
			t.Fatal(err)
		}
	}
	terms := slices.Sorted(maps.Keys(g.postings))
	var want []Match
	for at, m := range g.Messages {
		match := Match{At: at, Time: m.Time, IsOutput: m.Origin == chat.Tool}
		for _, term := range terms {
			if slices.ContainsFunc(g.SpansWith(term), func(span int32) bool { return int(g.Spans[span].Message) == at }) {
				match.Terms++
			}
		}
		if match.Terms > 0 {
			want = append(want, match)
		}
	}
	if diff := cmp.Diff(want, must(g.Find(terms))); diff != "" || len(want) == 0 {
		t.Errorf("the matches (-want +got):\n%s", diff)
	}
	if err := g.db.Exec("UPDATE chunks SET version = 0 WHERE first > 0"); err != nil {
		t.Fatal(err)
	}
	if _, err := g.Find(terms); !errors.Is(err, ErrUnindexed) {
		t.Errorf("with chunks of another version, the error is %v", err)
	}
}
