package engine

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"compressor/internal/chat"
	"compressor/internal/hostprompt"
	"compressor/internal/ledger"
	"compressor/internal/settings"
	"compressor/internal/text"
	"compressor/packer"
)

// Status says what a session's requests are made of, and what they cost.
type Status struct {
	Summary
	Layers   []Layer        `json:"layers"`
	Bill     ledger.Bill    `json:"bill"`
	Series   []ledger.Entry `json:"series"` // each request, oldest first
	Episodes []Episode      `json:"episodes"`
	Wastes   []Waste        `json:"wastes"` // the largest first
}

// A Layer is a part of the next request.
type Layer struct {
	Name   string `json:"name"`
	Tokens int    `json:"tokens"`
	Fixed  bool   `json:"fixed"` // it is the host's, and its size an estimate
}

// An Episode is a row of the gist.
type Episode struct {
	First  int    `json:"first"` // handles
	Last   int    `json:"last"`
	From   int64  `json:"from"` // Unix ms
	To     int64  `json:"to"`
	Topic  string `json:"topic"`            // the words most typical of it
	Source int    `json:"source,omitempty"` // their handle
}

// Status reports on a session. It changes nothing.
func (e *Engine) Status(ctx context.Context, ref Ref, now time.Time) (out Status, err error) {
	all, err := e.list(ctx)
	if err != nil {
		return out, err
	}
	err = e.with(ctx, ref, func(s *session) error {
		later := slices.DeleteFunc(slices.Clone(all), func(other stored) bool { return other.Updated <= s.head.Updated })
		out = Status{Summary: summaryOf(stored{s.Agent, s.head}, later), Episodes: s.episodes()}
		out.Figures, out.Bill = measure(s.Graph.Messages, s.turns)
		out.Bill.Notes = s.Notes.Spent
		out.Series = append([]ledger.Entry{}, out.Bill.Requests...)

		var report hostprompt.Report
		if defaults, err := settings.Parse(nil); err == nil && out.Current { // the default stateDir is in the host's
			report, _ = hostprompt.Read(ctx, filepath.Dir(defaults.StateDir), s.Agent, s.head.Key)
		}
		plan, _ := s.preview("", now)
		out.Layers = append(s.fixedLayers(report, out.Series), s.layers(plan.Epoch)...)
		out.Wastes = s.wastes(report, plan.Epoch, out.Bill)
		return nil
	})
	return out, err
}

// fixedLayers returns the host's part of a request. Without its report, that
// is what the provider counted for the last request beyond our part.
func (s *session) fixedLayers(r hostprompt.Report, series []ledger.Entry) []Layer {
	if r.System > 0 {
		return []Layer{
			{"system prompt", r.System, true},
			{"workspace files", hostprompt.Total(r.Files), true},
			{"skills", hostprompt.Total(r.Skills), true},
			{"tool schemas", hostprompt.Total(r.Tools), true},
		}
	}
	scale := ledger.Learn("", s.Graph.Messages, s.turns).Scale
	for _, m := range slices.Backward(s.Graph.Messages) {
		if m.Usage.Sent() == 0 {
			continue
		}
		for _, entry := range slices.Backward(series) {
			if entry.Time == m.Time {
				return []Layer{{"fixed prompt", max(m.Usage.Sent()-int(scale*float64(entry.Ours.Tokens)), 0), true}}
			}
		}
		break
	}
	return nil
}

func (s *session) layers(e packer.Epoch) []Layer {
	var recalled, talk, output int
	for _, b := range e.Blocks {
		recalled += b.Tokens
	}
	for at := e.Tail; at < len(s.Graph.Messages); at++ {
		switch m := s.Graph.Messages[at]; {
		case m.Role == chat.ToolResult:
			output += m.Tokens
		case at < e.At:
			talk += m.Tokens - m.Thinking
		default:
			talk += m.Tokens
		}
	}
	return []Layer{{Name: "checkpoint", Tokens: e.Tokens}, {Name: "recalled", Tokens: recalled}, {Name: "conversation", Tokens: talk}, {Name: "tool output", Tokens: output}}
}

func (s *session) episodes() []Episode {
	const topicBytes = 120
	episodes, messages := []Episode{}, s.Graph.Messages
	for _, row := range s.Index.Gist.Rows {
		e := Episode{First: row.From + 1, Last: row.To, From: messages[row.From].Time, To: messages[row.To-1].Time}
		if n, ok := s.Index.Typical(row); ok {
			at, span := s.Index.Span(n)
			e.Topic, e.Source = oneLine(text.Clip(messages[at].Text[span.Start:span.End], topicBytes)), at+1
		}
		episodes = append(episodes, e)
	}
	return episodes
}
