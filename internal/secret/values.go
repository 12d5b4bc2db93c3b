package secret

import (
	"regexp"
	"strings"
)

// A kind is what a name says of its value.
type kind uint8

const (
	harmless  kind = iota
	generated      // a token or key, which looks random
	chosen         // a password, which may be any word
)

// endings are those of the names that credentials have, by their last letter.
var endings = func() (table [256][]ending) {
	for kind, list := range map[kind]string{
		chosen:    "password passwd passphrase _pass -pass _pwd passwort kennwort",
		generated: "token secret key secret_key_base credential credentials authorization _auth _pat",
	} {
		for text := range strings.FieldsSeq(list) {
			last := text[len(text)-1]
			table[last] = append(table[last], ending{text, kind})
		}
	}
	return table
}()

type ending struct {
	text string
	kind kind
}

// Most keys index data, so "key" counts only after one of these.
var keyKinds = strings.Fields("api access secret private account auth encryption signing master license app client subscription service session")

func kindOf(name string) kind {
	for _, e := range endings[name[len(name)-1]|0x20] {
		if !endsWith(name, e.text) {
			continue
		}
		if e.text != "key" {
			return e.kind
		}
		for _, word := range keyKinds {
			if endsWith(strings.TrimRight(name[:len(name)-len("key")], "_-"), word) {
				return e.kind
			}
		}
	}
	return harmless
}

func endsWith(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}

var (
	// link joins a name to its value. Its groups are the quote that closes the
	// name, the operator and the quote that opens the value.
	link = regexp.MustCompile(`^(\\*["'])?\]?( *(?::=|=>|[:=]) *(?i:token )?|(?: for(?: [\w.@-]+){1,3})? (?:is|ist):? | )(\\*["'` + "`" + `])?`)

	// standIn matches what holds a credential's place in code and examples.
	standIn = regexp.MustCompile(`(?i)^[\[\]{}<(,:/~ ]|^\.+/|^[$%][{(a-z_]|^%\d?$|[$#]\{|^\W+$|\.\.\.|xxx|example|your|redacted|placeholder|^(?:true|false|null|none)$`)
	// reference matches a field of an object, and the names of sized types.
	reference = regexp.MustCompile(`^[*!@]?[A-Za-z_]\w{0,23}(?:[?!]?\.[A-Za-z_]\w{0,31})+!?$|^(?i:u?int|[ui]|base|utf|sha|md|argon)\d+[A-Za-z]*$`)
	uuid      = regexp.MustCompile(`^(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

// value masks the value that is given to name, which ends at text[i].
func (m *masker) value(name string, k kind, i int) {
	parts := link.FindStringSubmatch(m.near(i))
	if parts == nil {
		return
	}
	quotedName, operator, quote := parts[1] != "", parts[2], parts[3]
	// After a quoted name a bare value is code or a JSON number.
	if quotedName && quote == "" || operator == " " && !strings.HasPrefix(name, "--") {
		return
	}
	start := i + len(parts[0])
	value := valueAt(m.near(start), quote)
	if len(value) < 4 || standIn.MatchString(value) || quote == "" && reference.MatchString(value) {
		return
	}
	var found bool
	switch spelled := strings.ContainsAny(value, digits+"!@#$%^*"); {
	case k == generated:
		found = len(value) >= 12 && looksRandom(value) && !strings.Contains(value, " ") &&
			(!endsWith(name, "token") || !uuid.MatchString(value))
	case strings.Contains(value, " "):
		found = endsWith(name, "passphrase")
	default:
		setting := operator == "=" && name == strings.ToUpper(name) // as in an environment file
		found = spelled || (quote != "" || setting) && !strings.Contains(strings.ToLower(value), "pass")
	}
	if !found {
		return
	}
	end := start + len(value)
	if len(value) == len(m.near(start)) {
		end = tokenChars.skip(m.text, end)
	}
	m.hide(start, end)
}

// valueAt returns the value that s starts with, or "" if that is an
// expression. The value holds no escape and no double quote, so masking it
// cannot break JSON.
func valueAt(s, quote string) string {
	if quote == "" {
		end := bareChars.skip(s, 0)
		if end < len(s) && strings.IndexByte("([<", s[end]) >= 0 {
			return ""
		}
		return strings.TrimRight(s[:end], ".?")
	}
	if end := strings.IndexAny(s, "\\\"\r\n\t"+quote); end >= 0 {
		return s[:end]
	}
	return s[:tokenChars.skip(s, 0)]
}

// spokenPassword matches a password after its name in Spanish, Chinese or Japanese.
var spokenPassword = regexp.MustCompile(`^(?:ña(?: es |: ?)|(?:密码|密碼|パスワード) ?(?:[是为は:：=] ?)+)([\w!@#$%^*+=-]{4,})`)

// spoken masks a password whose name has its first byte past ASCII at text[i].
func (m *masker) spoken(i int) {
	rest := m.near(i)
	if !strings.HasPrefix(rest, "密") && !strings.HasPrefix(rest, "パ") && !endsWith(m.text[:i], "contrase") {
		return
	}
	if at := spokenPassword.FindStringSubmatchIndex(rest); at != nil && strings.ContainsAny(rest[at[2]:at[3]], digits) {
		m.hide(i+at[2], i+at[3])
	}
}

// urlPassword masks the password in "user:password@host" at text[i].
func (m *masker) urlPassword(i int) {
	authority := m.text[i:urlChars.skip(m.text, i)]
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon >= 0 && colon < at && !standIn.MatchString(authority[colon+1:at]) {
		m.hide(i+colon+1, i+at)
	}
}

// authorization masks the credential after a scheme such as "Bearer", which ends at text[i].
func (m *masker) authorization(i int) {
	if m.text[i] != ' ' {
		return
	}
	value := strings.TrimRight(m.text[i+1:tokenChars.skip(m.text, i+1)], ".")
	header := strings.Contains(strings.ToLower(m.text[max(0, i-32):i]), "authorization")
	if len(value) >= 12 && !standIn.MatchString(value) &&
		(looksRandom(value) || header && strings.ContainsAny(value, digits+"=")) {
		m.hide(i+1, i+1+len(value))
	}
}
