package rank

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"compressor/internal/chat"
)

func TestLanguages(t *testing.T) {
	cases := []struct{ said, asked string }{
		{"I booked two kayaks for the lake.", "What about the kayak booking?"},
		{"The bug is in refreshSession, in src/auth.ts.", "Where do we refresh the session?"},
		{"我把备用钥匙放在花盆下面了。", "备用钥匙在哪里？"},
		{"会議室の暗証番号は4821です。", "暗証番号は何でしたか？"},
		{"여권은 서랍에 넣어 두었어요.", "여권이 어디 있지?"},
		{"Reservé las habitaciones en Córdoba.", "¿Qué pasó en cordoba?"},
		{"Die Schlüssel liegen in der Gartenstraße.", "Was ist in der GARTENSTRASSE?"},
	}
	s := newScript()
	var spans []int
	for _, c := range cases {
		spans = append(spans, s.user(c.said))
		s.apart()
	}
	for i, c := range cases {
		if hits := s.ask(c.asked); len(hits) == 0 || hits[0].Span != spans[i] {
			t.Errorf("%q did not find %q first: %v", c.asked, c.said, hits)
		}
	}
}

func TestNothingForSmallTalkOrANewSubject(t *testing.T) {
	s := newScript()
	prompts := []string{"thanks", "Go on.", "ok, sounds good", "谢谢", "ありがとうございます", "감사합니다", "gracias", "Danke, weiter"}
	for _, p := range prompts {
		s.user(p)
		s.answer("The kiln fires at 1240 degrees.")
	}
	for _, p := range append(prompts, "", "How do volcanoes form?") {
		if hits := s.ask(p); len(hits) > 0 {
			t.Errorf("%q found %v", p, hits)
		}
	}
}

// Each signal must put one span above another, and must be what does so.
func TestSignals(t *testing.T) {
	twice := func(s *script, first, second func() int) (int, int) {
		a := first()
		s.apart()
		return a, second()
	}
	says := func(s *script, text string) func() int { return func() int { return s.user(text) } }
	for _, c := range []struct {
		name, prompt string
		play         func(*script) (better, worse int)
		off          func(*Weights)
	}{
		{"length", "kiln?", func(s *script) (int, int) {
			const others = "pond gate shed barn hedge orchard meadow fence stable cart plough trough"
			s.user("kiln " + others)
			s.apart()
			return twice(s, says(s, "kiln"), says(s, "kiln "+others))
		}, func(w *Weights) { w.Length = 0 }},
		{"echo", "Friday workshop?", func(s *script) (int, int) {
			s.user("The workshop on Friday is raku.")
			s.apart()
			a := s.user("Raku costs 40.")
			return a, s.user("Tea costs 3.")
		}, func(w *Weights) { w.Echo = 0 }},
		{"speaker", "Where does Ana live?", func(s *script) (int, int) {
			for range regular {
				s.guest("Ana", "Morning all.")
			}
			return twice(s, func() int { return s.guest("Ana", "I live in Porto.") }, func() int { return s.guest("Bo", "I live in Oslo.") })
		}, func(w *Weights) { w.Speaker = 1 }},
		{"origin", "kiln glaze cone?", func(s *script) (int, int) {
			s.user("kiln glaze cone")
			s.apart()
			return twice(s, says(s, "kiln"), func() int { return s.answer("kiln") })
		}, func(w *Weights) { w.Model = 1 }},
		{"framing", "Did I mention a kiln?", func(s *script) (int, int) {
			return twice(s, says(s, "kiln"), says(s, "mention"))
		}, func(w *Weights) { w.Frame = 1 }},
		{"aside", "The pond froze. Where is the kiln?", func(s *script) (int, int) {
			return twice(s, says(s, "kiln"), says(s, "pond"))
		}, func(w *Weights) { w.Aside = 1 }},
		{"runs", "kiln basically?", func(s *script) (int, int) {
			a := s.user("kiln")
			s.user("kiln")
			s.apart()
			b, _ := twice(s, says(s, "basically"), says(s, "basically"))
			return a, b
		}, func(w *Weights) { w.Topic = 0 }},
		{"news", "kiln?", func(s *script) (int, int) {
			return twice(s, says(s, "The kiln cracked."), says(s, "The kiln cracked."))
		}, func(w *Weights) { w.News = 0 }},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScript()
			s.apart()
			better, worse := c.play(s)
			s.apart()
			lead := func() float32 {
				hits := s.ask(c.prompt)
				a, b := hit(hits, better).Score, hit(hits, worse).Score
				return (a - b) / max(a, b, 1e-9)
			}
			with := lead()
			c.off(&s.Weights)
			if without := lead(); with <= 0 || without > with-0.01 {
				t.Errorf("the better span leads by %.2f, and by %.2f without the signal", with, without)
			}
		})
	}
}

