package packer

import (
	"maps"
	"slices"

	"compressor/internal/chat"
	"compressor/internal/rank"
	"compressor/internal/text"
)

// What a hit must score, where a span with all the prompt's words scores about 1.
const (
	chance  = 0.05 // a best hit below this is chance: the prompt opens a new subject
	ofBest  = 0.3  // of the best hit's score
	talkBar = 12   // percent, in a session of talk
	workBar = 60   // percent, in one of tool work, where many requests carry each block
)

func (p *pack) query(text string) rank.Query {
	q := rank.Query{Text: text, End: p.End, Now: p.Now}
	for at := p.End - 1; at >= p.First && q.Earlier == ""; at-- {
		if m := p.g.Messages[at]; m.Origin.Person() {
			q.Earlier = m.Text
		}
	}
	return q
}

// search returns the hits that are worth their tokens. A block stays in the
// request and is paid for until the next rebuild, so beside a full checkpoint
// a hit must be good. The less of the past the budget lets the checkpoint show,
// the lower the bar.
func (p *pack) search(prompt string) []rank.Hit {
	fullness := float32(p.allowance(p.rankedShare())) / float32(max(p.fullAllowance(), 1))
	q := p.query(prompt)
	q.Floor = fullness * float32(p.between(talkBar, workBar)) / 100
	hits := p.Index.Search(q)
	if len(hits) == 0 || hits[0].Score < chance {
		return nil
	}
	bar := fullness * ofBest * hits[0].Score
	if weak := slices.IndexFunc(hits, func(h rank.Hit) bool { return h.Score < bar }); weak >= 0 {
		return hits[:weak]
	}
	return hits
}

// affordable returns the size up to which a block costs less to write than the
// history that the epoch leaves out would cost to read. It keeps a short session
// from paying more than with no engine. Where the budget and not the price has
// cut the history, there is no such bound.
func (p *pack) affordable(e Epoch) int {
	const least = 300 // tokens
	share := p.rankedShare()
	if e.Allowance < p.fullAllowance()/2 {
		return share
	}
	rate := p.Prices.Read / p.Prices.Write / 2 // carrying a block costs about as much again as writing it
	left := -e.Tokens
	for at := e.Tail - 1; at >= 0 && float64(left)*rate < float64(share); at-- {
		left += p.g.Messages[at].Tokens
	}
	return max(int(float64(left)*rate), least)
}

// ranked returns the block for this turn, in at most limit tokens. Its text is
// empty if the hits add nothing to what the epoch shows.
func (p *pack) ranked(e Epoch, hits []rank.Hit, limit int) Block {
	room := purse(min(limit, p.affordable(e)) - chat.Framing)
	if len(hits) == 0 || !room.buy(rankedHeading+endLine) {
		return Block{}
	}
	inView := map[int]bool{}
	for _, n := range e.Quoted {
		inView[n] = true
	}
	for _, b := range e.Blocks {
		for _, n := range b.Quoted {
			inView[n] = true
		}
	}
	var files string
	room.spend(int(room)/3, func(room *purse) { files = p.filesOfOlderWork(e, hits, room) })
	picked := p.pick(hits, e.Tail, inView, &room)
	if len(picked) == 0 && files == "" {
		return Block{}
	}
	s := rankedHeading + p.print(picked) + files + endLine
	return Block{p.End, s, text.Tokens(s) + chat.Framing, slices.Sorted(maps.Keys(picked)), checksum(p.Prompt)}
}
