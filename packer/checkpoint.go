package packer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/text"
)

// The lines that frame the pack's messages. chat.Parse knows them too.
const (
	rulesHeading  = "[RULES]\n"
	hotHeading    = "[HOT_SET]\n"
	typedHeading  = "[TYPED]\n"
	recentHeading = "[RECENT]\n"
	rankedHeading = "[RANKED]\n"
	endLine       = "[END]"
)

// A checkpoint is being written. Its sections are filled in the order of their
// claim on the budget, and printed in the order of these fields.
type checkpoint struct {
	*pack
	Quoter

	rules, hot, written                   []string
	files, commands, notes, asked, quoted []string       // under [TYPED]
	recent                                map[int]string // by message

	tail  int          // the first message that is sent whole
	whole map[int]bool // messages that it quotes whole
	noted map[int]bool // nodes that it quotes
	kept  Kept
}

// rebuild starts an epoch whose checkpoint and tail take about allowance
// tokens. Rules and the newest exchange may take more, up to the budget.
func (p *pack) rebuild(allowance int) Epoch {
	c := &checkpoint{pack: p, Quoter: p.quoter(), tail: p.End, whole: map[int]bool{}, recent: map[int]string{}, noted: map[int]bool{}}
	e := Epoch{Rebuilt: true, At: p.End, Tail: p.End, Allowance: allowance, Mark: p.mark(p.End), Handles: p.Handles}
	state := c.state(e.Mark)
	room := purse(p.Budget - chat.Framing)
	if !room.buy(state + rulesHeading + hotHeading + typedHeading + recentHeading + endLine) {
		return e
	}

	room.spend(rulesShare(p.Budget), c.addRules)
	before := room
	c.keepNewest(&room)
	room.spend(min(p.Settings.KeepRecentTokens, allowance/4)-int(before-room), c.growTail)
	room.spend(max(allowance/4, int(room)/8), c.addLastPrompt)
	if c.Focus != "" {
		room.spend(min(p.Settings.ForwardBudget, allowance/4), c.addFocus)
	}

	// A long last exchange does not crowd out the rest, where the budget has room for both.
	least := min(purse(allowance/2), (room-purse(p.rankedShare()))/4)
	room = min(room, max(purse(allowance)-(before-room), least))
	room.spend(int(room), c.addHotSet)
	room.spend(int(room)/2, c.addRecent)
	room.spend(int(room)*writtenPercent/100, c.addWritten)
	room.spend(int(room), c.addTyped)

	e.Checkpoint = state + c.String()
	e.Tokens = text.Tokens(e.Checkpoint) + chat.Framing
	e.Tail, e.Kept = c.tail, c.kept
	e.Opening = p.size(e)
	for _, at := range slices.Sorted(maps.Keys(c.whole)) {
		for n, to := p.Index.Spans(at); n < to; n++ {
			e.Quoted = append(e.Quoted, n)
		}
	}
	return e
}

func (c *checkpoint) state(mark uint32) string {
	turn := 1
	for _, m := range c.g.Messages[:c.End] {
		if m.Role == chat.User && m.Origin != chat.Noise {
			turn++
		}
	}
	return fmt.Sprintf("[STATE] agent_id=%s turn=%d state_id=%07x\n", name(c.Agent), turn, checksum(fmt.Sprint(mark, c.End))>>4)
}

// addTyped fills the working set. Each part passes on what it leaves, so where
// a session has no files their share goes to the conversation.
func (c *checkpoint) addTyped(room *purse) {
	const openingShare, timelineShare, notesShare, commandsShare = 2, 7, 3, 4 // percent
	whole := int(*room)
	timeline := c.newTimeline()
	room.spend(whole*openingShare/100, timeline.open)
	room.spend(whole*timelineShare/100, timeline.add)
	room.spend(whole*notesShare/100, c.addNotes)
	room.spend(whole*commandsShare/100, c.addCommands)
	c.addFiles(room)
	room.spend(int(*room), timeline.add)
	timeline.close()
}

// String returns all but the first line.
func (c *checkpoint) String() string {
	var b strings.Builder
	section := func(heading string, parts ...[]string) {
		if text := strings.Join(slices.Concat(parts...), ""); text != "" {
			b.WriteString(heading + text)
		}
	}
	section(rulesHeading, c.rules)
	section(hotHeading, c.hot)
	section(typedHeading, c.asked, c.notes, c.files, c.commands, c.quoted)
	section(writtenHeading, c.written)
	section(recentHeading, []string{c.recentText()})
	return b.String() + endLine
}

// addFocus quotes the spans that bear on what the user asked to keep in mind.
func (c *checkpoint) addFocus(room *purse) {
	line := fmt.Sprintf("* Focus: \"%s\" (user, %s)\n", inline(c.Focus, graph.Short), day(c.Now.UnixMilli(), c.Zone))
	if room.buy(line) {
		picked := c.pick(c.Index.Search(c.query(c.Focus)), c.tail, nil, room)
		c.quoted = []string{line, c.print(picked)}
	}
}
