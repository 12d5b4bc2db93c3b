package packer

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/rank"
)

const (
	maxPath  = 300  // bytes
	maxFiles = 200  // in the ledger
	horizon  = 2000 // steps or messages that the working set looks back on
)

// changes reports whether a step changed its file.
func changes(s graph.Step) bool {
	return !s.Failed && s.Result != graph.NoResult && (s.Op == chat.Edit || s.Op == chat.Create || s.Op == chat.Delete)
}

// recentPaths returns up to limit files of some steps, the last touched first.
// A file that was changed counts as newer than one that was only read.
func (p *pack) recentPaths(steps []graph.Step, limit int) []string {
	const readLag = 30 // steps
	steps = steps[max(len(steps)-horizon, 0):]
	touched := map[string]int{}
	var paths []string
	for i, s := range slices.Backward(steps) {
		if s.Path == "" || s.Op == chat.Search {
			continue
		}
		if s.Op != chat.Read {
			i += readLag
		}
		if _, ok := touched[s.Path]; !ok {
			paths = append(paths, s.Path)
		}
		touched[s.Path] = max(touched[s.Path], i)
	}
	slices.SortStableFunc(paths, func(a, b string) int { return touched[b] - touched[a] })
	return paths[:min(len(paths), limit)]
}

// ledgerLine says what was done to a file: "* Path: a.go written, edited x3".
func (p *pack) ledgerLine(file string) string {
	var order []string
	counts := map[string]int{}
	for s := range p.g.Touches(file, p.End) {
		d := deed(s)
		if counts[d]++; counts[d] == 1 {
			order = append(order, d)
		}
	}
	slices.Reverse(order)
	for i, d := range order {
		if counts[d] > 1 {
			order[i] = fmt.Sprintf("%s x%d", d, counts[d])
		}
	}
	return "* Path: " + inline(file, maxPath) + " " + strings.Join(order, ", ")
}

// deed says what a step did to its file.
func deed(s *graph.Step) string {
	var done, failed string
	switch s.Op {
	case chat.Read:
		done, failed = "read", "read failed"
	case chat.Create:
		done, failed = "written", "write failed"
	case chat.Edit:
		done, failed = "edited", "edit failed"
	case chat.Delete:
		done, failed = "deleted", "delete failed"
	default:
		return "used"
	}
	if s.Failed || s.Result == graph.NoResult {
		return failed
	}
	return done
}

// addFiles lists the files with the names in play in each, and exact lines of
// those that are being worked on.
func (c *checkpoint) addFiles(room *purse) {
	const ledgerShare, excerptsShare = 20, 50 // percent; names get the rest
	const excerpted = 12                      // files
	whole := int(*room)
	var files, lines []string
	room.spend(whole*ledgerShare/100, func(room *purse) {
		for _, file := range c.recentPaths(c.g.Steps(0, c.End), maxFiles) {
			line := c.ledgerLine(file)
			if !room.buy(line + ";\n") {
				return
			}
			files, lines = append(files, file), append(lines, line)
		}
	})
	var excerpts map[string]string
	room.spend(whole*excerptsShare/100, func(room *purse) { excerpts = c.excerpts(files[:min(len(files), excerpted)], c.tail, room) })

	shown := slices.Concat(c.rules, c.hot, c.asked, c.notes, c.commands, inOrder(c.recent), lines)
	for _, file := range files {
		shown = append(shown, excerpts[file])
	}
	var names map[string][]string
	if len(c.g.Steps(0, c.End)) > 0 {
		names = c.names(files, shown, room)
	}
	for i, file := range files {
		if len(names[file]) > 0 {
			lines[i] += "; " + strings.Join(names[file], ", ")
		}
		c.files = append(c.files, lines[i]+"\n"+excerpts[file])
	}
	for _, group := range []string{otherPaths, otherNames} {
		if len(names[group]) > 0 {
			c.files = append(c.files, group+strings.Join(names[group], ", ")+"\n")
		}
	}
	c.kept.Files = len(files)
}

// namedFiles returns the words of a prompt that could be a file's name.
func namedFiles(prompt string) map[string]bool {
	named := map[string]bool{}
	for name := range namesIn(prompt) {
		if path.Ext(name) != "" {
			named[path.Base(name)] = true
		}
	}
	return named
}

// filesOfOlderWork returns the ledger's lines and excerpts for work that the
// prompt returns to and the epoch does not show: the files that it names, and
// those that were changed for the request that matches it best.
func (p *pack) filesOfOlderWork(e Epoch, hits []rank.Hit, room *purse) string {
	const mostFiles, mostHits = 3, 3
	var files []string
	if named := namedFiles(p.Prompt); len(named) > 0 {
		steps := p.g.Steps(0, e.Tail)
		for i := len(steps) - 1; i >= max(len(steps)-horizon, 0); i-- {
			if s := &steps[i]; s.Op != chat.Search && named[path.Base(s.Path)] && !slices.Contains(files, s.Path) {
				files = append(files, s.Path)
			}
		}
	}
	for _, h := range hits[:min(len(hits), mostHits)] {
		at, _ := p.Index.Span(h.Span)
		if at >= e.Tail || !p.g.Messages[at].Origin.Person() {
			continue
		}
		end := p.g.NextPrompt(at, e.Tail)
		changed := slices.DeleteFunc(slices.Clone(p.g.Steps(at, end)), func(s graph.Step) bool { return !changes(s) })
		files = append(files, p.recentPaths(changed, mostFiles)...)
	}

	var b strings.Builder
	for _, file := range files[:min(len(files), mostFiles)] {
		line := p.ledgerLine(file) + "\n"
		listed := func(text string) bool { return strings.Contains(text, "* Path: "+file+" ") }
		if listed(e.Checkpoint) || listed(b.String()) || slices.ContainsFunc(e.Blocks, func(b Block) bool { return listed(b.Text) }) || !room.buy(line) {
			continue
		}
		room.spend(int(*room)/2, func(room *purse) { b.WriteString(line + p.excerpts([]string{file}, e.Tail, room)[file]) })
	}
	return b.String()
}
