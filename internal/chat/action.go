package chat

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"compressor/internal/text"
)

// This file says what an agent's tool call does and how to read its result.
//
// Start with [ActionsOf]. It knows the tools of OpenClaw, pi and Claude Code by name,
// in any letter case. An unknown tool or malformed arguments give [OtherOp] or
// empty fields, never an error.

// Op is the kind of thing that a call does.
type Op uint8

// Ops.
const (
	OtherOp  Op = iota
	Read        // reads a file
	Create      // writes a whole file
	Edit        // replaces parts of a file
	Delete      // removes a file
	Run         // runs a command, or polls one
	Search      // searches or lists files, memory or the web
	Fetch       // gets a web page
	Recall      // our own tool
	Plan        // keeps a plan or a list of tasks
	Delegate    // hands work to another agent
)

// A Change replaces the text Old with New.
type Change struct{ Old, New string }

// An Action is what a call does to one file or target.
type Action struct {
	Op     Op
	Tool   string // the tool's name, unwrapped from tool search
	Path   string // the file, or where a Search looks
	Target string // a command, pattern, URL or query, or a short subject

	// Changes holds the replacements of an Edit, or a Create's content as one New.
	Changes []Change

	Offset  int  // the first line of a Read, from 1
	Partial bool // a Read asks for part of the file
}

// maxSubject bounds, in bytes, a Target that only describes a call.
const maxSubject = 160

// ActionsOf returns what a call does: one action, or one for each file of a patch.
func ActionsOf(name, argsJSON string) []Action {
	args := gjson.Parse(argsJSON).Map()
	if strings.EqualFold(name, "tool_call") {
		name, args = unwrapToolSearch(name, args)
	}
	first := func(keys ...string) string { return field(args, keys...) }
	a := Action{Op: opOf(name), Tool: name, Path: first("path", "file_path", "filePath", "notebook_path")}
	switch a.Op {
	case Read:
		a.Offset = max(int(args["offset"].Int()), 1)
		a.Partial = a.Offset > 1 || args["limit"].Int() > 0 || args["cursor"].Int() > 0
	case Create:
		a.Changes = []Change{{New: first("content")}}
	case Edit:
		if files := patch(name, first("input")); len(files) > 0 {
			return files
		}
		a.Changes = changes(args)
	case Run:
		a.Target = cmp.Or(first("command", "cmd", "code"), strings.TrimSpace(first("action")+" "+first("sessionId", "bash_id")))
	case Search, Recall:
		a.Target = first("pattern", "query", "handle")
	case Fetch:
		a.Target = first("targetUrl", "url", "action")
	default:
		subject := first("subject", "title", "label", "description", "task", "query", "skill", "plan", "prompt", "action")
		subject, _, _ = strings.Cut(strings.TrimSpace(subject), "\n")
		a.Target = text.Clip(subject, maxSubject)
	}
	return []Action{a}
}

func opOf(name string) Op {
	switch strings.ToLower(name) {
	case "read":
		return Read
	case "write":
		return Create
	case "edit", "multiedit", "notebookedit", "apply_patch":
		return Edit
	case "exec", "bash", "process", "bashoutput":
		return Run
	case "grep", "glob", "find", "ls", "web_search", "websearch", "x_search", "memory_search", "sessions_search":
		return Search
	case "web_fetch", "webfetch", "browser":
		return Fetch
	case "recall":
		return Recall
	case "todowrite", "todoread", "taskcreate", "taskupdate", "tasklist", "taskget", "enterplanmode", "exitplanmode",
		"update_plan", "progress_card", "get_goal", "create_goal", "update_goal":
		return Plan
	case "task", "agent", "taskoutput", "sessions_spawn", "sessions_send", "subagents", "agents_wait":
		return Delegate
	}
	return OtherOp
}

// unwrapToolSearch returns the call inside a tool_call, in each form that the host takes.
// The id is a name or "source:owner:name". The arguments are in "args" or
// "input", or beside the id, plain or as "args.path". Local models also wrap
// the whole call in "args" once more.
func unwrapToolSearch(name string, call map[string]gjson.Result) (string, map[string]gjson.Result) {
	idOf := func(m map[string]gjson.Result) string { return strings.TrimSpace(field(m, "id", "toolId", "name")) }
	nested := func(m map[string]gjson.Result) map[string]gjson.Result {
		if m["args"].Type != gjson.Null {
			return m["args"].Map()
		}
		return m["input"].Map()
	}
	if idOf(call) == "" {
		call = nested(call)
	}
	id, args := idOf(call), nested(call)
	beside := len(args) == 0
	for key, value := range call {
		if key, dotted := strings.CutPrefix(key, "args."); (dotted || beside) && !args[key].Exists() {
			args[key] = value
		}
	}
	return cmp.Or(id[strings.LastIndexByte(id, ':')+1:], name), args
}

// field returns the first of the arguments that is a string with content.
func field(args map[string]gjson.Result, keys ...string) string {
	for _, key := range keys {
		if s := args[key].Str; s != "" {
			return s
		}
	}
	return ""
}

// changes returns the replacement in args itself and those in its "edits".
func changes(args map[string]gjson.Result) []Change {
	var all []Change
	add := func(m map[string]gjson.Result) {
		c := Change{field(m, "oldText", "old_string"), field(m, "newText", "new_string", "new_source")}
		if c != (Change{}) {
			all = append(all, c)
		}
	}
	add(args)
	for _, edit := range args["edits"].Array() {
		add(edit.Map())
	}
	return all
}
