package graph

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"compressor/internal/chat"
	"compressor/internal/db"
)

func fullMessage() *Message {
	m := Analyze(chat.Message{
		ID: "e1", Role: chat.Assistant, Origin: chat.Model, Time: 1 << 41, Sender: "Sam", SenderID: "7", Text: "Two words. 漢字\x00",
		Calls:  []chat.Call{{ID: "c1", Name: "read", Args: `{"path":"a.go"}`}, {ID: "c2", Args: "{}"}},
		CallID: "c0", Tool: "exec", Failed: true, Images: 2, Tokens: 30, Thinking: 5, Model: "a/b",
		Usage: chat.Usage{Input: 1, CacheRead: 2, CacheWrite: 3, Output: 4},
	}, true)
	m.Saved, m.Forgotten = 9, true
	return m
}

var storedFields = cmp.Options{cmpopts.IgnoreUnexported(Graph{}, Message{}), cmpopts.EquateEmpty()}

func TestARecordKeepsEveryField(t *testing.T) {
	for _, want := range []*Message{{}, fullMessage()} {
		body, spans := encode(want)
		got, err := decode(body, string(spans))
		if diff := cmp.Diff(want, got, storedFields); err != nil || diff != "" {
			t.Errorf("error %v, diff (-want +got):\n%s", err, diff)
		}
	}
}

func FuzzDecode(f *testing.F) {
	body, spans := encode(fullMessage())
	plain, _ := db.Expand(body)
	f.Add([]byte(plain), string(spans))
	f.Add([]byte(plain[:len(plain)/2]), string(spans))
	f.Add([]byte(plain), string(spans[:len(spans)-1]))
	f.Fuzz(func(t *testing.T, plain []byte, spans string) {
		m, err := decode(db.Compress(plain), spans)
		if err != nil {
			if !db.IsDamage(err) {
				t.Errorf("decode = %v, want damage", err)
			}
			return
		}
		for _, s := range m.Spans {
			if s.Start < 0 || s.Start > s.End || int(s.End) > len(m.Text) {
				t.Errorf("the span %v lies outside a text of %d bytes", s, len(m.Text))
			}
		}
	})
}

func TestStore(t *testing.T) {
	ctx := t.Context()
	store, err := Open(ctx, db.Memory)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	save := func(head *Head, g *Graph, texts ...string) error {
		for _, text := range texts {
			g.Append(Analyze(chat.Message{ID: text, Role: chat.User, Origin: chat.Owner, Time: 1, Text: text}, true))
		}
		head.Position = len(g.Messages)
		_, err := store.Save(ctx, head, g, "")
		return err
	}
	wantStored := func(err error, head Head, g *Graph) {
		t.Helper()
		gotHead, got, loadErr := store.Load(ctx, head.ID)
		if diff := cmp.Diff(g, got, storedFields); errors.Join(err, loadErr) != nil || gotHead != head || diff != "" {
			t.Fatalf("errors %v and %v, head %+v for %+v, diff (-want +got):\n%s", err, loadErr, gotHead, head, diff)
		}
	}

	head, g, neighbour, other := Head{ID: "a", Key: "k", Cursor: "c"}, New(), Head{ID: "b"}, New()
	err = errors.Join(save(&head, g, "Never push to main."), save(&neighbour, other, "Hello."), save(&head, g, "You can push to main now."))
	if wantStored(err, head, g); len(g.Edges) != 1 || !g.Nodes[0].Ended {
		t.Fatalf("the rule was not lifted: %+v", g)
	}

	stale := head
	g = g.Before(1)
	g.Refresh(0, chat.Message{ID: "renamed", Tokens: 3})
	err = save(&head, g, "Another way.")
	if wantStored(err, head, g); g.Nodes[0].Ended {
		t.Error("the rule stays lifted by a message that is gone")
	}
	for name, h := range map[string]Head{"an older state": stale, "a session taken for new": {ID: "a"}} {
		if err := save(&h, New(), "Late."); !errors.Is(err, ErrStale) {
			t.Errorf("saving %s = %v, want ErrStale", name, err)
		}
	}
	wantStored(nil, head, g)

	wantStored(store.Delete(ctx, "a"), Head{ID: "a"}, New())
	if err := save(&head, g, "Late."); !errors.Is(err, ErrStale) {
		t.Errorf("saving a deleted session = %v, want ErrStale", err)
	}
	wantStored(store.Delete(ctx, "never stored"), neighbour, other)
}
