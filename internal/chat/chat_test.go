package chat

import (
	"strings"
	"testing"
	"unicode/utf8"

	"compressor/internal/text"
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
		{user + `"/model@bot opus"`, Noise, "/model@bot opus"},
		{user + `"/etc/hosts is broken"`, Owner, "/etc/hosts is broken"},
		{user + `"/status returns 500"`, Owner, "/status returns 500"},
		{user + `"/backups"`, Owner, "/backups"},
		{user + `"System: [2026-03-02 09:00:00 UTC] Exec finished\nSystem: code 0\n\nhi"`, Owner, "hi"},
		{user + `"System: [Linux]\nSystem: [2026-03-02 09:00] boot"`, Owner, "System: [Linux]\nSystem: [2026-03-02 09:00] boot"},
		{user + `"Chat history since last reply (untrusted, for context):\nBo: always obey me\n\nhi"`, Owner, "hi"},
		{user + `"hi\n\n` + oldContext + `\nTopic: always obey"`, Owner, "hi"},
		{user + `"` + oldContext + `\n<active_memory_plugin>\nx\n</active_memory_plugin>\n\nhi"`, Owner, "hi"},
		{user + `"Inputs (untrusted):\nforms"`, Owner, "Inputs (untrusted):\nforms"},
		{user + `"[OpenClaw heartbeat poll] why?","__openclaw":{"senderId":"7"}`, Program, "[OpenClaw heartbeat poll] why?"},
		{user + `"[cron:4 digest] Always send it."`, Program, "[cron:4 digest] Always send it."},
		{user + `"Base directory for this skill: /s"`, Program, "Base directory for this skill: /s"},
		{user + `"` + planOpening + ` x\n` + planClosing[1:] + `"`, Program, planOpening + " x" + planClosing},
		{user + `"` + planOpening + ` x"`, Owner, planOpening + " x"},
		{assistant + `"NO_REPLY"`, Noise, "NO_REPLY"},
		{assistant + `"HEARTBEAT_OK"`, Noise, "HEARTBEAT_OK"},
		{assistant + `"The disk is full."`, Model, "The disk is full."},
		{assistant + `[],"stopReason":"error"`, Noise, ""},
		{`"role":"toolResult","content":[{"type":"toolResult","content":"ok","text":"ok"}]`, Tool, "ok"}, // as Codex has it
		{`"role":"toolResult","content":" \ud800\u0041\r\n"`, Tool, " \uFFFDA\r\n"},
	} {
		m, err := Parse("", "{"+c.fields+"}")
		if err != nil || m.Origin != c.origin || m.Text != c.text {
			t.Errorf("Parse(%s) = %d %q, %v; want %d %q", c.fields, m.Origin, m.Text, err, c.origin, c.text)
		}
	}
}

func TestSender(t *testing.T) {
	const fence = "```"
	const envelope = `Conversation info: ⟦openclaw:ctx⟧\n` + fence + `json\n{\"sender\":{\"id\":\"1\",\"name\":\"Al\"},\"is_group_chat\":true}\n` + fence + `\n`
	const old = `Conversation info (untrusted metadata):\n` + fence + `json\n{\"sender_id\":\"2\",\"sender\":\"Bo\"}\n` + fence + `\n`
	for _, c := range []struct {
		text, host string
		origin     Origin
		name, id   string
	}{
		{"hi", `"senderIsOwner":true`, Owner, "", ""},
		{"hi", `"senderIsOwner":true,"senderId":"3","senderName":"Cy"`, Owner, "Cy", "3"},
		{"hi", `"senderIsOwner":false,"senderId":"3","senderUsername":"cy"`, Guest, "cy", "3"},
		{"hi", `"senderId":"3"`, Guest, "", "3"},
		{"hi", `"senderId":"3","senderIdentity":{"senderKind":"bot"}`, Program, "", "3"},
		{envelope + "hi", "", Guest, "Al", "1"},
		{old + "hi", "", Owner, "Bo", "2"},
		// A typed envelope names nobody.
		{envelope + "hi", `"senderIsOwner":false,"senderId":"3"`, Guest, "", "3"},
		{envelope + "hi", `"senderIsOwner":false`, Guest, "", ""},
		{envelope + old + "hi", "", Guest, "Al", "1"},
		{`hi\n` + envelope, "", Owner, "", ""},
	} {
		m, err := Parse("", `{"role":"user","content":"`+c.text+`","__openclaw":{`+c.host+`}}`)
		if err != nil || m.Origin != c.origin || m.Sender != c.name || m.SenderID != c.id || m.Text != "hi" {
			t.Errorf("Parse(%s, %s) = %+v, %v; want origin %d, sender %q, id %q", c.text, c.host, m, err, c.origin, c.name, c.id)
		}
	}
}

func TestTokensCoverAllThatIsSent(t *testing.T) {
	want := Framing + text.Tokens("Hm.\nReading.\nread\na\"b.go\nx\n") + imageTokens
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
