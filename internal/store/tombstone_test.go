package store

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"compressor/graph"
	"compressor/internal/chat"
)

func phrase(text string) Tombstones {
	return Tombstones{{Since: 10, Until: 20, Phrase: fingerprintOf(text)}}
}

func TestAPhraseIsErasedHoweverItIsWritten(t *testing.T) {
	for _, test := range []struct{ phrase, text, want string }{
		{"blue door", "the Blue\r\n\t DOOR, a blue door", "the [forgotten], a [forgotten]"},
		{"blue door", "blue doo", "blue doo"},
		{"杭州", "在杭州机房", "在[forgotten]机房"},
		{"ΟΔΟΣ", "η οδος μου", "η [forgotten] μου"},
		{"i", "İ\xffi", "[forgotten]\xff[forgotten]"},
		{"ted", "Ted's note: I wanted it, Ted_2 said to teddy", "[forgotten]'s note: I wanted it, [forgotten]_2 said to teddy"},
		{"42", "142 or 42.", "142 or [forgotten]."},
		{"Kim", "我见了Kim先生", "我见了[forgotten]先生"},
		{"+44 20", "call+44 20!", "call[forgotten]!"},
		{"got", "I got [forgotten]", "I [forgotten] [forgotten]"},
	} {
		l := phrase(test.phrase)
		if got := l.Text(10, test.text); got != test.want {
			t.Errorf("%q less %q = %q, want %q", test.text, test.phrase, got, test.want)
		}
		if l.Text(9, test.text) != test.text || l.Text(20, test.text) != test.text {
			t.Errorf("%q is erased outside its time", test.phrase)
		}
	}
}

func TestAFingerprintIsSalted(t *testing.T) {
	if a, b := fingerprintOf("blue door"), fingerprintOf("blue door"); bytes.Equal(a, b) || bytes.Contains(a, []byte("blue")) || fingerprintOf(" \n") != nil {
		t.Errorf("the fingerprints are %x and %x", a, b)
	}
}

func TestMessage(t *testing.T) {
	message := func(origin chat.Origin, text, args string) chat.Message {
		return chat.Message{ID: "e1", Time: 15, Tokens: 9, Origin: origin, Text: text, Calls: []chat.Call{{ID: "c1", Name: "dial", Args: args}}}
	}
	said := message(chat.Model, "Dial 5550123.", `{"n": 5550123, "note": "say \"555\u0030123\"", "x": 1}`)
	for name, test := range map[string]struct {
		list Tombstones
		want chat.Message
	}{
		"phrase":         {phrase("5550123"), message(chat.Model, "Dial [forgotten].", `{"n": "[forgotten]", "note": "say \"[forgotten]\"", "x": 1}`)},
		"another phrase": {phrase("other"), said},
		"time":           {Tombstones{{Since: 15, Until: 16}}, message(chat.Noise, "", "{}")},
		"another time":   {Tombstones{{Until: 15}}, said},
	} {
		record := graph.Record{Message: said}
		if changed, got := test.list.erase(&record), &record.Message; changed == cmp.Equal(said, test.want) || !cmp.Equal(*got, test.want) {
			t.Errorf("%s: changed: %t, diff (-want +got):\n%s", name, changed, cmp.Diff(test.want, *got))
		}
	}
}

func FuzzErase(f *testing.F) {
	f.Add("a ", "Blue  door", "é")
	f.Fuzz(func(t *testing.T, before, secret, after string) {
		secret = strings.ToValidUTF8(secret, "")
		text := strings.ToValidUTF8(before, "") + " " + secret + " " + strings.ToValidUTF8(after, "")
		if strings.TrimSpace(secret) == "" || strings.Contains(text, ForgottenMark) {
			return
		}
		l := phrase(secret)
		got := l.Text(10, text)
		if !strings.Contains(got, ForgottenMark) || l.Text(10, got) != got {
			t.Errorf("%q less %q = %q", text, secret, got)
		}
	})
}

func TestAFingerprintOfFormat1StillMatchesInsideWords(t *testing.T) {
	old := Tombstones{{Until: 20, Phrase: fingerprintOf("5550123")[:sumEnd]}}
	if got, want := old.Text(10, "dial 005550123"), "dial 00[forgotten]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkThirtyPhrases(b *testing.B) {
	var all Tombstones
	for i := range 30 {
		all = append(all, phrase(strings.Repeat("x", i%9)+"secret word")...)
	}
	text := strings.Repeat("The quick brown fox jumps over the lazy dog. ", 22)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		all.Text(10, text)
	}
}
