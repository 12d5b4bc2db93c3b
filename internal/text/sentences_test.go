package text

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSentences(t *testing.T) {
	for _, want := range []string{
		"Ask Dr. Who. |Then go!", "好。|用Redis吗？|是", "1. Open main.go\n|Café",
		"it broke. |read main.go. |then parser.c. |we run v1.2.3. |port is 8080.  |ändere das. |ok",
		"use a queue, e.g. redis, etc. at 9 a.m. in the u.s. for approx. ten days", "hm... maybe", "1. open it", "am 3. mai, z. b. hier",
		"run go test ./... and git add . first", "ask dr. who vs. j. doe", "see https://a.example/x?y=1. |it fails",
	} {
		text := strings.ReplaceAll(want, "|", "")
		parts := strings.Split(want, "|")
		for start, end := range Sentences(text) {
			if len(parts) == 0 || text[start:end] != strings.TrimSpace(parts[0]) {
				t.Fatalf("Sentences(%q) yields %q, want %q", text, text[start:end], parts)
			}
			parts = parts[1:]
		}
		if len(parts) > 0 {
			t.Errorf("Sentences(%q) misses %q", text, parts)
		}
	}
}

func TestClipKeepsCharactersWhole(t *testing.T) {
	const text = "数据库很大。Café 🙂 is open. Ещё"
	for limit := range len(text) + 1 {
		if got := Clip(text, limit); len(got) > limit || !utf8.ValidString(got) || !strings.HasPrefix(text, got) {
			t.Errorf("Clip(%d) = %q, want a whole start within the limit", limit, got)
		}
	}
}

func BenchmarkClip(b *testing.B) {
	for b.Loop() {
		Clip("Ask Dr. Who about it. Then run the tests. Report what fails.", 50)
	}
}
