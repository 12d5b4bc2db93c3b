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
	p := &pack{&s.Session, s.request("How did the beans in row 4 do?"), s.Graph}
	hits := s.Index.Search(p.query(p.Prompt))
	for b.Loop() {
		room := purse(s.Settings.ForwardBudget)
		p.print(p.pick(hits, p.End, nil, &room))
	}
}
