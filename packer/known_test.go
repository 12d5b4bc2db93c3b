package packer

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"compressor/internal/chat"
)

// Whatever is read and edited, no known line is stale, and a numbered one is in its place.
func TestKnownLinesAreCurrent(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		s, made := newScript(), 0
		fresh := func(n int) (lines []string) {
			for range n {
				made++
				lines = append(lines, fmt.Sprintf("const value%03d = compute();", made))
			}
			return lines
		}
		truth, placed := fresh(30), true
		s.user("Work.")
		for range rapid.IntRange(1, 12).Draw(t, "steps") {
			from := rapid.IntRange(0, len(truth)-1).Draw(t, "from")
			to := rapid.IntRange(from+1, min(from+12, len(truth))).Draw(t, "to")
			old := strings.Join(truth[from:to], "\n")
			if rapid.Bool().Draw(t, "read") {
				s.call("read", args{"path": "f.js", "offset": from + 1, "limit": to - from}, old)
				continue
			}
			known := s.newPack(s.request("")).play("f.js")
			at, _ := known.find(strings.Join(truth[from:to], "\n"))
			placed = placed && at >= 0 && known[at].number > 0
			lines := fresh(rapid.IntRange(1, 4).Draw(t, "lines"))
			s.call("edit", args{"path": "f.js", "oldText": old, "newText": strings.Join(lines, "\n")}, "Edited.")
			truth = slices.Replace(truth, from, to, lines...)
		}
		known := s.newPack(s.request("")).play("f.js")
		for i, l := range known {
			at := slices.Index(truth, l.text)
			switch {
			case at < 0:
				t.Fatalf("%q is stale", l.text)
			case placed && l.number != at+1:
				t.Fatalf("%q is numbered %d, want %d", l.text, l.number, at+1)
			case l.joined && (at == 0 || truth[at-1] != known[i-1].text):
				t.Fatalf("%q does not follow %q", l.text, known[i-1].text)
			}
		}
	})
}

func TestOnlyTheAgentsOwnLinesOutliveAnUnknownCommandAndSaySo(t *testing.T) {
	s := newScript()
	s.KeepRecentTokens = 0
	s.user("Work.")
	s.call("read", args{"path": "a.go"}, "const limit = 10\nconst other = 20")
	s.call("edit", args{"path": "a.go", "oldText": "const limit = 10", "newText": "const limit = 11"}, "Edited.")
	s.call("exec", args{"command": "./tidy.sh"}, "")
	s.answer("Done.")
	checkpoint := s.compact()
	wantInOrder(t, checkpoint, "may be out of date:\n|const limit = 11")
	wantNone(t, checkpoint, "const other")
}

func TestACommandThatRewritesAFileDropsItsExcerpt(t *testing.T) {
	for command, kept := range map[string]bool{
		"go test ./...":             true,
		"grep limit conf.go":        true,
		"sed -i s/10/20/ conf.go":   false,
		"git checkout -- conf.go":   false,
		"git reset --hard HEAD~1":   false,
		"echo package x > conf.go ": false,
	} {
		s := newScript()
		s.KeepRecentTokens = 0
		s.user("Work.")
		s.call("write", args{"path": "app/main.go", "content": "package main"}, "Written.")
		s.call("read", args{"path": "app/conf.go"}, "const limit = 10")
		s.call("exec", args{"command": command}, "")
		s.answer("Done.")
		if got := strings.Contains(s.compact(), "|const limit = 10"); got != kept {
			t.Errorf("after %q: excerpt kept = %v, want %v", command, got, kept)
		}
	}
}

func TestTextIsFoundOnlyInLinesThatFollowEachOther(t *testing.T) {
	f := append(linesOf("one\ntwo two", 1, 0, 0), linesOf("three\nfour", 9, 0, 0)...)
	for text, want := range map[string][2]int{
		"ne\ntw": {0, 1}, "o two": {1, 2}, "ee\nfour": {2, 3}, "two\nthree": {-1, 0}, "four\n": {-1, 0}, "": {-1, 0},
	} {
		if at, column := f.find(text); [2]int{at, column} != want {
			t.Errorf("find(%q) = %d, %d, want %v", text, at, column, want)
		}
	}
}

// BenchmarkMissedEdit plays a long edit that is nowhere in a long file of like lines.
func BenchmarkMissedEdit(b *testing.B) {
	f := linesOf(strings.Repeat("the same line\n", 100_000), 1, 0, 0)
	change := chat.Change{Old: strings.Repeat("the same line\n", 30_000) + "another\nthe same line"}
	for b.Loop() {
		f.edit(change, 1, 1)
	}
}
