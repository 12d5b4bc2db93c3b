package secret

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var (
	madeUp    = regexp.MustCompile(`\{[AHU]\d+\}`)
	alphabets = map[byte]string{'A': letters + digits, 'H': digits + "abcdef", 'U': letters[:26] + "234567"}
)

// cases returns the texts of a file in testdata, each with its masked form.
// Keys are made up here, so that no scanner finds one in the repository.
func cases(tb testing.TB, name string) (all [][2]string) {
	tb.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		tb.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for line := range strings.Lines(string(data)) {
		if line[0] == '#' {
			continue
		}
		line = madeUp.ReplaceAllStringFunc(strings.TrimRight(line, "\r\n"), func(code string) string {
			n, _ := strconv.Atoi(code[2 : len(code)-1]) // the pattern has only digits there
			key, alphabet := make([]byte, n), alphabets[code[1]]
			for i := range key {
				key[i] = alphabet[random.IntN(len(alphabet))]
			}
			return string(key)
		})
		var text, masked string
		for i, part := range strings.Split(strings.NewReplacer("»", "«", "⏎", "\n", "⇥", "\t").Replace(line), "«") {
			if text += part; i%2 == 1 {
				part = placeholder
			}
			masked += part
		}
		all = append(all, [2]string{text, masked})
	}
	return all
}

func files() []string {
	names, _ := filepath.Glob("testdata/*.txt") // the pattern is valid
	return names
}

// inArguments returns a text as a tool call holds it.
func inArguments(text string) string {
	encoded, _ := json.Marshal(map[string]string{"a": "x", "content": text}) // strings always encode
	return string(encoded)
}

func TestMask(t *testing.T) {
	forms := []func(string) string{
		func(s string) string { return s },
		func(s string) string { return strings.ReplaceAll("Hello.\n"+s+"\n", "\n", "\r\n") },
		inArguments,
	}
	for _, name := range files() {
		t.Run(filepath.Base(name), func(t *testing.T) {
			for _, c := range cases(t, name) {
				for _, form := range forms {
					if got := Mask(form(c[0])); got != form(c[1]) {
						t.Errorf("Mask(%q) = %q", form(c[0]), got)
						break
					}
				}
			}
		})
	}
}

func TestANumberInJSONBecomesAString(t *testing.T) {
	if got, want := Mask(`{"password": 482139}`), `{"password": "[secret]"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEveryRuleCompiles(t *testing.T) {
	rules := map[*rule]bool{}
	for _, list := range keywords() {
		for _, k := range list {
			rules[k.rule] = k.rule.pattern() != nil && k.rule.allowed() != nil
		}
	}
	if len(rules) < 200 {
		t.Errorf("%d rules are in use, want 200 or more", len(rules))
	}
}

func FuzzMask(f *testing.F) {
	for _, name := range files() {
		for _, c := range cases(f, name) {
			f.Add(c[0])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, text := range []string{text, inArguments(text)} {
			got := Mask(text)
			if Mask(got) != got || strings.Count(got, "\n") != strings.Count(text, "\n") ||
				json.Valid([]byte(text)) && !json.Valid([]byte(got)) {
				t.Errorf("Mask(%q) = %q, want a stable result with the same lines and valid JSON", text, got)
			}
		}
	})
}

func BenchmarkMask(b *testing.B) {
	code, err := os.ReadFile("secret.go")
	if err != nil {
		b.Fatal(err)
	}
	text := string(code)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Mask(text)
	}
}
