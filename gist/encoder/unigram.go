package encoder

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// unigram is SentencePiece's vocabulary. Each piece has a log probability, and
// a word is split in the way that makes their sum greatest.
type unigram struct {
	normalizer    *charMap
	tokens        map[string]int32
	scores        []float64 // by token
	maxPieceBytes int
	unknownToken  int32
	unknownScore  float64
}

// wordStart stands for the space before a word.
const wordStart = "▁"

// unknownPenalty is how much less likely than the rarest piece SentencePiece takes an unknown character to be.
const unknownPenalty = 10

func parseUnigram(model map[string]gjson.Result, normalizer gjson.Result) (*unigram, error) {
	chars, err := parseCharMap(normalizer.Get("precompiled_charsmap").Str)
	if err != nil {
		return nil, err
	}
	count := model["vocab"].Get("#").Int()
	u := &unigram{
		normalizer:   chars,
		tokens:       make(map[string]int32, count),
		scores:       make([]float64, 0, count),
		unknownToken: int32(model["unk_id"].Int()),
	}
	for _, entry := range model["vocab"].ForEach {
		piece, score := entry.Get("0").Str, entry.Get("1").Num
		if score < 0 { // Markers such as <s> have a score of 0, and no text may spell them.
			u.tokens[strings.Clone(piece)] = int32(len(u.scores))
			u.maxPieceBytes = max(u.maxPieceBytes, len(piece))
		}
		u.scores = append(u.scores, score)
	}
	if len(u.tokens) == 0 {
		return nil, errors.New("its vocabulary is empty")
	}
	u.unknownScore = slices.Min(u.scores) - unknownPenalty
	return u, nil
}

func (u *unigram) unknown() int32 { return u.unknownToken }

func (u *unigram) words(text string) iter.Seq[string] {
	return strings.FieldsSeq(u.normalizer.apply(text))
}

// appendTokens finds the best split with the Viterbi algorithm. A run of unknown characters gives one token.
func (u *unigram) appendTokens(tokens []int32, word string) []int32 {
	word = wordStart + word
	// best[i] is the best split of word[:i], and its last piece.
	type split struct {
		found bool
		score float64
		start int
		token int32
	}
	best := make([]split, len(word)+1)
	offer := func(start, end int, token int32, score float64) {
		if score += best[start].score; !best[end].found || score > best[end].score {
			best[end] = split{true, score, start, token}
		}
	}
	for start, r := range word {
		offer(start, start+utf8.RuneLen(r), u.unknownToken, u.unknownScore)
		for end := start + 1; end <= min(start+u.maxPieceBytes, len(word)); end++ {
			if token, ok := u.tokens[word[start:end]]; ok {
				offer(start, end, token, u.scores[token])
			}
		}
	}

	before := len(tokens)
	for end := len(word); end > 0; end = best[end].start {
		token := best[end].token
		if token != u.unknownToken || len(tokens) == before || tokens[len(tokens)-1] != token {
			tokens = append(tokens, token)
		}
	}
	slices.Reverse(tokens[before:])
	return tokens
}
