package chat

import (
	"strings"
	"testing"
	"unicode/utf8"

	"compressor/internal/tokens"
)

const answer = `{"role":"assistant","content":[{"type":"thinking","thinking":"Hm."},{"type":"text","text":"Reading."},
	{"type":"toolCall","id":"c","name":"read","arguments":{"path":"a\"b.go","n":[1,"x"]}},{"type":"image"}]}`

func TestOriginAndText(t *testing.T) {
	const user, assistant = `"role":"user","content":`, `"role":"assistant","content":`
	for _, c := range []struct {
		fields string
		origin Origin
		text   string
	}{
		{user + `"[Mon 2026-03-02 09:00 UTC] hi\n<system-reminder>x</system-reminder>"`, Owner, "hi"},
		{user + `"[RANKED]\n> old\n[END]\n\nhi"`, Owner, "hi"},
		{user + `"Sender: ⟦openclaw:ctx⟧\nx\n\nhi","__openclaw":{"senderIsOwner":false}`, Guest, "hi"},
		{user + `"hi","provenance":{"kind":"inter_session"}`, Program, "hi"},
		{user + `"<note>done</note>"`, Program, "<note>done</note>"},
		{user + `"<b>this</b> is bold"`, Owner, "<b>this</b> is bold"},
		{user + `"/status"`, Noise, "/status"},
		{user + `"/tmp is full"`, Owner, "/tmp is full"},
		{user + `"[OpenClaw heartbeat poll]"`, Noise, "[OpenClaw heartbeat poll]"},
		{assistant + `"HEARTBEAT_OK"`, Noise, "HEARTBEAT_OK"},
		{assistant + `"The disk is full."`, Model, "The disk is full."},
		{assistant + `[],"stopReason":"error"`, Noise, ""},
		{`"role":"toolResult","content":" \ud800\u0041\r\n"`, Tool, " \uFFFDA\r\n"},
	} {
		m, err := Parse("", "{"+c.fields+"}")
		if err != nil || m.Origin != c.origin || m.Text != c.text {
			t.Errorf("Parse(%s) = %d %q, %v; want %d %q", c.fields, m.Origin, m.Text, err, c.origin, c.text)
		}
	}
}

func TestTokensCoverAllThatIsSent(t *testing.T) {
	want := Framing + tokens.Count("Hm.\nReading.\nread\na\"b.go\nx\n") + imageTokens
	if m, err := Parse("", answer); err != nil || m.Tokens != want {
		t.Errorf("Tokens = %d, %v; want %d", m.Tokens, err, want)
	}
}

func TestParseRefuses(t *testing.T) {
	for _, source := range []string{"", "[]", `{"role":"user"`, `{"a":` + strings.Repeat("[", 1<<20)} {
		if _, err := Parse("", source); err == nil {
			t.Errorf("Parse(%.20q) gave no error", source)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(answer)
	f.Fuzz(func(t *testing.T, source string) {
		if m, _ := Parse("", source); !utf8.ValidString(m.Text + Typed(source)) {
			t.Errorf("%q gives invalid text", source)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		if _, err := Parse("", answer); err != nil {
			b.Fatal(err)
		}
	}
}
