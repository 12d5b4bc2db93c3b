package secret

import "strings"

// passwordOptions returns the options by which a program takes a password, and
// whether a user's name and a colon come first.
func passwordOptions(program string) (options []string, user bool) {
	switch program {
	case "curl":
		return []string{" -u ", " --user "}, true
	case "mysql", "mysqldump", "mariadb":
		return []string{" -p"}, false
	case "sshpass":
		return []string{" -p "}, false
	}
	return nil, false
}

// command masks the password on the command line of a program, whose arguments start at text[i].
func (m *masker) command(program string, i int) {
	options, user := passwordOptions(program)
	if len(options) == 0 {
		return
	}
	line := m.near(i)
	for _, end := range []string{"\n", `\n`, " | ", "; ", " && "} {
		line, _, _ = strings.Cut(line, end)
	}
	for _, option := range options {
		_, value, found := strings.Cut(line, option)
		if !found {
			continue
		}
		start := i + len(line) - len(strings.TrimLeft(value, `'"\`))
		if user {
			if start = bareChars.skip(m.text, start); !strings.HasPrefix(m.text[start:], ":") {
				return
			}
			start++
		}
		if end := bareChars.skip(m.text, start); start < end && m.text[start] != '$' {
			m.hide(start, end) // the next pass sees what stands before it
		}
		return
	}
}
