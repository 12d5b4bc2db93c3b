// Package shrink shortens a text without hiding what its reader has to see.
//
// [Reduce] works on a tool's result on its way to the model. It leaves out only
// what is certainly noise, judged both by the command (command.go) and by the
// lines (noise.go), and cuts further only when the window has no room for the
// rest (limit.go). [Fit] does the same for a file on the command line.
//
// What remains is in its original order and, but for terminal codes, exact.
// Each gap names its lines and says why they are missing. No character is ever
// split. Time and memory are linear in the text.
package shrink

import (
	"unicode/utf16"

	"compressor/internal/chat"
	"compressor/internal/text"
)

// Options say where a result comes from and how much room it has.
type Options struct {
	Action chat.Action
	Room   int    // tokens left in the window for this turn; 0 is unbounded
	Forced bool   // shrink only as far as Room forces
	Handle string // opens the stored result, such as "#r3fa9c1"; if empty, recall is not offered
}

// A Result is a text after shrinking.
type Result struct {
	Text          string
	Reducer       string // the last step that changed the text; empty if Text is the original
	Before, After int    // tokens
	Optional      bool   // the original has room too, and needs no note
}

const (
	// A result of fewer tokens than smallResult keeps its noise, and so does
	// one of which less than a tenth is noise.
	smallResult = 500

	// A result may take half of the room. A larger one is cut to an eighth,
	// which after twenty such results leaves 7% of the room. It always gets
	// minLimit tokens, which is enough for a gap and the notes.
	wholeShare, cutShare, minLimit = 2, 8, 80

	// hostLimit is the length, in UTF-16 code units, to which OpenClaw cuts a
	// result before we see it, leaving no mark. It takes none longer from us.
	hostLimit = 100_000
)

// Reduce returns a tool's result as the model should get it. The result fits a
// Room of 80 tokens or more, unless it comes from recall, which passes whole.
// A result that the host has cut says so, whatever the options.
func Reduce(s string, o Options) Result {
	size := text.Tokens(s)
	whole := Result{Text: s, Before: size, After: size}
	fits := func(tokens int) bool { return o.Room == 0 || tokens <= max(o.Room/wholeShare, minLimit) }
	endMissing := cutByHost(s)
	if o.Action.Op == chat.Recall || fits(size) && !endMissing && (o.Forced || size < smallResult) {
		return whole
	}

	d := newDoc(s)
	d.handle, d.offset, d.endMissing = o.Handle, o.Action.Offset, endMissing
	switch {
	case o.Action.Op == chat.Read:
		d.rankOutline()
	case d.escaped && scriptOnlyBuilds(o.Action.Target), o.Action.Op == chat.Run && onlyBuilds(o.Action.Target):
		d.dropNoise()
	}

	r := d.result(size)
	switch {
	case !fits(r.After):
		r = d.fit(size, max(o.Room/cutShare, minLimit))
	case fits(size) && !endMissing && r.After > size-size/10:
		return whole
	}
	// The notes must not take a text that was at the host's limit past it.
	for limit := r.After; endMissing && utf16Len(r.Text) > hostLimit; {
		limit -= limit/20 + 1
		r = d.fit(size, limit)
	}
	r.Optional = fits(size) && !endMissing
	return r
}

// cutByHost reports whether s has the length of a text that the host has cut.
// The host stops one unit short rather than split a surrogate pair.
func cutByHost(s string) bool {
	if len(s) < hostLimit-1 {
		return false
	}
	n := utf16Len(s)
	return n == hostLimit || n == hostLimit-1
}

func utf16Len(s string) (n int) {
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}
