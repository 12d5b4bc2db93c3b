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
	{"headings", "Title\n=====\n\na\n\n---\n\n## **Two** ##\n\nb\n", "# Title\n\na\n\n## Two\n\nb\n"},
	{"wrapped", "- " + wide + "  width or other.\n", "- " + wide[:len(wide)-1] + " width or other.\n"},
	{"filler", "Please note that the job runs in order to rotate logs.\n", "The job runs to rotate logs.\n"},
	{"filler before a name", "Please note that npm is slow.\n", "npm is slow.\n"},
	{"empty", "# Day\n\n## Notes\n\n-\n\n## Open items\n\n## Work\n\nx\n", "# Day\n\n## Work\n\nx\n"},
	{"duplicate", rule + other + rule, rule + other},
	{"paragraph", "Backups run every night.\n\nBackups run every night.\n", "Backups run every night.\n"},
	{"namesakes", "## Rules\n\n" + rule + "\n## Rules\n\n" + other + rule, "## Rules\n\n" + rule + other},
	{"run of sections", "## A\n\nx\n\n## B\n\ny\n\n## A\n\nx\n\n## B\n\ny\n\nz\n", "## A\n\nx\n\n## B\n\ny\n\nz\n"},
}

var kept = map[string]string{
	"front matter":         "---\nname:   a  \n\n\n# not a heading\n---\nb\n",
	"code":                 "```\na  \n\n\n\n" + rule + rule + "```\n\n    b  \n\n\n    c\n",
	"hard break":           "a  \nb\n",
	"other heading":        "## Staging\n\n" + rule + "\n## Production\n\n" + rule,
	"other lead-in":        "On staging:\n\n" + rule + "\nOn production:\n\n" + rule,
	"bullet as lead-in":    "- Staging:\n" + rule + "- Production:\n" + rule,
	"changed back":         "- Indent Go files with tabs.\n- Indent with spaces.\n- Indent Go files with tabs.\n",
	"steps":                "1. Press the red button.\n2. Press the red button.\n",
	"referred to":          backup + other + backup + "- It failed badly today.\n",
	"negation":             "- Push to main daily.\n- Never push to main daily.\n",
	"flat scopes":          "## Alice\n\n## Likes\n\n- green tea\n\n## Bob\n\n## Likes\n\n- black coffee\n",
	"heading as note":      "## Never deploy on Friday\n\n## Bought milk\n",
	"linked section":       "[see](#notes)\n\n## Notes\n",
	"quotation":            "She said \"we met in order to talk\".\n\n> We met in order to talk.\n",
	"rule about a phrase":  "Never write in order to anywhere.\n",
	"fields":               wide + "host: example\n",
	"annotated duplicates": "- Keep the gateway local. <!-- importance: 9 -->\n- Keep the gateway local. <!-- importance: 9 -->\n",
	"lone CR":              "a  \r\r\r\rb",
}

func TestCompress(t *testing.T) {
	for _, test := range rewrites {
		if got := Compress(test.in, Options{}).Text; got != test.want {
			t.Errorf("%s: %q became %q, want %q", test.name, test.in, got, test.want)
		}
	}
	for name, in := range kept {
		if got := Compress(in, Options{}).Text; got != in {
			t.Errorf("%s: %q became %q", name, in, got)
		}
	}
}

func TestLogKeepsEvents(t *testing.T) {
	for in, want := range map[string]string{
		backup + backup:                 backup + backup,
		rule + other + rule:             rule + other,
		backup + other + backup + other: backup + other,
	} {
		if got := Compress(in, Options{Log: true}).Text; got != want {
			t.Errorf("%q became %q, want %q", in, got, want)
		}
	}
}

