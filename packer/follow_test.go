package packer

import (
	"fmt"
	"strings"
	"testing"

	"compressor/gist"
	"compressor/graph"
	"compressor/internal/rank"
	"compressor/internal/text"
)

// subjects stands in for the model. Two texts are close if each holds a word of the same group.
type subjects struct {
	g      *graph.Graph
	groups [][]string
}

func (m subjects) closeness(a, b string) float32 {
	for _, group := range m.groups {
		var inA, inB bool
		for _, word := range group {
			inA, inB = inA || strings.Contains(a, word), inB || strings.Contains(b, word)
		}
		if inA && inB {
			return 2
		}
	}
	return -1
}

func (m subjects) Near(text string) (matches []gist.Match) {
	for n, span := range m.g.Spans {
		if c := m.closeness(text, m.g.Quote(span.Extent)); c > 0 {
			matches = append(matches, gist.Match{Span: int32(n), Closeness: c})
		}
	}
	return matches
}

func (m subjects) Like(span int, among []int32) (matches []gist.Match) {
	for _, n := range among {
		matches = append(matches, gist.Match{Span: n, Closeness: m.closeness(m.g.Quote(m.g.Spans[span].Extent), m.g.Quote(m.g.Spans[n].Extent))})
	}
	return matches
}

func (s *script) search(query string) string {
	return Print(s.Search(Search{Query: query, Now: s.now, Budget: 2500, Handles: true}))
}

func TestAHitComesWithWhatItMustBeReadWith(t *testing.T) {
	for _, test := range []struct {
		name, prompt string
		said         [][]string // exchanges, which lie far apart
		groups       [][]string
		want         []string
	}{
		{
			"a later word, by a shared name", "Who has the spare key?",
			[][]string{{"the spare key is with the lodger", "OK."}, {"lodger's moved out so no. 12 has it now", "OK."}},
			nil,
			[]string{"with the lodger", "no. 12 has it now"},
		},
		{
			"a later word, by meaning", "How much sertraline am I on?",
			[][]string{{"GP put me on sertraline 50mg", "OK."}, {"doc upped me to 100", "OK."}},
			[][]string{{"GP", "doc "}},
			[]string{"50mg", "upped me to 100"},
		},
		{
			"an answer", "What is the bike shed code?",
			[][]string{{"whats the code for the bike shed?", "It's 4471."}},
			nil,
			[]string{"bike shed?", "4471"},
		},
		{
			"a choice at once", "Who is fixing the boiler?",
			[][]string{{"get quotes for the boiler", "1. Harbrook, 2,450\n2. Quillon, 1,980", "2 pls", "Booked."}},
			nil,
			[]string{"boiler", "2. Quillon", "2 pls"},
		},
		{
			"a choice by name, and its reversal", "Where are we going at Easter?",
			[][]string{{"easter ideas?", "1. Ghent\n2. Porto"}, {"we have decided on ghent", "OK."}, {"ghent is off, we'll take the other one", "OK."}},
			nil,
			[]string{"easter ideas?", "2. Porto", "decided on ghent", "the other one"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := forgetful(func(s *script) {
				for _, said := range test.said {
					for ; len(said) > 0; said = said[2:] {
						s.exchange(said[0], said[1])
					}
					s.chatter(6)
				}
			})
			if test.groups != nil {
				s.Index = rank.New(s.Graph, subjects{s.Graph, test.groups})
			}
			wantInOrder(t, s.search(test.prompt), test.want...)
			wantInOrder(t, s.block(test.prompt), test.want...)
		})
	}
}

func TestMeaningFindsWhatWordsCannot(t *testing.T) {
	s := forgetful(func(s *script) { s.exchange("Rafi can't have cashews.", "Noted.") })
	const prompt = "Pick a dessert with nuts."
	wantNone(t, s.search(prompt), "cashews")
	s.Index = rank.New(s.Graph, subjects{s.Graph, [][]string{{"cashews", "nuts"}}})
	wantInOrder(t, s.search(prompt), "cashews")
	wantInOrder(t, s.block(prompt), "cashews")
}

func TestASubjectThatNeverCameUpAddsNextToNothing(t *testing.T) {
	s := forgetful(func(s *script) {
		for i := range 40 {
			s.exchange(fmt.Sprintf("Subscription %d costs %d a month.", i, i+5), "Noted.")
		}
	})
	const prompt = "What does the kayak mooring cost per month?"
	if block := s.block(prompt); text.Tokens(block) > 200 {
		t.Errorf("the block is long:\n%s", block)
	}
	if found := s.search(prompt); found != "" && !strings.HasPrefix(found, noCloseMatch.Text) {
		t.Errorf("the search passes near misses off as matches:\n%s", found)
	}
	if found := s.search("kayak mooring"); found != "" {
		t.Errorf("the search found:\n%s", found)
	}
}

func TestASearchMayTryManyWords(t *testing.T) {
	s := newScript()
	s.exchange("The session cookie expires too early.", "I will look.")
	s.chatter(4)
	found := s.search("login auth token session cookie expires logout timeout")
	wantInOrder(t, found, "cookie expires too early")
	wantNone(t, found, noCloseMatch.Text)
}

func TestATimeAloneFindsOnlyThatTime(t *testing.T) {
	s := newScript() // it starts on Monday, 2 March
	for day := range 24 {
		s.exchange(fmt.Sprintf("Last week we talked about errand %d.", day), "So we did.")
		s.now = s.now.AddDate(0, 0, 1)
	}
	found := s.search("What did we talk about last week?")
	for day := range 24 {
		if shown, inWeek := strings.Contains(found, fmt.Sprintf("errand %d.", day)), day >= 14 && day < 21; shown != inWeek {
			t.Errorf("day %d is shown: %v, want %v, in:\n%s", day, shown, inWeek, found)
		}
	}
}

func TestALongTextOpensAtItsMatch(t *testing.T) {
	for name, separator := range map[string]string{"many lines": "\n", "one line": " "} {
		filler := strings.Repeat("Nothing of note happened here."+separator, 1000)
		whole := filler + "The valve is behind the dresser." + separator + filler
		s := newScript()
		s.exchange("Read me the log.", whole)
		var hit Line
		for _, l := range s.Search(Search{Query: "valve", Now: s.now, Budget: 2500, Handles: true}) {
			if strings.Contains(l.Text, "valve") {
				hit = l
			}
		}
		exactLine, exactPage := Search{Exact: "VALVE"}.Locate(whole)
		queryLine, queryPage := Search{Query: "where is the valve?"}.Locate(whole)
		for _, at := range [][2]int{{hit.Line, hit.Page}, {exactLine, exactPage}, {queryLine, queryPage}} {
			if !strings.Contains(text.PageOf(whole, at[0], at[1], PageBytes).Text, "valve") {
				t.Errorf("%s: line %d, page %d does not hold the match", name, at[0], at[1])
			}
		}
	}
}
