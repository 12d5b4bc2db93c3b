package tombstone

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"compressor/internal/chat"
)

func phrase(text string) List { return List{{Since: 10, Until: 20, Phrase: Fingerprint(text)}} }

func TestAPhraseIsErasedHoweverItIsWritten(t *testing.T) {
	for _, test := range []struct{ phrase, text, want string }{
		{"blue door", "the Blue\r\n\t DOOR, a blue door", "the [forgotten], a [forgotten]"},
		{"blue door", "blue doo", "blue doo"},
		{"杭州", "在杭州机房", "在[forgotten]机房"},
		{"ΟΔΟΣ", "η οδος μου", "η [forgotten] μου"},
		{"i", "İ\xffi", "[forgotten]\xff[forgotten]"},
		{"aa", "aaaaa", "[forgotten][forgotten]a"},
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
	if a, b := Fingerprint("blue door"), Fingerprint("blue door"); bytes.Equal(a, b) || bytes.Contains(a, []byte("blue")) || Fingerprint(" \n") != nil {
		t.Errorf("the fingerprints are %x and %x", a, b)
	}
}

func TestMessage(t *testing.T) {
	message := func(origin chat.Origin, text, args string) chat.Message {
		return chat.Message{ID: "e1", Time: 15, Tokens: 9, Origin: origin, Text: text, Calls: []chat.Call{{ID: "c1", Name: "dial", Args: args}}}
	}
	said := message(chat.Model, "Dial 5550123.", `{"n": 5550123, "note": "say \"555\u0030123\"", "x": 1}`)
	for name, test := range map[string]struct {
		list List
		want chat.Message
	}{
		"phrase":         {phrase("5550123"), message(chat.Model, "Dial [forgotten].", `{"n": "[forgotten]", "note": "say \"[forgotten]\"", "x": 1}`)},
		"another phrase": {phrase("other"), said},
		"time":           {List{{Since: 15, Until: 16}}, message(chat.Noise, "", "{}")},
		"another time":   {List{{Until: 15}}, said},
	} {
		got := said
		if changed := test.list.Message(&got); changed == cmp.Equal(said, test.want) || !cmp.Equal(got, test.want) {
			t.Errorf("%s: changed: %t, diff (-want +got):\n%s", name, changed, cmp.Diff(test.want, got))
		}
	}
}

func FuzzErase(f *testing.F) {
	f.Add("a ", "Blue  door", "é")
	f.Fuzz(func(t *testing.T, before, secret, after string) {
		secret = strings.ToValidUTF8(secret, "")
		text := strings.ToValidUTF8(before, "") + secret + strings.ToValidUTF8(after, "")
		if strings.TrimSpace(secret) == "" || strings.Contains(text, Mark) {
			return
		}
		l := phrase(secret)
		got := l.Text(10, text)
		if !strings.Contains(got, Mark) || l.Text(10, got) != got {
			t.Errorf("%q less %q = %q", text, secret, got)
		}
	})
}
