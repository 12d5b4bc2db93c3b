package transcript

import (
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	const hi, bye = `{"role":"User","content":"hi"}`, `{"role":"assistant","content":"bye"}`
	for _, text := range []string{
		"\uFEFFUSER: hi\r\n\r\nassistant: bye",
		"\x1b[1mUser: hi\nAssistant: bye",
		hi + "\n\n" + bye,
		"[" + hi + ",\n" + bye + "]",
		bye + `{"type":"reset","id":"r"}{"id":"a","parentId":"r","message":` + hi + `}
		{"id":"b","parentId":"a","message":` + hi + `}{"id":"c","parentId":"a","message":` + bye + `}`,
		hi + `{"isSidechain":true,"message":` + hi + `}
		{"uuid":"1","message":{"id":"m","role":"assistant","content":[{"type":"tool_use","id":"c","name":"ls","input":{}}]}}
		{"uuid":"2","message":{"id":"m","role":"assistant","content":"bye"}}`,
	} {
		got, err := Read(strings.NewReader(text))
		if err != nil || len(got) != 2 || got[0].Text != "hi" || got[1].Text != "bye" {
			t.Errorf("Read(%q) = %+v, %v; want hi and bye", text, got, err)
		}
	}
	if _, err := Read(strings.NewReader(hi + "\n\n{\"role\n" + bye)); err == nil || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("error = %v, want one that names line 3", err)
	}
}

func TestTrailingSpaceCostsNothing(t *testing.T) {
	got, err := Read(strings.NewReader("User: hi\nUser: hi  \n \n\n"))
	if err != nil || len(got) != 2 || got[0].Tokens != got[1].Tokens {
		t.Errorf("Read = %+v, %v; want two messages of one size", got, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`[{"role":"assistant","tool_calls":[{"id":"c","function":{"name":"ls","arguments":"{}"}}]}]`)
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := Read(strings.NewReader(text)); (err == nil) == (len(got) == 0) {
			t.Errorf("Read(%q) = %v, %v; want messages or an error", text, got, err)
		}
	})
}
