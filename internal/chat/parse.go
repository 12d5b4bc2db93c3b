package chat

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"compressor/internal/text"
)

// imageTokens stands for an image, whose size we never see. Providers scale
// images down to between 800 and 1,600 tokens.
const imageTokens = 1200

// Parse reads one message in the host's JSON form. It fails only for what is
// not a JSON object, and then returns a message that is Noise.
func Parse(id, source string) (Message, error) {
	m := Message{ID: id}
	source = strings.ToValidUTF8(source, "\uFFFD")
	root := gjson.Parse(source)
	if !root.IsObject() || !valid(source) {
		return m, errors.New("the message is not a JSON object")
	}
	f := fieldsOf(root)
	m.Time = f["timestamp"].Int()
	content := f["content"]
	if content.Type == gjson.Null {
		content = f["summary"]
	}
	switch role := f["role"].Str; {
	case RoleOf(role) == User:
		m.readContent(content)
		m.readUser(f)
	case RoleOf(role) == Assistant:
		m.readContent(content)
		m.readAssistant(f)
	case RoleOf(role) == ToolResult:
		m.readContent(content)
		m.Role, m.Origin = ToolResult, Tool
		m.CallID, m.Tool, m.Failed = f.text("toolCallId"), f.text("toolName"), f["isError"].Bool()
		if m.Tool == heartbeatTool {
			m.Origin, m.Heartbeat = Noise, true
		}
	case f["customType"].Str == nestedCall:
		m.readNestedCall(fieldsOf(f["details"]))
	case role == "bashExecution": // a shell command that the user ran
		m.Origin, m.Failed = Tool, f["exitCode"].Int() != 0
		m.Text = "$ " + f.text("command") + "\n" + f.text("output")
		m.Tokens = Framing + text.Tokens(m.Text)
	default:
		m.readContent(content)
		m.Text = clean(m.Text)
		if m.Text != "" && role != "system" && f["customType"].Str != "openclaw.runtime-context" {
			m.Origin = Program
		}
	}
	return m, nil
}

// valid reports whether source is JSON of bounded depth. gjson is faster, but
// only encoding/json stops descending, at 10,000 levels.
func valid(source string) bool {
	if strings.Count(source, "[")+strings.Count(source, "{") > 10_000 {
		return json.Valid([]byte(source))
	}
	return gjson.Valid(source)
}

// fields are the members of a JSON object. As in JavaScript, the last of two
// with one name wins.
type fields map[string]gjson.Result

func fieldsOf(object gjson.Result) fields {
	f := fields{}
	object.ForEach(func(key, value gjson.Result) bool {
		f[key.Str] = value
		return true
	})
	return f
}

func (f fields) text(name string) string { return textOf(f[name]) }

// first returns the first of the named members that is a string with content.
func (f fields) first(names ...string) string {
	for _, name := range names {
		if s := f.text(name); s != "" {
			return s
		}
	}
	return ""
}

// textOf returns a JSON string's value, or "" for any other type.
func textOf(v gjson.Result) string {
	// gjson swallows the escape after a lone surrogate.
	if strings.Contains(v.Str, "\uFFFD") {
		var s string
		if json.Unmarshal([]byte(v.Raw), &s) == nil {
			return s
		}
	}
	return v.Str
}

// readContent sets the text, calls, images and sizes from a string or a list of blocks.
func (m *Message) readContent(content gjson.Result) {
	var said, sent []string
	for _, block := range content.Array() {
		if !block.IsObject() {
			s := textOf(block)
			said, sent = append(said, s), append(sent, s)
			continue
		}
		f := fieldsOf(block)
		s := cmp.Or(f.text("text"), f.text("thinking"))
		sent = append(sent, s)
		switch f["type"].Str {
		case "toolCall":
			call := Call{ID: f.text("id"), Name: f.text("name"), Args: "{}"}
			args := f["arguments"]
			if args.IsObject() {
				call.Args = args.Raw
			}
			m.Calls = append(m.Calls, call)
			sent[len(sent)-1] = call.Name
			sent = appendStrings(sent, args.Raw)
		case "thinking":
			m.Thinking += text.Tokens(s)
		case "image":
			m.Images++
		default:
			if s != "" || f["type"].Str == "text" {
				said = append(said, s)
			}
		}
	}
	m.Text = strings.Join(said, "\n")
	m.Tokens = Framing + text.Tokens(strings.Join(sent, "\n")) + m.Images*imageTokens
}

// appendStrings appends the string values in valid JSON. It scans rather than
// descends, so depth costs nothing.
func appendStrings(dst []string, raw string) []string {
	for {
		start := strings.IndexByte(raw, '"')
		if start < 0 {
			return dst
		}
		value := gjson.Parse(raw[start:])
		raw = strings.TrimLeft(raw[start+len(value.Raw):], " \t\r\n")
		if !strings.HasPrefix(raw, ":") {
			dst = append(dst, textOf(value))
		}
	}
}

func (m *Message) readAssistant(f fields) {
	m.Role = Assistant
	provider, usage, stop := f.text("provider"), fieldsOf(f["usage"]), f["stopReason"].Str
	m.Model = strings.Trim(provider+"/"+f.text("model"), "/")
	m.Usage = usageOf(usage)
	m.Failed = stop == "error" || stop == "aborted"
	m.Text = strings.TrimSpace(strings.TrimPrefix(m.Text, "[[reply_to_current]]"))
	switch {
	case provider == "openclaw", m.Text == "" && len(m.Calls)+m.Images == 0:
		m.Origin = Noise
	case m.isIdle():
		m.Origin, m.Heartbeat = Noise, true
	default:
		m.Origin = Model
	}
}

func usageOf(f fields) (u Usage) {
	const dearest = 1e6 // dollars for a million tokens; more is no price
	costs := fieldsOf(f["cost"])
	read := func(name string) (tokens int, rate float32) {
		tokens = int(max(f[name].Int(), 0))
		if r := costs[name].Float() * 1e6 / float64(tokens); r > 0 && r < dearest {
			rate = float32(r)
		}
		return tokens, rate
	}
	u.Input, u.Rates.Input = read("input")
	u.CacheRead, u.Rates.CacheRead = read("cacheRead")
	u.CacheWrite, u.Rates.CacheWrite = read("cacheWrite")
	u.Output, u.Rates.Output = read("output")
	return u
}
