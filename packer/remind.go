package packer

// Some runtimes keep a thread of their own, so no plan reaches them. All that can
// be done there is to put text before a prompt, where it stays until the runtime
// compacts its thread. So each thing is said once, and again after a compaction.

import (
	"fmt"
	"slices"

	"compressor/graph"
)

// reminderAllowance is the size of a checkpoint that stands beside the runtime's own summary.
const reminderAllowance = 4000

// Told records what a runtime's thread has been given. It holds none of the session's words.
type Told struct {
	// Dropped is the number of messages that the thread no longer holds.
	// History marks them and their analysis, so that a change to either is noticed.
	Dropped int
	History uint32

	Pins   []uint32 // their checksums
	Quoted []int    // spans
}

// Remind returns what to put before a prompt, for a thread that has dropped the
// first messages. That is a checkpoint if the thread has had none since, and else
// the changes to the pins. Dropped passages that bear on the prompt follow.
func (s *Session) Remind(told Told, dropped int, r Request) (parts [][]Line, _ Told) {
	r.First, r.Sent = r.End, nil // there is no tail
	p := s.newPack(r)
	history := checksum(fmt.Sprint(p.historyMark(dropped), s.Graph.Version()))
	pins, pinLines := p.pinsToTell(told.Pins)

	switch {
	case dropped > 0 && (told.Dropped != dropped || told.History != history):
		e := p.rebuild(min(reminderAllowance, p.allowance(0)))
		parts, told.Quoted = append(parts, e.Lines), e.Quoted
	case len(pinLines) > 0:
		parts = append(parts, append(Rules.with(pinLines), End.heading()))
	}
	if dropped > 0 {
		block := p.block(Epoch{Rebuilt: true, Tail: dropped, Quoted: told.Quoted}, p.search(p.Prompt), p.blockShare())
		if len(block.Lines) > 0 {
			parts, told.Quoted = append(parts, block.Lines), slices.Concat(told.Quoted, block.Quoted)
		}
	}
	return parts, Told{dropped, history, pins, told.Quoted}
}

// pinsToTell returns the checksums of all the pins, and the lines for a thread
// that has been told of some. A pin cannot be taken out of a thread, so after an
// unpin the others are listed again.
func (p *pack) pinsToTell(told []uint32) (all []uint32, lines []Line) {
	var every []Line
	for _, pin := range p.Pins {
		if pin.Kind != graph.Pinned {
			continue
		}
		sum, line := checksum(pin.Text), p.pinLine(pin)
		if all, every = append(all, sum), append(every, line); !slices.Contains(told, sum) {
			lines = append(lines, line)
		}
	}
	if slices.ContainsFunc(told, func(sum uint32) bool { return !slices.Contains(all, sum) }) {
		return all, append(every, frame("* The user has taken back every earlier pin that is not listed here."))
	}
	return all, lines
}
