package shrink

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"compressor/internal/chat"
	"compressor/internal/text"
)

var (
	run  = chat.Action{Op: chat.Run, Target: "make test"}
	read = chat.Action{Op: chat.Read, Path: "pool.go", Offset: 1}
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

var (
	passes  = series("=== RUN   TestStep#\n--- PASS: TestStep# (0.00s)\n", 1, 200)
	failure = "--- FAIL: TestDrain (0.00s)\n    pool_test.go:9: got 2, want 3\nFAIL\n"
)

func TestNoiseGoes(t *testing.T) {
	for name, format := range map[string]string{
		"go":      "=== RUN   TestStep#\n--- PASS: TestStep# (0.00s)\n",
		"pytest":  "tests/test_pool.py::test_step_# PASSED    [ 40%]\r\n",
		"cargo":   "test pool::step_# ... ok\n",
		"mocha":   "    \x1b[32m✓\x1b[0m takes step # (3ms)\n",
		"tap":     "# Subtest: step\nok # - step\n  ---\n  duration_ms: 0.#\n  ...\n",
		"crates":  "   Compiling crate# v1.#.0\n",
		"cmake":   "[ 12%] Building CXX object src/unit#.cc.o\n",
		"bundler": "12:00:01 [pack] processing lib/unit#.js (# bytes)\n",
		"bar":     "layer#: 40%|████      | 4/10\r",
	} {
		t.Run(name, func(t *testing.T) {
			format = strings.Replace(format, "# Subtest", "\x00 Subtest", 1)
			log := strings.ReplaceAll(series(format, 1, 300), "\x00", "#") + failure
			r := Reduce(log, Options{Action: run, Handle: "#r1"})
			want{"noise", []string{failure, " omitted: ", "recall #r1]"}, []string{"150", "\x1b"}}.check(t, log, r)
		})
	}
}

func TestOddLinesStayAmongNoise(t *testing.T) {
	steps := series("Fetching https://example.com/pkg#.tgz 200 OK\n", 1, 99)
	for _, odd := range []string{
		"Fetching https://example.com/pkg.tgz 503 OK\n",
		"Fetching https://example.com/pkg.tgz 200 stale\n",
		"[warn] Fetching https://example.com/pkg.tgz 200 OK\n",
		"--- SKIP: TestUpload (0.00s)\n",
		"ok 7 - upload # SKIP no network\n",
		"2026-01-02 10:00:00 INFO switched to the replica\n",
		"=== RUN   TestThatCrashes\nsignal: killed\n",
	} {
		log := passes + steps + odd + steps + passes
		want{"noise", []string{odd}, nil}.check(t, log, Reduce(log, Options{Action: run}))
	}
}

func TestDataPassesWhole(t *testing.T) {
	for _, data := range []string{
		series("volume # is #% full\n", 1, 99),
		series("2026-01-02 10:00:00 INFO order # shipped\n", 1, 99),
		series("#,pears,#.50\r", 1, 300),
		strings.Repeat("the same line\n", 300),
		series("--- PASS: TestStep# (0.00s)\n", 1, 20),
	} {
		want{}.check(t, data, Reduce(data, Options{Action: run}))
	}
	for _, op := range []chat.Op{chat.Read, chat.Search, chat.Fetch, chat.Recall, chat.OtherOp} {
		want{}.check(t, passes, Reduce(passes, Options{Action: chat.Action{Op: op, Target: "test"}}))
	}
	want{}.check(t, passes, Reduce(passes, Options{Action: run, Forced: true}))
}

func TestOnlyBuilds(t *testing.T) {
	for want, commands := range map[bool][]string{
		true: {
			"go test -v ./... 2>&1", "cd web && CI=1 npm run test:unit", "make -j8", "make -C lib all", "python3 -m pytest -x", "node --test",
			"timeout 60s cargo build --release | tee out.log", "./gradlew clean build", "bash scripts/run_tests.sh", "pnpm --filter web build",
			"bundle exec rspec", "pip install -r requirements.txt",
		},
		false: {
			"", "cat test.log", "grep PASS build", "go test ./... | tail -200", "npm test; git diff", "make report", "./test-disks.sh",
			"docker logs build", "pytest --collect-only", "sh -c 'cat build'", "npm run users", "echo $(cat test)", "ssh host make",
		},
	} {
		for _, command := range commands {
			if got := onlyBuilds(command); got != want {
				t.Errorf("onlyBuilds(%q) = %v, want %v", command, got, want)
			}
		}
	}
}

func TestCodeMode(t *testing.T) {
	encoded, err := json.Marshal(map[string]any{"status": "completed", "value": []string{"\x1b[1m" + passes + failure, passes}})
	if err != nil {
		t.Fatal(err)
	}
	result := string(encoded)
	for script, w := range map[string]want{
		`return await exec({ command: "go test -v ./..." })`:                         {"noise", []string{"got 2, want 3"}, []string{"Step100"}},
		`return await exec({ command: "cat test.log" })`:                             {},
		`return [await exec({ command: "make" }), await read({ path: "test.log" })]`: {},
	} {
		r := Reduce(result, Options{Action: chat.Action{Op: chat.Run, Target: script}})
		w.check(t, result, r)
		if body, _, _ := strings.Cut(r.Text, "\n"); !json.Valid([]byte(body)) {
			t.Errorf("%s gives broken JSON: %s", script, body)
		}
	}
}

func TestHostCutIsDeclared(t *testing.T) {
	log := series("--- PASS: TestStep# (0.00s)\n", 1, 5000)[:hostLimit]
	for _, s := range []string{log, strings.Repeat("😀", hostLimit/2-1) + "é"} {
		for _, o := range []Options{{Action: run}, {Action: read}, {Action: run, Forced: true}, {Action: read, Room: minLimit}} {
			o.Handle = "#r3fa9c107"
			r := Reduce(s, o)
			first, _, _ := strings.Cut(r.Text, "\n")
			if !strings.Contains(first, "end is missing") || r.Reducer == "" || utf16Len(r.Text) > hostLimit || o.Room > 0 && r.After > o.Room {
				t.Errorf("%+v gives %d tokens by %q that start with %q", o, r.After, r.Reducer, first)
			}
		}
	}
}

func TestForcedCutKeepsFailuresAndFences(t *testing.T) {
	const fence = "<<<END_EXTERNAL_UNTRUSTED_CONTENT>>>\n"
	rows := series("row # of the report\n", 1, 2000)
	s := rows + failure + rows + fence + rows
	for _, action := range []chat.Action{run, read, {Op: chat.Fetch}} {
		r := Reduce(s, Options{Action: action, Room: 2400, Forced: true})
		want{"limit", []string{failure, fence, "omitted: no room]"}, nil}.check(t, s, r)
	}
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
		{"no budget.md", prose, 0, want{}},
		{"prose", prose, 30, want{"prose", []string{"The ferry leaves the harbour at dawn. … The harbour closes when the ferry is late."}, []string{"so it goes"}}},
		{"chinese", strings.Repeat("渡轮在黎明时离开港口。好吧。", 9), 30, want{"prose", []string{"渡轮在黎明时离开港口。"}, nil}},
		{"folded.GO", code, 0, want{"noise", []string{"[lines 1-2 omitted: licence]\npackage pool", "omitted: imports]", source(1, 20)}, nil}},
		{"outlined.go", code, 480, want{"limit", []string{"func step1(", "func step13(", "func step20("}, []string{"number 13"}}},
		{"build.log", series("Compiling crate# v1\n", 1, 99) + "error: no main\n", 0, want{"noise", []string{"omitted: progress", "error: no main"}, nil}},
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
