package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"compressor/internal/parallel"
	"compressor/internal/text"
	"compressor/internal/workspace/markdown"
)

const (
	maxDescription = 500  // characters of a skill's description
	maxOnDemand    = 5000 // tokens of a file that is read whole when it is needed
	staleDays      = 90
	minRepeat      = 10 // tokens of a line whose repeats are worth a look
	maxRepeats     = 10 // findings of that kind
)

// An Audit is what a workspace costs, and what would make it cheaper.
type Audit struct {
	Tokens     int       `json:"tokens"`     // of all files
	PerRequest int       `json:"perRequest"` // tokens that the host injects in a private chat
	Files      []Cost    `json:"files"`
	Findings   []Finding `json:"findings"`
}

// A Cost is a file and what the host makes of it.
type Cost struct {
	File
	PerRequest int `json:"perRequest"` // tokens
	CutChars   int `json:"cutChars"`   // characters that the host leaves out
}

// A Finding is a fault or a waste. The savings of two findings may overlap.
type Finding struct {
	Kind   string   `json:"kind"`
	Paths  []string `json:"paths"`
	Detail string   `json:"detail"`
	Remedy string   `json:"remedy"`
	// Saves is the tokens that the remedy takes off the files, and PerRequest
	// the part of them that every request carries.
	Saves      int `json:"saves"`
	PerRequest int `json:"perRequest"`
}

// Audit measures the files against what the host does with them.
func (w *Workspace) Audit(now time.Time) Audit {
	a := Audit{Files: []Cost{}, Findings: []Finding{}}
	room, listed := budget(w.Limits), 0
	for _, f := range w.Files {
		c := Cost{File: f}
		switch {
		case f.Kind == Other:
			a.stray(f)
		case f.Fault != "":
			a.find(Finding{Kind: "unread", Detail: f.Fault, Remedy: "make it a regular file of plain Markdown"}, f)
		case f.Kind == Bootstrap:
			a.inject(&c, &room)
		case f.Kind == Skill:
			listed += a.list(w, &c)
		}
		if (f.Kind == Memory || f.Kind == Skill) && f.Tokens > maxOnDemand {
			a.find(Finding{
				Kind: "oversized", Detail: fmt.Sprintf("%d tokens whenever it is read", f.Tokens),
				Remedy: fmt.Sprintf("split it into files of at most %d tokens", maxOnDemand), Saves: f.Tokens - maxOnDemand,
			}, f)
		}
		a.Files, a.Tokens, a.PerRequest = append(a.Files, c), a.Tokens+f.Tokens, a.PerRequest+c.PerRequest
	}
	if listed > maxSkillsChars {
		a.find(Finding{
			Kind: "cut", Detail: fmt.Sprintf("the skills' list has %d characters; past %d the host shortens every description", listed, maxSkillsChars),
			Remedy: "remove skills or shorten their descriptions",
		})
	}
	entries := make([][]markdown.Entry, len(w.Files))
	parallel.For(len(entries), func(i int) { entries[i] = markdown.Entries(w.Files[i].text) })
	a.idle(w.Files, entries, now)
	a.repeats(w.Files, entries)
	a.compressible(w.Compress(), w.Command("compress"))
	return a
}

func (a *Audit) find(f Finding, files ...File) {
	f.Paths = append([]string{}, f.Paths...)
	for _, file := range files {
		f.Paths = append(f.Paths, file.Path)
	}
	a.Findings = append(a.Findings, f)
}

func (a *Audit) inject(c *Cost, room *budget) {
	size, injected := room.take(c.Path, c.saved)
	c.PerRequest, c.CutChars = c.Tokens, size-injected
	if c.CutChars > 0 {
		c.PerRequest = cutTokens(c.saved, injected)
		a.find(Finding{
			Kind: "cut", Detail: fmt.Sprintf("the host injects %d of its %d characters and leaves out the middle", injected, size),
			Remedy: "move detail to memory/, so that the model sees all that is left", Saves: c.Tokens - c.PerRequest,
		}, c.File)
	}
	if c.Path == firstRun {
		a.find(Finding{
			Kind: "stale", Detail: "it is sent until the first-run setup is finished",
			Remedy: "finish the setup and delete it", Saves: c.Tokens, PerRequest: c.PerRequest,
		}, c.File)
	}
}

