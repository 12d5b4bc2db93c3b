package packer

import (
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

// looseQuotes is the most tokens that are quoted without a close hit, beside a full checkpoint.
const looseQuotes = 180

func (p *pack) query(s string) rank.Query {
	q := rank.Query{Text: s, End: p.End, Now: p.Now}
	for at := p.End - 1; at >= p.First && q.Earlier == ""; at-- {
		if p.g.Messages[at].Origin.Person() {
			q.Earlier = p.g.Record(at).Text
		}
	}
	return q
}

// search returns the hits that are worth their tokens. A block stays in the
// request and is paid for until the next rebuild, so beside a full checkpoint
// a hit must be good. The less of the past the budget lets the checkpoint show,
// the lower the bar.
func (p *pack) search(prompt string) []rank.Hit {
	q, fullness := p.query(prompt), p.fullness()
	q.Floor = fullness * float32(p.between(talkBar, workBar)) / 100
	hits := p.Index.Search(q)
	if len(hits) == 0 || hits[0].Score < chance {
		return nil
	}
	if hits = withinShare(hits, fullness*ofBest); fullness < 0.5 {
		return hits
	} else if !anyClose(hits) {
		hits = nearOnly(hits)
	}
	return p.beyondRecentTalk(hits)
}

// beyondRecentTalk keeps the hits that add to a conversation under way. A prompt that goes on
// with its subject matches all that was ever said on it, which doubled the blocks on BEAM
// and found next to nothing more. So a hit must match better than the last few messages do, and
// nearly as well as the best. For a question, people's two best are kept all the same.
func (p *pack) beyondRecentTalk(hits []rank.Hit) []rank.Hit {
	const (
		recent, spared = 8, 2 // messages, hits
		ofBest         = 0.5
		notPeople      = 1.5 // times the bar
	)
	match := func(h rank.Hit) float32 { return h.Parts.Words + h.Parts.Meaning }
	isRecent := func(h rank.Hit) bool { return int(p.g.Spans[h.Span].Message) >= p.End-recent }
	var bar, best float32
	for _, h := range hits {
		if best = max(best, h.Score); isRecent(h) {
			bar = max(bar, match(h))
		}
	}
	people, asks := 0, text.IsQuestion(p.Prompt)
	return slices.DeleteFunc(hits, func(h rank.Hit) bool {
		if !p.g.Spans[h.Span].Origin.Person() {
			return h.Score < ofBest*best || match(h) < notPeople*bar
		}
		if asks && !isRecent(h) && h.Fit != rank.Far {
			if people++; people <= spared {
				return false
			}
		}
		return h.Score < ofBest*best || match(h) < bar
	})
}

// fullness returns the share of a full checkpoint that the budget allows.
func (p *pack) fullness() float32 {
	return float32(p.allowance(p.blockShare())+1) / float32(p.fullAllowance()+1)
}

// anyClose reports whether one of the best hits is plainly about what was asked.
func anyClose(hits []rank.Hit) bool {
	const best = 16
	return slices.ContainsFunc(hits[:min(len(hits), best)], func(h rank.Hit) bool { return h.Fit == rank.Close })
}

func nearOnly(hits []rank.Hit) []rank.Hit {
	return slices.DeleteFunc(hits, func(h rank.Hit) bool { return h.Fit == rank.Far })
}

// withinShare returns the hits that score at least a share of the best.
func withinShare(hits []rank.Hit, share float32) []rank.Hit {
	if weak := slices.IndexFunc(hits, func(h rank.Hit) bool { return h.Score < share*hits[0].Score }); weak >= 0 {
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
	share := p.blockShare()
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

// block returns the block for this turn, in at most limit tokens. It has no
// lines if the hits add nothing to what the epoch shows.
func (p *pack) block(e Epoch, hits []rank.Hit, limit int) Block {
	room := purse(min(limit, p.affordable(e)) - chat.Framing)
	if len(hits) == 0 || !room.buy(Ranked.heading(), End.heading()) {
		return Block{}
	}
	var files []Line
	room.spend(int(room)/3, func(room *purse) { files = p.filesOfOlderWork(e, hits, room) })
	if !anyClose(hits) { // the subject may never have come up, so only the few nearest are worth a try
		room = min(room, looseQuotes+purse((1-p.fullness())*float32(room)))
	}
	picked := p.newSelection()
	p.pick(picked, hits, e.Tail, e.shownSpans(), &room)
	quotes := picked.finish(&room)
	if len(quotes)+len(files) == 0 {
		return Block{}
	}
	p.noteScores(quotes, hits)
	lines := append(Ranked.with(quotes, files), End.heading())
	return Block{At: p.End, Lines: lines, Tokens: tokensOf(lines), Quoted: picked.spans(), Prompt: checksum(p.Prompt)}
}

// shownSpans returns those that the checkpoint or a block quotes.
func (e Epoch) shownSpans() map[int]bool {
	shown := map[int]bool{}
	for _, n := range e.Quoted {
		shown[n] = true
	}
	for _, b := range e.Blocks {
		for _, n := range b.Quoted {
			shown[n] = true
		}
	}
	return shown
}

// noteScores gives each quote the score of the best hit in its message.
func (p *pack) noteScores(quotes []Line, hits []rank.Hit) {
	best := map[int]int{}
	for i, h := range slices.Backward(hits) {
		best[int(p.g.Spans[h.Span].Message)+1] = i
	}
	for i, l := range quotes {
		if n, ok := best[l.Source]; ok {
			quotes[i].Score, quotes[i].Parts = hits[n].Score, new(hits[n].Parts)
		}
	}
}
