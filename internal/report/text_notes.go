package report

import (
	"fmt"
	"strings"

	"compressor/internal/ledger"
	"compressor/internal/notes"
	"compressor/internal/text"
)

// Notes lists a session's model-written notes, and what they have cost.
func (s Style) Notes(book notes.Book) string {
	var b strings.Builder
	for _, n := range book.Notes {
		fmt.Fprintf(&b, "%s  %-10s  %s\n", Safe(n.Date), Safe(string(n.Priority)), Safe(n.Text))
	}
	fmt.Fprintf(&b, "Model-written notes: %s, on the first %s.\n", Comma(len(book.Notes)), text.Counted(book.Through, "message"))
	if book.Spent.Calls > 0 {
		b.WriteString(spent(book.Spent) + ".\n")
	}
	if book.Failure != "" {
		b.WriteString("The last call was of no use: " + cell(book.Failure) + "\n")
	}
	return b.String()
}

// notesBill returns the line of a bill about notes, if there have been any.
func notesBill(bill ledger.Bill) string {
	if bill.Notes.Calls == 0 {
		return ""
	}
	return fmt.Sprintf("%s. With them, at this model's prices, the saving is %s.\n", spent(bill.Notes), Percent(bill.SavingWithNotes()))
}

func spent(s ledger.Spent) string {
	text := fmt.Sprintf("Model calls for notes: %s (%s failed), with %s tokens in and %s out", Comma(s.Calls), Comma(s.Failed), Comma(s.Input), Comma(s.Output))
	if s.Dollars > 0 {
		text += fmt.Sprintf(", for $%.4f", s.Dollars)
	}
	return text
}
