package transcript

// This file reads Codex's rollouts, which list the items of OpenAI's Responses
// API. The older layout has one item a line. The newer one wraps each as the
// payload of a "response_item", among events that repeat the items for display.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// codexContext matches what Codex itself sends in the user's role.
var codexContext = regexp.MustCompile(`^\s*(<(environment_context|user_instructions|turn_aborted|user_shell_command|skill)>|# AGENTS\.md instructions)`)

func isCodex(record gjson.Result) bool {
	kind := record.Get("type").Str
	return kind == "response_item" || strings.HasSuffix(kind, "_call") && record.Get("call_id").Exists() ||
		kind == "message" && record.Get("content.0.type").Str == "input_text"
}

func readCodex(records []gjson.Result) ([]*draft, error) {
	var (
		drafts  []*draft
		prompts []int // where each of the user's turns starts
		now     int64 // in the older layout, only the first record has a time
		tools   = map[string]string{}
	)
	for n, record := range records {
		at, err := timeOf(record)
		if err != nil {
			return nil, fmt.Errorf("record %d: %w", n+1, err)
		}
		now = cmp.Or(at, now)
		item := record
		switch payload := record.Get("payload"); {
		case record.Get("type").Str == "response_item":
			item = payload
		case payload.Get("type").Str == "thread_rolled_back":
			if kept := max(len(prompts)-int(payload.Get("num_turns").Int()), 0); kept < len(prompts) {
				drafts, prompts = drafts[:prompts[kept]], prompts[:kept]
			}
		}

		var d *draft
		switch kind, id := item.Get("type").Str, first(item, "call_id", "id").Str; {
		case item.Get("role").Exists():
			role, err := roleOf(item.Get("role").String())
			if err != nil {
				return nil, fmt.Errorf("record %d: %w", n+1, err)
			}
			d = newDraft(role, blocks(item.Get("content"))...)
			if role == user && codexContext.MatchString(item.Get("content.0.text").Str) {
				d.markInjected()
			} else if role == user {
				prompts = append(prompts, len(drafts))
			}
		case strings.HasSuffix(kind, "_call"):
			tool, arguments := codexCall(item)
			d, tools[id] = newDraft(assistant), tool
			d.call(id, tool, arguments)
		case strings.HasSuffix(kind, "_call_output"):
			d = codexResult(id, tools[id], item.Get("output"))
		default:
			continue
		}
		d.fields["timestamp"] = now
		drafts = append(drafts, d)
	}
	return drafts, nil
}

// codexCall returns a call's tool and arguments. Its several shell tools become the host's "exec".
func codexCall(item gjson.Result) (tool, arguments string) {
	tool = cmp.Or(item.Get("name").Str, strings.TrimSuffix(item.Get("type").Str, "_call"))
	arguments = first(item, "arguments", "input", "action").String()
	if !slices.Contains([]string{"shell", "shell_command", "local_shell", "exec_command", "container.exec"}, tool) {
		return tool, arguments
	}
	args := gjson.Parse(arguments)
	var words []string
	for _, word := range first(args, "command", "cmd").Array() {
		words = append(words, word.String())
	}
	if len(words) == 3 && (words[1] == "-lc" || words[1] == "-c") {
		words = words[2:]
	}
	exec := map[string]string{"command": strings.Join(words, " ")}
	if dir := args.Get("workdir").Str; dir != "" {
		exec["workdir"] = dir
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(exec) // strings always encode
	return "exec", out.String()
}

// codexResult reads a tool's output: a text, a list of blocks, or a text that is
// JSON with the output and the exit code.
func codexResult(id, tool string, output gjson.Result) *draft {
	failed := false
	if inner := gjson.Parse(output.Str); inner.Get("output").Type == gjson.String && (inner.Get("metadata").Exists() || len(inner.Map()) == 1) {
		output, failed = inner.Get("output"), inner.Get("metadata.exit_code").Int() != 0
	} else if output.IsObject() {
		output, failed = output.Get("content"), output.Get("success").Type == gjson.False
	}
	return newResult(id, tool, failed, blocks(output)...)
}
