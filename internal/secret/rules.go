package secret

// This file finds keys by their shape. The rules are those of gitleaks v8.30.1,
// unchanged, under the licence beside them. To update them, replace
// gitleaks/gitleaks.toml with config/gitleaks.toml of a newer release.

import (
	_ "embed"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

var (
	//go:embed gitleaks/gitleaks.toml
	gitleaksRules []byte
	//go:embed providers.toml
	providerRules []byte
)

// A rule is one shape of key, with the fields of gitleaks' format that we use.
type rule struct {
	ID, Regex, Path string
	Entropy         float64  // the least, in bits per byte
	Keywords        []string // in lower case; one of them is near each key
	Allowlists      []struct{ Regexes []string }

	pattern, allowed func() *regexp.Regexp // each is compiled when it is first needed
}

// unused matches the rules that we leave out: those for what is public, those
// that take hashes for keys, and those whose job labels.go and places.go do.
var unused = regexp.MustCompile(`-(client|api)-id$|-pub(lic)?-|^(generic|sourcegraph|curl)-|^private-key$`)

// A keyword leads to a rule.
type keyword struct {
	text string
	rule *rule
}

// keywords holds every rule's keywords by their first two bytes.
var keywords = sync.OnceValue(func() map[[2]byte][]keyword {
	index := map[[2]byte][]keyword{}
	for _, file := range [][]byte{gitleaksRules, providerRules} {
		var config struct{ Rules []*rule }
		if err := toml.Unmarshal(file, &config); err != nil {
			panic(err) // the files are embedded, and tested
		}
		for _, r := range config.Rules {
			if r.Path != "" || unused.MatchString(r.ID) {
				continue
			}
			allowed := []string{`^$`}
			for _, list := range r.Allowlists {
				allowed = append(allowed, list.Regexes...)
			}
			r.pattern, r.allowed = lazily(r.Regex), lazily("(?:"+strings.Join(allowed, ")|(?:")+")")
			for _, word := range r.Keywords {
				start := [2]byte{word[0], word[1]}
				index[start] = append(index[start], keyword{word, r})
			}
		}
	}
	return index
})

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// findKeys tries the rules on each long word that may be a key.
func (f *finder) findKeys() {
	const shortest, longest = 16, 8192 // bytes
	for i := 0; i < len(f.text); i++ {
		start := i
		if i = keyChars.skip(f.text, i); i-start < shortest {
			continue
		}
		if word := strings.TrimRight(f.text[start:min(i, start+longest)], "."); looksGenerated(word) || hasLongRun(word) {
			f.tryRules(start, start+len(word))
		}
	}
}

// hasLongRun reports whether s has 16 letters or digits in a row and is more than
// a plain name. By chance, one key in thirty does not look generated.
func hasLongRun(s string) bool {
	run := 0
	for i := 0; i < len(s) && run < 16; i++ {
		if run++; !isLetter(s[i]) && !isDigit(s[i]) {
			run = 0
		}
	}
	return run == 16 && (isUpper(s[1]) || strings.ContainsAny(s, "_-"+digits))
}

// namesAnID matches the end of a label that says that its value is no key.
var namesAnID = regexp.MustCompile(`(?i:[\W_](id|sha|hash|commit))\W+$|[a-z]Id\W+$`)

// tryRules runs the rules whose keyword is in the word text[start:end] or just
// before it. They see nothing after the word, so any punctuation may end a key.
func (f *finder) tryRules(start, end int) {
	const lead = 64 // bytes, for a provider's name
	from := max(0, start-lead)
	from += strings.LastIndexByte(f.text[from:start], '\n') + 1
	window := f.text[from:end]
	lower, index := strings.ToLower(window), keywords()
	var tried []*rule
	for i := 0; i+1 < len(lower); i++ {
		for _, k := range index[[2]byte{lower[i], lower[i+1]}] {
			if !strings.HasPrefix(lower[i:], k.text) || slices.Contains(tried, k.rule) {
				continue
			}
			tried = append(tried, k.rule)
			for _, m := range k.rule.pattern().FindAllStringSubmatchIndex(window, -1) {
				// The key is the first group, unless that is a mere part of the pattern.
				at := m[:2]
				if len(m) > 2 && m[3]-m[2] >= 12 && m[3] >= m[1]-2 {
					at = m[2:4]
				}
				key, label := window[at[0]:at[1]], window[m[0]:at[0]]
				if from+at[1] > start && entropy(key) > k.rule.Entropy && !k.rule.allowed().MatchString(key) && !namesAnID.MatchString(label) {
					f.add(from+at[0], nameChars.skip(f.text, from+at[1]))
				}
			}
		}
	}
}

// entropy returns the Shannon entropy of a text's bytes.
func entropy(s string) (bits float64) {
	var count [256]int
	for i := range len(s) {
		count[s[i]]++
	}
	for _, n := range count {
		if share := float64(n) / float64(len(s)); n > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
