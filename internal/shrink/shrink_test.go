package shrink

import (
	"fmt"
	"strings"
	"testing"

	"compressor/internal/chat"
	"compressor/internal/text"
)

var (
	run   = chat.Action{Op: chat.Run, Target: "make test"}
	read  = chat.Action{Op: chat.Read, Path: "pool.go", Offset: 1}
	fetch = chat.Action{Op: chat.Fetch}
)

// series returns format with each # replaced by the numbers from up to to.
func series(format string, from, to int) string {
	var b strings.Builder
	for i := from; i <= to; i++ {
		b.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(i)))
	}
	return b.String()
}

func source(from, to int) string {
	return series("func step#(p *Pool) error {\n\tp.stage = \"stage number #\"\n\treturn p.advance(#)\n}\n\n", from, to)
}

func numbered(text string) string {
	var b strings.Builder
	for i, l := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		fmt.Fprintf(&b, "%6d→%s\n", i+1, l)
	}
	return b.String()
}

func seen(texts ...string) *Seen {
	var s Seen
	for _, text := range texts {
		s.Add(text)
	}
	return &s
}

// A want describes a result: its reducer, and text that it has and lacks.
type want struct {
	reducer    string
	has, lacks []string
}

func (w want) check(t *testing.T, content string, r Result) {
	t.Helper()
	if r.Reducer != w.reducer || (r.Text == content) != (w.reducer == "") {
		t.Errorf("reducer = %q, want %q", r.Reducer, w.reducer)
	}
	if r.Before != text.Tokens(content) || r.After != text.Tokens(r.Text) {
		t.Errorf("sizes %d and %d are not the texts'", r.Before, r.After)
	}
	for _, s := range w.has {
		if !strings.Contains(r.Text, s) {
			t.Errorf("lacks %q", s)
		}
	}
	for _, s := range w.lacks {
		if strings.Contains(r.Text, s) {
			t.Errorf("has %q", s)
		}
	}
	if t.Failed() {
		t.Logf("result:\n%.3000s", r.Text)
	}
}

