package rank

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"compressor/graph/graphtest"
	"compressor/internal/chat"
)

// A script plays a made-up session, a minute to a message.
type script struct {
	*Index
	now time.Time
}

func newScript() *script {
	return &script{New(graphtest.New(), nil), time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)}
}

// add returns the message's first span.
func (s *script) add(m chat.Message) int {
	s.now = s.now.Add(time.Minute)
	m.Time = s.now.UnixMilli()
	graphtest.Append(s.g, m)
	return s.g.FirstSpan(len(s.g.Messages) - 1)
}

func (s *script) user(text string) int {
	return s.add(chat.Message{Role: chat.User, Origin: chat.Owner, Text: text})
}

func (s *script) guest(name, text string) int {
	return s.add(chat.Message{Role: chat.User, Origin: chat.Guest, Sender: name, Text: text})
}

func (s *script) answer(text string) int {
	return s.add(chat.Message{Role: chat.Assistant, Origin: chat.Model, Text: text})
}

// apart plays enough idle talk that the messages around it are not neighbours.
func (s *script) apart() {
	for range reach {
		s.user("Lovely weather outside.")
		s.answer("Sunny indeed.")
	}
}

func (s *script) ask(text string) []Hit {
	return s.Search(Query{Text: text, End: len(s.g.Messages), Now: s.now})
}

// hit returns a span's hit, or the zero Hit.
func hit(hits []Hit, span int) Hit {
	for _, h := range hits {
		if h.Span == span {
			return h
		}
	}
	return Hit{}
}

// BenchmarkSearch draws words as people do: a few all the time and most rarely.
func BenchmarkSearch(b *testing.B) {
	subjects := strings.Fields(`build test deploy server cache garden invoice meeting doctor flight hotel budget
		recipe school train ticket holiday camera guitar letter contract kitchen bicycle museum`)
	for _, messages := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(messages), func(b *testing.B) {
			zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 4, 50_000)
			text := func(words int) string {
				var t strings.Builder
				for range words {
					if n := int(zipf.Uint64()); n%8 == 0 && n/8 < len(subjects) {
						t.WriteString(subjects[n/8] + " ")
					} else {
						fmt.Fprintf(&t, "%c%c%c%cx ", 'a'+n%26, 'a'+n/26%26, 'a'+n/676%26, 'a'+n/17576)
					}
				}
				return t.String()
			}
			s := newScript()
			for range messages / 2 {
				s.user(text(15))
				s.answer(text(60))
			}
			for b.Loop() {
				s.ask(text(10) + "trip?")
			}
		})
	}
}
