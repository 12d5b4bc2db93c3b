package secret

import (
	"regexp"
	"strings"
)

const minKey = 16 // bytes in the first word of the shortest key

// keyPrefixes begin the keys of providers.
var keyPrefixes = strings.Fields(`
	sk- sk_ rk_live_ rk_test_ whsec_ gsk_ xai- pplx- hf_ r8_ nvapi- tvly- AIza GOCSPX-
	ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- npm_ pypi- dckr_pat_ ATATT
	xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp- dop_v1_ shpat_ shpss_ lin_api_ ntn_ sbp_ sb_secret_
	glsa_ sntrys_ tskey- PMAK- AGE-SECRET-KEY-`)

var (
	awsKey      = regexp.MustCompile(`^(?:AKIA|ASIA)[A-Z0-9]{16}$`)
	telegramKey = regexp.MustCompile(`^AA[\w-]{33}$`)
	keyHeading  = regexp.MustCompile(`^[A-Z ]* PRIVATE KEY(?: BLOCK)?-----`)
)

// key masks the word text[start:end] if it has the shape of a key or begins a JWT.
func (m *masker) key(start, end int) {
	word, before := m.text[start:end], m.text[m.done:start]
	switch {
	case strings.HasPrefix(word, "eyJ") && strings.HasPrefix(m.text[end:], ".eyJ"),
		strings.HasSuffix(before, "SG.") && len(word) == 22, // SendGrid
		strings.HasSuffix(before, "ya29."):                  // Google OAuth
		for end+1 < len(m.text) && m.text[end] == '.' && wordChars[m.text[end+1]] {
			end = wordChars.skip(m.text, end+1)
		}
		m.hide(start, end)
	case word[0] == 'A' && (awsKey.MatchString(word) || strings.HasSuffix(before, ":") && telegramKey.MatchString(word)),
		strings.HasSuffix(before, "/") && strings.Contains(before[max(0, len(before)-60):], "hooks.slack.com/"),
		strings.HasSuffix(before, "/") && len(word) > 40 && strings.Contains(before[max(0, len(before)-60):], "/api/webhooks/"), // Discord
		hasKeyPrefix(word):
		m.hide(start, end)
	}
}

func hasKeyPrefix(word string) bool {
	for _, prefix := range keyPrefixes {
		if word[0] != prefix[0] {
			continue
		}
		if body, ok := strings.CutPrefix(word, prefix); ok && len(body) >= minKey {
			// Names such as npm_config_registry have short parts and few digits.
			last := body[strings.LastIndexAny(body, "-_")+1:]
			return looksRandom(body) || len(last) >= 24 || len(last) >= minKey && strings.ContainsAny(last, digits)
		}
	}
	return false
}

// privateKey masks the lines of base64 in the PEM block whose heading goes on
// at text[i]. The lines may be escaped, numbered or cut short.
func (m *masker) privateKey(i int) {
	const (
		fullLine = 40  // bytes, at least, in each line but the last
		maxGap   = 128 // bytes between lines, or of headers before the first
	)
	heading := keyHeading.FindString(m.near(i))
	if heading == "" {
		return
	}
	i += len(heading)
	for first, last := i, i; i < len(m.text) && i-last < maxGap && !strings.HasPrefix(m.text[i:], "-----"); {
		end := base64Chars.skip(m.text, i)
		if end == i {
			i += escapeLen(m.text, i)
			continue
		}
		next := strings.TrimLeft(m.near(end), "\\rn\r\n\t +→"+digits)
		if end-i >= fullLine || last > first && strings.HasPrefix(next, "-----END") && strings.Trim(m.text[i:end], digits+"+") != "" {
			m.hide(i, end)
			last = end
		}
		i = end
	}
}
