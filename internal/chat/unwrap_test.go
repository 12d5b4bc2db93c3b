package chat

import "testing"

func TestFormsOfToolCall(t *testing.T) {
	for _, args := range []string{
		`{"id":"openclaw:core:read","args":{"path":"a"}}`,
		`{"toolId":" read ","input":{"path":"a"}}`,
		`{"name":"read","args":{},"path":"a"}`,
		`{"id":"read","args.path":"a","args":{"limit":1}}`,
		`{"args":{"id":"read","args":{"path":"a"}}}`,
		`{"input":{"id":"read","path":"a"}}`,
	} {
		if a := ActionsOf("tool_call", args)[0]; a.Op != Read || a.Path != "a" {
			t.Errorf("%s gives %+v, want a read of a", args, a)
		}
	}
}

func TestBrowserPrefersTargetURL(t *testing.T) {
	if a := ActionsOf("browser", `{"action":"open","url":"b","targetUrl":"a"}`)[0]; a.Target != "a" {
		t.Errorf("the target is %q, want a", a.Target)
	}
}
