package packer

import (
	"fmt"
	"slices"

	"compressor/graph"
	"compressor/internal/chat"
)

// horizon is how many messages back the checkpoint looks for anything but people's words.
const horizon = 2000

// Shares of the room for [Typed], in percent. What people told us may take all
// that the lists leave. In ten coding sessions, a thousand more tokens of excerpts
// cost 2% more and spared the agent three second looks in a thousand calls.
const (
	notesPercent    = 25
	commandsPercent = 4
	pathsPercent    = 7
	excerptsPercent = 22
	// The assistant's words and documents get less in a session of talk, where recall finds them again.
	talkPercent, workPercent = 12, 34
)

// A checkpoint is being written. Its parts are filled in the order of their
// claim on the budget, which is not the order that they are printed in.
type checkpoint struct {
	*pack

	rules, hot, live, focus []Line
	conversation            *selection
	files, commands, notes  []Line

	tail        int // the first message that is sent whole
	firstPrompt int
	recentFrom  int                       // where the last exchanges begin
	cited       map[graph.Extent]bool     // the statements under [RULES]
	unlisted    []graph.Extent            // the rules that did not fit there
	sources     map[int][]graph.Statement // of the tool results that are documents
	kept        Kept
}

// rebuild starts an epoch whose checkpoint and tail take about allowance
// tokens. Rules and the newest exchange may take more, up to the budget.
func (p *pack) rebuild(allowance int) Epoch {
	// The planner would grow a brief checkpoint back at once, so the epoch records the usual allowance.
	e := Epoch{Rebuilt: true, At: p.End, Tail: p.End, Allowance: allowance, History: p.historyMark(p.End), Inputs: p.inputsMark(), Handles: p.Handles}
	if p.Percent > 0 || p.Handover != nil {
		scaled := *p
		scaled.WorkingSetTokens, scaled.KeepRecentTokens = p.WorkingSetTokens*p.Percent/100, p.KeepRecentTokens*p.Percent/100
		p, allowance = &scaled, scaled.allowance(0)
	}
	c := &checkpoint{
		pack: p, conversation: p.newSelection(), tail: p.End, firstPrompt: p.g.NextPrompt(-1, p.End), recentFrom: p.lastExchanges(),
		cited: map[graph.Extent]bool{}, sources: map[int][]graph.Statement{},
	}
	state, room := c.stateLine(), purse(p.Budget-chat.Framing)
	if !room.buy(state, Rules.heading(), HotSet.heading(), Typed.heading(), End.heading()) {
		return e
	}
	quotes := c.fill(&room, allowance)
	for _, l := range quotes {
		if l.Kind == Quote {
			c.kept.Messages++
		}
	}

	e.Lines = slices.Concat([]Line{state}, Rules.with(c.rules, c.overflowOfRules()), HotSet.with(c.hot),
		Typed.with(c.focus, quotes, c.live, c.files, c.commands), ModelNotes.with(c.notes), []Line{End.heading()})
	e.Tokens, e.Tail, e.Kept, e.Quoted = tokensOf(e.Lines), c.tail, c.kept, c.conversation.spans()
	for extent := range c.cited {
		for n := p.g.FirstSpan(int(extent.Message)); n < p.g.FirstSpan(int(extent.Message)+1); n++ {
			if p.g.Spans[n].Extent == extent {
				e.Quoted = append(e.Quoted, n)
			}
		}
	}
	slices.Sort(e.Quoted)
	e.OpeningSize = p.size(e)
	return e
}

// fill spends the room on the checkpoint's parts, and returns the conversation's
// lines. Each part passes on what it leaves.
func (c *checkpoint) fill(room *purse, allowance int) (quotes []Line) {
	room.spend(rulesShare(c.Budget), c.addRules)
	if c.Handover != nil {
		room.spend(int(*room), c.addHandover)
	}
	before := *room
	c.keepNewest(room)
	room.spend(min(c.KeepRecentTokens, allowance/4)-int(before-*room), c.growTail)
	room.spend(max(allowance/4, int(*room)/8), c.addNewestPrompts)
	room.spend(max(min(c.ForwardBudget, allowance/3), int(*room)/32), c.addFocus)
	if c.Handover != nil { // it takes the place of the work, but not of what people told us, which may be a rule without the label
		room.spend(rulesShare(c.Budget), func(room *purse) { c.addConversation(room, 0) })
	}

	// A long last exchange does not crowd out the rest, where the budget has room for both.
	least := min(purse(allowance/2), (*room-purse(c.blockShare()))/4)
	*room = min(*room, max(purse(allowance)-(before-*room), least))
	room.spend(max(int(*room)/3, min(int(*room), c.HotSetMaxChars)), c.addHotSet)
	if c.Handover != nil {
		return c.conversation.finish(room)
	}

	room.spend(int(*room)*notesPercent/100, c.addNotes)
	whole := int(*room)
	room.spend(whole*commandsPercent/100, c.addCommands)
	room.spend(max(whole*pathsPercent/100, min(whole/4, 100)), c.addPaths)
	c.addConversation(room, purse(whole*c.between(talkPercent, workPercent)/100))
	quotes = c.conversation.finish(room)
	room.spend(whole*excerptsPercent/100, c.addExcerpts)
	return quotes
}

func (c *checkpoint) stateLine() Line {
	turn := 1
	for i := range c.End {
		if c.g.Messages[i].IsPrompt() {
			turn++
		}
	}
	l := frame(fmt.Sprintf("[%s] agent_id=%s turn=%d state_id=%07x", State, name(c.Agent), turn, checksum(fmt.Sprint(c.historyMark(c.End), c.End))>>4))
	l.Section = State
	return l
}

// lastExchanges returns where the last few exchanges begin.
func (p *pack) lastExchanges() int {
	const exchanges = 3
	at := p.End
	for range exchanges {
		at = p.g.LastPrompt(at, max(p.End-horizon, 0))
	}
	return at
}

// addFocus quotes what bears on the words that the owner gave to /compact, for as long as they are pinned.
func (c *checkpoint) addFocus(room *purse) {
	for _, pin := range c.Pins {
		line := labelled(Focus, fmt.Sprintf(`"%s" (user, %s)`, inline(pin.Text, graph.Short), c.dayOf(pin.Time)))
		if line.Words = pin.Text; pin.Kind != graph.Focus || !room.buy(line) {
			continue
		}
		c.focus = append(c.focus, line)
		query := c.query(pin.Text)
		query.End = min(pin.Handle, c.End)
		c.pick(c.conversation, withinShare(c.Index.Search(query), ofBest), c.tail, nil, room)
	}
}
