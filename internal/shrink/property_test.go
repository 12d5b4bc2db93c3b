package shrink

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"compressor/internal/chat"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may overrule it
	os.Exit(m.Run())
}

var gap = regexp.MustCompile(`^\[lines? (\d+)(?:-(\d+))? omitted: .+\]\n$`)

// Kept lines are exact and in order, gaps account for all others, the result
// fits the room, and no failure is lost while there is room.
func TestLinesAreAccountedFor(t *testing.T) {
	formats := []string{
		"--- PASS: Test#\n", "Compiling crate#\n", "error: fault #\n", "the same line again\n", "\n", "数据😀 # 行\r\n",
		"func f#() {\n\treturn\n}\n", "a/b.go:#:match\n", "- [link #](https://example.com)\n", "2026-01-02 10:00:00 INFO tick #\n",
	}
	rapid.Check(t, func(t *rapid.T) {
		var b strings.Builder
		for _, format := range rapid.SliceOfN(rapid.SampledFrom(formats), 1, 10).Draw(t, "formats") {
			b.WriteString(series(format, 1, rapid.IntRange(1, 60).Draw(t, "count")))
		}
		text := b.String()
		o := Options{
			Action: chat.Action{Op: rapid.SampledFrom([]chat.Op{chat.Run, chat.Read, chat.Search, chat.Fetch}).Draw(t, "op"), Target: "make test"},
			Handle: "#r3fa9c1",
			Room:   rapid.OneOf(rapid.Just(0), rapid.IntRange(minLimit, 9000)).Draw(t, "room"),
		}
		r := Reduce(text, o)
		if o.Room > 0 && r.After > o.Room {
			t.Fatalf("%d tokens in a room of %d", r.After, o.Room)
		}

		original := slices.Collect(strings.Lines(text))
		body, _, _ := strings.Cut(r.Text, "[Shortened")
		next := 1
		for l := range strings.Lines(body) {
			m := gap.FindStringSubmatch(l)
			if m == nil && l != original[next-1] || m != nil && m[1] != strconv.Itoa(next) {
				t.Fatalf("%q stands for line %d in:\n%s", l, next, r.Text)
			}
			if m != nil && m[2] != "" {
				next, _ = strconv.Atoi(m[2])
			}
			next++
		}
		if next != len(original)+1 {
			t.Fatalf("accounts for %d of %d lines:\n%s", next-1, len(original), r.Text)
		}
		for _, l := range original {
			if o.Room == 0 && o.Action.Op == chat.Run && chat.IsFailureLine(l) && !strings.Contains(r.Text, l) {
				t.Fatalf("lost %q:\n%s", l, r.Text)
			}
		}
	})
}

func FuzzShrink(f *testing.F) {
	f.Add("数据😀x", uint8(chat.Read), uint16(100), uint8(200))
	f.Add(`{"a": [{"b": 1}, {"b": 2}, {"b": 3}], "c": "d\n"},`, uint8(chat.Run), uint16(500), uint8(30))
	f.Add("\x1b[1m1%\r    2→a.go:1:x\ndiff --git a b\n@@\n", uint8(chat.Run), uint16(0), uint8(30))
	f.Add("It rains. So it goes.\n", uint8(chat.Fetch), uint16(0), uint8(30))
	f.Fuzz(func(t *testing.T, unit string, op uint8, extra uint16, times uint8) {
		text, room := strings.Repeat(unit, int(times)), minLimit+int(extra)
		if strings.HasSuffix(text, ",") {
			text = "[" + text + "0]"
		}
		o := Options{Action: chat.Action{Op: chat.Op(op) % chat.Recall, Target: "make"}, Handle: "#r3fa9c1", Room: room}
		for _, r := range []Result{Reduce(text, o), Fit(text, "", room), Fit(text, "a.go", room), Fit(text, "a.md", room)} {
			if r.After > room || r.After > r.Before {
				t.Errorf("%d tokens from %d in a room of %d:\n%s", r.After, r.Before, room, r.Text)
			}
			if utf8.ValidString(text) && !utf8.ValidString(r.Text) {
				t.Errorf("cut a character: %q", r.Text)
			}
		}
	})
}