func TestTheAssistantAndToolsAreFoundWhenAskedFor(t *testing.T) {
	s := newScript()
	s.user("My glaze keeps running.")
	deep := 1 + s.answer(strings.Repeat("Nothing much is of note. ", 30)+"Add bentonite to the glaze.")
	s.apart()
	tool := s.add(chat.Message{Role: chat.ToolResult, Origin: chat.Tool, Text: "glaze pool listening on port 6379"})
	s.apart()
	for prompt, want := range map[string]int{"What did you say about bentonite in the glaze?": deep, "Which port was the glaze pool on?": tool} {
		if hits := s.ask(prompt); hits[0].Span != want {
			t.Errorf("%q found %v first, want span %d", prompt, hits[0], want)
		}
	}
}

func TestAFollowUpBorrows(t *testing.T) {
	s := newScript()
	span := s.user("The second kiln is electric.")
	s.apart()
	for prompt, want := range map[string]bool{"and the other one?": true, "thanks": false, "How do tall volcanoes form?": false} {
		hits := s.Search(Query{Text: prompt, Earlier: "What fuels the kiln?", End: len(s.g.Messages)})
		if got := hit(hits, span).Score > 0; got != want {
			t.Errorf("%q borrows: %v, want %v", prompt, got, want)
		}
	}
}

func TestTimeWordsAreInTheUsersZone(t *testing.T) {
	s := newScript()
	early := s.user("I ate soup.")
	s.now = s.now.Add(11 * time.Hour) // past midnight in the east
	late := s.user("I ate rice.")
	now := time.Date(2026, 3, 4, 3, 0, 0, 0, time.UTC)
	hits := s.Search(Query{Text: "What happened yesterday?", End: 2, Now: now.In(time.FixedZone("east", 9*3600))})
	if len(hits) != 1 || hits[0].Span != late {
		t.Errorf("in the east: %v, want only span %d", hits, late)
	}
	hits = s.Search(Query{Text: "What happened yesterday?", End: 2, Now: now.In(time.FixedZone("west", -8*3600))})
	if hit(hits, early).Parts.Date == 0 || hit(hits, late).Parts.Date == 0 {
		t.Errorf("in the west: %v, want both spans", hits)
	}
}

func TestScores(t *testing.T) {
	s := newScript()
	s.apart()
	full := s.user("The kiln cracked.")
	s.answer("Which kiln, the raku one?")
	s.user("Always fire raku outdoors.")
	s.apart()
	hidden := s.user("The kiln cracked again.")
	q := Query{Text: "Has the kiln cracked?", End: len(s.g.Messages) - 1, Now: s.now}
	hits := s.Search(q)
	if words := hit(hits, full).Parts.Words; words < 1 || words > 1.5 || hit(hits, hidden).Score > 0 {
		t.Errorf("a short, full match has %v, want a little over 1, and a hidden span %v", words, hit(hits, hidden))
	}
	for i, h := range hits {
		p := h.Parts
		want := (p.Words + p.Meaning + p.Neighbours + p.Echo + p.Date) * p.Speaker * p.Time * p.Origin * p.Place * p.News
		if math.Abs(float64(h.Score-want)) > 1e-5 || i > 0 && h.Score > hits[i-1].Score {
			t.Errorf("hit %d scores %v, out of order or unlike its parts: %v", i, h.Score, p)
		}
	}
	if again := s.Search(q); !slices.Equal(hits, again) {
		t.Errorf("a second search gave %v, want %v", again, hits)
	}
	q.Only = func(span int) bool { return span == full+1 }
	if hits := s.Search(q); len(hits) != 1 || hits[0].Span != full+1 {
		t.Errorf("with one span admitted: %v", hits)
	}
}
