package chat

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxCommand is the length in bytes of the longest command line that is parsed. It
// bounds the parser's time and depth. Of a longer one we assume the worst.
const maxCommand = 16 << 10

// parseShell returns the syntax of a command line, or nil if it cannot be read.
func parseShell(command string) *syntax.File {
	if len(command) > maxCommand {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}
	return file
}

// unknownWord stands for a word whose value the shell works out as it runs.
const unknownWord = "\x00"

// wordsOf returns the program and arguments of a simple command, without their quotes.
func wordsOf(call *syntax.CallExpr) []string {
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i] = literal(word.Parts, false)
	}
	return words
}

var unescapeQuoted = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`, "\\`", "`")

func literal(parts []syntax.WordPart, quoted bool) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if quoted {
				word.WriteString(unescapeQuoted.Replace(part.Value))
			} else {
				word.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
			}
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(literal(part.Parts, true))
		default:
			word.WriteString(unknownWord)
		}
	}
	return word.String()
}

// scriptOf returns the script in the words of "bash -lc SCRIPT".
func scriptOf(words []string) (script string, ok bool) {
	if len(words) != 3 || words[1] != "-c" && words[1] != "-lc" || strings.Contains(words[2], unknownWord) {
		return "", false
	}
	shell := path.Base(words[0])
	return words[2], shell == "sh" || shell == "bash" || shell == "zsh"
}

// withoutShell returns a command without the "/bin/bash -lc '...'" that Codex puts around each.
func withoutShell(command string) string {
	if program, _, _ := strings.Cut(command, " -"); !strings.HasSuffix(program, "sh") {
		return command
	}
	file := parseShell(command)
	if file == nil || len(file.Stmts) != 1 || file.Stmts[0].Background || len(file.Stmts[0].Redirs) > 0 {
		return command
	}
	if call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr); ok {
		if script, ok := scriptOf(wordsOf(call)); ok {
			return script
		}
	}
	return command
}

// skillReadBy returns the skill whose file a command prints. Codex has no other way to read one.
func skillReadBy(command string) string {
	if !strings.Contains(command, skillFile) || !startsWithAny(command, []string{"cat ", "sed -n ", "head "}) || strings.Contains(command, ">") {
		return ""
	}
	for word := range strings.FieldsSeq(command) {
		if skill := skillAt(strings.Trim(word, `"';`)); skill != "" && !strings.Contains(skill, "*") {
			return skill
		}
	}
	return ""
}

// HidesExitCode reports whether a command may exit with code 0 although a part of
// it failed or has not ended, as "make | tail", "make; echo done" and "make &" may.
func (a Action) HidesExitCode() bool {
	if a.Op != Run || a.Job != "" || !strings.ContainsAny(a.Target, "|;&!(`\n") {
		return false
	}
	return scriptHidesFailure(a.Target)
}

func scriptHidesFailure(script string) bool {
	file := parseShell(script)
	return file == nil || listHidesFailure(file.Stmts)
}

// listHidesFailure judges commands that run in turn. The last one gives the exit
// code, so those before it may do no more than prepare for it.
func listHidesFailure(list []*syntax.Stmt) bool {
	for i, statement := range list {
		if hidesFailure(statement) || i < len(list)-1 && !prepares(statement) {
			return true
		}
	}
	return false
}

func hidesFailure(statement *syntax.Stmt) bool {
	if statement.Background || statement.Negated {
		return true
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		// A script for another shell, as in "ssh host 'make | tail'", may hide a failure too.
		words := wordsOf(command)
		for i := 1; i < len(words); i++ {
			if isScript := words[0] == "ssh" || words[i-1] == "-c" || words[i-1] == "-lc"; isScript && strings.ContainsAny(words[i], "|;") {
				return true
			}
		}
		return len(words) > 0 && words[0] == "echo" && strings.Contains(strings.Join(words, ""), unknownWord)
	case *syntax.DeclClause:
		return false
	case *syntax.BinaryCmd:
		return command.Op != syntax.AndStmt || hidesFailure(command.X) || hidesFailure(command.Y)
	case *syntax.Subshell:
		return listHidesFailure(command.Stmts)
	case *syntax.Block:
		return listHidesFailure(command.Stmts)
	case *syntax.TimeClause:
		return command.Stmt != nil && hidesFailure(command.Stmt)
	}
	return true
}

// prepares reports whether a statement only sets the scene, as "cd" and "export" do.
func prepares(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.DeclClause:
		return true
	case *syntax.CallExpr:
		if len(command.Args) == 0 {
			return true
		}
		switch command.Args[0].Lit() {
		case "cd", "set", "unset", "source", ".", "echo", "sleep":
			return true
		}
	}
	return false
}
