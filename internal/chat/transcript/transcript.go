// Package transcript reads a saved conversation.
//
// [Read] takes JSON or JSONL of messages (convert.go, branch.go), Codex's
// rollouts (codex.go), ChatGPT's exports (chatgpt.go), and text whose turns begin
// with labels such as "User:" (plain.go). What it cannot read for certain, it
// refuses with the cause.
package transcript

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"compressor/internal/chat"
	"compressor/internal/text"
)

// MaxBytes is the size of the largest transcript.
const MaxBytes = 512 << 20

var (
	array      = regexp.MustCompile(`^\s*\[\s*[{\]]`)
	objectLine = regexp.MustCompile(`(?m)^\s*(\[\s*)?\{\s*"`)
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
	s, err := text.Read(r, MaxBytes)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(s), err
}

// Parse is [Read] for what [Text] returned.
func Parse(text string) ([]chat.Message, error) {
	read := readPlain
	if strings.HasPrefix(strings.TrimSpace(text), "{") || array.MatchString(text) {
		read = readJSON
	}
	drafts, err := read(text)
	if err != nil {
		return nil, err
	}
	if len(drafts) == 0 && objectLine.MatchString(text) {
		return nil, errors.New("the JSON has other text before it, such as a comment or a code fence; remove that")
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

func readJSON(text string) (drafts []*draft, err error) {
	records, err := recordsOf(text)
	switch {
	case err != nil:
	case slices.ContainsFunc(records, isChatGPT):
		drafts, err = readChatGPT(records)
	case slices.ContainsFunc(records, isCodex):
		drafts, err = readCodex(records)
	default:
		drafts, err = convert(active(records))
	}
	if err == nil && len(drafts) == 0 && len(records) > 0 {
		err = whyEmpty(records)
	}
	return drafts, err
}

// recordsOf reads a series of JSON values, each a record, a conversation with a
// list of records, or a list of either.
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
		for _, value := range gjson.ParseBytes(raw).Array() {
			if list := first(value, "messages", "contents", "history", "chat_messages", "conversations"); list.IsArray() && !holdsMessage(value) {
				value = list
			}
			records = append(records, value.Array()...)
		}
	}
}
