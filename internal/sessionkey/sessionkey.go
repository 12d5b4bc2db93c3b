// Package sessionkey tells from one of the host's session keys who is in the session.
//
//	agent:main:main                        private, the operator's
//	agent:main:telegram:direct:123         private, one sender's
//	agent:main:discord:channel:9:thread:4  group
//
// A key of no known form is [Other], which nobody may take for private.
package sessionkey

import (
	"slices"
	"strings"
)

// A Kind is a sort of session.
type Kind string

// The kinds of session.
const (
	Private  Kind = "private" // the operator's own session, or one sender's direct chat
	Group    Kind = "group"
	Cron     Kind = "cron"
	Subagent Kind = "subagent"
	Other    Kind = "other" // hooks, incognito chats, the session that everyone shares
)

func (k Kind) String() string { return string(k) }

// KindOf classifies a key. The host can be set to route several senders, and
// even groups, into the main session; only its messages show that.
func KindOf(key string) Kind {
	parts := split(key)
	has := func(words ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(words, part) })
	}
	switch {
	case len(parts) == 0, strings.HasPrefix(parts[len(parts)-1], "incognito-"):
		return Other
	case parts[0] == "cron":
		return Cron
	case parts[0] == "subagent":
		return Subagent
	case has("group", "channel", "room"):
		return Group
	case parts[0] != "hook" && has("direct", "dm"), IsOperators(key):
		return Private
	}
	return Other
}

// IsOperators reports whether a key names the main session, or one that the
// operator opened in the Control UI or a terminal.
func IsOperators(key string) bool {
	switch parts := split(key); len(parts) {
	case 1:
		return !slices.Contains([]string{"", "global", "unknown"}, parts[0])
	case 2:
		return parts[0] == "explicit" || parts[0] == "dashboard" && !strings.HasPrefix(parts[1], "incognito-")
	}
	return false
}

// split returns the parts of a key after "agent:<id>:", or none if it lacks that.
func split(key string) []string {
	parts := strings.Split(strings.ToLower(strings.TrimSpace(key)), ":")
	if len(parts) < 3 || parts[0] != "agent" {
		return nil
	}
	return parts[2:]
}
