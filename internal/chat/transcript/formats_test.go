package transcript

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"compressor/internal/chat"
)

// summary reads a file and gives each message as its origin and text, or else the error.
func summary(file string) string {
	messages, err := Read(strings.NewReader(file))
	if err != nil {
		return err.Error()
	}
	origins := map[chat.Origin]string{chat.Noise: "noise", chat.Owner: "owner", chat.Model: "model", chat.Tool: "tool", chat.Program: "program"}
	var all []string
	for _, m := range messages {
		s := origins[m.Origin] + ": " + strings.TrimSpace(m.WithCalls())
		if m.Role == chat.ToolResult {
			s += fmt.Sprintf(" (%s, failed %v)", m.Tool, m.Failed)
		}
		all = append(all, s)
	}
	return strings.Join(all, " | ")
}

func TestOneConversationInEveryForm(t *testing.T) {
	for _, file := range []string{
		"Human: Tea?\nClaude: Yes.",
		"# Chat\n\n**User:** Tea?\n\n**AI**: Yes.\n",
		"## 🧑 User\n\nTea?\n\n## Assistant\n\nYes.\n",
		"You\u00a0said:\nTea?\nChatGPT said:\nYes.",
		"[09:00] User: Tea?\n[09:01] Bot: Yes.",
		"\xff\xfeM\x00e\x00:\x00T\x00e\x00a\x00?\x00\n\x00A\x00I\x00:\x00Y\x00e\x00s\x00.\x00",
		`{"contents":[{"role":"user","parts":[{"text":"Tea?"}]},{"role":"model","parts":[{"text":"Hm.","thought":true},{"text":"Yes."}]}]}`,
		`{"role":" User ","text":"Tea?"}{"role":"AI","content":"Yes."}`,
		`[{"name":"x","chat_messages":[{"sender":"human","text":"Tea?"},{"sender":"assistant","text":"Yes."}]}]`,
		`{"isSidechain":true,"uuid":"1","parentUuid":null,"message":{"role":"user","content":"Tea?"}}
		{"isSidechain":true,"uuid":"2","parentUuid":"1","message":{"role":"assistant","content":"Yes."}}`,
	} {
		if got, want := summary(file), "owner: Tea? | model: Yes."; got != want {
			t.Errorf("%q gives %q, want %q", file, got, want)
		}
	}
}