func TestGivenRules(t *testing.T) {
	given := Rules{}
	given.Add("# Agents\n\n## Git\n\n" + rule + other)
	in := "# Memory\n\n## Git\n\n" + rule + other + "\n## Toy project\n\n" + rule
	if got, want := Compress(in, Options{Given: given}).Text, strings.Replace(in, rule, "", 1); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDenseForms(t *testing.T) {
	var paths, phrases string
	for n := range strings.FieldsSeq("one two three four five six") {
		paths += "- " + n + " is in /srv/backups/nightly/db/" + n + ".sql\n"
		phrases += "- " + n + ": moved the weekly planning meeting with finance.\n"
	}
	for _, test := range []struct {
		form     Form
		in, want string
	}{
		{Shorthand, paths, "Codes: $AA=\"/srv/backups/nightly/db/\"\n\n- one is in $AAone.sql\n"},
		{Shorthand, "$AA\n\n" + paths, "Codes: $AB="},
		{Shorthand, "- one is in /srv/db/one.sql\n- two is in /srv/db/two.sql\n", "- one is in /srv/db/one.sql\n"},
		{Dictionary, phrases, "Codes: $AA=\"moved the weekly planning meeting with finance\"\n\n- one: $AA.\n"},
		{Dictionary, strings.ReplaceAll(phrases, "moved", "never moved"), "Codes: $AA=\"moved the"},
		{Abbreviations, "It ran without the cache.\n", "It ran without the cache.\n"},
		{Abbreviations, "Merge the pull request as soon as possible today.\n", "Merge PR ASAP today.\n"},
		{Tags, "## Tools\n\n- git\n- jq\n- make\n- curl\n", "[Tools] git; jq; make; curl\n"},
	} {
		if got := Compress(test.in, Options{Dense: []Form{test.form}}).Text; !strings.HasPrefix(strings.TrimSpace(got)+"\n", test.want) {
			t.Errorf("%s: %q became %q, want the start %q", test.form, test.in, got, test.want)
		}
	}
}

func TestEntries(t *testing.T) {
	got := Entries("---\na: b\n---\n# Title\n\n## Hosts\n\nStaging:\n\n- runs on\n  port 22\n\n```\ncode\n```\n")
	if want := []Entry{{8, "Hosts", "Staging:", ""}, {10, "Hosts > Staging", "runs on port 22", ""}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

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
func check(t rapid.TB, file string, log bool) {
	plain := Compress(file, Options{Log: log}).Text
	if got, want := protected(t, plain), protected(t, file); !slices.Equal(got, want) || FrontMatter(plain) != FrontMatter(file) {
		t.Fatalf("%q became %q, which has %q for %q", file, plain, got, want)
	}
	if coded := Compress(file, Options{Log: log, Dense: []Form{Shorthand, Dictionary}}).Text; Expand(coded) != plain {
		t.Fatalf("%q expands to %q, want %q", coded, Expand(coded), plain)
	}
	windows := func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }
	for _, o := range []Options{{Log: log}, {Log: log, Dense: Forms()}} {
		once := Compress(file, o).Text
		if twice := Compress(once, o).Text; twice != once {
			t.Fatalf("%q became %q and then %q", file, once, twice)
		}
		if got := Compress(windows(file), o).Text; strings.Contains(file, "\n") && got != windows(once) {
			t.Fatalf("%q saved on Windows became %q, want %q", file, got, windows(once))
		}
	}
}

func TestProperties(t *testing.T) {
	pieces := []string{
		"\n", "\n\n", "  ", "> ", "- ", "1. ", "```\n", "---\n", "## Notes\n", "# T\n", "`a  b`", "[a](/b)", "[r]: /u\n", "[r]", "<!-- c -->\n", "\\",
		"$AA", "see /srv/backups/nightly/db/a.sql ", "at 192.168.100.7 ", "we moved the weekly planning meeting with finance. ", rule, other, wide,
	}
	for _, test := range rewrites {
		pieces = append(pieces, strings.ReplaceAll(test.in, "\r", ""))
	}
	rapid.Check(t, func(t *rapid.T) {
		check(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 80).Draw(t, "file"), ""), rapid.Bool().Draw(t, "log"))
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
		if utf8.ValidString(file) && !strings.ContainsAny(file, "\r\ufeff") && Expand(file) == file {
			check(t, file, false)
		}
	})
}
