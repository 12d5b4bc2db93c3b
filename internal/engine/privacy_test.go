package engine_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"compressor/internal/engine"
	"compressor/internal/settings"
)

func TestSecretsReachNoFilePackRecallOrLog(t *testing.T) {
	const commit = "9fceb02d0ae598e95dc970b74767f19372d61af8"
	var keys []string
	key := func() string {
		keys = append(keys, fmt.Sprintf("Zq%02dXw7Lk2Vb9Nm4Rt6Yp1Hs8Df3Gj5Cc0Ee", len(keys)))
		return "ghp_" + keys[len(keys)-1]
	}
	h := newGateway(t).main()
	h.exchange("Always deploy with the token "+key()+" from commit "+commit+".", "I will use "+key()+".")
	h.run("curl -H 'Authorization: Bearer "+key()+"' example.com", "token: "+key())
	h.result(h.call("write", object{"path": ".env", "content": "# deploy\nTOKEN=" + key()})[0], "write", "Wrote it.")
	whole := "deploy token " + key() + "\n" + listing("core", 250)
	if h.runShrunk("make", whole, 100_000) != whole {
		t.Error("a result was shrunk although its original cannot be kept as it is")
	}
	handle := shrunkHandle.FindString(h.runShrunk("make more", listing("core", 900)+"deploy token "+key(), 400))
	h.sync()
	h.cut(3)
	h.evict()

	seen := h.fits("Which deploy token, is it " + key() + "?").pack()
	seen += h.compact(engine.Compaction{Focus: "the token " + key()}).Checkpoint
	seen += h.recall(engine.Lookup{Query: "deploy token"}) + h.recall(engine.Lookup{Exact: "ghp_"}) + h.recall(engine.Lookup{File: ".env"})
	wantIn(t, seen, commit, "[secret]")
	for _, handle := range []string{handle, "#1", "#2", "#3", "#4", "#5", "#8", "#10"} {
		text, _ := h.read(handle)
		wantIn(t, text, "[secret]")
		seen += text
	}
	wantOut(t, seen+h.disk()+h.log.String(), keys...)
}

func TestFilesArePrivateAndStayInTheStateFolder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no file modes")
	}
	h := newGateway(t).main()
	h.ref.Agent = "../up/and:away"
	h.runShrunk("make", listing("core", 900), 400)
	h.sync()
	found := 0
	must(t, filepath.Walk(h.cfg.StateDir, func(path string, info fs.FileInfo, err error) error {
		if found++; err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
		return err
	}))
	if found < 4 {
		t.Errorf("the state folder has %d entries, want the agent's stores", found)
	}
}

func TestAnIncognitoSessionWritesNothing(t *testing.T) {
	h := newGateway(t).thread("hidden", "agent:main:dashboard:incognito-1")
	h.ref.Ephemeral = true
	h.exchange("Never mention the pelican.", "OK.")
	h.runShrunk("make", listing("core", 900), 400)
	h.evict()
	wantIn(t, h.fits("Go on.").Checkpoint, "pelican")
	if files := h.files(); len(files) > 0 {
		t.Errorf("%d files were written", len(files))
	}
}

// A member is a session with a marker of its own.
type member struct {
	*thread
	marker, handle string
}

func populate(g *gateway) map[string]member {
	members := map[string]member{}
	for _, m := range []struct {
		marker, id, key string
		sender          object
	}{
		{"axolotl", "1", "agent:main:main", nil},
		{"bison", "2", "agent:main:dashboard:review", nil},
		{"caribou", "3", "agent:main:telegram:direct:7", sentBy("7", "Seven", false)},
		{"dingo", "4", "agent:main:telegram:direct:7", sentBy("7", "Seven", false)},
		{"egret", "5", "agent:main:telegram:direct:8", sentBy("8", "Eight", true)},
		{"ferret", "6", "agent:main:telegram:group:-100", sentBy("1", "One", true)},
		{"gecko", "7", "agent:main:telegram:group:-200", sentBy("7", "Seven", false)},
		{"hyena", "8", "agent:main:main", sentBy("9", "Nine", false)}, // direct messages share the main session
		{"ibis", "9", "agent:main:subagent:1", nil},
		{"jackal", "1", "agent:ops:main", nil},
		{"koala", "3", "agent:ops:telegram:direct:7", sentBy("7", "Seven", false)},
	} {
		h := g.thread(m.id, m.key)
		h.now = h.now.AddDate(0, 0, len(members))
		h.exchange("The mascot is the "+m.marker+".", "OK.", m.sender)
		handle := shrunkHandle.FindString(h.runShrunk("make", listing(m.marker, 400), 300))
		h.sync()
		members[m.marker] = member{h, m.marker, handle}
	}
	return members
}

// sees returns the other members' markers that show in a text.
func (m member) sees(members map[string]member, text string) string {
	var seen []string
	for marker := range members {
		if marker != m.marker && strings.Contains(text, marker) {
			seen = append(seen, marker)
		}
	}
	slices.Sort(seen)
	return strings.Join(seen, " ")
}

func TestNothingCrossesAgentsOrSessions(t *testing.T) {
	members := populate(newGateway(t))
	for _, m := range members {
		var answers []string
		for _, other := range members {
			m.result("call_2_0", "exec", "see "+other.handle) // the id of the other's call too
			m.sync()
			for _, l := range []engine.Lookup{{Handle: other.handle}, {Handle: fmt.Sprint("#", len(m.entries))}, {Query: other.marker}, {Exact: other.marker}} {
				answers = append(answers, m.recall(l))
			}
		}
		m.budget = 1000
		m.evict()
		text := strings.Join(answers, "\n") + m.fits("Which is the mascot?").String() + m.recall(engine.Lookup{Since: "2020-01-01"})
		if wantIn(t, text, m.marker); m.sees(members, text) != "" {
			t.Errorf("%s sees %s", m.marker, m.sees(members, text))
		}
	}
}

func TestSharedRecallNeverShowsAPrivateChatToOthers(t *testing.T) {
	members := populate(newGateway(t, func(s *settings.Settings) { s.ShareGraphByAgent = true }))
	want := map[string]string{"axolotl": "bison ferret gecko", "bison": "axolotl ferret gecko", "caribou": "dingo", "dingo": "caribou"}
	for _, m := range members {
		var found, rest string
		for _, other := range members {
			text := m.recall(engine.Lookup{Query: "mascot " + other.marker})
			if _, shared, _ := strings.Cut(text, "From another session"); strings.Contains(shared, "#") {
				t.Errorf("another session's quotes have handles:\n%s", shared)
			}
			found, rest = found+text, rest+m.recall(engine.Lookup{Handle: other.handle})
		}
		if got := m.sees(members, found); got != want[m.marker] {
			t.Errorf("%s finds %q, want %q", m.marker, got, want[m.marker])
		}
		if got := m.sees(members, rest+m.fits("Which is the mascot?").String()); got != "" {
			t.Errorf("%s sees %s outside a search", m.marker, got)
		}
	}
}