func TestReduce(t *testing.T) {
	const failure = "--- FAIL: TestDrain (0.00s)\n    pool_test.go:9: got 2, want 3\n"
	passes := "=== RUN   TestStep#\n--- PASS: TestStep# (0.00s)\n"
	log := series(passes, 1, 50) + failure + series(passes, 51, 99) + "99 passed, 1 failed\n"
	file := source(1, 40)
	edited := strings.Replace(file, "p.advance(20)", "p.retreat(20)", 1)
	page := `{"status": 200, "text": "<<<EXTERNAL_UNTRUSTED_CONTENT id=1>>>\n` + series(`- [Menu #](https://example.com/#)\n`, 1, 60) +
		series(`Tide # comes in at dawn.\n`, 1, 300) + `<<<END_EXTERNAL_UNTRUSTED_CONTENT id=1>>>\n` + series(`Note #.\n`, 1, 50) + `"}`

	for _, tt := range []struct {
		name, text string
		o          Options
		want
	}{
		{"short", "ok\n", Options{Action: run}, want{}},
		{"log", log, Options{Action: run}, want{"log", []string{failure, "99 passed, 1 failed\n", "[lines 2-100 omitted: ", "Original intact: recall #r1]"}, []string{"TestStep30"}}},
		{"log with CRLF", strings.ReplaceAll(log, "\n", "\r\n"), Options{Action: run}, want{"log", []string{"want 3\r\n", "[lines 2-100 omitted: "}, nil}},
		{"few tests", series(passes, 1, 10), Options{Action: run}, want{}},
		{"log that is not forced", log, Options{Action: run, Forced: true, Room: 100_000}, want{}},
		{"failure under pressure", log, Options{Action: run, Room: 1000}, want{"log", []string{failure}, nil}},
		{"failure in view", log, Options{Action: run, Seen: seen(log)}, want{"log", []string{"--- FAIL: TestDrain"}, nil}},
		{"recall", log, Options{Action: chat.Action{Op: chat.Recall}, Room: 100}, want{}},
		{"progress bar", series("\x1b[32m#%\x1b[0m\r", 1, 100) + "\ndone\n", Options{Action: run}, want{"escapes", []string{"100%\r\ndone\n"}, []string{"\x1b", "99%"}}},
		{"alike", series("retry # of the lock failed\n", 1, 99), Options{Action: run}, want{"repeats", []string{"retry 2 ", "[lines 3-98 omitted: alike", "retry 99 "}, nil}},
		{"figures", series("#,#.5,#0\n", 1, 99), Options{Action: run}, want{}},
		{"listing", series("src/deep/file#.go\n", 1, 2000), Options{Action: chat.Action{Op: chat.Search}}, want{"limit", []string{"file1.go\n", "omitted: for length]", "file2000.go\n"}, nil}},
		{"grep", series("src/pool/drain.go-#1-before\nsrc/pool/drain.go:#2:match\n--\n", 1, 30), Options{Action: run}, want{"search", []string{"\n71-before\nsrc/pool/drain.go:72:match\n"}, nil}},
		{"json", "[\n" + series("  {\n    \"id\": #,\n    \"name\": \"a  b\"\n  },\n", 1, 30) + `{"id": 1e400, "name": null}]`, Options{Action: run}, want{"json", []string{`keys "id","name":` + "\n1,\"a  b\"\n", "\n1e400,null\n]"}, nil}},
		{"json under pressure", "{\"rows\": [\n" + series("  {\n    \"id\": #\n  },\n", 1, 999) + "  {\"id\": 0}\n]}", Options{Action: run, Room: 100}, want{"json", []string{"omitted: for length]", "\n]\n}\n"}, nil}},
		{"diff", "diff --git a/go.sum b/go.sum\n@@ -1 +1 @@\n" + series("+mod# v1 h1:x\n", 1, 40) + "diff --git a/a.go b/a.go\n@@ -1 +1 @@\n-x\n+y\n", Options{Action: run}, want{"diff", []string{"[lines 2-42 omitted: changes to a generated file]", "-x\n+y\n"}, nil}},
		{"page", page, Options{Action: fetch}, want{"page", []string{"[part of line 1 omitted: links]", "Tide 150 "}, []string{"Menu 30"}}},
		{"page keeps its fence", page, Options{Action: fetch, Room: 2000}, want{"limit", []string{"<<<EXTERNAL_UNTRUSTED_CONTENT id=1>>>", "<<<END_EXTERNAL_UNTRUSTED_CONTENT id=1>>>"}, nil}},
		{"unseen source", source(1, 500), Options{Action: read, Room: 150_000}, want{}},
		{"printed source", series("ok # of the lines\n", 1, 99), Options{Action: chat.Action{Op: chat.Run, Target: "cd x && cat a.txt"}}, want{}},
		{"numbers", numbered(file), Options{Action: read}, want{"numbers", []string{"     1→func step1(", "\n\treturn p.advance(1)\n}\n\n", "\n    15→\n"}, []string{"omitted"}}},
		{"outline", source(1, 90), Options{Action: read, Room: 6000}, want{"limit", []string{"func step9(", "func step85("}, []string{"number 9\"", "number 85"}}},
		{"re-read", numbered("// New.\n" + edited), Options{Action: read, Seen: seen(numbered(file))}, want{"seen", []string{"// New.", "func step20(", "p.retreat(20)", "same as shown earlier"}, []string{"step10(", "step30("}}},
		{"deletion", source(1, 19) + source(21, 40), Options{Action: read, Seen: seen(file)}, want{"seen", []string{"p.advance(19)\n}\n\nfunc step21("}, nil}},
		{"partial re-read", source(11, 40), Options{Action: chat.Action{Op: chat.Read, Offset: 51, Partial: true}, Seen: seen(file)}, want{"seen", []string{"[lines 3-148 (53-198 of the file) omitted"}, nil}},
		{"close look", source(1, 8), Options{Action: chat.Action{Op: chat.Read, Partial: true}, Seen: seen(file)}, want{}},
		{"echo", "Written:\n" + numbered(file), Options{Action: chat.Action{Op: chat.Create, Changes: []chat.Change{{New: file}}}}, want{"seen", []string{"as you wrote them"}, []string{"step20("}}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			tt.o.Handle = "#r1"
			tt.check(t, tt.text, Reduce(tt.text, tt.o))
		})
	}
}

