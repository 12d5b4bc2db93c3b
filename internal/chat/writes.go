package chat

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file says which files a command may have changed. It lists the programs that
// are known to leave source files alone, and suspects every other of changing anything.

// Writes is the set of files that a command may have changed.
type Writes struct {
	any   bool
	names []string // the last elements of paths, or patterns for them
	gone  []string // the paths that it moves or deletes, as it names them
}

// Include reports whether the set may hold a file. A command's folder is often
// unknown, so a name stands for every file and folder that is called so.
func (w Writes) Include(file string) bool {
	if w.any {
		return true
	}
	for _, name := range w.names {
		for element := range strings.SplitSeq(strings.ReplaceAll(file, `\`, "/"), "/") {
			if matched, err := path.Match(name, element); matched || err != nil || name == element {
				return true
			}
		}
	}
	return false
}

// Removes reports whether the command names a file as one to move or delete.
func (w Writes) Removes(file string) bool {
	return slices.ContainsFunc(w.gone, func(named string) bool { return strings.HasSuffix("/"+file, path.Join("/", named)) })
}

// Writes returns the files that the action may have changed without naming them in Path.
func (a Action) Writes() (w Writes) {
	switch {
	case a.Op == Create, a.Op == Edit:
		w.any = a.Path == "" // the host leaves out the arguments of a long nested call
	case a.Op != Run:
	case a.Job != "" || plainName(a.Tool) == "process":
		// Typing into a running command can do anything. Watching or ending it cannot.
		w.any = startsWithAny(a.Target, []string{"write", "send-keys", "submit", "paste"})
	default:
		w.addScript(a.Target)
	}
	return w
}

func (w *Writes) addScript(script string) {
	file := parseShell(script)
	if file == nil || script == "" {
		w.any = true
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			w.addCommand(wordsOf(node))
		case *syntax.Redirect:
			target := literal(node.Word.Parts, false)
			toStream := node.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == ""
			if strings.Contains(node.Op.String(), ">") && !toStream && !strings.HasPrefix(target, "/dev/") {
				w.addFile(target)
			}
		}
		return true
	})
}

func (w *Writes) addFile(file string) {
	name := path.Base(file)
	if strings.ContainsAny(name, unknownWord+"{~") || name == "." || name == ".." || name == "/" {
		w.any = true
	}
	w.names = append(w.names, name)
}

func oneOf(word, list string) bool {
	for listed := range strings.FieldsSeq(list) {
		if word == listed {
			return true
		}
	}
	return false
}

const (
	// readers change no file, whatever their arguments.
	readers = `cat head tail less more nl wc grep egrep fgrep rg ag ls tree stat file du df pwd cd pushd popd echo printf
		true false test [ : which type whereis whoami id date uname hostname printenv set unset exit sleep wait read
		diff cmp comm cut tr paste column jq basename dirname realpath readlink od hexdump strings seq
		md5sum sha1sum sha256sum shasum ps pgrep top lsof ss netstat free uptime kill pkill ping dig mkdir touch chmod`
	// checkers build, test or lint. They change source files only when an option asks for it.
	checkers = `pytest jest vitest mocha tsc tsgo mypy pyright flake8 pylint eslint shellcheck staticcheck rspec phpunit ctest`
	// launchers run the program that follows their options.
	launchers = `time timeout nice nohup env command xargs npx bunx`
	// taskRunners run the project's own tasks, of which the checkTasks are taken to be harmless.
	taskRunners = `make just task mise npm pnpm yarn bun deno go cargo mix dotnet mvn mvnw gradle gradlew swift`
	checkTasks  = `test tests build compile check typecheck vet lint clippy bench list ls doc version env`
	// gitReaders leave the working tree alone.
	gitReaders = `status diff log show blame grep add commit push fetch branch tag remote config describe shortlog reflog
		rev-parse rev-list ls-files ls-tree ls-remote cat-file merge-base show-ref for-each-ref check-ignore`
)

// addCommand adds what one simple command may change.
func (w *Writes) addCommand(words []string) {
	if len(words) == 0 {
		return
	}
	if script, ok := scriptOf(words); ok {
		w.addScript(script)
		return
	}
	w.gone = append(w.gone, removedBy(words)...)
	switch program, args := path.Base(words[0]), words[1:]; {
	case oneOf(program, launchers):
		if start := slices.IndexFunc(args, isOperand); start >= 0 {
			// xargs adds files that we cannot see.
			w.any = w.any || program == "xargs" && !leavesFilesAlone(args[start], args[start+1:])
			w.addCommand(args[start:])
		}
	case oneOf(program, "rm mv cp tee"):
		for _, arg := range args {
			if !strings.HasPrefix(arg, "-") {
				w.addFile(arg)
			}
		}
	case !leavesFilesAlone(program, args):
		w.any = true
	}
}

// removedBy returns the paths that a command moves away or deletes.
func removedBy(words []string) []string {
	if words[0] == "git" {
		words = words[1:]
	}
	if len(words) < 2 || !oneOf(words[0], "rm mv") || slices.Contains(words, "--cached") {
		return nil
	}
	if words[0] == "mv" {
		words = words[:len(words)-1]
	}
	return slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return !isOperand(word) })
}

// isOperand reports whether a word is not an option, a variable or a number such as a time limit.
func isOperand(word string) bool {
	return !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") && strings.Trim(word, "0123456789.smh") != "" || word == "sh"
}

// leavesFilesAlone reports whether a program is known to change no source file with these arguments.
func leavesFilesAlone(program string, args []string) bool {
	hasOption := func(starts ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return startsWithAny(arg, starts) })
	}
	hasLetter := func(letters string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.ContainsAny(arg, letters)
		})
	}
	fixes := hasOption("--fix", "--write", "--update", "-update", "-u", "--snapshot-update", "--apply")
	switch {
	case oneOf(program, readers):
		return true
	case oneOf(program, checkers):
		return !fixes
	case oneOf(program, taskRunners):
		return !fixes && onlyChecks(program, args)
	}
	switch program {
	case "git":
		for len(args) > 2 && (args[0] == "-C" || args[0] == "-c") {
			args = args[2:]
		}
		verb := slices.IndexFunc(args, isOperand)
		return verb < 0 || oneOf(args[verb], gitReaders) || oneOf(args[verb], "stash worktree") && slices.Contains(args, "list")
	case "gh":
		return !hasOption("checkout", "clone", "download", "sync", "merge")
	case "sed":
		return !hasLetter("iI") && !hasOption("--in-place")
	case "awk":
		return !hasOption("-i") && !slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, `> "`) || strings.Contains(arg, `>"`) })
	case "sort", "curl":
		return !hasLetter("oO") && !hasOption("--output", "--remote-name")
	case "uniq":
		return !slices.ContainsFunc(args, isOperand)
	case "find":
		return !hasOption("-exec", "-ok", "-delete", "-fprint")
	case "gofmt":
		return !hasLetter("w")
	case "golangci-lint":
		return !fixes && slices.Contains(args, "run")
	case "node":
		return slices.Contains(args, "--test") && !hasOption("--test-update")
	case "python", "python3":
		return len(args) > 1 && args[0] == "-m" && (args[1] == "unittest" || oneOf(args[1], checkers)) && !fixes
	}
	return false
}

// onlyChecks reports whether a task runner is asked for nothing but tests, builds and checks.
func onlyChecks(runner string, args []string) bool {
	found := false
	for _, arg := range args {
		if !isOperand(arg) || arg == "run" && runner != "go" && runner != "cargo" && runner != "deno" {
			continue
		}
		// "test:unit" is a test, but "lint:fix" is more than a check.
		task, variant, _ := strings.Cut(arg, ":")
		if !oneOf(task, checkTasks) || strings.Contains(variant, "fix") || strings.Contains(variant, "update") {
			return false
		}
		if found = true; !oneOf(runner, "make mvn mvnw gradle gradlew") {
			break // the other words are the task's arguments
		}
	}
	return found
}
