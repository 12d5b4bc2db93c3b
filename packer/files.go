package packer

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/rank"
	"compressor/internal/text"
)

const (
	maxPath  = 300 // bytes
	maxFiles = 200 // that a checkpoint lists
)

// addPaths lists the files that the agent worked on, the last first.
func (c *checkpoint) addPaths(room *purse) {
	for _, file := range c.recentPaths(c.g.Steps(max(c.End-horizon, 0), c.End), maxFiles) {
		line := c.pathLine(file)
		if !room.buy(line) {
			break
		}
		c.files = append(c.files, line)
	}
	c.kept.Files = len(c.files)
}

// addExcerpts puts exact lines under the first few paths. They serve only an agent that edits.
func (c *checkpoint) addExcerpts(room *purse) {
	const excerpted = 20 // files
	if len(c.changesIn(max(c.End-horizon, 0), c.End)) == 0 {
		return
	}
	paths := c.files
	var names []string
	for _, line := range paths[:min(len(paths), excerpted)] {
		names = append(names, line.Words)
	}
	excerpts := c.excerpts(names, c.tail, room)
	c.files = nil
	for _, line := range paths {
		c.files = append(append(c.files, line), excerpts[line.Words]...)
	}
}

// changesIn returns the steps of messages [from, to) that changed a file.
func (p *pack) changesIn(from, to int) []graph.Step {
	return slices.DeleteFunc(slices.Clone(p.g.Steps(from, to)), func(s graph.Step) bool { return !s.Changes() })
}

// recentPaths returns up to limit files of some steps, the last touched first.
// A file that was changed counts as newer than one that was only read.
func (p *pack) recentPaths(steps []graph.Step, limit int) []string {
	const readLag = 30 // steps
	touched := map[string]int{}
	var paths []string
	for i, s := range slices.Backward(steps) {
		if s.Path == "" || s.Op == chat.Search {
			continue
		}
		if s.Op != chat.Read {
			i += readLag
		}
		if _, ok := touched[s.Path]; !ok && !p.IsLifted(s.Call, s.Path) {
			paths = append(paths, s.Path)
		}
		touched[s.Path] = max(touched[s.Path], i)
	}
	slices.SortStableFunc(paths, func(a, b string) int { return touched[b] - touched[a] })
	return paths[:min(len(paths), limit)]
}

// lastTouch returns the message that last called a tool on a file.
func (p *pack) lastTouch(file string) int {
	for s := range p.g.Touches(file, p.End) {
		return s.Call
	}
	return -1
}

// pathLine says what was done to a file: "* Path: a.go written, edited x3".
func (p *pack) pathLine(file string) Line {
	var deeds []string
	counts := map[string]int{}
	for s := range p.g.Touches(file, p.End) {
		d := deed(s)
		if counts[d]++; counts[d] == 1 {
			deeds = append(deeds, d)
		}
	}
	slices.Reverse(deeds)
	for i, d := range deeds {
		if counts[d] > 1 {
			deeds[i] = fmt.Sprintf("%s x%d", d, counts[d])
		}
	}
	if p.wasRemoved(file) {
		deeds = append(deeds, "then named in an rm or mv")
	}
	return labelled(Path, inline(file, maxPath)+" "+strings.Join(deeds, ", ")).from(p.lastTouch(file), file)
}

// wasRemoved reports whether a command has moved or deleted a file since a tool last touched it.
func (p *pack) wasRemoved(file string) bool {
	steps := p.g.Steps(p.lastTouch(file), p.End)
	for i := range steps {
		s := &steps[i]
		mayRemove := strings.Contains(s.Target, "rm ") || strings.Contains(s.Target, "mv ") // spares parsing the others
		if mayRemove && s.Outcome != chat.Failed && p.writesOf(s).Removes(file) {
			return true
		}
	}
	return false
}

// deed says what a step did to its file.
func deed(s *graph.Step) string {
	var done, tried string
	switch s.Op {
	case chat.Read:
		done, tried = "read", "read"
	case chat.Create:
		done, tried = "written", "write"
	case chat.Edit:
		done, tried = "edited", "edit"
	case chat.Delete:
		done, tried = "deleted", "delete"
	default:
		return "used"
	}
	switch {
	case s.Outcome == chat.Failed:
		return tried + " failed"
	case s.Result == graph.NoResult:
		return tried + " not answered"
	}
	return done
}

// isOutdated reports whether a message is a tool result that would mislead or say
// nothing new: a file as it was before it changed, or our own recall.
func (p *pack) isOutdated(at int) bool {
	step := p.g.StepOf(at)
	if step == nil || step.Op != chat.Read {
		return step != nil && step.Op == chat.Recall
	}
	for s := range p.g.Touches(step.Path, p.End) {
		if s.Call <= at || s.Changes() {
			return s.Call > at
		}
	}
	return false
}

// fileName matches a word that could be a file's name.
var fileName = regexp.MustCompile(`[\w.-]*\w\.[A-Za-z]\w*`)

// filesOfOlderWork returns the lines and excerpts for work that the prompt
// returns to and the epoch does not show: the files that it names, and those
// that were changed for the request that matches it best.
func (p *pack) filesOfOlderWork(e Epoch, hits []rank.Hit, room *purse) (lines []Line) {
	const mostFiles, mostHits, mostNames = 3, 3, 16
	var files []string
	if named := fileName.FindAllString(text.Clip(p.Prompt, 4096), mostNames); len(named) > 0 {
		for _, s := range slices.Backward(p.g.Steps(max(e.Tail-horizon, 0), e.Tail)) {
			if s.Op != chat.Search && s.Path != "" && slices.Contains(named, path.Base(s.Path)) && !slices.Contains(files, s.Path) {
				files = append(files, s.Path)
			}
		}
	}
	for _, h := range hits[:min(len(hits), mostHits)] {
		if at := int(p.g.Spans[h.Span].Message); at < e.Tail && p.g.Messages[at].Origin.Person() {
			files = append(files, p.recentPaths(p.changesIn(at, p.g.NextPrompt(at, e.Tail)), mostFiles)...)
		}
	}

	for _, file := range files[:min(len(files), mostFiles)] {
		lists := func(lines []Line) bool {
			return slices.ContainsFunc(lines, func(l Line) bool { return l.Kind == Path && l.Words == file })
		}
		line := p.pathLine(file)
		if lists(e.Lines) || lists(lines) || slices.ContainsFunc(e.Blocks, func(b Block) bool { return lists(b.Lines) }) || !room.buy(line) {
			continue
		}
		room.spend(int(*room)/2, func(room *purse) {
			lines = append(append(lines, line), p.excerpts([]string{file}, e.Tail, room)[file]...)
		})
	}
	return lines
}
