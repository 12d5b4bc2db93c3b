package report

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"compressor/internal/engine"
	"compressor/internal/store"
	"compressor/internal/text"
	"compressor/packer"
)

// ErrLookup reports a search that makes no sense.
var ErrLookup = errors.New("cannot search")

// Found is the recall tool's answer.
type Found struct {
	Found bool   `json:"found"`
	Text  string `json:"text"`
	Lines []Line `json:"lines"` // of a search in the session itself, each with its source

	// The rest is set for a handle that opened.
	Sight *Sight     `json:"sight,omitempty"`
	Title string     `json:"-"`
	Page  *text.Page `json:"-"`
	// Source is the handle of the message, and Messages that of the last. Sent is the part of it that the model sees.
	Source, Messages int    `json:"-"`
	Sent             string `json:"-"`
}

// Recall is the recall tool for people and scripts: a lookup that makes no sense
// is an error, and the answer says what was found and whether the model sees it.
func Recall(ctx context.Context, e *engine.Engine, ref store.Ref, l engine.Lookup) (Found, error) {
	found, err := e.Recall(ctx, ref, l)
	if found.Mistake {
		return Found{}, fmt.Errorf("%w: %s", ErrLookup, found.Text)
	}
	if err != nil {
		return Found{}, err
	}
	out := Found{Found: found.Page != nil || found.Shared || len(found.Lines) > 0, Text: found.Text, Title: found.Title, Page: found.Page}
	err = withView(ctx, e, ref, "", l.Now, func(v view) error {
		out.Lines, out.Messages = []Line{}, len(v.Graph.Messages)
		for _, hit := range found.Lines {
			if line := lineOf(hit, ""); hit.Kind != packer.Frame {
				if hit.Source > 0 && hit.Source <= out.Messages {
					line.Sight = new(v.sight(hit.Source-1, queryOf(l.Query+" "+l.Exact).bestSentence(hit.Words)))
				}
				out.Lines = append(out.Lines, line)
			}
		}
		if out.Source = v.sourceOf(l.Handle); out.Source > 0 {
			if out.Sight = new(v.sight(out.Source-1, "")); out.Sight.Seen == Part {
				out.Sent, _ = v.sentOf(out.Source - 1)
			}
		}
		return nil
	})
	return out, err
}

// sourceOf returns the number of the message that a handle names, or whose original it names. It is 0 if there is none.
func (v view) sourceOf(handle string) int {
	name := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(handle)), "#")
	if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= len(v.Graph.Messages) {
		return n
	}
	for at := len(v.Graph.Messages) - 1; at >= 0 && strings.HasPrefix("#"+name, store.HandlePrefix); at-- {
		if v.Graph.Messages[at].Saved == 0 {
			continue
		}
		if r := v.Graph.Record(at); store.HandleOf(r.CallID, r.Text) == "#"+name {
			return at + 1
		}
	}
	return 0
}
