package packer

// An agent edits by quoting the lines that it replaces, so it needs them exact
// and current. The steps on a file are played over what is known of it:
//
//	read 10-12            10 a   11 b   12 c
//	edit "b" to "x\ny"    10 a   11 x   12 y   13 c
//
// Each line has a heat: how likely the next edit is to touch it. The hottest
// runs of lines are quoted. Where a change cannot be placed, the lines that it
// may have touched are dropped, as a stale excerpt is worse than none.

import (
	"iter"
	"math"
	"path"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/chat"
)

// A line is what is known of one line of a file.
type line struct {
	text   string
	number int // from 1; 0 if only an edit has shown it
	heat   float64
	seen   int  // the message that last showed it
	joined bool // it follows the line before it in the list
	// doubtful says that the agent wrote it before a command that may have changed it.
	doubtful bool
}

// A file is its known lines: those with numbers in order, then loose runs.
type file []line

// The heat that a step gives a line, where a line just edited gets 1.
const (
	writtenHeat         = 0.5
	readHeat, readLines = 0.1, 150 // halved for a read of so many lines
	nearHeat, nearLines = 0.5, 2   // beside an edit; halved at this distance
	fileHeat            = 0.02     // anywhere in an edited file
	keptHeat            = 0.5      // of a line's heat, for the lines that replace it
)

// tells reports whether a line says something by itself, as a brace does not.
func (l line) tells() bool { return len(strings.TrimSpace(l.text)) > len("continue;") }

// identifies reports whether a line is long enough to be known again in another read.
func (l line) identifies() bool { return len(l.text) >= 18 }

// maxPlayed bounds the steps that are played on a file.
const maxPlayed = 40

// play returns what the session knows of a file at its end.
func (p *pack) play(name string) file {
	var touches []graph.Step
	for s := range p.g.Touches(name, p.End) {
		if touches = append(touches, *s); len(touches) == maxPlayed {
			break
		}
	}
	if len(touches) == 0 {
		return nil
	}
	slices.Reverse(touches)
	void, doubt := p.lastRewrites(name, touches[0].Call)
	var f file
	for _, s := range touches {
		if s.Call < void || s.Call < doubt && s.Op == chat.Read || s.Result == graph.NoResult || s.Result >= p.End {
			continue
		}
		fresh, action := p.freshness(s.Call), p.g.Action(&s)
		switch {
		case s.Outcome == chat.Failed:
		case s.Op == chat.Read && s.Outcome == chat.Unclear: // the host has left its result out
		case s.Op == chat.Read:
			f = f.read(action, p.g.Record(s.Result).Text, fresh, s.Result)
		case s.Op == chat.Create && len(action.Changes) > 0:
			f = linesOf(action.Changes[0].New, 1, fresh*writtenHeat, s.Call)
		case s.Op == chat.Delete, s.Op == chat.Create, s.Op == chat.Edit && len(action.Changes) == 0:
			f = nil
		case s.Op == chat.Edit:
			for _, change := range action.Changes {
				f = f.edit(change, fresh, s.Call)
			}
		}
	}
	for i := range f {
		f[i].doubtful = f[i].seen < doubt
		f[i].joined = f[i].joined && i > 0 && f[i].doubtful == f[i-1].doubtful
	}
	return f.withoutScraps()
}

// lastRewrites looks at the commands from a message on. What was known of a file
// before message void is gone: a command named the file, or git changed the tree.
// What was known before message doubt may have changed, as by a script or a formatter.
func (p *pack) lastRewrites(name string, from int) (void, doubt int) {
	for _, s := range slices.Backward(p.g.Steps(from, p.End)) {
		if !p.writesOf(&s).Include(name) {
			continue
		}
		doubt = max(doubt, s.Call+1)
		if s.Clipped || strings.Contains(s.Target, path.Base(name)) || strings.Contains(s.Target, "git ") {
			return s.Call + 1, doubt
		}
	}
	return 0, doubt
}

// withoutScraps leaves out each run of lines that tells nothing, such as the
// braces that remain of an older read.
func (f file) withoutScraps() (kept file) {
	for run := range f.runs() {
		if slices.ContainsFunc(run, line.tells) {
			kept = append(kept, run...)
		}
	}
	return kept
}

// runs yields each run of lines that follow each other.
func (f file) runs() iter.Seq[file] {
	return func(yield func(file) bool) {
		for start, end := 0, 1; start < len(f); start, end = end, end+1 {
			for end < len(f) && f[end].joined {
				end++
			}
			if !yield(f[start:end]) {
				return
			}
		}
	}
}

