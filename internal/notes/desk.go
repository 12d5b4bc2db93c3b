package notes

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/settings"
	"compressor/internal/text"
)

// ErrOvertaken reports an answer about a session that has since been reset,
// deleted, forgotten in part, or given other notes.
var ErrOvertaken = errors.New("the session changed while the model was writing; try again")

// A Desk is one session at one moment, as far as its notes need it.
type Desk struct {
	Book     Book
	Messages []graph.Message
	Now      time.Time // in the user's zone
	Settings settings.Settings

	// State changes when the session is reset or something of it is forgotten.
	State string
	// Quote returns a message under its speaker's label, and Digest a checkpoint of them all.
	Quote  func(at int) string
	Digest func() string
}

// Job returns a job of a kind, or nil if it would have nothing to work on.
func (d Desk) Job(kind Kind) *Job {
	const earlier = 30 // notes that the observer is shown
	book, end, record := d.Book, len(d.Messages), ""
	switch kind {
	case Observe:
		end, _ = book.Unobserved(d.Messages)
		if record = d.transcript(book.Through, end); record != "" && len(book.Notes) > 0 {
			record = "Earlier notes:\n" + Text(book.Notes[max(len(book.Notes)-earlier, 0):]) + "\n" + record
		}
	case Reflect:
		if len(book.Lesser()) > 0 {
			record = "Notes:\n" + Text(book.Notes)
		}
	case Summarize:
		from := end
		for size := 0; from > 0 && size < Stretch; from-- {
			size += Size(d.Messages[from-1])
		}
		if record = d.transcript(from, end); from > 0 {
			record = "Digest of the whole conversation:\n" + d.Digest() + "\n\n" + record
		}
	}
	if record == "" {
		return nil
	}
	return NewJob(d.Ticket(kind, end), d.Settings, record)
}

// transcript quotes messages [from, to) under their dates, or is empty if nothing was said in them.
func (d Desk) transcript(from, to int) string {
	const longestResult, longestOther = 4000, 60_000 // bytes
	var b strings.Builder
	day := ""
	for at := from; at < to; at++ {
		longest := longestOther
		if origin := d.Messages[at].Origin; origin == chat.Noise {
			continue
		} else if origin == chat.Tool {
			longest = longestResult
		}
		if today := d.dayOf(at); today != day {
			day = today
			b.WriteString("Transcript of " + day + ":\n")
		}
		quote := d.Quote(at)
		if len(quote) > longest {
			quote = text.Clip(quote, longest) + " …\n"
		}
		b.WriteString(quote)
	}
	return b.String()
}

// dayOf returns the date of a message, or today's if it has none.
func (d Desk) dayOf(at int) string {
	return time.UnixMilli(cmp.Or(d.Messages[at].Time, d.Now.UnixMilli())).In(d.Now.Location()).Format(time.DateOnly)
}

// Ticket returns that of a job on the first end messages.
func (d Desk) Ticket(kind Kind, end int) Ticket {
	if end < 1 || end > len(d.Messages) {
		return Ticket{}
	}
	basis := fmt.Append(nil, d.State, d.Messages[end-1].Time)
	if kind != Summarize {
		basis = fmt.Append(basis, d.Book.Through, d.Book.Notes)
	}
	return Ticket{Kind: kind, End: end, Basis: crc32.ChecksumIEEE(basis)}
}

// Finish returns the book with a job's result and its cost, the hand-over if that
// is what the job was for, and why the result was of no use, if so.
func (d Desk) Finish(r Result) (book Book, handover []string, failure error) {
	switch book = d.Book; {
	case r.Kind == 0 || d.Ticket(r.Kind, r.End) != r.Ticket:
		failure = ErrOvertaken
	case r.Error != "":
		failure = r.Err()
	case r.Kind == Observe:
		book, failure = book.Observed(r.Text, d.Messages[:r.End], d.dayOf(book.Through), d.dayOf(r.End-1))
	case r.Kind == Reflect:
		book, failure = book.Reflected(r.Text)
	default:
		handover, failure = Handover(r.Text)
	}
	return book.Charged(r, failure), handover, failure
}
