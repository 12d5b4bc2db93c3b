package rank

// maxKinWords is how many of a query's words are also searched for by meaning.
const maxKinWords = 16

// findKin gives the plan's heaviest words those of their kin that the session
// uses. A kin stands in for a share of its word: more if it is alike, and rare.
func (x *Index) findKin(p *plan) {
	rarest := rarity(1, max(int(p.end), 1))
	for i := range p.words[:min(len(p.words), maxKinWords)] {
		w := &p.words[i]
		for t, likeness := range x.Model.Kin(w.term) {
			if k := x.word(t, x.Weights.Meaning*likeness*w.weight/rarest, p.end); len(k.spans) > 0 && k.weight > 0 && !smallTalk[t] {
				w.kin = append(w.kin, k)
			}
		}
	}
}

// matchKin scores spans by the kin that they hold in place of the query's
// words. Only the most alike counts for each word.
func (x *Index) matchKin(p *plan) {
	for i, w := range p.words {
		visit(w.kin, maxPostings/2/min(len(p.words), maxKinWords), func(k int, span int32) {
			if m := x.scratch.touch(span); (m.words|m.kinWords)&(1<<i) == 0 {
				m.kinWords |= 1 << i
				m.meaning += w.kin[k].weight / (p.mass * x.bulk(span))
			}
		})
	}
}
