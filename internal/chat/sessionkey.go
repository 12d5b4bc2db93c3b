package chat

import (
	"slices"
	"strings"
)

// This file tells from one of the host's session keys who is in the session.
//
//	agent:main:main                        private, the operator's
//	agent:main:telegram:direct:123         private, one sender's
//	agent:main:discord:channel:9:thread:4  group
//
// A key of no known form is [OtherSession], which nobody may take for private.

// A SessionKind is a sort of session.
type SessionKind string

// The kinds of session.
const (
	PrivateSession  SessionKind = "private" // the operator's own session, or one sender's direct chat
	GroupSession    SessionKind = "group"
	CronSession     SessionKind = "cron"
	SubagentSession SessionKind = "subagent"
	OtherSession    SessionKind = "other" // hooks, incognito chats, the session that everyone shares
)

func (k SessionKind) String() string { return string(k) }

// SessionKindOf classifies a key. The host can be set to route several senders, and
// even groups, into the main session; only its messages show that.
func SessionKindOf(key string) SessionKind {
	parts := keyParts(key)
	has := func(words ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(words, part) })
	}
	switch {
	case len(parts) == 0, strings.HasPrefix(parts[len(parts)-1], "incognito-"):
		return OtherSession
	case parts[0] == "cron":
		return CronSession
	case parts[0] == "subagent":
		return SubagentSession
	case has("group", "channel", "room"):
		return GroupSession
	case parts[0] != "hook" && has("direct", "dm"), IsOperatorSession(key):
		return PrivateSession
	}
	return OtherSession
}

// IsOperatorSession reports whether a key names the main session, or one that the
// operator opened in the Control UI or a terminal.
func IsOperatorSession(key string) bool {
	switch parts := keyParts(key); len(parts) {
	case 1:
		return !slices.Contains([]string{"", "global", "unknown"}, parts[0])
	case 2:
		return parts[0] == "explicit" || parts[0] == "dashboard" && !strings.HasPrefix(parts[1], "incognito-")
	}
	return false
}

// keyParts returns the parts of a key after "agent:<id>:", or none if it lacks that.
func keyParts(key string) []string {
	parts := strings.Split(strings.ToLower(strings.TrimSpace(key)), ":")
	if len(parts) < 3 || parts[0] != "agent" {
		return nil
	}
	return parts[2:]
}
