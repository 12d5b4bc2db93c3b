package chat

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	heartbeatTool = "heartbeat_respond"
	maxIdleAnswer = 300 // characters that the host allows beside HEARTBEAT_OK
)

// How the host's heartbeat polls begin, as stored and as sent.
var polls = []string{
	"[OpenClaw heartbeat poll]",
	"Follow the heartbeat monitor scratch context",
	"Run the following periodic tasks (only those due",
}

// How notices begin: the host's, then those that Claude Code writes in the user's role.
var notices = []string{
	"[OpenClaw ", "[Inter-session message]", "[cron:", "[Subagent Context]", taskReport, plainTaskReport,
	"OpenClaw runtime context", "A new session was started via /new or /reset",
	"Base directory for this skill: ", "This session is being continued from a previous conversation",
}

// Claude Code hands over the model's own plan between these two. A person may type the first.
const (
	planOpening = "Implement the following plan:"
	planClosing = "\nIf you need specific details from before exiting plan mode"
)

var (
	interruption = regexp.MustCompile(`^\[Request interrupted[^\]\n]*\]$`)
	openingTag   = regexp.MustCompile(`^<([A-Za-z][\w:-]*)(?:\s[^<>]*)?>`)
	// The host's commands that say nothing to the model. Any other "/word" may be a path, or carry a person's words.
	command = regexp.MustCompile(`^/(?i:(?:activation|agents|allowlist|commands|context|debug|elevated|exec|fast|help|models?|queue|reasoning|` +
		`restart|send|session|status|stop|subagents|tasks|think|tools|trace|tts|usage|verbose|whoami)(?:@\w+)?:?(?: +\S+)?$|` +
		`(?:compact|compressor|config|new|reset)(?:@\w+)?(?:\s|$))`)
)

// readUser decides who wrote a message in the user's role. Text can only lower
// the authority that the host's own fields give.
func (m *Message) readUser(f fields) {
	m.Role = User
	raw, host := m.Text, fieldsOf(f["__openclaw"])
	var envelope gjson.Result
	m.Text, envelope = unwrap(raw)
	m.Sender = cmp.Or(host.text("senderName"), host.text("senderUsername"))
	m.SenderID = host.text("senderId")
	named := m.Sender != "" || m.SenderID != ""
	owner, kind := host["senderIsOwner"], f["provenance"].Get("kind").Str
	// A host that has these fields stores no envelope, so there a person typed it.
	if !named && !owner.Exists() {
		m.Sender, m.SenderID = senderOf(envelope)
	}
	switch {
	case startsWithAny(m.Text, polls) && (!named || kind == "internal_system"):
		m.Origin, m.Heartbeat = Noise, true
	case m.Text == "" && strings.Contains(raw, taskReport):
		m.Origin, m.Text = Program, strings.TrimSpace(raw)
	case m.Text == "" && m.Images == 0:
		m.Origin = Noise
	case kind != "" && kind != "external_user", host["senderIdentity"].Get("senderKind").Str == "bot", isNotice(m.Text):
		m.Origin = Program
	case command.MatchString(m.Text):
		m.Origin = Noise
	case owner.Type == gjson.True:
		m.Origin = Owner
	case owner.Exists(), named, envelope.Get("is_group_chat").Bool():
		m.Origin = Guest
	default:
		m.Origin = Owner
	}
}

// senderOf reads the sender from an envelope of any host version.
func senderOf(envelope gjson.Result) (name, id string) {
	get := func(path string) string { return textOf(envelope.Get(path)) }
	return cmp.Or(get("sender.name"), get("sender.username"), get("sender"), get("name"), get("label")),
		cmp.Or(get("sender.id"), get("sender_id"), get("id"))
}

// isNotice reports whether a program wrote all of text: it is a known notice,
// or nothing but XML-like elements.
func isNotice(text string) bool {
	if startsWithAny(text, notices) || interruption.MatchString(text) ||
		strings.HasPrefix(text, planOpening) && strings.Contains(text, planClosing) {
		return true
	}
	for {
		tag := openingTag.FindStringSubmatch(text)
		if tag == nil {
			return false
		}
		_, rest, closed := strings.Cut(text, "</"+tag[1]+">")
		// A client may follow its own elements with a line of advice.
		if text = strings.TrimSpace(rest); text == "" || tag[1] == "task-notification" {
			return closed
		}
	}
}

// isIdle reports whether an answer only says that nothing needs attention.
func (m *Message) isIdle() bool {
	if len(m.Calls) > 0 {
		return len(m.Calls) == 1 && m.Calls[0].Name == heartbeatTool && !gjson.Get(m.Calls[0].Args, "notify").Bool()
	}
	text := strings.Trim(m.Text, "*`_.! \n")
	rest := strings.TrimSuffix(strings.TrimPrefix(text, "HEARTBEAT_OK"), "HEARTBEAT_OK")
	return text == "NO_REPLY" || rest != text && utf8.RuneCountInString(rest) <= maxIdleAnswer
}

func startsWithAny(text string, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}