func TestTextThatOnlyLooksLikeALabel(t *testing.T) {
	for _, answer := range []string{"So:\n```\nUser: root\n```", "Car\nModel: T\nNote: old", "Both:\nGemini: fast", "Parts\n## User\nsettings"} {
		if got, want := summary("User: Tea?\nAssistant: "+answer+"\nUser: Ta."), "owner: Tea? | model: "+answer+" | owner: Ta."; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for file, want := range map[string]string{
		"User: Tea?\nAssistant: Caf\xe9.":                     "line 2 is not UTF-8",
		"PK\x03\x04\x00\x00":                                  "archive",
		"User: Tea?\nJeeves: Yes.":                            `line 2 has the unknown speaker "Jeeves"`,
		"Bertie: Tea?\nAssistant: Yes.":                       `line 1 has the unknown speaker "Bertie"`,
		"User: Who?\nAssistant: See\nuser: root":              "line 3 is ambiguous",
		"User: It broke.\nSystem: Debian\nAssistant: Oh.":     "line 2 is ambiguous",
		"User: Code?\nAssistant: ```\nx\nUser: Ta.":           "never ends",
		`{"type":"message","message":{"content":"Tea?"}}`:     `no "role"`,
		"```\n[ {\"role\":1}]":                                "other text before it",
		`{"role":"butler","content":"Yes."}`:                  `the role "butler" is unknown`,
		`{"role":"user","body":"Tea?"}`:                       `no "content"`,
		`{"role":"user","content":"Tea?"}{"content":"Yes."}`:  `message 2: it has no "role"`,
		`{"role":"user","content":"Tea?","time":"3/4/2026"}`:  `the time "3/4/2026"`,
		`{"title":"T","mapping":{"a":{}},"current_node":"b"}`: "current_node",
	} {
		if got := summary(file); !strings.Contains(got, want) {
			t.Errorf("%q gives %q, want %q", file, got, want)
		}
	}
}

func TestTimes(t *testing.T) {
	want := time.Date(2026, 5, 4, 12, 30, 0, 0, time.UTC)
	for _, at := range []string{
		fmt.Sprint(want.Unix()), fmt.Sprintf(`"%d.0"`, want.Unix()), fmt.Sprint(want.UnixMilli()), fmt.Sprint(want.UnixMicro()),
		`"2026-05-04 12:30:00.000Z"`, `"2026-05-04T14:30:00+0200"`, `"2026-05-04 07:30:00 -05:00"`, `"2026-05-04 12:30 UTC"`,
		want.Local().Format(`"2006-01-02T15:04:05"`),
	} {
		got, err := Parse(`{"role":"user","content":"Tea?","timestamp":` + at + `}`)
		if err != nil || got[0].Time != want.UnixMilli() {
			t.Errorf("%s gives %+v, %v; want %d", at, got, err, want.UnixMilli())
		}
	}
}

func TestLastRecordOffTheRoot(t *testing.T) {
	const file = `{"uuid":"1","parentUuid":null,"message":{"role":"user","content":"Tea?"}}
		{"uuid":"2","parentUuid":"1","message":{"role":"assistant","content":"Yes."}}
		{"uuid":"3","parentUuid":%s,"message":{"role":"user","content":"Ta."}}`
	for _, parent := range []string{"null", `"1"`} {
		if got, want := summary(fmt.Sprintf(file, parent)), "owner: Tea? | model: Yes. | owner: Ta."; got != want {
			t.Errorf("with the parent %s: got %q, want %q", parent, got, want)
		}
	}
}

func TestCodex(t *testing.T) {
	items := []string{
		`{"type":"message","role":"user","content":[{"type":"input_text","text":"<environment_context>sh</environment_context>"}]}`,
		`{"type":"message","role":"user","content":[{"type":"input_text","text":"Build."}]}`,
		`{"type":"reasoning","summary":[],"content":null}`,
		`{"type":"function_call","name":"shell","call_id":"a","arguments":"{\"command\":[\"bash\",\"-lc\",\"make && ls\"]}"}`,
		`{"type":"function_call_output","call_id":"a","output":"{\"output\":\"no rule\",\"metadata\":{\"exit_code\":2}}"}`,
		`{"type":"custom_tool_call","name":"apply_patch","call_id":"b","input":"*** Begin Patch"}`,
		`{"type":"custom_tool_call_output","call_id":"b","output":"Done"}`,
	}
	const want = `program: <environment_context>sh</environment_context> | owner: Build. | model: call exec {"command":"make && ls"} | ` +
		`tool: no rule (exec, failed true) | model: call apply_patch {"input":"*** Begin Patch"} | tool: Done (apply_patch, failed false)`
	older, newer := `{"id":"s"}{"record_type":"state"}`+strings.Join(items, "\n"), `{"type":"session_meta","payload":{}}`
	for _, item := range append(items, items[1]) {
		newer += `{"type":"response_item","payload":` + item + `}{"type":"event_msg","payload":{"type":"user_message","message":"Build."}}`
	}
	newer += `{"type":"event_msg","payload":{"type":"thread_rolled_back","num_turns":1}}`
	for _, file := range []string{older, newer} {
		if got := summary(file); got != want {
			t.Errorf("%s\ngives %s\nwant  %s", file, got, want)
		}
	}
}

func TestChatGPT(t *testing.T) {
	node := func(id, parent, role, rest string) string {
		return fmt.Sprintf(`%q:{"parent":%q,"message":{"id":%[1]q,"author":{"role":%[3]q,"name":"python"},%s}}`, id, parent, role, rest)
	}
	file := `[{"create_time":2,"current_node":"e","mapping":{"a":{"message":null},` + strings.Join([]string{
		node("b", "a", "user", `"content":{"parts":["Sum?"]}`),
		node("x", "b", "assistant", `"content":{"parts":["Regenerated."]}`),
		node("c", "b", "assistant", `"recipient":"python","content":{"text":"1+1"}`),
		node("d", "c", "tool", `"content":{"text":"2"}`),
		node("e", "d", "assistant", `"recipient":"all","content":{"parts":["Two."]}`),
	}, ",") + `}},{"create_time":1,"current_node":"a","mapping":{` + node("a", "a", "user", `"content":{"parts":["Older."]}`) + `}}]`
	const want = `owner: Older. | owner: Sum? | model: call python {"input":"1+1"} | tool: 2 (python, failed false) | model: Two.`
	if got := summary(file); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