// writesOf returns the files that a step may have changed, if it is a command.
func (p *pack) writesOf(s *graph.Step) chat.Writes {
	if s.Op != chat.Run {
		return chat.Writes{}
	}
	key := [2]int{s.Call, int(s.Nth)}
	writes, known := p.writes[key]
	if !known {
		writes = p.g.Action(s).Writes()
		p.writes[key] = writes
	}
	return writes
}

// freshness falls from 1 with a message's age. It falls slowly, as an agent
// often returns to what it did hundreds of messages ago.
func (p *pack) freshness(at int) float64 {
	const scale, power = 20, 0.7 // scale is in messages
	return math.Pow(1+float64(p.End-at)/scale, -power)
}

// linesOf returns the lines of text, numbered from first unless that is 0.
func linesOf(text string, first int, heat float64, seen int) file {
	var f file
	for i, text := range strings.Split(text, "\n") {
		f = append(f, line{text: text, heat: heat, seen: seen, joined: i > 0})
		if first > 0 {
			f[i].number = first + i
		}
	}
	return f
}

// read lays the result of a read over the known lines, which keep their heat.
func (f file) read(a chat.Action, result string, fresh float64, seen int) file {
	result, _, _ = strings.Cut(result, "\n\n<system-reminder>\n") // which Claude Code appends
	got := linesOf(result, a.Offset, 0, seen)
	if first, _ := chat.NumberedLine(got[0].text); first > 0 {
		for i := range got {
			if got[i].number, got[i].text = chat.NumberedLine(got[i].text); got[i].number != first+i {
				got = got[:i] // the tool's own remarks follow
				break
			}
		}
	} else if n := len(got) - 1; n > 1 && got[n-1].text == "" && strings.Contains(got[n].text, "offset=") { // how to read on
		got = got[:n-1]
	}
	// The agent reads a part because it cares about it; the smaller, the more.
	heat := fresh * readHeat / (1 + float64(len(got))/readLines)
	before := make(map[string]float64, len(f))
	for _, l := range f {
		if l.identifies() {
			before[l.text] = l.heat
		}
	}
	shows := make(map[string]bool, len(got))
	for i, l := range got {
		got[i].heat, shows[l.text] = heat+before[l.text], true
	}
	if !a.Partial {
		return got
	}
	// Two reads are never joined, as an edit that could not be placed may have moved lines.
	first, last := got[0].number, got[len(got)-1].number
	f = f.only(func(l line) bool { return !shows[l.text] || !l.identifies() })
	head := f.only(func(l line) bool { return l.number > 0 && l.number < first })
	rest := f.only(func(l line) bool { return l.number > last || l.number == 0 })
	return slices.Concat(head, got, rest)
}

// only returns the lines that keep admits.
func (f file) only(keep func(line) bool) file {
	var kept file
	follows := false
	for _, l := range f {
		l.joined = l.joined && follows
		if follows = keep(l); follows {
			kept = append(kept, l)
		}
	}
	return kept
}

// edit applies a replacement, and warms the lines around it.
func (f file) edit(c chat.Change, fresh float64, seen int) file {
	old := strings.Split(c.Old, "\n")
	at, column := f.find(c.Old)
	if at < 0 {
		replaced := map[string]bool{}
		for _, text := range old {
			text = strings.TrimSpace(text)
			replaced[text] = len(text) > len("} else")
		}
		untouched := func(l line) bool { return !replaced[strings.TrimSpace(l.text)] }
		return append(f.only(untouched), linesOf(c.New, 0, fresh, seen)...)
	}
	end := at + len(old)
	after := len(old[len(old)-1])
	if len(old) == 1 {
		after += column
	}
	got := linesOf(f[at].text[:column]+c.New+f[end-1].text[after:], f[at].number, fresh+f[at].heat*keptHeat, seen)
	got[0].joined = f[at].joined
	for i := range f {
		if distance := max(at-i, i-end+1); distance > 0 {
			f[i].heat += fresh * (fileHeat + nearHeat/(1+float64(distance)/nearLines))
		}
		if i >= end && f[i].number > 0 && f[at].number > 0 {
			f[i].number += len(got) - len(old)
		}
	}
	f = slices.Replace(f, at, end, got...)
	if len(old) > 1 {
		return f
	}
	// The edit may have replaced every occurrence, so the others are no longer known.
	return f.only(func(l line) bool { return l.seen == seen || !strings.Contains(l.text, c.Old) })
}

// find returns the line and column at which text starts, or -1. It must lie
// within one run of lines that follow each other.
func (f file) find(text string) (at, column int) {
	for run := range f.runs() {
		lines := make([]string, len(run))
		for i, l := range run {
			lines[i] = l.text
		}
		if before, _, ok := strings.Cut(strings.Join(lines, "\n"), text); ok && text != "" {
			return at + strings.Count(before, "\n"), len(before) - strings.LastIndexByte(before, '\n') - 1
		}
		at += len(run)
	}
	return -1, 0
}
