package shrink

// This file tells the commands that test, build or install from all others.
// Only their output has noise: the same lines from cat, grep or tail are what
// the agent asked to see. A command that is not known here counts as asking.

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// builders test, build or install, whatever their arguments.
	builders = strings.Fields(`pytest py.test unittest tox nox jest vitest mocha ava tap rspec phpunit pest ctest bats gotestsum
		tsc webpack rollup esbuild parcel cmake ninja meson msbuild xcodebuild`)

	// launchers run the program or the task that their arguments name.
	launchers = strings.Fields(`sudo env time timeout nice sh bash zsh run exec run-script workspace
		npm npx pnpm yarn bun bunx deno node tsx turbo nx vite next nuxt astro ng playwright
		python python3 pip pip3 uv poetry pipenv conda go cargo rake rails bundle composer php artisan mix swift flutter dart
		make just task mvn mvnw gradle gradlew sbt bazel dotnet zig docker podman compose buildx apt apt-get dnf brew`)

	// quiet programs print nothing that could be taken for a build's noise.
	quiet = strings.Fields(`cd pushd popd export set unset source . echo true exit sleep mkdir rm touch tee`)

	// task matches the name of a task or a script: "test", "build:prod", "--test", "run_tests.sh".
	task = regexp.MustCompile(`^(--)?(run[-_]?)?(tests?|nextest|spec|e2e|check|verify|ci|(re)?build|compile|bundle|assemble|package|install)` +
		`([:_-][\w:-]+|\.(sh|py|[cm]?js|ts))?$`)

	// listing matches the options with which a runner lists tests, or a build
	// says what it would do. Such lines are the answer.
	listing = regexp.MustCompile(`\s--?(list\w*|collect-only|dry-run|durations|help)\b`)

	redirection = regexp.MustCompile(`\d?>&\d|&>`)
)

// onlyBuilds reports whether a command line tests, builds or installs, and
// neither filters that output nor prints anything else.
func onlyBuilds(commandLine string) bool {
	if listing.MatchString(commandLine) {
		return false
	}
	found := false
	separates := func(r rune) bool { return strings.ContainsRune(";&|()`\n", r) }
	for command := range strings.FieldsFuncSeq(redirection.ReplaceAllString(commandLine, " "), separates) {
		switch words := strings.Fields(command); {
		case len(words) == 0 || slices.Contains(quiet, words[0]):
		case builds(words):
			found = true
		default:
			return false
		}
	}
	return found
}

// builds reports whether the words of one command lead, through launchers and
// their options, to a builder or a task.
func builds(words []string) bool {
	launcher, afterOption := "", false
	for _, word := range words {
		word = strings.Trim(word, `"'`)
		name, isOption := path.Base(word), strings.HasPrefix(word, "-")
		switch {
		case slices.Contains(builders, name), task.MatchString(name) && name != "bundle":
			return true
		case slices.Contains(launchers, name):
			launcher = name
		case isOption, afterOption, name == "clean", strings.Contains(word, "="), strings.Trim(word, "0123456789sm") == "":
			// An option, its value, a variable or a time limit.
		default:
			return name == "all" && launcher == "make"
		}
		afterOption = isOption && launcher != "sh" && launcher != "bash" && launcher != "sudo"
	}
	return launcher == "make" || launcher == "yarn" || launcher == "bundle"
}

var (
	scriptCommand = regexp.MustCompile(`\bcommand["']?\s*:\s*("[^"\n]*"|'[^'\n]*'|` + "`[^`]*`)")
	scriptCall    = regexp.MustCompile(`\bawait\b`)
	scriptFilter  = regexp.MustCompile(`\.(filter|match|matchAll|slice)\(`)
)

// scriptOnlyBuilds is onlyBuilds for the JavaScript that a model runs under
// Code Mode: each call that it awaits must be such a command, spelled out.
func scriptOnlyBuilds(script string) bool {
	commands := scriptCommand.FindAllStringSubmatch(script, -1)
	for _, m := range commands {
		if literal := m[1]; !onlyBuilds(literal[1 : len(literal)-1]) {
			return false
		}
	}
	return len(commands) > 0 && len(commands) >= len(scriptCall.FindAllString(script, -1)) && !scriptFilter.MatchString(script)
}
