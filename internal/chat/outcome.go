package chat

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// Outcome says how a tool call or a background job went, as far as that is certain.
type Outcome uint8

// Outcomes.
const (
	Unclear   Outcome = iota
	Succeeded         // for a command, it exited with code 0; but see [Action.HidesExitCode]
	Failed
	Running // it goes on in the background
	Stopped // it was ended on request
)

// Outcome returns how the call went that a tool result answers, or how the job
// ended that a report tells of. It is Unclear for any other message.
func (m *Message) Outcome() Outcome {
	outcome, _ := m.state()
	return outcome
}

// Job returns the ID of the background command or subagent that a result or
// report names, or "". The answer to a poll names none: see [Action.Job].
func (m *Message) Job() string {
	_, job := m.state()
	return job
}

func (m *Message) state() (outcome Outcome, job string) {
	if reports := m.reports(); len(reports) > 0 {
		return reports[0].outcome(), reports[0].job
	}
	if m.Origin != Tool {
		return Unclear, ""
	}
	if m.Failed {
		return Failed, ""
	}
	tool, result := m.result()
	name, op, body := plainName(tool), opOf(tool), objectIn(result)
	switch {
	case body["status"].Str == "error" && body["tool"].Exists(): // how the host reports a tool that threw
		return Failed, ""
	case result == "" && m.IsNested(): // the host left the result out
		return Unclear, ""
	case name == "process":
		return pollOutcome(result), ""
	case name == "bashoutput", name == "taskoutput":
		return taskOutcome(result), element(result, "task_id")
	case name == "killshell", name == "taskstop":
		return Stopped, ""
	case op == Code, op == Run && isScriptResult(body):
		return bodyOutcome(body), body.first("runId")
	case op == Run:
		if job := backgroundJob(result); job != "" {
			return Running, job
		}
		return commandOutcome(result), ""
	case op == Delegate:
		return delegationOutcome(name, result, body)
	case op == Read: // any status is the file's own text
		return Succeeded, ""
	}
	return bodyOutcome(body), ""
}

// result returns the tool that really answered, and its text. Tool search wraps both in JSON.
func (m *Message) result() (tool, text string) {
	if m.Tool != toolSearch {
		return m.Tool, m.Text
	}
	body := objectIn(m.Text)
	var inner Message
	inner.readContent(body["result"].Get("content"))
	if name := body["tool"].Get("name").Str; name != "" {
		return name, inner.Text
	}
	return m.Tool, m.Text
}

// objectIn returns the members of the JSON object that text starts with, if any.
func objectIn(text string) fields {
	if !strings.HasPrefix(text, "{") {
		return nil
	}
	return fieldsOf(gjson.Parse(text))
}

// bodyOutcome reads the status with which the host's own tools answer.
func bodyOutcome(body fields) Outcome {
	if body["ok"].Type == gjson.False || body["success"].Type == gjson.False {
		return Failed
	}
	switch body["status"].Str {
	case "error", "failed", "forbidden", "denied", "blocked", "unavailable":
		return Failed
	case "waiting":
		if body["runId"].Exists() {
			return Running
		}
		return Unclear
	case "", "ok", "completed", "answered", "sent":
		if body.first("error") == "" && body["status"].Num < http.StatusBadRequest {
			return Succeeded
		}
	}
	return Unclear
}

// noticeBytes is how much of either end of a result may be the host's own words.
const noticeBytes = 1024

func startOf(text string) string { return text[:min(len(text), noticeBytes)] }
func endOf(text string) string   { return text[max(len(text)-noticeBytes, 0):] }

var (
	// How the host and Claude Code say that a command goes on in the background.
	background = regexp.MustCompile(`(?m)^Command (?:still running \(session |running in background with ID: |was manually backgrounded by user with ID: )([\w-]+)`)
	// Claude Code opens with a bad exit code, and the host and pi close with it.
	badExitFirst = regexp.MustCompile(`^(?:Error: )?Exit code -?[1-9]`)
	badExitLast  = regexp.MustCompile(`^\(?(?:Command|Process) (?:exited with (?:code -?[1-9]|signal )|timed out|aborted|failed \(exit code|not found$|not executable)`)
)

func backgroundJob(result string) string {
	if start := startOf(result); strings.Contains(start, "Command ") {
		if match := background.FindStringSubmatch(start); match != nil {
			return match[1]
		}
	}
	return ""
}

// commandOutcome reads the output of a command that is not running. The host sets
// no error flag for a bad exit, but appends "(Command exited with code 1)".
func commandOutcome(result string) Outcome {
	// The host hands us at most this many characters, and so may have cut its own notice off.
	const cutAt = 100_000
	if strings.HasPrefix(result, "E") && badExitFirst.MatchString(startOf(result)) {
		return Failed
	}
	for line := range strings.Lines(endOf(result)) {
		if strings.IndexByte("(CP", line[0]) >= 0 && badExitLast.MatchString(strings.TrimSpace(line)) {
			return Failed
		}
	}
	if len(result) >= cutAt || strings.Contains(endOf(result), "more characters truncated") || strings.HasSuffix(result, cutResult) ||
		strings.Contains(startOf(result), "Approval required") {
		return Unclear
	}
	return Succeeded
}

// pollOutcome reads an answer of the host's "process" tool. A log or a list says
// nothing of how the command is doing.
func pollOutcome(result string) Outcome {
	result = strings.TrimRight(result, " \r\n")
	last := result[strings.LastIndexByte(result, '\n')+1:]
	switch {
	case last == "Process exited with code 0.":
		return Succeeded
	case last == "Process still running.", strings.HasPrefix(last, "No new output for "):
		return Running
	case startsWithAny(last, []string{"Process stopped by request", "Termination requested for session", "Removed session", "Process exited with unknown"}):
		return Stopped
	case strings.HasPrefix(last, "No session found for"), strings.Contains(endOf(result), "\n\nProcess exited with ") && commandOutcome(result) == Failed:
		return Failed
	}
	return Unclear
}

// taskOutcome reads Claude Code's answer about a background task.
func taskOutcome(result string) Outcome {
	head, _, _ := strings.Cut(result, "<output>")
	if code := element(head, "exit_code"); code != "" && code != "0" {
		return Failed
	}
	return report{status: element(head, "status")}.outcome()
}

var launchedAgent = regexp.MustCompile(`^Async agent launched.*\nagentId: (\w+)`)

// delegationOutcome reads the answer of a tool that starts or addresses another agent.
func delegationOutcome(name, result string, body fields) (outcome Outcome, job string) {
	if match := launchedAgent.FindStringSubmatch(startOf(result)); match != nil {
		return Running, match[1]
	}
	switch outcome = bodyOutcome(body); {
	case name == "sessions_spawn" && body["status"].Str == "accepted":
		return Running, cmp.Or(body.first("childSessionKey"), body.first("runId"))
	case outcome == Failed, name == "task", name == "agent":
		return outcome, ""
	case body["cancelled"].Bool():
		return Stopped, ""
	}
	return Unclear, "" // that a message or a question reached an agent says nothing of its work
}
