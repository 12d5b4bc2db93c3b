package gist

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"maps"
	"slices"
	"testing"

	"compressor/gist/encoder"
	"compressor/graph"
	"compressor/internal/chat"
)

// A shelf holds vectors of one tag in memory, and records the order in which they came.
type shelf struct {
	data   map[int][]byte
	stored []int
}

func (s *shelf) StoredVectors(string) iter.Seq2[int, []byte] { return maps.All(s.data) }

func (s *shelf) StoreVectors(message int, _ string, data []byte) error {
	s.data[message], s.stored = data, append(s.stored, message)
	return nil
}

func openModel(tb testing.TB, name string) *Model {
	tb.Helper()
	m := NewModel(name, slog.New(slog.DiscardHandler))
	if m.ready(); errors.Is(m.failure, encoder.ErrMissing) {
		tb.Skip("the model is not installed: run `make models`")
	}
	tb.Cleanup(func() { _ = m.Close() })
	return m
}

// chatOf returns the graph of a person's messages, each with an answer.
func chatOf(said ...string) *graph.Graph {
	var messages []chat.Message
	for _, words := range said {
		messages = append(messages, chat.Message{Role: chat.User, Origin: chat.Owner, Text: words}, chat.Message{Role: chat.Assistant, Origin: chat.Model, Text: "OK."})
	}
	return graph.Of(messages, graph.Options{})
}

func encoded(tb testing.TB, m *Model, g *graph.Graph, s *shelf) *Vectors {
	tb.Helper()
	v := m.Vectors(g, s)
	if err := m.CatchUp(tb.Context(), func(_ context.Context, fn func(*Vectors) error) error { return fn(v) }, func(int) {}); err != nil {
		tb.Fatal(err)
	}
	return v
}

func newShelf() *shelf { return &shelf{data: map[int][]byte{}} }

func TestPeopleAreEncodedFirstAndOnce(t *testing.T) {
	m, g, s := openModel(t, encoder.English), chatOf("The roof leaks.", "The cat is ill.", "The bus was late."), newShelf()
	encoded(t, m, g, s)
	s.data[2] = s.data[2][:100] // damaged
	encoded(t, m, g, s)
	if want := []int{4, 2, 0, 5, 3, 1, 2}; !slices.Equal(s.stored, want) {
		t.Errorf("messages were encoded in the order %v, want %v", s.stored, want)
	}
}

func TestVectorsOfARewrittenSessionAreNotStored(t *testing.T) {
	m, before, after := openModel(t, encoder.English), newShelf(), newShelf()
	v := m.Vectors(chatOf("The safe's code is in the piano."), before)
	_, err := m.encodeBatch(t.Context(), func(_ context.Context, fn func(*Vectors) error) error {
		defer func() { v = m.Vectors(chatOf("The safe's code is [forgotten]."), after) }()
		return fn(v)
	})
	if err != nil || len(before.stored)+len(after.stored) > 0 {
		t.Errorf("stored %v and %v, with error %v", before.stored, after.stored, err)
	}
}

func TestEachModelServesTheLanguagesThatItReads(t *testing.T) {
	for _, test := range []struct {
		model, question string
		said            []string
		found           bool
	}{
		{encoder.English, "Who is allergic to nuts?", []string{"Rafi can't have cashews or pistachios.", "The boiler is serviced in October."}, true},
		{encoder.English, "¿Quién tiene alergia?", []string{"Mi hija no puede comer cacahuetes.", "Revisan la caldera en octubre."}, false},
		{encoder.English, "谁对坚果过敏？", []string{"我女儿不能吃花生。", "锅炉每年十月检修。"}, false},
		{encoder.Multilingual, "¿Quién tiene alergia a los frutos secos?", []string{"Mi hija no puede comer cacahuetes.", "Revisan la caldera en octubre."}, true},
		{encoder.Multilingual, "谁对坚果过敏？", []string{"我女儿不能吃花生。", "锅炉每年十月检修。"}, true},
	} {
		t.Run(test.question, func(t *testing.T) {
			v := encoded(t, openModel(t, test.model), chatOf(test.said...), newShelf())
			near := v.Near(test.question)
			if found := len(near) == 1 && near[0].Span == 0; found != test.found || !found && len(near) > 0 || v.Illegible() == test.found {
				t.Errorf("%s finds %v and calls the session illegible: %v", test.model, near, v.Illegible())
			}
		})
	}
}

func TestEpisodesFollowMeaning(t *testing.T) {
	g := chatOf("The dog is limping.", "Our puppy needs a vet.", "Which kennel takes hounds?", "My mortgage is due.", "The bank raised its interest rate.")
	rows := encoded(t, openModel(t, encoder.English), g, newShelf()).Episodes(Options{Rows: 2, Ema: 0.5, SpansPerTurn: 1})
	if len(rows) != 2 || rows[1].From != 6 {
		t.Errorf("the episodes are %+v, want the second to start at message 6", rows)
	}
}

// BenchmarkLongSession reads and searches as many vectors as a session can have.
func BenchmarkLongSession(b *testing.B) {
	said := make([]string, limits[people].perSession)
	for i := range said {
		said[i] = fmt.Sprintf("The parcel is in locker %05d.", i)
	}
	m, s := openModel(b, encoder.English), newShelf()
	encoded(b, m, chatOf(said[0]), s)
	g := chatOf(said...)
	for at := range g.Messages {
		s.data[at] = s.data[at%2]
	}
	v := m.Vectors(g, s)
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			v = m.Vectors(g, s)
			v.usable()
		}
	})
	b.Run("near", func(b *testing.B) {
		for b.Loop() {
			v.Near("When is the boiler serviced?")
		}
	})
}
