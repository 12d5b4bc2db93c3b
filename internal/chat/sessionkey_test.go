package chat

import "testing"

func TestKindOf(t *testing.T) {
	for want, keys := range map[SessionKind][]string{
		PrivateSession: {
			"agent:main:main", "Agent:Ops:Scratch-1", "agent:main:dashboard:review", "agent:main:direct:7",
			"agent:main:telegram:work:direct:7", "agent:main:slack:direct:u1:thread:17.2",
		},
		GroupSession:    {"agent:main:telegram:group:-100:topic:3", "agent:main:discord:channel:1", "agent:main:irc:group:direct"},
		CronSession:     {"agent:main:cron:nightly:run:8"},
		SubagentSession: {"agent:main:subagent:1f"},
		OtherSession: {
			"", "global", "agent:main", "agent:main:", "agent:main:global", "agent:main:hook:dm", "agent:main:telegram:123",
			"agent:main:dashboard:incognito-1f", "agent:main:slack:slash:u1",
		},
	} {
		for _, key := range keys {
			if got := SessionKindOf(key); got != want {
				t.Errorf("SessionKindOf(%q) = %s, want %s", key, got, want)
			}
		}
	}
}