// list prices a skill's entry in the system prompt, and returns its characters.
func (a *Audit) list(w *Workspace, c *Cost) int {
	s := skillOf(c.File)
	listing := w.listing(c.File, s)
	c.PerRequest = text.Tokens(listing)
	switch n := chars(s.Description); {
	case n == 0:
		a.find(Finding{Kind: "description", Detail: "it has no description, so the host does not offer it", Remedy: "add one to its front matter"}, c.File)
	case n > maxDescription && !s.Hidden:
		s.Description = string([]rune(s.Description)[:min(maxDescription, len([]rune(s.Description)))])
		saves := c.PerRequest - text.Tokens(w.listing(c.File, s))
		a.find(Finding{
			Kind: "description", Detail: fmt.Sprintf("its description has %d characters", n),
			Remedy: fmt.Sprintf("shorten it to %d", maxDescription), Saves: saves, PerRequest: saves,
		}, c.File)
	}
	return chars(listing)
}

// stray reports a file whose author may think that the host injects it.
func (a *Audit) stray(f File) {
	switch name := strings.ToUpper(strings.TrimSuffix(strings.ToLower(f.Path), ".md")) + ".md"; {
	case slices.Contains(bootstrap, name):
		a.find(Finding{Kind: "unloaded", Detail: "the host looks for " + name + ", in that case", Remedy: "rename it"}, f)
	case name == "TOOLS.md" || name == "HEARTBEAT.md":
		a.find(Finding{Kind: "unloaded", Detail: "the host no longer injects it", Remedy: "run: openclaw doctor --fix"}, f)
	}
}

// idle reports the files that say nothing, and the memory files that are old.
func (a *Audit) idle(files []File, entries [][]markdown.Entry, now time.Time) {
	empty := Finding{Kind: "empty", Detail: "nothing but headings or space", Remedy: "fill or delete"}
	stale := Finding{
		Kind: "stale", Detail: fmt.Sprintf("older than %d days", staleDays),
		Remedy: "keep what lasts in MEMORY.md (see workspace tiers) and archive the rest",
	}
	for i, f := range files {
		switch {
		case f.Fault != "" || f.Kind == Other || f.Kind == Skill:
		case len(entries[i]) == 0 && !strings.Contains(f.text, "```"):
			empty.Paths, empty.Saves = append(empty.Paths, f.Path), empty.Saves+f.Tokens
			empty.PerRequest += a.Files[i].PerRequest
		case f.Kind == Memory && f.day().Before(now.AddDate(0, 0, -staleDays)):
			stale.Paths, stale.Saves = append(stale.Paths, f.Path), stale.Saves+f.Tokens
		}
	}
	for _, f := range []Finding{empty, stale} {
		if len(f.Paths) > 0 {
			a.find(f)
		}
	}
}

// repeats reports the costliest lines that several files have in nearly the same words.
func (a *Audit) repeats(files []File, entries [][]markdown.Entry) {
	var groups alike
	var found []Finding
	var lastIn []int // the file of each group's latest line
	for i, f := range files {
		for _, e := range entries[i] {
			size := text.Tokens(e.Text)
			if size < minRepeat || f.Kind == Other {
				continue
			}
			place := fmt.Sprintf("%s:%d", f.Path, e.Line)
			n, first := groups.group(e.Text)
			if first {
				found, lastIn = append(found, Finding{Kind: "near-duplicate", Paths: []string{place}, Detail: e.Text}), append(lastIn, i)
			} else if g := &found[n]; lastIn[n] != i {
				g.Paths, g.Saves, lastIn[n] = append(g.Paths, place), g.Saves+size, i
				if f.Kind == Bootstrap {
					g.PerRequest += size
				}
			}
		}
	}
	found = slices.DeleteFunc(found, func(f Finding) bool { return f.Saves == 0 })
	slices.SortStableFunc(found, func(x, y Finding) int { return cmp.Or(y.PerRequest-x.PerRequest, y.Saves-x.Saves) })
	for _, f := range found[:min(len(found), maxRepeats)] {
		f.Detail, f.Remedy = fmt.Sprintf("%q", text.Clip(f.Detail, 100)), "keep one, if they mean the same"
		a.find(f)
	}
}

func (a *Audit) compressible(p *Plan, command string) {
	f := Finding{Kind: "compressible", Detail: "costly formatting", Remedy: "run: " + command, Saves: p.Before - p.After}
	for _, r := range p.Rewrites {
		f.Paths = append(f.Paths, r.Path)
		if r.kind == Bootstrap && slices.ContainsFunc(a.Files, func(c Cost) bool { return c.Path == r.Path && c.CutChars == 0 }) {
			f.PerRequest += r.Before - r.After
		}
	}
	if f.Saves > 0 {
		a.find(f)
	}
}
