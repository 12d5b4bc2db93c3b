package store

import (
	"cmp"
	"slices"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/notes"
	"compressor/internal/text"
)

// erase removes what some tombstones cover from the session's rows, or in a dry run only counts it.
func (s *Session) erase(ts Tombstones, dryRun bool) (out Erased, err error) {
	const exampleBytes = 80
	messages := s.Graph.Messages
	spanned := func(m graph.Message) bool { return ts.spans(m.Time) }
	from, to := slices.IndexFunc(messages, spanned), len(messages)
	for from >= 0 && !spanned(messages[to-1]) {
		to--
	}

	changed := map[int]graph.Record{}
	covered := map[string]bool{} // the handles of originals whose messages go whole
	if from >= 0 {
		for at, r := range s.Graph.Records(from, to) {
			was, said := r, r.Text
			if r.Saved > 0 && ts.Covers(r.Time) {
				covered[HandleOf(r.CallID, said)] = true
			}
			if ts.erase(&r) {
				changed[at], out.Times = r, append(out.Times, r.Time)
				out.Example = cmp.Or(out.Example, text.OneLine(text.Clip(said, exampleBytes)))
				if dryRun && was.Role != chat.ToolResult {
					out.Said = append(out.Said, Said{was.Time, was.WithCalls()})
				}
			}
		}
	}
	out.Messages = len(changed)

	err = s.EachOriginal(func(o Original) error {
		gone, erased := ts.Covers(o.Time) || covered[HandleOf(o.CallID, o.Text)], ts.Text(o.Time, o.Text)
		if !gone && erased == o.Text {
			return nil
		}
		out.Originals, out.Times, o.Text = out.Originals+1, append(out.Times, o.Time), erased
		switch {
		case dryRun:
			return nil
		case gone:
			return s.db.Exec("DELETE FROM originals WHERE call_id = ? AND conversation = ? AND handle = ?", o.CallID, o.Conversation, o.Handle)
		}
		return writeOriginal(s.db, o)
	})

	pins, times := ts.erasePins(s.Pins, func(handle int) bool {
		if handle > len(messages) { // there is no telling when it was said, so it goes with any stretch of time
			return slices.ContainsFunc(ts, func(t Tombstone) bool { return len(t.Phrase) == 0 })
		}
		return ts.Covers(messages[handle-1].Time)
	})
	out.Pins, out.Times = len(times), append(out.Times, times...)
	if err = cmp.Or(err, s.Graph.Err()); err != nil || dryRun {
		return out, err
	}
	if out.Pins > 0 {
		err = s.SetPins(pins)
	}
	// Without all its messages, there is no telling what a session's documents quote.
	return out, cmp.Or(err, s.eraseDocuments(ts, len(out.Times) > 0 || s.IsPartial()), s.Replace(changed))
}

// eraseDocuments removes all that may quote forgotten text, if the rows have
// changed or the notes hold a forgotten phrase. A model may have put that text in
// other words, so nothing of the notes can stay but what they have cost.
func (s *Session) eraseDocuments(ts Tombstones, rowsChanged bool) error {
	book, err := s.Notes()
	written := notes.Text(book.Notes) + book.Failure
	quotes := func(t Tombstone) bool { return erasePhrases(written, []fingerprint{t.Phrase}) != written }
	if err != nil || !rowsChanged && !slices.ContainsFunc(ts, quotes) {
		return err
	}
	s.Generation++
	if err := s.db.Exec("DELETE FROM documents WHERE kind NOT IN (?, ?)", Runs, pastBills); err != nil || book.Spent.Calls == 0 {
		return err
	}
	return s.SetNotes(book.Blank())
}
