package report

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"compressor/gist"
	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/ledger"
	"compressor/internal/settings"
	"compressor/internal/store"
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

// StatusOf reports on a session.
func StatusOf(ctx context.Context, e *engine.Engine, ref store.Ref, now time.Time) (out Status, err error) {
	all, _ := e.Store.List(ref.Agent) // a list that cannot be read fails the call below too
	err = e.With(ctx, ref, func(s *engine.Session) error {
		own := store.Listing{Ref: store.Ref{Agent: s.Agent, ID: s.ID, Key: s.Key}, Updated: s.Updated}
		later := slices.DeleteFunc(slices.Clone(all), func(other store.Listing) bool { return other.Updated <= s.Updated })
		out = Status{Summary: summaryOf(own, later), Episodes: episodesOf(s)}
		out.Figures, out.Bill = measure(s)
		book, err := s.Notes()
		out.Bill.Notes, out.Series = book.Spent, append([]ledger.Entry{}, out.Bill.Requests...)

		var fixed fixedPrompt
		if defaults, err := settings.Parse(nil); err == nil && out.Current { // the default stateDir is in the host's
			fixed, _ = readFixedPrompt(ctx, filepath.Dir(defaults.StateDir), s.Agent, s.Key)
		}
		plan, _ := preview(s, "", now)
		out.Layers = append(fixedLayers(s, fixed, out.Series), layersOf(s, plan.Epoch)...)
		out.Wastes = wastesOf(s, fixed, plan.Epoch, out.Bill)
		return err
	})
	return out, err
}

// fixedLayers returns the host's part of a request. Without its report, that
// is what the provider counted for the last request beyond our part.
func fixedLayers(s *engine.Session, r fixedPrompt, series []ledger.Entry) []Layer {
	if r.System > 0 {
		return []Layer{
			{"system prompt", r.System, true},
			{"workspace files", totalOf(r.Files), true},
			{"skills", totalOf(r.Skills), true},
			{"tool schemas", totalOf(r.Tools), true},
		}
	}
	scale := ledger.Learn("", s.Graph.Messages, s.Turns).Scale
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

func layersOf(s *engine.Session, e packer.Epoch) []Layer {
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

func episodesOf(s *engine.Session) []Episode {
	const topicBytes = 120
	episodes, messages := []Episode{}, s.Graph.Messages
	for _, row := range s.Vectors.Episodes(gist.Options{Rows: s.Settings.KMax, Ema: s.Settings.PoolEma, SpansPerTurn: s.Settings.ChunksPerTurn, Protect: s.Settings.ProtectKinds}) {
		e := Episode{First: row.From + 1, Last: row.To, From: messages[row.From].Time, To: messages[row.To-1].Time}
		if row.Topic != nil {
			e.Topic, e.Source = text.OneLine(text.Clip(s.Graph.Quote(row.Topic.Extent), topicBytes)), int(row.Topic.Message)+1
		}
		episodes = append(episodes, e)
	}
	return episodes
}
