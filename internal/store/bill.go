package store

import (
	"encoding/json"

	"compressor/internal/ledger"
)

// A bill is drawn up from a conversation's messages. Before a reset or a trim drops
// those, its sums are kept as a document, whose place is the time of its first turn.

// A pastBill is such a document. Its JSON form is part of the backup format.
type pastBill struct {
	Began   int64           `json:"began"` // Unix ms
	Periods []ledger.Period `json:"periods"`
}

// Bill draws up the present conversation's bill, with the host's own runs on its history.
func (s *Session) Bill() ledger.Bill {
	if s.IsPartial() { // its sums are among the past bills
		return ledger.Compare(s.Graph.Messages, nil, nil)
	}
	bill := ledger.Compare(s.Graph.Messages, s.Turns, decodeAll[ledger.Run](s, Runs))
	if shrunk, err := s.Shrunk(); err == nil { // the messages do not show what a stub took off
		bill.Shrunk = shrunk
	}
	return bill
}

// PastBills returns what [Session.Bill] cannot draw up, as the messages are gone.
func (s *Session) PastBills() (periods []ledger.Period) {
	for _, past := range decodeAll[pastBill](s, pastBills) {
		if len(s.Turns) == 0 || past.Began != s.Turns[0].Time || s.IsPartial() {
			periods = append(periods, past.Periods...)
		}
	}
	return periods
}

// keepBill must be called before the conversation's messages are dropped.
func (s *Session) keepBill() error {
	if len(s.Turns) == 0 || s.IsPartial() {
		return nil
	}
	bill := s.Bill()
	return s.putBill(pastBill{s.Turns[0].Time, bill.Periods()})
}

func (s *Session) putBill(b pastBill) error { return s.PutDocument(pastBills, int(b.Began), b) }

// decodeAll returns the documents of a kind that can be read, as a bill without the rest is better than none.
func decodeAll[T any](s *Session, kind Kind) (all []T) {
	documents, _ := s.Documents(kind)
	for _, document := range documents {
		var value T
		if json.Unmarshal(document, &value) == nil {
			all = append(all, value)
		}
	}
	return all
}
