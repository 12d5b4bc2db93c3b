package text

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"hash/maphash"
	"math"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

const (
	maxPiece = 512     // bytes; merging is quadratic, so longer pieces are cut
	slots    = 1 << 19 // keeps the table of 200,000 tokens under half full
	rankMask = 1<<18 - 1
	memoMask = 1<<16 - 1
	noRank   = math.MaxUint32
)

// A vocabulary finds a token's rank. Its flat arrays take 5 MB, where a map
// takes 24 MB, and hold no pointers for the collector to follow.
type vocabulary struct {
	seed   maphash.Seed
	text   []byte        // all tokens in order of rank
	starts []uint32      // token r is text[starts[r]:starts[r+1]]
	table  [slots]uint32 // open addressing: 14 bits of hash, then rank+1

	// memo holds the counts of recent pieces. The low 16 bits of a piece's
	// hash choose the entry, which keeps the other 48 beside the count.
	memo [memoMask + 1]atomic.Uint64
}

// load reads an embedded table, whose lines hold a token in base64 and its
// rank, counting from 0. It panics only if the binary is damaged.
func load(name string) *vocabulary {
	file, err := assets.Assets.Open(name + ".tiktoken")
	if err != nil {
		panic(err)
	}
	defer func() { _ = file.Close() }()
	v := &vocabulary{seed: maphash.MakeSeed(), starts: make([]uint32, 1, rankMask)}
	for lines := bufio.NewScanner(file); lines.Scan(); {
		token, _, _ := bytes.Cut(lines.Bytes(), []byte(" "))
		if v.text, err = base64.StdEncoding.AppendDecode(v.text, token); err != nil {
			panic(err)
		}
		v.starts = append(v.starts, uint32(len(v.text)))
	}
	for rank := range uint32(len(v.starts) - 1) {
		slot, tag := place(maphash.Bytes(v.seed, v.token(rank)))
		for v.table[slot] != 0 {
			slot = (slot + 1) % slots
		}
		v.table[slot] = tag | (rank + 1)
	}
	return v
}

func place(hash uint64) (slot, tag uint32) {
	return uint32(hash % slots), uint32(hash>>32) &^ rankMask
}

func (v *vocabulary) token(rank uint32) []byte { return v.text[v.starts[rank]:v.starts[rank+1]] }

// rank returns the rank of the token s, or noRank.
func (v *vocabulary) rank(s string) uint32 {
	for slot, tag := place(maphash.String(v.seed, s)); v.table[slot] != 0; slot = (slot + 1) % slots {
		entry := v.table[slot]
		if rank := entry&rankMask - 1; entry&^rankMask == tag && string(v.token(rank)) == s {
			return rank
		}
	}
	return noRank
}

// count returns the number of tokens in one piece of split text.
func (v *vocabulary) count(piece string) int {
	if len(piece) == 1 {
		return 1
	}
	n := 0
	for len(piece) > maxPiece {
		cut := maxPiece
		for !utf8.RuneStart(piece[cut]) {
			cut--
		}
		n += v.count(piece[:cut])
		piece = piece[cut:]
	}
	hash := maphash.String(v.seed, piece)
	memo := &v.memo[hash&memoMask]
	entry := memo.Load()
	if entry&^memoMask != hash&^memoMask {
		entry = hash&^memoMask | uint64(v.merge(piece))
		memo.Store(entry)
	}
	return n + int(entry&memoMask)
}

// merge starts from single bytes, joins the neighbours that make the token of
// lowest rank until none make one, and returns the number of parts left.
func (v *vocabulary) merge(piece string) int {
	if v.rank(piece) != noRank {
		return 1
	}
	// Part i is piece[cuts[i]:cuts[i+1]]; ranks[i] is that of parts i and i+1 joined.
	cuts, ranks := make([]uint16, 0, maxPiece+1), make([]uint32, 0, maxPiece)
	for i := range len(piece) + 1 {
		cuts = append(cuts, uint16(i))
	}
	joined := func(i int) uint32 { return v.rank(piece[cuts[i]:cuts[i+2]]) }
	for i := range len(piece) - 1 {
		ranks = append(ranks, joined(i))
	}
	for len(ranks) > 0 {
		best := slices.Min(ranks)
		if best == noRank {
			break
		}
		i := slices.Index(ranks, best)
		cuts, ranks = slices.Delete(cuts, i+1, i+2), slices.Delete(ranks, i, i+1)
		if i > 0 {
			ranks[i-1] = joined(i - 1)
		}
		if i < len(ranks) {
			ranks[i] = joined(i)
		}
	}
	return len(cuts) - 1
}
