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
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"compressor/internal/chat"
)

// MaxBytes is the size of the largest transcript.
const MaxBytes = 512 << 20

var (
	array   = regexp.MustCompile(`^\s*\[\s*[{\]]`)
	speaker = regexp.MustCompile(`^(?i)(user|human|assistant|system): ?`)
)

// Read returns the messages of a transcript: those on its active branch since
// its last reset. An error names the line at fault.
func Read(r io.Reader) ([]chat.Message, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())), MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read transcript: %w", err)
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the transcript is larger than %d MiB; split it", MaxBytes>>20)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	var drafts []*draft
	if strings.HasPrefix(strings.TrimSpace(text), "{") || array.MatchString(text) {
		records, err := recordsOf(text)
		if err != nil {
			return nil, err
		}
		drafts = convert(active(records))
	} else {
		drafts = plain(text)
	}
	if len(drafts) == 0 {
		return nil, errors.New(`no messages found; give JSON with roles and contents, or lines that begin with "User:" and "Assistant:"`)
	}
	messages := make([]chat.Message, len(drafts))
	for i, d := range drafts {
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

// active walks back from the last record to the start or the last reset. A
// record that names no known parent follows the one before it.
func active(records []gjson.Result) []gjson.Result {
	index, parents := map[string]int{}, make([]int, len(records))
	for i, r := range records {
		parent := r.Get("parentId")
		if r.Get("type").Str == "leaf" {
			parent = r.Get("targetId")
		}
		parents[i] = i - 1
		if at, ok := index[parent.Str]; ok && parent.Str != "" {
			parents[i] = at
		} else if parent.Raw == "null" {
			parents[i] = -1
		}
		index[r.Get("id").Str] = i
	}
	var branch []gjson.Result
	for i := len(records) - 1; i >= 0 && records[i].Get("type").Str != "reset"; i = parents[i] {
		branch = append(branch, records[i])
	}
	slices.Reverse(branch)
	return branch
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
