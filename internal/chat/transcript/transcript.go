// Package transcript reads a saved conversation.
//
// [Read] takes the JSONL of OpenClaw, pi and Claude Code, JSON or JSONL with
// roles and contents in OpenAI's or Anthropic's form, and plain text whose
// turns begin with "User:" and "Assistant:".
package transcript

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"compressor/internal/chat"
)

// MaxBytes is the size of the largest transcript.
const MaxBytes = 512 << 20

var (
	array      = regexp.MustCompile(`^\s*\[\s*[{\]]`)
	speaker    = regexp.MustCompile(`^(?i)(?:\x1b\[[\d;]*m)*(user|human|assistant|system): ?`) // a terminal's log may colour it
	objectLine = regexp.MustCompile(`(?m)^\s*\{"`)
)

// Read returns the messages of a transcript: those on its active branch since
// its last reset. An error names the line at fault.
func Read(r io.Reader) ([]chat.Message, error) {
	text, err := Text(r)
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// Text returns a saved file's text, with "\n" for every line end.
func Text(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())), MaxBytes+1))
	if err != nil {
		return "", fmt.Errorf("read transcript: %w", err)
	}
	if len(data) > MaxBytes {
		return "", fmt.Errorf("the transcript is larger than %d MiB; split it", MaxBytes>>20)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}

// Parse is [Read] for what [Text] returned.
func Parse(text string) ([]chat.Message, error) {
	var drafts []*draft
	if strings.HasPrefix(strings.TrimSpace(text), "{") || array.MatchString(text) {
		records, err := recordsOf(text)
		if err != nil {
			return nil, err
		}
		if drafts = convert(active(records)); len(drafts) == 0 && len(records) > 0 {
			return nil, whyEmpty(records)
		}
	} else if drafts = plain(text); len(drafts) == 0 && objectLine.MatchString(text) {
		return nil, errors.New("the JSON has other text before it, such as a comment or a code fence; remove that")
	}
	if len(drafts) == 0 {
		return nil, errors.New(`no messages found; give JSON with roles and contents, or lines that begin with "User:" and "Assistant:"`)
	}
	messages := make([]chat.Message, len(drafts))
	for i, d := range drafts {
		var err error
		if messages[i], err = d.parse(); err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	return messages, nil
}

// recordsOf reads a series of JSON values, each a record or a list of records.
func recordsOf(text string) ([]gjson.Result, error) {
	var records []gjson.Result
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		rest := strings.TrimLeft(text[decoder.InputOffset():], " \t\n")
		if rest == "" {
			return records, nil
		}
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			at := len(text) - len(rest)
			var syntax *json.SyntaxError
			if len(records) == 0 && errors.As(json.Unmarshal([]byte(text), &raw), &syntax) {
				at = int(syntax.Offset) - 1 // within one long document
			}
			return nil, fmt.Errorf("line %d is damaged: %w", 1+strings.Count(text[:at], "\n"), err)
		}
		value := gjson.ParseBytes(raw)
		if list := value.Get("messages"); list.IsArray() {
			value = list
		}
		records = append(records, value.Array()...)
	}
}

func plain(text string) []*draft {
	var drafts []*draft
	for line := range strings.Lines(text) {
		if label := speaker.FindStringSubmatch(line); label != nil {
			drafts = append(drafts, &draft{fields: object{"role": roleOf(label[1])}})
			line = line[len(label[0]):]
		}
		if len(drafts) > 0 {
			d := drafts[len(drafts)-1]
			d.content = append(d.content, strings.TrimRight(line, " \t\n"))
		}
	}
	for _, d := range drafts {
		for len(d.content) > 0 && d.content[len(d.content)-1] == "" {
			d.content = d.content[:len(d.content)-1]
		}
	}
	return drafts
}

func roleOf(name string) string {
	name = strings.ToLower(name)
	return cmp.Or(map[string]string{
		"human": "user", "developer": "system", "tool": "toolResult", "toolresult": "toolResult", "bashexecution": "bashExecution",
	}[name], name)
}
