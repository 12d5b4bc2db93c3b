package model

import "unicode"

// maxChars is how many characters of a text are read. The rest is ignored.
const maxChars = 640

// Features holds the hashed features of one text. It is large, so that it can
// live on the stack and never grow. The zero value is ready for one call of Read.
//
// The text is first folded: lower case, every digit a zero, no apostrophes and
// single spaces, so "Don't use  v2" and "dont use v3" are the same. A token is a
// word, a punctuation mark, or one character of a script that needs no spaces.
type Features struct {
	asks    bool // there is a question mark
	quotes  bool // there is a mark that may introduce someone else's words
	inMarks bool // a quotation mark is open
	// quoted counts the words in quotation marks, and is high after any other mark that introduces words.
	quoted    int
	truncated bool // there are more than maxChars characters

	phrases   [5 * (maxChars + 1)]uint32
	spellings [2 * (maxChars + 1)]uint32
	words     [maxChars]uint32

	phraseCount, spellingCount, wordCount int

	previous uint64 // the last token
	window   uint64 // the last four folded characters, 16 bits each
}

// Phrases returns the hashes of each token and of each pair of neighbouring
// tokens. They count again, under another hash, where their place changes their
// meaning: in the opening words, and after a colon or quotation mark.
func (f *Features) Phrases() []uint32 { return f.phrases[:f.phraseCount] }

// Spellings returns the hashes of each run of two and of four characters.
// They carry what was learnt over to misspelt and inflected words.
func (f *Features) Spellings() []uint32 { return f.spellings[:f.spellingCount] }

// Words returns the hashes of the tokens that are not punctuation.
func (f *Features) Words() []uint32 { return f.words[:f.wordCount] }

// These pair up with a token to say where it stands.
const (
	textStart = iota + 1
	textEnd
	inOpening
	inQuotation
)

// openingWords is how many words count as the opening of a text.
const openingWords = 2

// Read fills f with the features of text.
func (f *Features) Read(text string) {
	f.previous, f.window = textStart, ' '
	var word uint64 // the hash of the word being read, or 0 between words
	chars := 0
	for i, r := range text {
		if chars++; chars > maxChars {
			f.truncated = true
			break
		}
		r, role := fold(r)
		if role == ignored {
			continue
		}
		f.addChar(r)
		if role == letter {
			word = join(word, uint64(r))
			continue
		}
		if word != 0 {
			f.addWord(word)
			word = 0
		}
		switch role {
		case syllable:
			f.addWord(join(0, uint64(r)))
		case mark:
			f.addToken(join(0, uint64(r)))
			f.asks = f.asks || r == '?'
			if r == '"' {
				f.quotes, f.inMarks = true, !f.inMarks
			} else if r == '>' || r == ':' && !beginsWithDigit(text[i+1:]) {
				f.quotes, f.quoted = true, maxChars
			}
		}
	}
	if word != 0 {
		f.addWord(word)
	}
	f.addChar(' ')
	f.addToken(textEnd)
}

// beginsWithDigit tells the colon of "9:30" from that of "she wrote: no".
func beginsWithDigit(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }

func (f *Features) addWord(word uint64) {
	f.words[f.wordCount] = hash(word)
	f.wordCount++
	if f.inMarks {
		f.quoted++
	}
	f.addToken(word)
}

func (f *Features) addToken(token uint64) {
	neighbours := pair(f.previous, token)
	f.addPhrase(token)
	f.addPhrase(neighbours)
	if f.wordCount <= openingWords {
		f.addPhrase(pair(inOpening, token))
		f.addPhrase(pair(inOpening, neighbours))
	}
	if f.quotes {
		f.addPhrase(pair(inQuotation, token))
	}
	f.previous = token
}

func (f *Features) addPhrase(phrase uint64) {
	f.phrases[f.phraseCount] = hash(phrase)
	f.phraseCount++
}

func (f *Features) addChar(r rune) {
	if r == ' ' && uint16(f.window) == ' ' {
		return
	}
	f.window = f.window<<16 | uint64(uint16(r))
	f.spellings[f.spellingCount] = hash(f.window)
	f.spellings[f.spellingCount+1] = hash(f.window & (1<<32 - 1))
	f.spellingCount += 2
}

// join extends a hash by one value, as FNV-1a does.
func join(h, v uint64) uint64 { return (h ^ v) * 0x100000001b3 }

// pair combines two tokens so that their order matters.
func pair(first, second uint64) uint64 { return join(first*3, second) }

// hash spreads the bits of v evenly over 32 bits.
func hash(v uint64) uint32 { return uint32((v ^ v>>29) * 0x9e3779b97f4a7c15 >> 32) }

// A role is the part that a character plays in splitting a text into tokens.
type role uint8

const (
	letter   role = iota // part of a word
	syllable             // a word by itself
	mark                 // a token by itself, but no word
	space
	ignored
)

// fold returns the form of r that features are made of, and its role.
func fold(r rune) (rune, role) {
	switch {
	case 'a' <= r && r <= 'z':
		return r, letter
	case r == ' ':
		return r, space
	}
	return foldRare(r)
}

// foldRare is the rest of fold, kept apart so that fold is inlined.
func foldRare(r rune) (rune, role) {
	if '！' <= r && r <= '～' { // the full-width forms of ASCII
		r -= '！' - '!'
	}
	switch r {
	case '\'', '’', '‘', '*', '\r', '\uFEFF':
		return r, ignored
	case '“', '”', '„', '«', '»', '「', '」':
		return '"', mark
	case '¿', '؟':
		return '?', mark
	case '\n':
		return r, mark
	}
	switch {
	case '一' <= r && r <= '鿿': // the common Han characters, sparing the search below
		return r, syllable
	case unicode.IsSpace(r):
		return ' ', space
	case unicode.IsDigit(r):
		return '0', letter
	case r >= 'ก' && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return r, syllable
	case unicode.IsLetter(r), r > unicode.MaxLatin1 && unicode.IsMark(r):
		return unicode.ToLower(r), letter
	}
	return r, mark
}
