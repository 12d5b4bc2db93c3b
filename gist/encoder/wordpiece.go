package encoder

import (
	"errors"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"
)

// wordPiece is BERT's vocabulary. A word is split from the left into the longest
// pieces that there are, so "unkindly" may become "un", "##kind" and "##ly".
type wordPiece struct {
	starts, continuations map[string]int32 // the latter without their "##"
	unknownToken          int32
	maxWordRunes          int
	lowerCase             bool
	stripAccents          bool
}

func parseWordPiece(model map[string]gjson.Result, normalizer gjson.Result) (*wordPiece, error) {
	w := &wordPiece{
		starts:        map[string]int32{},
		continuations: map[string]int32{},
		maxWordRunes:  int(model["max_input_chars_per_word"].Int()),
		lowerCase:     normalizer.Get("lowercase").Bool(),
	}
	w.stripAccents = w.lowerCase
	if strip := normalizer.Get("strip_accents"); strip.IsBool() {
		w.stripAccents = strip.Bool()
	}
	prefix := model["continuing_subword_prefix"].Str
	for piece, token := range model["vocab"].ForEach {
		if rest, ok := strings.CutPrefix(piece.Str, prefix); ok {
			w.continuations[rest] = int32(token.Int())
		} else {
			w.starts[piece.Str] = int32(token.Int())
		}
	}
	var ok bool
	if w.unknownToken, ok = w.starts[model["unk_token"].Str]; !ok {
		return nil, errors.New("its vocabulary has no token for unknown words")
	}
	return w, nil
}

func (w *wordPiece) unknown() int32 { return w.unknownToken }

// words splits at spaces, and makes a word of each punctuation mark and Chinese character.
func (w *wordPiece) words(text string) iter.Seq[string] {
	if w.stripAccents {
		text = norm.NFD.String(text)
	}
	var spaced strings.Builder
	for _, r := range text {
		if w.lowerCase {
			r = unicode.ToLower(r)
		}
		switch {
		case isInvisible(r), w.stripAccents && unicode.Is(unicode.Mn, r):
		case isPunctuation(r), unicode.Is(ideographs, r):
			spaced.WriteString(" " + string(r) + " ")
		default:
			spaced.WriteRune(r)
		}
	}
	return strings.FieldsSeq(spaced.String())
}

func isInvisible(r rune) bool {
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) && r != '\t' && r != '\n' && r != '\r'
}

func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

// ideographs are the characters that the reference tokenizer takes for Chinese.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{{Lo: 0x3400, Hi: 0x4DBF, Stride: 1}, {Lo: 0x4E00, Hi: 0x9FFF, Stride: 1}, {Lo: 0xF900, Hi: 0xFAFF, Stride: 1}},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1},
		{Lo: 0x2A700, Hi: 0x2B81F, Stride: 1},
		{Lo: 0x2B920, Hi: 0x2CEAF, Stride: 1},
		{Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}

// appendTokens gives one unknown token for a word that is too long, or of which any part is unknown.
func (w *wordPiece) appendTokens(tokens []int32, word string) []int32 {
	if utf8.RuneCountInString(word) > w.maxWordRunes {
		return append(tokens, w.unknownToken)
	}
	before := len(tokens)
	for pieces := w.starts; word != ""; pieces = w.continuations {
		token, length := longestPrefix(pieces, word)
		if length == 0 {
			return append(tokens[:before], w.unknownToken)
		}
		tokens, word = append(tokens, token), word[length:]
	}
	return tokens
}

// longestPrefix returns the longest piece that starts word, and its length in bytes, which is 0 if there is none.
func longestPrefix(pieces map[string]int32, word string) (token int32, length int) {
	for length = len(word); length > 0; length-- {
		if token, ok := pieces[word[:length]]; ok {
			return token, length
		}
	}
	return 0, 0
}
