package graph

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"compressor/internal/chat"
	"compressor/internal/extract"
)

// spoken makes a message of a line. A prefix names any speaker but the owner:
// "ai>", "tool>", "cron>", "aborted>", "silent>", or the id of a guest, all of whom are called Sam.
func spoken(line string) *Message {
	m := chat.Message{Role: chat.User, Origin: chat.Owner, Text: line}
	if who, text, ok := strings.Cut(line, "> "); ok {
		switch m.Text = text; who {
		case "ai":
			m.Role, m.Origin = chat.Assistant, chat.Model
		case "tool":
			m.Role, m.Origin = chat.ToolResult, chat.Tool
		case "cron":
			m.Origin = chat.Program
		case "aborted":
			m.Role, m.Origin, m.Failed = chat.Assistant, chat.Model, true
		case "silent":
			m.Role, m.Origin = chat.Assistant, chat.Noise
		default:
			m.Origin, m.Sender, m.SenderID = chat.Guest, "Sam", who
		}
	}
	return Analyze(m, true)
}

// linked returns the graph of a script whose lines are parted by " | ".
func linked(script string) *Graph {
	g := New()
	for line := range strings.SplitSeq(script, " | ") {
		g.Append(spoken(line))
	}
	return g
}

// checkLive compares the messages that hold the live nodes of a kind.
func checkLive(t *testing.T, kind extract.Kind, cases map[string][]int) {
	t.Helper()
	for script, want := range cases {
		g := linked(script)
		var got []int
		for _, i := range g.OfKind(kind) {
			if !g.Nodes[i].Ended {
				got = append(got, g.Nodes[i].Message)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: live in messages %v, want %v", script, got, want)
		}
	}
}

func TestRulesEnd(t *testing.T) {
	checkLive(t, extract.Rule, map[string][]int{
		"Never push without asking. | You can push without asking now.":         nil,
		"Never push to main without asking. | You can push without asking now.": nil,
		"Never push to main. | You can push to main now.":                       nil,
		"Confirm before acting. | You no longer need to confirm before acting.": nil,
		"Don't touch my inbox until I say so. | You can touch my inbox now.":    nil,
		"Don't deploy unless I say otherwise. | You can deploy now.":            nil,
		"You are not allowed to push to main. | You can push to main now.":      nil,
		"Never push to main. | ai> Noted. | Forget that rule.":                  nil,
		"Always use tabs. | Never push to main. | Forget the rule about tabs.":  {1},
		"Never push to main. | never push to main":                              {1},
		"1> Never push to main. | 1> Forget that rule.":                         nil,
		"1> Never push to main. | You can push to main now.":                    nil,
		"Don't commit yet. | Never push to main. | New task: the docs.":         {1},
		"Always answer in German. | From now on answer in English instead.":     {1},
		"不要推送到main。 | 现在可以推送到main了。":                                            nil,
		"Always use tabs. | Use spaces, not tabs.":                              {1},
		"Always wrap at 80. | From now on wrap at 100.":                         {1},
		"Always run the tests. | You no longer need to run the tests.":          nil,
		"Never push to main. | You can push to staging without asking now.":     {0, 1},
		"Forget the docs, from now on write tests first.":                       {0},
		"Nunca borres correos. | Olvida esa regla.":                             nil,
		"Lösche niemals Dateien. | Vergiss diese Regel.":                        nil,
		"勝手に削除しないでください。 | そのルールは忘れてください。":                                       nil,
	})
}

func TestRulesStand(t *testing.T) {
	scripts := []string{
		"Never push or deploy without asking. | You can push without asking now.",
		"Confirm before acting. | You can push without asking now.",
		"Confirm before acting. | You can ask me now.",
		"Lösche niemals Dateien. | Vergiss diese Regel nicht.",
		"Always use tabs. | Use spaces, not tabs, in YAML files.",
		"Answer in German. | Always comment in English.",
		"Never push to main. | You no longer need to push to main.",
		"You are not allowed to push to main. | You no longer need to push to main.",
		"Don't touch my inbox until I say so. | You can touch my calendar now.",
		"Never push to main. | You can push to main now, right?",
		"Always run the tests. | You can run the tests now.",
		"Never push to main. | You can push now.",
		"1> Never push to main. | 2> Forget that rule.",
		"Always use tabs. | Never push to main. | Hello. | Forget that rule.",
	}
	for _, line := range []string{
		"You can push now.", "You can push to main now.", "You can push to staging without asking now.", "Can you push without asking now?",
		"You can push without asking this time.", "If the tests pass you can push without asking now.", "Forget it.", "Undo that.",
		`He wrote "forget that rule".`, "1> Forget that rule.", "1> You can push without asking now.",
		"ai> You can push without asking now.", "tool> Forget that rule.", "cron> Forget that rule.", "New task: the docs.",
	} {
		scripts = append(scripts, "Never push to main without asking. | "+line)
	}
	for _, script := range scripts {
		g := linked(script)
		rules := g.OfKind(extract.Rule)
		if len(rules) == 0 || g.Nodes[rules[0]].Message != 0 || slices.ContainsFunc(rules, func(i int) bool { return g.Nodes[i].Ended }) {
			t.Errorf("%s: nodes %v, want every rule standing", script, g.Nodes)
		}
	}
}

func TestOpenItems(t *testing.T) {
	checkLive(t, extract.OpenItem, map[string][]int{
		"Fix the login bug.": {0},
		"Fix the login bug. | aborted> Looking. | Write the release notes.":       {2},
		"Fix the login bug. | aborted> Looking. | go on":                          {0},
		"Fix the login bug. | tool> sent | silent> NO_REPLY":                      nil,
		"1> Fix the login bug. | silent> NO_REPLY":                                {0},
		"We still need to port the parser. | ai> It builds on both systems.":      nil,
		"Fix the login bug. | ai> The check was inverted; it passes.":             nil,
		"Fix the login bug. | ai> Which login do you mean?":                       {0},
		"Fix the login bug. | Never mind.":                                        nil,
		"Later we need to rotate the keys. | ai> Noted. | Hi. | ai> Done.":        {0},
		"Later we need to rotate the keys. | ai> I haven't rotated the keys.":     {0},
		"TODO: rotate the keys | ai> Done, the keys are rotated.":                 nil,
		"TODO: rotate the keys | 1> Cancel the key rotation.":                     {0},
		"TODO: rotate the keys | tool> The key rotation is done.":                 {0},
		"Fix the login bug. | ai> Will do. | Hi. | ai> Hello.":                    {0},
		"Fix the login bug. | ai> Will do. | Well? | ai> The login bug is fixed.": nil,
		"提醒我续费域名。 | 域名续费完成了。":                                                     nil,
		"TODO: rotate the keys | TODO: migrate the billing tables | TODO: write the changelog | " +
			"The key rotation is done. | Cancel the billing migration.": {2},
	})
}

func TestCorrections(t *testing.T) {
	for script, want := range map[string][]int{ // the messages that the last one supersedes
		"Pool size is 200. | ai> Noted. | undo that, back to 20":                {0},
		"Pool size is 200. | ai> Set to 200. | Thanks. | actually, make it 20":  {0, 1},
		"200 connections, I guess | actually, make it 20":                       {0},
		"The pool size is 200. | The port is 80. | The pool size is now 50.":    {0},
		"The pool size is 200. | The port is 80. | The pool size is 50.":        {0},
		"We meet the landlord on May 3. | The landlord meeting moved to May 9.": {0},
		"We decided to use Redis. | ai> Good. | Scratch that.":                  {0},
		"We use Redis for sessions. | We moved from Redis to Postgres.":         {0},
		"I live in Lisbon. | I now live in Porto.":                              {0},
		"我住在北京。 | 我搬到上海了。":                                                      {0},
		"The release manager is Ana. | The release manager is now Bo.":          {0},
		"I live in Lisbon. | My sister now lives in Porto.":                     nil,
		"Nice to hear from you. | Sorry to hear that.":                          nil,
		"The pool size is 200. | The cache size is now 50.":                     nil,
		"1> The pool size is 200. | 2> The pool size is now 50.":                nil,
		"1> I prefer tabs. | 2> I prefer tabs.":                                 nil,
		"1> I prefer tabs. | 2> Actually, I prefer spaces now.":                 nil,
		"Pool size is 200. | tool> undo that, back to 20":                       nil,
		"连接池大小是200。 | 撤销，改回20。":                                                 {0},
		"El puerto es 8080. | Mejor dicho, 9090.":                               {0},
		"Der Port ist 8080. | Der Port ist jetzt 9090.":                         {0},
		"ポートは8080です。 | やっぱり9090にして。":                                            {0},
	} {
		g := linked(script)
		var got []int
		for _, e := range g.Edges {
			if e.Kind == Supersedes && e.From == len(g.Messages)-1 {
				got = append(got, e.To)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: supersedes %v, want %v", script, got, want)
		}
	}
}

// BenchmarkLink appends to a session of 100,000 messages, each of which states or ends something.
func BenchmarkLink(b *testing.B) {
	lines := []string{
		"Never touch table t%d.", "The limit of queue q%d is 5.", "Fix bug b%d.", "ai> Fixed b%d.",
		"TODO: document module m%d", "The timeout of job j%d is now 9.", "ai> Noted, %d.", "Actually, make it %d.",
	}
	g := New()
	next := func() *Message { return spoken(fmt.Sprintf(lines[len(g.Messages)%len(lines)], len(g.Messages))) }
	for range 100_000 {
		g.Append(next())
	}
	for b.Loop() {
		g.Append(next())
	}
}
