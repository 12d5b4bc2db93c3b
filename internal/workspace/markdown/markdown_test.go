package markdown

import (
	"flag"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may overrule it
	m.Run()
}

const (
	rule   = "- Never push to main without asking.\n"
	other  = "- The printer needs blue toner.\n"
	backup = "- Ran nightly backup job.\n"
	wide   = "A line that is long enough to have been wrapped by an editor at some\n"
)

var rewrites = []struct{ name, in, want string }{
	{"space", "\n\n# A  \n\n\n\n\nb \t\n\n \n", "# A\n\nb\n"},
	{"table", "| **Host**   | Port |\n| :--------- | ---: |\n| a `x  y`   |   22 |\n", "| Host | Port |\n|:-|-:|\n| a `x  y` | 22 |\n"},
	{"mixed line ends", "- **A:** x\r\n- **B:** y\n- z\r\n", "- A: x\r\n- B: y\n- z\r\n"},
	{"labels", "- **Name:** Ada\n- **Role**: admin, **never** root\n", "- Name: Ada\n- Role: admin, **never** root\n"},
	{"headings", "# Title\n\na\n\n---\n\n## **Two** ##\n\nb\n", "# Title\n\na\n\n## Two\n\nb\n"},
}

var kept = map[string]string{
	"front matter":     "---\nname:   a  \n\n\n# not a heading\n---\nb\n",
	"code":             "```\na  \n\n\n\n" + rule + rule + "```\n\n    b  \n\n\n    c\n",
	"hard break":       "a  \nb\n",
	"repeated event":   backup + backup + other + backup,
	"repeated rule":    rule + other + rule,
	"repeated section": "## Lunch\n\n- Paid 12 euros.\n\n## Lunch\n\n- Paid 12 euros.\n",
	"empty heading":    "# Day\n\n## Notes\n\n## Work\n\nx\n",
	"wordy":            "Please note that the books are in order to the left, due to the fact that I sorted them.\n",
	"two lines":        wide + "width or other.\n",
	"lone CR":          "a  \r\r\r\rb",
}

func TestCompress(t *testing.T) {
	for _, test := range rewrites {
		if got := Compress(test.in); got != test.want {
			t.Errorf("%s: %q became %q, want %q", test.name, test.in, got, test.want)
		}
	}
	for name, in := range kept {
		if got := Compress(in); got != in {
			t.Errorf("%s: %q became %q", name, in, got)
		}
	}
}

func TestEntries(t *testing.T) {
	got := Entries("---\na: b\n---\n# Title\n\n## Hosts\n\nStaging:\n\n- runs on\n  port 22\n\n```\ncode\n```\n")
	if want := []Entry{{8, "Hosts", "Staging:", ""}, {10, "Hosts > Staging", "runs on port 22", ""}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

var word = regexp.MustCompile(`[\pL\pN]+`)

var rendered = regexp.MustCompile(`(?s)<pre>.*?</pre>|<code>.*?</code>|<a href="[^"]*"`)

// protected returns the distinct code and links of a file as a renderer sees them.
func protected(t rapid.TB, file string) []string {
	var page strings.Builder
	body := file[len(frontMatter.FindString(file)):]
	if err := goldmark.New(goldmark.WithExtensions(extension.Table)).Convert([]byte(body), &page); err != nil {
		t.Fatal(err)
	}
	return slices.Compact(slices.Sorted(slices.Values(rendered.FindAllString(page.String(), -1))))
}

// check holds one file with LF line ends to every guarantee.
func check(t rapid.TB, file string) {
	once := Compress(file)
	if got, want := protected(t, once), protected(t, file); !slices.Equal(got, want) || FrontMatter(once) != FrontMatter(file) {
		t.Fatalf("%q became %q, which has %q for %q", file, once, got, want)
	}
	if !slices.Equal(word.FindAllString(once, -1), word.FindAllString(file, -1)) {
		t.Fatalf("%q became %q, which has other words", file, once)
	}
	if twice := Compress(once); twice != once {
		t.Fatalf("%q became %q and then %q", file, once, twice)
	}
	windows := func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }
	if got := Compress(windows(file)); strings.Contains(file, "\n") && got != windows(once) {
		t.Fatalf("%q saved on Windows became %q, want %q", file, got, windows(once))
	}
}

func TestProperties(t *testing.T) {
	pieces := []string{
		"\n", "\n\n", "  ", "> ", "- ", "1. ", "```\n", "---\n", "## Notes\n", "# T\n", "`a  b`", "[a](/b)", "[r]: /u\n", "[r]", "<!-- c -->\n", "\\",
		"$AA", "**Paid:** ", backup, rule, other, wide,
	}
	for _, test := range rewrites {
		pieces = append(pieces, strings.ReplaceAll(test.in, "\r", ""))
	}
	rapid.Check(t, func(t *rapid.T) {
		check(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 80).Draw(t, "file"), ""))
	})
}

func FuzzCompress(f *testing.F) {
	for _, test := range rewrites {
		f.Add(test.in)
	}
	for _, in := range kept {
		f.Add(in)
	}
	f.Fuzz(func(t *testing.T, file string) {
		Entries(file)
		if utf8.ValidString(file) && !strings.ContainsAny(file, "\r\ufeff") {
			check(t, file)
		}
	})
}
