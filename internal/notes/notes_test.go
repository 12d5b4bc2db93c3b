package notes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/settings"
)

const first, last = "2026-03-02", "2026-03-04"

// history returns messages of the given sizes.
func history(sizes ...int) (messages []graph.Message) {
	for i, size := range sizes {
		messages = append(messages, graph.Message{Origin: chat.Owner, Time: int64(i + 1), Tokens: size})
	}
	return messages
}

// many returns n different notes of about 30 tokens.
func many(n int, p Priority) (notes []Note) {
	for i := range n {
		notes = append(notes, Note{first, p, fmt.Sprint("Run ", i, strings.Repeat(" of the queue", 6))})
	}
	return notes
}

func TestParse(t *testing.T) {
	want := []Note{{"2026-03-03", Critical, "*.log files stay."}}
	for _, answer := range []string{
		"2026-03-03 critical: *.log files stay.\nEND",
		"Here are the notes:\r\n\r\n- 2026-03-03 CRITICAL: *.log  files stay.\r\nEnd.\r\n",
		"```\n* [2026-03-03] [critical] *.log files stay.\nEND\n```",
		"**2026-03-03 critical:** *.log files stay.\n**END**\nAnything else?",
		"2026-03-03 | critical | *.log files\u2028stay.\nEND",
	} {
		if got, err := parse(answer, first, last); err != nil || !slices.Equal(got, want) {
			t.Errorf("parse(%q) = %q, %v; want %q", answer, got, err, want)
		}
	}
	for answer, want := range map[string][]Note{
		"END":                              nil,
		"1999-01-01 important: Früh.\nEND": {{first, Important, "Früh."}},
		"2031-01-01 background: 遅い。\nEND":  {{last, Background, "遅い。"}},
		"2026-02-99 important: When?\nEND": {{last, Important, "When?"}},
	} {
		if got, err := parse(answer, first, last); err != nil || !slices.Equal(got, want) {
			t.Errorf("parse(%q) = %q, %v; want %q", answer, got, err, want)
		}
	}
	for _, answer := range []string{"", "I cannot help with that.", "2026-03-03 critical: Cut sh", "All is well.\nEND", "2026-03-03 urgent: Now.\nEND"} {
		if got, err := parse(answer, first, last); err == nil {
			t.Errorf("parse(%q) = %q, want an error", answer, got)
		}
	}
}

func TestSecretsAreMasked(t *testing.T) {
	key := "ghp_" + strings.Repeat("aB3dE6", 6)
	notes, _ := parse(first+" critical: The token is "+key+"\nEND", first, last)
	lines, _ := Handover("Context: " + key + "\nEND")
	for _, text := range []string{Text(notes), strings.Join(lines, ""), Result{Error: "401 bad key " + key}.Err().Error()} {
		if text == "" || strings.Contains(text, key) {
			t.Errorf("got %q, want it with its key masked", text)
		}
	}
}

func TestDue(t *testing.T) {
	noise := history(Stretch)
	noise[0].Origin = chat.Noise
	for name, c := range map[string]struct {
		book     Book
		messages []graph.Message
		want     Kind
	}{
		"less than a stretch":  {Book{}, history(Stretch - 1), 0},
		"a stretch":            {Book{}, history(Stretch-1, 1), Observe},
		"noise":                {Book{}, noise, 0},
		"observed":             {Book{Through: 1}, history(Stretch, 10), 0},
		"under the ceiling":    {Book{Notes: many(1000, Important)}, nil, 0},
		"over the ceiling":     {Book{Notes: many(1500, Important)}, history(Stretch), Reflect},
		"just condensed":       {Book{Notes: many(1500, Important), Condensed: true}, nil, 0},
		"critical notes alone": {Book{Notes: many(1500, Critical)}, nil, 0},
	} {
		if got := c.book.Due(c.messages); got != c.want {
			t.Errorf("%s: Due = %d, want %d", name, got, c.want)
		}
	}
}

func TestABookHoldsOnlyForItsOwnHistory(t *testing.T) {
	messages := history(1, 1, 1)
	book, err := Book{}.Charged(Result{Input: 7}, nil).Observed(first+" critical: Kept.\nEND", messages[:2], first, last)
	if err != nil || len(book.Of(messages).Notes) != 1 {
		t.Fatalf("got %+v, %v; want one note", book, err)
	}
	for _, other := range [][]graph.Message{messages[:1], messages[1:]} {
		if got := book.Of(other); got.Through != 0 || got.Notes != nil || got.Spent != book.Spent {
			t.Errorf("got %+v, want only the cost", got)
		}
	}
}

func TestTheReflectorCannotTouchACriticalNote(t *testing.T) {
	critical := Note{"2026-03-03", Critical, "Postgres was chosen."}
	book := Book{Notes: append(many(20, Background), critical)}
	short := Note{first, Important, "The queue ran."}
	for _, answer := range []string{short.String(), short.String() + critical.String(), critical.String() + short.String() + short.String()} {
		got, err := book.Reflected(answer + closing)
		if diff := cmp.Diff([]Note{short, critical}, got.Notes); err != nil || diff != "" || !got.Condensed {
			t.Errorf("Reflected(%q): error %v, diff (-want +got):\n%s", answer, err, diff)
		}
	}
	for _, answer := range []string{closing, critical.String() + closing, short.String(), Text(many(21, Important)) + closing} {
		if got, err := book.Reflected(answer); err == nil || !cmp.Equal(got, book) {
			t.Errorf("Reflected(%.60q) = %v, %v; want an error and the book as it was", answer, got, err)
		}
	}
}

func TestAJobNamesItsModelAndLanguages(t *testing.T) {
	for _, kind := range []Kind{Observe, Reflect, Summarize} {
		job := NewJob(Ticket{Kind: kind}, settings.Settings{NotesModel: "a/small", NotesSecondLanguage: "Finnish"}, "record")
		if job.Model != "a/small" || !strings.Contains(job.System, "into Finnish") || !strings.HasSuffix(job.System, closing+".") {
			t.Errorf("got %+v", job)
		}
		if job := NewJob(Ticket{Kind: kind}, settings.Settings{}, "record"); strings.Contains(job.System, "translation") {
			t.Errorf("a second language was asked for unbidden: %s", job.System)
		}
	}
}
