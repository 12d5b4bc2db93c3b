package secret

// This file finds the credentials that have no label of their own, but a known
// place: in a command line, an address or a block.

import (
	"regexp"
	"strings"
)

const (
	// options matches the arguments of a command up to the one in question.
	options = `^(?: +[^\s|;&]+)*? +`
	// argument matches one argument, in one of three groups.
	argument = `(?:'([^'\n]+)'|"([^"\n]+)"|([^\s'"` + "`" + `;|\\-][^\s'"` + "`" + `;|\\]*))`
	// userFirst matches "user:password", with or without quotes.
	userFirst = `['"]?[\w.@-]*[:%]([^\s'"` + "`" + `]+)`
)

func placeCues() []cue {
	all := []cue{
		{word: "://", place: following(`^[^\s/:@"']*:([^\s/"']+)@[\w\[]`)},
		{word: ":5432:", place: following(`^[\w*-]+:[\w*-]+:([^\s"]+)`)}, // .pgpass
		{word: "private key", place: (*finder).findPrivateKey},
		{word: "data:", place: (*finder).findSecretData},
	}
	for programs, pattern := range map[string]string{
		"curl":                               options + `(?:-u ?|--user[ =])` + userFirst,
		"smbclient":                          options + `-U ?` + userFirst,
		"mysql mysqldump mysqladmin mariadb": `^(?: +(?:-[uhPD] ?\S+|--\S+))* +-p` + argument + `|` + options + `-[uh](?:[^\s|;&]* +)+?-p` + argument,
		"sshpass":                            `^ +-p ?` + argument,
		"mongo mongosh mongodump":            options + `-p +` + argument,
		"redis-cli":                          options + `-a +` + argument,
		"zip unzip sqlcmd":                   options + `-P +` + argument,
		"htpasswd":                           `^ +-\w*b\w* +\S+ +\S+ +` + argument,
		"auth":                               `^ ?= ?\(['"][^'"\n]+['"], ?['"]([^'"\n]+)['"]\)`,
		"ldapsearch":                         options + `-w +` + argument,
		"echo":                               `^ +` + userFirst + `['"]? *\| *(?:sudo )?chpasswd|^ +` + argument + ` *\| *(?:sudo -S|.*--password-stdin)`,
		"login creds credentials":            `^(?::| is| are) +[\w.@-]+(?: ?/ ?|:)(\pL\S*\d[^\s.,"]*)|` + options + `-(?:u|-username) \S+ +-p +` + argument,
	} {
		place := following(pattern)
		for program := range strings.FieldsSeq(programs) {
			all = append(all, cue{word: program, place: place})
		}
	}
	return all
}

var portMapping = regexp.MustCompile(`^[\d.]+(:\d+)+$`)

// following returns a place that masks the group of pattern that matches after the cue.
func following(pattern string) func(f *finder, start, end int) {
	compiled := lazily(pattern)
	return func(f *finder, start, end int) {
		if isLetter(f.text[start]) && joined(f.text, start) ||
			isLetter(f.text[start]) && strings.HasSuffix(f.text[:start], "/") && !strings.HasSuffix(f.text[:start], "bin/") {
			return
		}
		m := compiled().FindStringSubmatchIndex(f.after(end))
		for i := 2; i < len(m); i += 2 {
			if m[i] < 0 {
				continue
			}
			if s := f.text[end+m[i] : end+m[i+1]]; !standIn.MatchString(s) && !portMapping.MatchString(s) && !isLabel(s) {
				f.add(end+m[i], end+m[i+1])
			}
		}
	}
}

var (
	keyHeading = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*$`)
	keyFooter  = regexp.MustCompile(`^(\s|\\[nr])*[\d+→\s]*-----END`)
)

// findPrivateKey masks the lines of base64 in a PEM block, whose heading has the
// cue. The lines may be escaped, numbered or cut short.
func (f *finder) findPrivateKey(start, end int) {
	const (
		fullLine = 40  // bytes, at least, in each line but the last
		maxGap   = 128 // bytes between lines, or of headers before the first
	)
	if !keyHeading.MatchString(f.before(start)) {
		return
	}
	first := end + len(f.after(end)) - len(strings.TrimLeft(strings.TrimPrefix(f.after(end), " BLOCK"), "-"))
	for i, last := first, first; i < len(f.text) && i-last < maxGap && !strings.HasPrefix(f.text[i:], "-----"); {
		switch end := base64Chars.skip(f.text, i); {
		case f.text[i] == '\\':
			i += len(`\n`)
		case end == i:
			i++
		case end-i >= fullLine, last > first && !f.inPlaceholder(i) && strings.Trim(f.text[i:end], digits+"+") != "" && keyFooter.MatchString(f.after(end)):
			f.add(i, end)
			i, last = end, end
		default:
			i = end
		}
	}
}

var dataEntry = regexp.MustCompile(`^\r?\n[ \t]+[\w.-]+: +["']?([^\s"'|>][^\r\n"']*)["']?`)

// findSecretData masks the values under "data:" or "stringData:" in a Kubernetes Secret.
func (f *finder) findSecretData(start, end int) {
	const manifest = 2048 // bytes searched on each side for its kind
	if !dataEntry.MatchString(f.after(end)) || start < f.dataEnd || strings.HasSuffix(f.text[:start], "meta") {
		return
	}
	above, below := f.text[max(0, start-manifest):start], f.text[end:min(len(f.text), end+manifest)]
	below, _, _ = strings.Cut(below, "\n---")
	if !strings.Contains(above[strings.LastIndex(above, "\n---")+1:]+below, "kind: Secret") {
		return
	}
	for m := dataEntry.FindStringSubmatchIndex(f.text[end:]); m != nil; m = dataEntry.FindStringSubmatchIndex(f.text[end:]) {
		if !standIn.MatchString(f.text[end+m[2] : end+m[3]]) {
			f.add(end+m[2], end+m[3])
		}
		end += m[1]
	}
	f.dataEnd = end
}
