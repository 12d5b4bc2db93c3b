package chat

import (
	"cmp"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"compressor/internal/text"
)

// This file says what an agent's tool call does.
//
// Start with [ActionsOf]. It knows the tools of OpenClaw, pi, Codex and Claude Code
// by name, in any letter case. An unknown tool or malformed arguments give
// [OtherOp] or empty fields, never an error.

// Op is the kind of thing that a call does.
type Op uint8

// Ops.
const (
	OtherOp  Op = iota
	Read        // reads a file
	Create      // writes a whole file
	Edit        // replaces parts of a file
	Delete      // removes a file
	Run         // runs a command, or attends to one that is running
	Search      // searches or lists files, memory or the web
	Fetch       // gets a web page
	Recall      // our own tool
	Plan        // keeps a plan or a list of tasks
	Delegate    // hands work to another agent
	Ask         // puts a question to the user
	Send        // sends a message to someone
	Code        // runs or resumes a script of Code Mode, whose own calls are messages of their own
)

// A Change replaces the text Old with New.
type Change struct{ Old, New string }

// An Action is what a call does to one file or target.
type Action struct {
	Op     Op
	Tool   string // the tool's name, unwrapped from tool search
	Path   string // the file, or where a Search looks
	Target string // a command, script, pattern, URL, query or recipient, or a short subject
	Dir    string // the working folder, if the call names one
	Job    string // the running command or subagent that the call addresses; see [Message.Job]
	Skill  string // the skill that the call loads

	// Changes holds the replacements of an Edit, or a Create's content as one New.
	// It is empty where the transcript does not say what was written.
	Changes []Change

	Offset  int  // the first line of a Read, from 1
	Partial bool // a Read asks for part of the file

	// Items are the steps of a plan that the call sets. With WholePlan they replace
	// the plan, and otherwise they add or update single steps. See [Action.Apply].
	Items     []PlanItem
	WholePlan bool
}

// maxSubject bounds, in bytes, a Target or label that only describes something.
const maxSubject = 160

// toolSearch is the tool through which a model calls those that are not in its request.
const toolSearch = "tool_call"

// ActionsOf returns what a call does: one action, or one for each file of a patch.
func ActionsOf(name, argsJSON string) []Action {
	name, args := unwrapCall(name, argsJSON)
	a := Action{
		Op: opOf(name), Tool: name, Dir: args.first("workdir", "cwd"),
		Path: args.first("path", "file_path", "filePath", "notebook_path"),
	}
	switch a.Op {
	case Read:
		a.Offset = max(int(args["offset"].Int()), 1)
		a.Partial = a.Offset > 1 || args["limit"].Int() > 0 || args["cursor"].Int() > 0
		a.Skill = skillAt(a.Path)
	case Create:
		if content := args["content"]; content.Type == gjson.String {
			a.Changes = []Change{{New: content.Str}}
		}
	case Edit:
		if files := append(patch(name, args.first("input")), codexPatch(name, args["changes"])...); len(files) > 0 {
			return files
		}
		a.Changes = changes(args)
	case Run:
		a.readCommand(args)
	case Code:
		a.Job = args.first("runId")
	case Search, Recall:
		a.Target = args.first("pattern", "query", "handle")
	case Fetch:
		a.Target = args.first("targetUrl", "url", "action")
	case Plan:
		a.Target = subjectOf(args)
		a.Items, a.WholePlan = planOf(name, args)
	case Delegate:
		a.Target, a.Job = subjectOf(args), args.first("sessionKey", "taskId", "task_id", "resume")
	case Ask:
		a.Target = firstLine(args["questions"].Get("0.question").Str)
	case Send:
		if a.Target = recipientOf(args); !sends(args) {
			a.Op, a.Target = OtherOp, subjectOf(args)
		}
	default:
		a.Target = subjectOf(args)
		if plainName(name) == "skill" {
			a.Skill = args.first("skill", "command")
		}
	}
	if a.Op == OtherOp || a.Op == Send {
		a.Path = "" // another tool's "path" may be a page, a key or a file on another machine
	}
	return []Action{a}
}

// plainName returns a tool's name in lower case, and without the prefix under
// which Claude Code knows the host's tools.
func plainName(tool string) string {
	return strings.TrimPrefix(strings.ToLower(tool), "mcp__openclaw__")
}

func opOf(tool string) Op {
	switch plainName(tool) {
	case "read":
		return Read
	case "write":
		return Create
	case "edit", "multiedit", "notebookedit", "apply_patch":
		return Edit
	case "exec", "bash", "process", "bashoutput", "killshell":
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
	case "task", "agent", "taskoutput", "taskstop", "sessions_spawn", "sessions_send", "subagents", "agents_wait":
		return Delegate
	case "ask_user", "askuserquestion":
		return Ask
	case "message", "conversations_send", "conversations_turn", "tts":
		return Send
	case "wait":
		return Code
	}
	return OtherOp
}

// readCommand fills in a call to a shell tool. Under Code Mode, "exec" takes a script instead.
func (a *Action) readCommand(args fields) {
	if script := args.first("code"); script != "" {
		a.Op, a.Target = Code, script
	} else if command := args.first("command", "cmd"); command != "" {
		a.Target = withoutShell(command)
		a.Skill = skillReadBy(a.Target)
	} else {
		a.Job = args.first("sessionId", "bash_id", "shell_id")
		a.Target = strings.TrimSpace(args.first("action") + " " + a.Job)
	}
}

const skillFile = "SKILL.md"

// skillAt returns the name of the skill that a file defines, which is that of its folder, or "".
func skillAt(file string) string {
	if !strings.HasSuffix(file, skillFile) {
		return ""
	}
	folder, name := path.Split(strings.ReplaceAll(file, `\`, "/"))
	if name != skillFile {
		return ""
	}
	return strings.Trim(path.Base(folder), "./")
}

// subjectOf returns a few words on what a call is about.
func subjectOf(args fields) string {
	return firstLine(args.first("subject", "label", "title", "description", "task", "query", "skill", "plan", "prompt", "url", "action"))
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return text.Clip(strings.TrimSpace(line), maxSubject)
}

// unwrapCall returns the tool that a call really addresses, and its arguments.
func unwrapCall(name, argsJSON string) (string, fields) {
	args := fields(gjson.Parse(argsJSON).Map())
	if strings.EqualFold(name, toolSearch) {
		return unwrapToolSearch(name, args)
	}
	return name, args
}

// unwrapToolSearch returns the call inside a tool_call, in each form that the host takes.
// The id is a name or "source:owner:name". The arguments are in "args" or
// "input", or beside the id, plain or as "args.path". Local models also wrap
// the whole call in "args" once more.
func unwrapToolSearch(name string, call fields) (string, fields) {
	idOf := func(m fields) string { return strings.TrimSpace(m.first("id", "toolId", "name")) }
	nested := func(m fields) fields {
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

// changes returns the replacement in args itself and those in its "edits".
func changes(args fields) []Change {
	var all []Change
	add := func(m fields) {
		c := Change{m.first("oldText", "old_string"), m.first("newText", "new_string", "new_source")}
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
