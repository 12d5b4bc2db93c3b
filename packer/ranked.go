package packer

import (
	"maps"
	"slices"

	"compressor/internal/chat"
	"compressor/internal/rank"
	"compressor/internal/tokens"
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
	hits := p.Index.Search(p.query(prompt))
	if len(hits) == 0 || hits[0].Score < float32(t("floor", 0.05)) {
		return nil
	}
	fullness := float32(p.allowance(p.rankedShare())) / float32(max(p.fullAllowance(), 1))
	bar := fullness * max(float32(t("bar", 0.3)), float32(t("rel", 0.3))*hits[0].Score)
	if weak := slices.IndexFunc(hits, func(h rank.Hit) bool { return h.Score < bar }); weak >= 0 {
		return hits[:weak]
	}
	return hits
}

// ranked returns the block for this turn, in at most limit tokens. Its text is
// empty if the hits add nothing to what the epoch shows.
func (p *pack) ranked(e Epoch, hits []rank.Hit, limit int) Block {
	room := purse(limit - chat.Framing)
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
	room.spend(limit/3, func(room *purse) { files = p.filesOfOlderWork(e, hits, room) })
	picked := p.pick(hits, e.Tail, inView, &room)
	if len(picked) == 0 && files == "" {
		return Block{}
	}
	text := rankedHeading + p.print(picked) + files + endLine
	return Block{p.End, text, tokens.Count(text) + chat.Framing, slices.Sorted(maps.Keys(picked)), checksum(p.Prompt)}
}
