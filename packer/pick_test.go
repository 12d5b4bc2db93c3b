package packer

import (
	"fmt"
	"testing"
)

func BenchmarkPick(b *testing.B) {
	s := newScript()
	for i := range 5000 {
		s.exchange(fmt.Sprintf("Garden plot %d grew %d kilos of beans in row %d.", i, i*7%90, i%13), "Noted.")
	}
	p := s.newPack(s.request("How did the beans in row 4 do?"))
	hits := s.Index.Search(p.query(p.Prompt))
	for b.Loop() {
		room := purse(s.ForwardBudget)
		picked := p.newSelection()
		p.pick(picked, hits, p.End, nil, &room)
		picked.finish(&room)
	}
}
