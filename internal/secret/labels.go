package secret

// This file finds the words that announce a credential, and decides from the
// whole name, such as "DB_PASSWORD" or "cache key", what kind it announces.

import (
	"slices"
	"strings"
	"unicode"
)

// A kind is what a label says of its value.
type kind uint8

const (
	harmless  kind = iota
	password       // chosen by a person, so it may be any word
	maybe          // a password or something else, so only a word like "Tulip93" counts
	generated      // a token or key, which looks random
	pin            // a few digits
	phrase         // several words
)

// A cue is a word near which a credential may be: a label, or else the start of a place.
type cue struct {
	word  string
	kind  kind
	place func(f *finder, start, end int)
}

var labels = map[kind]string{
	password: "password,passwd,passphrase,passcode,pwd,pw,psk,requirepass,identified by,passwort,kennwort,contraseña,contrasena,senha," +
		"mot de passe,mdp,wachtwoord,hasło,lösenord,adgangskode,salasana,heslo,şifre,parola,пароль,密码,密碼,口令,パスワード,비밀번호",
	maybe:     "pass,secret,clave",
	generated: "token,key,apikey,credential,credentials,authorization,bearer,auth,pat,cookie,sig,schlüssel,clé,chave,ключ,токен,密钥,令牌,キー,トークン",
	pin:       "pin",
	phrase:    "seed phrase,recovery phrase,mnemonic",
}

// A cueIndex holds the cues by their first two bytes, with case folded as by pairAt.
type cueIndex struct {
	starts [1 << 16]bool
	cues   map[uint16][]cue
}

func pairAt(s string, i int) uint16 { return uint16(s[i])<<8 | uint16(s[i+1]) | 0x2020 }

var cues = func() *cueIndex {
	all := placeCues()
	for kind, list := range labels {
		for word := range strings.SplitSeq(list, ",") {
			all = append(all, cue{word: word, kind: kind})
		}
	}
	index := &cueIndex{cues: map[uint16][]cue{}}
	for _, c := range all {
		for _, pair := range slices.Compact([]uint16{pairAt(c.word, 0), pairAt(strings.ToUpper(c.word), 0)}) {
			index.starts[pair], index.cues[pair] = true, append(index.cues[pair], c)
		}
	}
	return index
}()

// findCues looks closer at each cue that ends a word or a part of a name.
func (f *finder) findCues() {
	text := f.text
	for i := 0; i+1 < len(text); i++ {
		pair := pairAt(text, i)
		if !cues.starts[pair] || i < f.valueEnd {
			continue
		}
		for _, c := range cues.cues[pair] {
			end := i + len(c.word)
			switch {
			case end > len(text) || !strings.EqualFold(text[i:end], c.word):
			case c.place != nil:
				c.place(f, i, end)
			case end < len(text) && isLetter(text[end-1]) && isLetter(text[end]) || f.inPlaceholder(i):
			case len(c.word) > len("pass") || !joined(text, i):
				if l := f.labelAt(c, i, end); l.kind != harmless {
					f.findValue(l)
					f.findColumn(l)
					f.findInserted(l)
				}
			}
		}
	}
}

// joined reports whether text[i] is inside a word, as "key" is in "monkey" but not in "apiKey" or after "\n".
func joined(text string, i int) bool {
	return i > 0 && isLetter(text[i-1]) && (isUpper(text[i-1]) || !isUpper(text[i])) && (i < 2 || text[i-2] != '\\')
}

// A label is a whole name that announces a credential.
type label struct {
	kind       kind
	word       string // the cue in it
	start, end int
	variable   bool // it is in capitals, as an environment variable is
	qualified  bool // it says more than the cue alone; for a key or token, that it is surely a credential
}

var (
	// accounts come before "pass" where it is short for "password".
	accounts = strings.Fields("db database mysql pg postgres redis mongo smtp imap mail email ftp ssh vpn wifi proxy admin root user login auth")
	// owners come before a key that is surely a credential.
	owners = strings.Fields("api access secret private account auth encryption signing master license app client subscription service")
	// public words come before a key or token that only finds or names something.
	public = strings.Fields(`public pub publishable site cache primary foreign partition sort row object idempotency dedupe session
		host gpg ssh page next continuation sync cursor storage project issue`)
	// switches come before a label in the name of an option or a count.
	switches = strings.Fields("require show use has enable allow skip min max num first second last next single multi")
	// networks come before a key that a person chose.
	networks = strings.Fields("wifi fi wlan wpa")
	// stages may follow a label. Any other word makes it a name for something about the credential.
	stages = strings.Fields("prod production live dev staging test old new base value")
)

// labelAt reads the name around the cue at text[start:end].
func (f *finder) labelAt(c cue, start, end int) label {
	before := f.before(start)
	l := label{kind: c.kind, word: c.word, start: start, end: end}
	for limit := start - len(before); l.start > limit && nameChars[f.text[l.start-1]]; {
		l.start--
	}
	if isLetter(f.text[end-1]) {
		l.end += nameChars.skip(f.after(end), 0)
	}
	if suffix := strings.ToLower(strings.Trim(f.text[end:l.end], "_-"+digits)); suffix != "" && !slices.Contains(stages, suffix) {
		return label{}
	}
	name, previous := f.text[l.start:l.end], lastWord(before)
	l.qualified = l.start < start
	l.variable = (l.qualified || strings.HasPrefix(f.text[l.end:], "=")) && isLetter(f.text[start]) && name == strings.ToUpper(name)

	switch {
	case l.qualified && c.kind != generated && slices.Contains(switches, previous):
		l.kind = harmless
	case c.word == "pass" && l.qualified && slices.Contains(accounts, previous), c.word == "key" && slices.Contains(networks, previous):
		l.kind = password
	case c.word == "pass" && (name == "PASS" && !strings.HasPrefix(f.text[end:], "=") || l.qualified && !l.variable), c.word == "pin" && !strings.HasSuffix(name, "PIN"):
		l.kind = harmless
	case c.word == "passwd" && strings.HasSuffix(before, "/"), strings.EqualFold(name, "1Password"): // a file, a product
		l.kind = harmless
	case c.kind == generated && slices.Contains(public, previous) && (c.word == "key" || previous != "session"):
		l.kind = harmless
	case c.word == "secret" && l.variable, c.word == "key" && previous == "secret" && l.variable:
		l.kind = password
	case c.kind == generated:
		l.qualified = l.variable || slices.Contains(owners, previous) || c.word == "authorization" || c.word == "apikey"
	}
	return l
}

// lastWord returns, in lower case, the word or the part of a name that s ends
// with, before at most one separator.
func lastWord(s string) string {
	if s != "" && strings.IndexByte(" _-.", s[len(s)-1]) >= 0 {
		s = s[:len(s)-1]
	}
	i := len(s)
	for i > 0 && isLetter(s[i-1]) && (i == len(s) || joined(s, i)) {
		i--
	}
	return strings.ToLower(s[i:])
}

// isLabel reports whether a value is itself a word for "password", as in a form's captions.
func isLabel(value string) bool {
	return !strings.ContainsFunc(value, unicode.IsDigit) && slices.Contains(strings.Split(labels[password], ","), strings.ToLower(value))
}
