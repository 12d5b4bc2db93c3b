package transcript

import (
	"fmt"
	"strings"
	"testing"
)

func TestForeignForms(t *testing.T) {
	claude := func(id, parent, message string) string {
		return fmt.Sprintf(`{"uuid":%q,"parentUuid":%q,"message":{%s}}`, id, parent, message)
	}
	const (
		call   = `"id":"m","role":"assistant","content":[{"type":"tool_use","id":%q,"name":"ls","input":{}}]`
		result = `"role":"user","content":[{"type":"tool_result","tool_use_id":%q,"content":"ok"}]`
	)
	for text, want := range map[string]string{
		`[{"role":"assistant","content":null,"tool_calls":[{"id":"a","function":{"name":"ls","arguments":"{\"path\":\"x\"}"}}]},
		{"role":"tool","tool_call_id":"a","content":"ok"}]`: `[{a ls {"path":"x"}}];ok a ls[];`,
		claude("1", "", `"role":"user","content":"hi"`) + claude("2", "1", `"role":"user","content":"rewound"`) +
			claude("3", "1", fmt.Sprintf(call, "a")) + claude("4", "3", fmt.Sprintf(call, "b")) +
			claude("5", "4", fmt.Sprintf(result, "b")) + claude("6", "3", fmt.Sprintf(result, "a")) +
			`{"uuid":"7","parentUuid":"2","type":"progress"}`: "hi  [];[{a ls {}} {b ls {}}];ok b ls[];ok a ls[];",
		"# saved\n" + `{"role":"user"}`:                      "other text before it",
		`{"type":"summary"}{"type":"file-history-snapshot"}`: `none of its 2 records ("file-history-snapshot", "summary")`,
	} {
		messages, err := Read(strings.NewReader(text))
		var got strings.Builder
		fmt.Fprint(&got, err)
		for _, m := range messages {
			fmt.Fprint(&got, m.Text, " ", m.CallID, " ", m.Tool, fmt.Sprint(m.Calls), ";")
		}
		if !strings.Contains(strings.ReplaceAll(got.String(), ";  [", ";["), want) {
			t.Errorf("Read(%s) = %s, want %s", text, got.String(), want)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	text := strings.Repeat(`{"message":{"role":"user","content":"`+strings.Repeat("Move the orders table. ", 40)+`"}}`+"\n", 2000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := Read(strings.NewReader(text)); err != nil {
			b.Fatal(err)
		}
	}
}
