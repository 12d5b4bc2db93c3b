package secret

// This file decides whether a value is a credential, or else code, a stand-in or a remark.

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"compressor/internal/text"
)

var (
	// standIn matches what holds a credential's place in code and examples, and paths.
	standIn = regexp.MustCompile(`^(\[.*\]|<.*>$|<[a-z]+$|\{|\([^)]*$|\$[{(]|\$[A-Za-z_:]+\d?$|\$\d$|%\w+%$|%[a-z(]\w{0,1}$|![a-z]+$|=|[~.]+/|/[a-zA-Z][a-z_.-]*(/|$)|[A-Z]:\\|\w+://)|` +
		`[$#]\{|^[^\pL\pN]+$|\.\.\.|…|(?i:xxx|example|^your|redacted|placeholder|^(true|false|null|none|undefined)$)`)
	// expression matches code: a field, a call, an index, or a type with a size.
	expression = regexp.MustCompile(`^[*&!@]?[A-Za-z_]+\d?(([?!]?\.|::|->)[A-Za-z_]+\d?)+!?($|[(\[])|^([a-z]{2}|[A-Za-z_]{3,})\d?[(\[<]|^(?i:u?int|[ui]|base|utf|sha|md|argon|aes)-?\d+[A-Za-z]*$`)
	// identifier matches a name of several words.
	identifier = regexp.MustCompile(`^_*([a-z]+(_[a-z]+)+|[a-z]+([A-Z][a-z]+)+|[A-Z]+(_[A-Z]+)+)_?\d?$`)
	// measure matches a date, a version or an amount with its unit.
	measure = regexp.MustCompile(`^v?\d+([-./:]\d+)+$|^\d+[-+]?\pL*$`)
	// participle matches an English word that describes a password rather than being one.
	participle = regexp.MustCompile(`(ed|ing|ive|ble|less|ly|ent|ory|al|ure|ten)$|-`)
	address    = regexp.MustCompile(`^0x[0-9a-fA-F]{40}$`)

	// schemaWords describe a field.
	schemaWords = strings.Fields(`string text bytes boolean number object varchar required optional hidden
		missing invalid empty blank unset unknown wrong correct incorrect mismatch`)
)

// fits reports whether the value is a credential of the kind that a label announces.
func (v *value) fits(l label) bool {
	s, quoted := v.text, v.quote != ""
	if v.syntax == distant && (len(s) < 8 || !isOdd(s) || s == strings.ToLower(s) && !looksGenerated(s) || s == strings.ToUpper(s)) {
		return false
	}
	if l.kind == phrase {
		if !quoted {
			v.text += v.rest[:len(v.rest)-len(strings.TrimLeft(v.rest, letters+" "))]
			v.text = strings.TrimSpace(v.text)
		}
		return v.syntax != beside && len(strings.Fields(v.text))%6 == 0 && len(strings.Fields(v.text)) >= 12 && v.text == strings.ToLower(v.text)
	}
	if len(s) < 4 || standIn.MatchString(s) || (!quoted || v.quote == "`") && expression.MatchString(s) && (!l.variable || v.syntax != setting || !isUpper(s[0])) {
		return false
	}
	switch l.kind {
	case pin:
		return v.syntax != beside && len(s) <= 8 && strings.Trim(s, digits) == ""
	case generated:
		if l.word == "key" && !l.qualified && (v.inCode && !v.inQuery || len(s) < 20) || strings.Contains(s, " ") || address.MatchString(s) {
			return false
		}
		// A name as sure as "API key" may have a short or simple value, though not one made of words.
		sure := l.qualified && v.syntax != beside && len(s) >= 10 && isOdd(s) && base64Chars.skip(s, 0) == len(s) && !identifier.MatchString(s)
		return sure || len(s) >= 12 && looksGenerated(s) || len(s) >= 20 && isGibberish(s)
	case maybe:
		if v.syntax == setting && l.variable && isRareWord(s) {
			return true
		}
		return len(s) >= 6 && isOdd(s) && !strings.Contains(s, " ") && !identifier.MatchString(s) && (v.syntax != field || !v.wordsFollow()) &&
			(v.syntax != beside && s != strings.ToUpper(s) && (v.syntax == setting || quoted || !strings.Contains(s, "-")) || looksGenerated(s) || len(s) >= 8 && isUpper(s[0]) && isLower(s[1]))
	default:
		return v.isPassword(l)
	}
}

func (v *value) isPassword(l label) bool {
	s, quoted := v.text, v.quote != ""
	switch {
	case !l.variable && v.inCode && !quoted && isLabel(strings.TrimSuffix(s, strings.TrimLeft(s[len(s)-1:], letters))):
		return false // a variable such as "passwd2"
	case v.syntax == setting:
		return l.variable || !identifier.MatchString(s) || !strings.Contains(strings.ToLower(s), "pass")
	case identifier.MatchString(s) && (v.inCode && (!quoted || strings.Count(s, "_") > 1) || s == strings.ToUpper(s) || strings.Contains(strings.ToLower(s), "pass")):
		return false
	case strings.Contains(s, " "):
		return l.word == "passphrase" || l.word == "psk" || v.syntax == sentence
	case isOdd(s):
		return v.syntax != beside || len(s) >= 6
	case v.syntax == beside:
		return false
	case strings.Trim(s, digits) == "":
		return true
	case measure.MatchString(s), isLabel(s), slices.Contains(schemaWords, strings.ToLower(s)):
		return false
	case quoted:
		return v.syntax == sentence || !isUpper(s[0]) || !isCommonWord(s)
	}
	// A bare word counts if it is all that is said, and does not describe a password.
	if v.syntax == sentence {
		return l.word == "password" && (v.rest == "" || strings.IndexByte(`.,"`, v.rest[0]) >= 0) && isRareWord(s)
	}
	alone := strings.TrimSpace(v.rest) == "" || v.rest[0] == '"'
	inConfig := l.word == "password" && !v.inCode && len(s) >= 5 && strings.Trim(s, letters[26:]+"-") == ""
	return alone && (isRareWord(s) || inConfig && (!participle.MatchString(s) || strings.Count(s, "-") > 2))
}

// isOdd reports whether s mixes letters with digits or symbols, as passwords do and words do not.
func isOdd(s string) bool {
	return strings.ContainsAny(strings.TrimRight(s, "!*"), digits+"!@#$%^&*+") && strings.ContainsFunc(s, unicode.IsLetter) && !measure.MatchString(s)
}

// isCommonWord uses the tokenizer as a dictionary: it has one token for each common word of many languages.
func isCommonWord(s string) bool { return text.Tokens(" "+strings.ToLower(s)) == 1 }

// isGibberish reports whether s is letters and digits in which the tokenizer finds no words.
func isGibberish(s string) bool {
	return strings.Trim(s, letters+digits) == "" && 2*text.Tokens(s) >= len(s) && strings.Trim(s, digits) != ""
}

func isRareWord(s string) bool {
	return len(s) >= 6 && strings.Trim(s, letters) == "" && !participle.MatchString(s) && !isCommonWord(s)
}
