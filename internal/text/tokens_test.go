package text

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
	"pgregory.net/rapid"
)

func library(tb testing.TB, name string) func(string) int {
	tb.Helper()
	tiktoken.SetBpeLoader(loader.NewOfflineLoader())
	encoding, err := tiktoken.GetEncoding(name)
	if err != nil {
		tb.Fatal(err)
	}
	return func(text string) int { return len(encoding.EncodeOrdinary(text)) }
}

func TestCountsEqualTheLibrary(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	part := rapid.OneOf(rapid.StringN(1, 2, -1), rapid.SampledFrom(strings.Split(
		"a|the|HTTP|Z|ǅ|ʰ|é|\u0301|数据|の|한|ไทย|Я|ſ|'|'s|'LL|'Re|1|2048|½| |  |\t|\u00a0|\u3000|\u0085|\n|\r\n|/|=|.|🙂|\xff|<|endoftext|>", "|")))
	for name, count := range map[string]func(string) int{"o200k_base": Tokens, "cl100k_base": TokensCL100K} {
		want := library(t, name)
		rapid.Check(t, func(t *rapid.T) {
			for _, parts := range rapid.SliceOfN(rapid.SliceOfN(part, 0, 30), 50, 50).Draw(t, "texts") {
				if text := strings.Join(parts, ""); count(text) != want(text) {
					t.Fatalf("%s of %q = %d, want %d", name, text, count(text), want(text))
				}
			}
		})
	}
}

func TestLongRunsStayClose(t *testing.T) {
	count := library(t, "o200k_base")
	for _, unit := range []string{"a", " ", "=", "\n", "数", "🙂"} {
		text := strings.Repeat(unit, 3000)
		if got, want := Tokens(text), count(text); max(got-want, want-got) > len(text)/maxPiece {
			t.Errorf("Tokens(%q x 3000) = %d, want about %d", unit, got, want)
		}
	}
}

func FuzzCount(f *testing.F) {
	count := library(f, "o200k_base")
	f.Add("It's  2048ms!\r\n\t数据ABC e\u0301 <|endoftext|>")
	f.Fuzz(func(t *testing.T, text string) {
		if len(string([]rune(text))) <= maxPiece && Tokens(text) != count(text) {
			t.Errorf("Tokens(%q) = %d, want %d", text, Tokens(text), count(text))
		}
	})
}

func BenchmarkCount(b *testing.B) {
	code, err := os.ReadFile("vocabulary.go")
	if err != nil {
		b.Fatal(err)
	}
	LoadTokenizer()
	for name, text := range map[string]string{"code": string(code), "run": strings.Repeat("a", 1<<20)} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Tokens(text)
			}
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		load("o200k_base")
	}
}
