package report

import (
	"context"
	"slices"
	"time"

	"compressor/gist"
	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/ledger"
	"compressor/internal/store"
	"compressor/internal/text"
)

// Status says what a session's requests are made of, and what they cost.
type Status struct {
	Summary
	Layers   []Layer         `json:"layers"`
	WasReset bool            `json:"wasReset"` // so it no longer holds all that was said
	Bill     ledger.Bill     `json:"bill"`     // since the last reset
	Series   []ledger.Entry  `json:"series"`   // each request of that bill, oldest first
	Past     []ledger.Period `json:"past"`     // what is kept of the bills before that
	Episodes []Episode       `json:"episodes"`
	Wastes   []Waste         `json:"wastes"` // the largest first
	Troubles []Trouble       `json:"troubles"`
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
	own := titled(ctx, e, ref)
	var fixed fixedPrompt
	if own.Current {
		fixed, _ = readFixedPrompt(ctx, ref.Agent, own.Key)
	}
	err = e.With(ctx, ref, func(s *engine.Session) error {
		v := viewOf(s, "", now)
		out = Status{Summary: own, WasReset: s.Conversation != "", Episodes: episodesOf(s), Troubles: []Trouble{}}
		out.Bill, out.Past = out.measure(v)
		book, err := s.Notes()
		out.Bill.Notes, out.Series = book.Spent, append([]ledger.Entry{}, out.Bill.Requests...)
		out.Layers = append(fixedLayers(s, fixed, out.Series), v.layers()...)
		out.Wastes = wastesOf(s, fixed, v.plan.Epoch, out.Bill)
		return err
	})
	if !ref.Ephemeral {
		out.Troubles = append(out.Troubles, damageIn(e.Store, ref.Agent, ref.ID)...)
	}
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

// layers returns our part of a request. They add up to the plan's size.
func (v view) layers() []Layer {
	var recalled, output int
	for _, b := range v.plan.Blocks {
		recalled += b.Tokens
	}
	for i, tokens := range v.request.Sent {
		if at := v.request.First + i; at >= v.plan.Tail && v.Graph.Messages[at].Role == chat.ToolResult {
			output += tokens
		}
	}
	output -= v.plan.Saved(v.plan.Tail, v.request.End)
	talk := v.plan.Size - v.plan.Tokens - recalled - output
	return []Layer{{Name: "checkpoint", Tokens: v.plan.Tokens}, {Name: "recalled", Tokens: recalled}, {Name: "conversation", Tokens: talk}, {Name: "tool output", Tokens: output}}
}

func episodesOf(s *engine.Session) []Episode {
	const topicBytes = 120
	episodes, messages := []Episode{}, s.Graph.Messages
	for _, row := range s.Vectors.Episodes(gist.Options{Rows: s.Settings.KMax, Ema: s.Settings.PoolEma, SpansPerTurn: s.Settings.ChunksPerTurn, Protect: s.Settings.ProtectKinds}) {
		e := Episode{First: row.From + 1, Last: row.To, From: messages[row.From].Time, To: messages[row.To-1].Time}
		if row.Topic != nil {
			// What the owner has taken out of the checkpoint must not come back as a heading.
			e.Topic, e.Source = text.OneLine(text.Clip(s.Packer().Unlifted(row.Topic.Extent), topicBytes)), int(row.Topic.Message)+1
		}
		episodes = append(episodes, e)
	}
	return episodes
}