func TestRevertedLineIsShown(t *testing.T) {
	old := series("limits.Set(\"connections for shard #\", #)\n", 1, 60)
	edited := strings.Replace(old, "shard 30", "shard thirty", 1)
	r := Reduce(old, Options{Action: read, Seen: seen(old, edited)})
	want{"seen", []string{"shard 30"}, []string{"shard 20", "recall"}}.check(t, old, r)
}

func TestTurnFitsWindow(t *testing.T) {
	const call = 60 // tokens
	room := 32_000
	for i := range 21 {
		text := source(i*1000, i*1000+700)
		if i == 0 {
			text = strings.Repeat("数据😀x", 100_000)
		}
		r := Reduce(text, Options{Action: read, Handle: "#r3fa9c1", Room: room, Forced: true})
		if room -= r.After + call; room < 500 {
			t.Fatalf("result %d of %d tokens leaves %d", i, r.After, room)
		}
	}
}

func TestFit(t *testing.T) {
	code := "// Copyright the authors. This file may be used under the licence\n// that comes with it, and in no other way.\npackage pool\n\nimport (\n" +
		series("\t\"example.com/dep#\"\n", 1, 9) + ")\n\n" + source(1, 20)
	prose := "The ferry leaves the harbour at dawn. Well, so it goes, as they say. The harbour closes when the ferry is late.\n" +
		"It is what it is, and that is that. A ferry ticket is sold at the harbour.\n"
	for _, tt := range []struct {
		name, text string
		budget     int
		want
	}{
		{"fits.md", prose, 1000, want{}},
		{"prose", prose, 30, want{"prose", []string{"The ferry leaves the harbour at dawn. … The harbour closes when the ferry is late."}, []string{"so it goes"}}},
		{"chinese", strings.Repeat("渡轮在黎明时离开港口。好吧。", 9), 30, want{"prose", []string{"渡轮在黎明时离开港口。"}, nil}},
		{"folded.GO", "\ufeff" + code, 0, want{"source", []string{"[lines 1-2 omitted: licence]\npackage pool", "omitted: imports]", source(1, 20)}, nil}},
		{"outlined.go", code, 480, want{"limit", []string{"func step1(", "func step13(", "func step20("}, []string{"number 13"}}},
		{"build.log", series("Compiling crate# v1\n", 1, 99) + "error: no main\n", 0, want{"log", []string{"omitted: progress", "error: no main"}, nil}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := Fit(tt.text, tt.name, tt.budget)
			tt.check(t, tt.text, r)
			if tt.budget > 0 && r.After > tt.budget {
				t.Errorf("%d tokens, budget %d", r.After, tt.budget)
			}
		})
	}
}

// BenchmarkHuge shows by equal rates at two sizes that time is linear.
func BenchmarkHuge(b *testing.B) {
	text.LoadTokenizer()
	for _, unit := range []struct{ name, s string }{
		{"line", "数据😀x"},
		{"blank", "\n"},
		{"log", "--- PASS: TestStep (0.00s)\nerror: no\nplain words\n"},
		{"brackets", "["},
		{"prose", "Ferry # leaves at dawn. The harbour closes.\n"},
	} {
		for _, size := range []int{500_000, 5_000_000} {
			s := series(unit.s, 1, size/len(unit.s))
			b.Run(fmt.Sprint(unit.name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(s)))
				for b.Loop() {
					Fit(s, "", 4000)
				}
			})
		}
	}
}
