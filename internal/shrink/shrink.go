// Package shrink cuts a text down to what its reader needs of it.
//
// [Reduce] shrinks a tool's result on its way to the model, and [Fit] a file
// for the command line. Both run a few reducers, chosen by the kind of content,
// and then leave out the least important lines until a limit is met.
//
// What remains is in its original order, and each gap names its lines and what
// they held. Kept lines are exact but for their dress, which a closing note
// declares: terminal escapes, line numbers, a repeated path, JSON's layout.
// No character is ever cut. Time and memory are linear in the text.
package shrink

import (
	"regexp"

	"compressor/internal/chat"
	"compressor/internal/text"
)

// Options say where a result comes from and how much room it has.
type Options struct {
	Action chat.Action
	Handle string // opens the original, such as "#r3fa9c1"; if empty, recall is not offered
	Room   int    // tokens left in the window for this turn; 0 is unbounded
	Forced bool   // shrink only as far as Room forces
	Seen   *Seen  // what the model can still see, or nil
}

// A Result is a text after shrinking.
type Result struct {
	Text          string
	Reducer       string // the reducer that took out most; empty if Text is the original
	Before, After int    // tokens
}

const (
	// A result is shrunk only if that saves minSaving tokens and a twentieth.
	minSaving = 40

	// A result may take a quarter of the room. A larger one is cut to an eighth,
	// which after twenty such results leaves 7% of the room. It always gets
	// minLimit tokens if the room has them: enough for a gap and the note.
	wholeShare, cutShare, minLimit = 4, 8, 80

	// Past these sizes in tokens a log or a search is cut although it would fit.
	maxLog, maxSearch = 1500, 4000

	// A partial read of up to this many lines is a deliberate second look,
	// usually just before an edit, so it is shown even if it is in view.
	closeLook = 40
)

// Reduce returns a tool's result shrunk, or as it is where that is not worth
// it. The result fits a Room of 80 tokens or more, unless it comes from recall,
// which is never shrunk.
func Reduce(s string, o Options) Result {
	size := text.Tokens(s)
	whole := Result{Text: s, Before: size, After: size}
	limit := size
	if o.Room != 0 && size > max(o.Room/wholeShare, minLimit) {
		limit = max(o.Room/cutShare, minLimit)
	}
	pressed := limit < size
	if o.Action.Op == chat.Recall || !pressed && (o.Forced || size < 2*minSaving) {
		return whole
	}

	d := reduce(s, o)
	r := d.result(size)
	if pressed && r.After > max(o.Room/wholeShare, minLimit) {
		return d.fit(size, limit)
	}
	if limit := d.deserved(); limit > 0 && r.After > limit && !o.Forced {
		r = d.fit(size, limit)
	}
	if !pressed && size-r.After < max(minSaving, size/20) {
		return whole
	}
	return r
}

// printsFile matches a command line that shows a file, perhaps to edit it.
var printsFile = regexp.MustCompile(`(^|[;&\n(])\s*(cat|sed|head|nl|bat|git show \S*:\S+)(\s+[^<>\s]|\s*$)`)

// reduce runs the reducers that suit a result.
func reduce(text string, o Options) *doc {
	a := o.Action
	d := newDoc(text)
	d.handle, d.offset = o.Handle, a.Offset
	isFile := a.Op == chat.Read || a.Op == chat.Create || a.Op == chat.Edit ||
		a.Op == chat.Run && printsFile.MatchString(a.Target)
	if a.Op == chat.Run || !isFile {
		d.stripEscapes()
	}
	if isFile {
		d.rankSource()
	} else {
		d.reduceOutput(a.Op)
	}
	if a.Op == chat.Run {
		d.rankFailures()
	}

	var written Seen
	for _, c := range a.Changes {
		written.Add(c.New)
	}
	d.dropSeen(&written, "as you wrote them")
	if a.Op != chat.Search && (!a.Partial || len(d.lines) > closeLook) {
		d.dropSeen(o.Seen, "same as shown earlier")
	}
	if isFile {
		d.thinNumbers()
	}
	return d
}

// reduceOutput runs the reducers for text that nobody is going to edit.
func (d *doc) reduceOutput(op chat.Op) {
	switch {
	case d.reduceDiff():
	case op == chat.Fetch:
		d.reduceJSON()
		d.reducePage()
	case d.reduceJSON():
	case d.reduceSearch() || op == chat.Search:
		d.limit = maxSearch
	default:
		d.reduceLog()
	}
}
