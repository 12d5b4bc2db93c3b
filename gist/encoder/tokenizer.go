package encoder

import (
	"encoding/json"
	"errors"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// maxTextBytes is how much of a text is looked at. It is far more than [MaxTokens] tokens of real text take.
const maxTextBytes = 64 * MaxTokens

// A tokenizer gives the same tokens as Hugging Face's does from the same
// tokenizer.json, except that a marker such as [SEP] in a text is just text.
type tokenizer struct {
	vocabulary
	first, last int32 // the markers around every text
}

// A vocabulary is one of the two ways to split text into tokens.
type vocabulary interface {
	// words normalises a text and yields the runs that no token crosses.
	words(text string) iter.Seq[string]
	// appendTokens appends the tokens of a word.
	appendTokens(tokens []int32, word string) []int32
	// unknown returns the token that stands for what the vocabulary lacks.
	unknown() int32
}

// parseTokenizer reads a tokenizer.json. It uses gjson because the file can have 250,000 entries.
func parseTokenizer(data []byte) (*tokenizer, error) {
	if !json.Valid(data) {
		return nil, errors.New("it is not valid JSON")
	}
	parts := gjson.ParseBytes(data).Map()
	model, normalizer, template := parts["model"].Map(), parts["normalizer"], parts["post_processor"]

	var t tokenizer
	var err error
	switch normalizer.Get("type").Str + " " + model["type"].Str {
	case "BertNormalizer WordPiece":
		t.vocabulary, err = parseWordPiece(model, normalizer)
	case "Precompiled Unigram":
		t.vocabulary, err = parseUnigram(model, normalizer)
	default:
		err = errors.New("only BERT's WordPiece and SentencePiece's Unigram tokenizers are supported")
	}
	if err != nil {
		return nil, err
	}
	markers, names := template.Get("special_tokens").Map(), template.Get("single.#.SpecialToken.id").Array()
	if len(names) != 2 {
		return nil, errors.New("it does not put one marker before a text and one after")
	}
	t.first, t.last = int32(markers[names[0].Str].Get("ids.0").Int()), int32(markers[names[1].Str].Get("ids.0").Int())
	return &t, nil
}

// tokens returns at most [MaxTokens] tokens for text, with the markers.
func (t *tokenizer) tokens(text string) []int32 {
	tokens := []int32{t.first}
	for word := range t.words(opening(text)) {
		if tokens = t.appendTokens(tokens, word); len(tokens) >= MaxTokens-1 {
			tokens = tokens[:MaxTokens-1]
			break
		}
	}
	return append(tokens, t.last)
}

// opening returns the part of a text that is looked at, as valid UTF-8.
func opening(text string) string {
	if len(text) > maxTextBytes {
		text = strings.TrimSpace(text)
	}
	return strings.ToValidUTF8(text[:min(len(text), maxTextBytes)], "")
}
