package chat

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Passage is a part of a message whose words are all from one source.
type Passage struct {
	Text   string
	Origin Origin
	// Via says in a few words how the text got here, such as "voice note" or
	// "forwarded from Ann". It is one line, and empty for a message's own plain text.
	// Names in it come from outside, so it needs the same care as Text when printed.
	Via string
}

// Passages returns all that the message says, in order, and who says it. It is the
// one place that decides who spoke. Most messages are one passage, with their own
// Text and Origin. Noise has none, and no passage is empty.
func (m *Message) Passages() []Passage {
	var all []Passage
	switch reports := m.reports(); {
	case m.Origin == Noise:
	case len(reports) > 0:
		for _, r := range reports {
			all = append(all, r.passage())
		}
	case m.Role == User:
		all = splitRelayed(m.Text, m.Origin)
	case m.Origin == Tool:
		all = append(m.saidThroughCalls(), m.resultPassages()...)
	default:
		all = append([]Passage{{Text: m.Text, Origin: m.Origin}}, m.saidThroughCalls()...)
	}
	if all = slices.DeleteFunc(all, func(p Passage) bool { return p.Text == "" }); len(all) == 0 {
		return nil
	}
	return all
}

// saidThroughCalls returns what the assistant says in the arguments of its calls.
func (m *Message) saidThroughCalls() (all []Passage) {
	say := func(words, via string) {
		all = append(all, Passage{Text: strings.TrimSpace(words), Origin: Model, Via: firstLine(via)})
	}
	for _, call := range m.Calls {
		if op := opOf(call.Name); op != Ask && op != Send && op != Plan && op != Delegate && op != OtherOp {
			continue // and spare the work of parsing a file's content
		}
		tool, args := unwrapCall(call.Name, call.Args)
		switch name, op := plainName(tool), opOf(tool); {
		case op == Ask:
			for _, question := range args["questions"].Array() {
				say(questionText(question), "question to the user")
			}
		case op == Send && sends(args), name == "sessions_send":
			via := "sent"
			if recipient := recipientOf(args); recipient != "" {
				via = "sent to " + recipient
			}
			say(args.first("message", "text", "content", "caption", "voiceText", "pollQuestion"), via)
		case name == heartbeatTool && args["notify"].Bool():
			say(args.first("notificationText", "summary"), "sent")
		case name == "exitplanmode":
			say(args.first("plan"), "plan")
		case name == "progress_card":
			say(args.first("markdown"), "progress note")
		}
	}
	return all
}

// sends reports whether a call to a messaging tool delivers something. The host's
// "message" tool also reads, searches, reacts and moderates.
func sends(args fields) bool {
	switch args.first("action") {
	case "", "send", "broadcast", "reply", "thread-reply", "thread-create", "edit", "poll", "sendWithEffect", "sendAttachment", "upload-file":
		return !args["dryRun"].Bool()
	}
	return false
}

// recipientOf returns whom a message goes to, or "" for the present conversation.
func recipientOf(args fields) string {
	var targets []string
	for _, target := range args["targets"].Array() {
		targets = append(targets, target.Str)
	}
	if len(targets) > 0 {
		return firstLine(strings.Join(targets, ", "))
	}
	return firstLine(args.first("target", "to", "channelId", "conversationRef", "sessionKey", "label", "agentId"))
}

// questionText returns a question, and under it each option on a line.
func questionText(question gjson.Result) string {
	lines := []string{textOf(question.Get("question"))}
	for _, option := range question.Get("options").Array() {
		line := "- " + textOf(option.Get("label"))
		if description := textOf(option.Get("description")); description != "" {
			line += ": " + description
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// How Claude Code words a call that the user turned down, and introduces the reason.
const (
	rejection       = "The user doesn't want to proceed with this tool use."
	rejectionReason = "the user said:\n"
)

// resultPassages returns a tool's output, or the person's words that it carries.
// The tool's name and error flag decide that, so a page or a file cannot pose as a person.
func (m *Message) resultPassages() []Passage {
	op := opOf(m.Tool)
	if m.Failed && strings.HasPrefix(m.Text, rejection) && (op != OtherOp || strings.HasPrefix(m.Tool, "mcp__")) {
		if _, reason, ok := strings.Cut(m.Text, rejectionReason); ok {
			return []Passage{{Text: clean(reason), Origin: Owner, Via: firstLine("turning down a call to " + m.Tool)}}
		}
	}
	if op == Ask || m.Tool == toolSearch {
		if tool, result := m.result(); opOf(tool) == Ask {
			if answers := append(hostAnswers(result), claudeAnswers(result)...); len(answers) > 0 {
				return answers
			}
		}
	}
	// A result that was shrunk or cut is no longer JSON, and stays as it is.
	if op == Run || op == Code {
		if body := objectIn(m.Text); isScriptResult(body) && valid(m.Text) {
			return []Passage{{Text: scriptOutput(body), Origin: Tool}}
		}
	}
	return []Passage{{Text: m.Text, Origin: Tool}}
}

func answerTo(question, words string) Passage {
	via := "answer to a question"
	if question = firstLine(question); question != "" {
		via = `answer to "` + question + `"`
	}
	return Passage{Text: strings.TrimSpace(words), Origin: Owner, Via: via}
}

// hostAnswers reads a result of ask_user: a line "Header: answer" for each
// question, and then the same answers as JSON, which alone shows where each ends.
func hostAnswers(result string) (all []Passage) {
	at := strings.LastIndex(result, "\n\n{")
	if at < 0 {
		return nil
	}
	lines := result[:at] + "\n"
	gjson.Get(result[at:], "answers.answers").ForEach(func(id, values gjson.Result) bool {
		var chosen []string
		for _, value := range values.Array() {
			chosen = append(chosen, textOf(value))
		}
		words, header := strings.Join(chosen, ", "), id.Str
		if before, after, ok := strings.Cut(lines, ": "+words+"\n"); ok {
			start := strings.LastIndexByte(before, '\n') + 1
			header, lines = before[start:], before[:start]+after
		}
		all = append(all, answerTo(header, words))
		return true
	})
	return all
}

// claudeAnswers reads a result of Claude Code's AskUserQuestion, which lists
// `"question"="answer", "question"="answer"` and escapes nothing.
func claudeAnswers(result string) (all []Passage) {
	rest, ok := strings.CutPrefix(result, `User has answered your questions: "`)
	if !ok {
		return nil
	}
	rest, _, _ = strings.Cut(rest, ". You can now continue with the user's answers")
	parts := strings.Split(rest, `"="`)
	question := parts[0]
	for i, words := range parts[1:] {
		next := ""
		if at := strings.LastIndex(words, `, "`); at >= 0 && i+2 < len(parts) {
			if end := strings.LastIndex(words, `", "`); end >= 0 {
				at = end + 1
			}
			words, next = words[:at], words[at+len(`, "`):]
		}
		words = strings.Replace(strings.TrimSuffix(words, `"`), `" user notes: `, "\n", 1)
		all, question = append(all, answerTo(question, words)), next
	}
	return all
}
