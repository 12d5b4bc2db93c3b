package graph

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"compressor/internal/chat"
	"compressor/internal/text"
	"compressor/internal/worth"
)

// A Statement is the unit that a checkpoint quotes: a person's whole short
// message, or a sentence or list item of any other.
type Statement struct {
	Extent
	Form Form
	// Label is set only on a person's own short message, where the score is nearly certain.
	Label worth.Kind
	// The parts of [worth.Score].
	Keep, Rule, Ban Chance
}

// A Form is the place of a statement in its passage.
type Form uint8

// The forms.
const (
	Whole    Form = iota // all of a short passage
	Sentence             // of running text
	Item                 // a line of a list or table
	Numbered             // a line of a list or table that has a number or letter to choose it by
	Heading              // a heading, or a line that leads into what follows
	Code                 // a line in a fenced block
)

// A Chance is a probability in a byte.
type Chance uint8

func chanceOf(p float32) Chance { return Chance(p*255 + 0.5) }

// Float returns the probability, from 0 to 1.
func (c Chance) Float() float32 { return float32(c) / 255 }

const (
	// maxStatements bounds those of one passage. Of a longer one, the best are kept.
	maxStatements = 400
	// maxStatementBytes is where a sentence without end is cut off.
	maxStatementBytes = 600
	// maxItemBytes is the length up to which a list item is not cut into sentences.
	maxItemBytes = 240
	// Of a short message, so many sentences of at least so many bytes are also scored alone.
	maxScoredSentences, shortestScored = 8, 30
)

// statementsOf finds and scores the statements of a passage, given its sentences.
func statementsOf(p chat.Passage, sentences []stretch) []Statement {
	if len(sentences) == 0 {
		return nil
	}
	score, byPerson := worth.OfAssistant, p.Origin.Person() || p.Origin == chat.Relayed
	if byPerson {
		score = worth.OfPerson
	}
	statement := func(at stretch, form Form) Statement {
		words := p.Text[at.start:at.end]
		s := score(words)
		out := Statement{
			Extent: Extent{Start: int32(at.start), End: int32(at.end)}, Form: form,
			Keep: chanceOf(s.Keep), Rule: chanceOf(s.Rule), Ban: chanceOf(s.Ban),
		}
		if form == Whole && p.Origin.Person() && !mayBeOthers(words) {
			out.Label = s.Label
		}
		return out
	}
	if byPerson && IsShort(p.Text) {
		whole := statement(stretch{sentences[0].start, sentences[len(sentences)-1].end}, Whole)
		// A wish that is mentioned in passing is drowned by the request around it.
		for _, at := range sentences[:min(len(sentences), maxScoredSentences)] {
			if len(sentences) > 1 && at.end-at.start >= shortestScored {
				part := statement(at, Sentence)
				whole.Keep, whole.Rule = max(whole.Keep, part.Keep), max(whole.Rule, part.Rule)
			}
		}
		return []Statement{whole}
	}

	var all []Statement
	for at, form := range forms(p.Text, sentences) {
		at.end = at.start + len(text.Clip(p.Text[at.start:at.end], maxStatementBytes))
		all = append(all, statement(at, form))
	}
	if len(all) > maxStatements {
		slices.SortStableFunc(all, func(a, b Statement) int { return cmp.Compare(b.Keep, a.Keep) })
		all = all[:maxStatements]
		slices.SortFunc(all, func(a, b Statement) int { return cmp.Compare(a.Start, b.Start) })
	}
	return all
}

// StatementsIn fetches a tool's result, and finds the statements in its first limit bytes.
func (g *Graph) StatementsIn(result, limit int) []Statement {
	whole := Extent{Message: int32(result), Origin: chat.Tool}
	p := g.Passage(whole)
	if p.Text = text.Clip(p.Text, limit); p.Origin != chat.Tool {
		return nil
	}
	all := statementsOf(p, sentencesOf(p.Text))
	for i := range all {
		all[i].Message, all[i].Origin = whole.Message, whole.Origin
	}
	return all
}

// isProse reports whether the start of s is mostly sentences, as a ticket or a
// page is, and as code, logs and listings are not.
func isProse(s string) bool {
	const sample, shortest, fewestWords = 3000, 300, 6 // bytes, bytes, words in a line
	s = s[:min(len(s), sample)]
	inSentences := 0
	for line := range strings.Lines(s) {
		line = strings.TrimSpace(line)
		letters, spaces := 0, strings.Count(line, " ")
		for i := range len(line) {
			if line[i]|0x20-'a' < 26 || line[i] >= utf8.RuneSelf {
				letters++
			}
		}
		isComment := strings.HasPrefix(line, "/") || strings.HasPrefix(line, "+")
		hasWords := spaces >= fewestWords-1 || letters > 3*fewestWords && utf8.RuneCountInString(line) < len(line)/2
		if hasWords && !isComment && 10*(letters+spaces) >= 9*len(line) && 3*spaces < len(line) {
			inSentences += len(line)
		}
	}
	return len(s) >= shortest && 5*inSentences >= 2*len(s)
}

// mayBeOthers reports whether the layout of a message suggests that part of it
// was pasted, or that it asks something. Either would make a label doubtful.
func mayBeOthers(s string) bool {
	return strings.Contains(s, "\n\n") || strings.Contains(s, ":\n") || text.IsQuestion(s)
}

var (
	numberedLine = regexp.MustCompile(`^[-#*|\s]*(?:\(?\d{1,2}[.):]\D|\(?[A-Za-z]\)|[A-H][.:]\W|(?:Option|Step|Phase) \w{1,2}\b)`)
	itemLine     = regexp.MustCompile(`^(?:[-*+•✅❌☐☑] |\|)`)
)

// forms yields the statements of a long passage. A list item stays in one piece,
// and lines without a word, such as a fence or a table's rule, are left out.
func forms(s string, sentences []stretch) func(yield func(stretch, Form) bool) {
	return func(yield func(stretch, Form) bool) {
		fenced := false
		for len(sentences) > 0 {
			n := 1 // the sentences of this line
			for n < len(sentences) && !strings.Contains(s[sentences[n-1].end:sentences[n].start], "\n") {
				n++
			}
			parts, whole := sentences[:n], stretch{sentences[0].start, sentences[n-1].end}
			sentences = sentences[n:]
			line := s[whole.start:whole.end]
			if strings.HasPrefix(line, "```") {
				fenced = !fenced
				continue
			} else if strings.Trim(line, "-=|:*_#` ") == "" {
				continue
			}
			form := formOf(line, fenced)
			if form != Sentence && len(line) <= maxItemBytes {
				parts = []stretch{whole}
			}
			for _, part := range parts {
				if !yield(part, form) {
					return
				}
				if form != Code {
					form = Sentence
				}
			}
		}
	}
}

func formOf(line string, fenced bool) Form {
	const longestHeading = 60 // bytes
	head := line[:min(len(line), 20)] + " "
	switch {
	case fenced:
		return Code
	case numberedLine.MatchString(head):
		return Numbered
	case itemLine.MatchString(head):
		return Item
	case line[0] == '#', len(line) <= longestHeading && strings.HasPrefix(line, "**") && strings.HasSuffix(strings.TrimSuffix(line, ":"), "**"):
		return Heading
	}
	return Sentence
}
