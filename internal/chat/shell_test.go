package chat

import (
	"strings"
	"testing"
)

func running(command string) Action { return Action{Op: Run, Tool: "exec", Target: command} }

func TestHidesExitCode(t *testing.T) {
	for want, commands := range map[bool][]string{
		true: {
			"make | tail", "make; echo done", "make || true", "make &", "! make", "make\nls", "cd a && (make |& tee log)",
			"for f in *; do make $f; done", "ssh box 'make | tail'", "bash -c 'make; ls'", `echo "$(make)"`, "make 'unclosed |",
		},
		false: {
			"make", "make 2>&1", "cd a && make && make test", "cd a; export B=1\nmake", `grep -E 'a|b' "c;d"`, "time (make)",
			"make;", "python - <<E\na; b | c\nE", "make # a | b", `git commit -m "$(cat note)"`,
		},
	} {
		for _, command := range commands {
			if got := running(command).HidesExitCode(); got != want {
				t.Errorf("HidesExitCode(%q) = %t", command, got)
			}
		}
	}
}

func TestWhatACommandMayRewrite(t *testing.T) {
	const file = "/srv/shop/src/cart.go"
	for want, commands := range map[bool][]string{
		true: {
			"git checkout .", "git -C shop stash pop", "git pull", "patch -p1 < fix.diff", "gofmt -l -w .", "prettier --write .",
			"sed -Ei s/a/b/ x", "perl -pi -e s/a/b/ x", "echo x > src/cart.go", "cat a >>cart.go", "echo x > $OUT", "ls | tee cart.go",
			"cp /tmp/cart.go src/", "rm -r src", "rm src/*.go", "mv ../old/* .", "ls && ./fix.sh", "echo $(git restore .)",
			"npm run lint -- --fix", "npm run lint:fix", "npx jest -u", "make", "make test fmt", "go run build", "go generate ./...",
			"find . -name '*.go' -exec touch {} +", "ls | xargs rm", "sudo -u test ./fix", "bash -c 'git reset --hard'",
			"gh pr checkout 7", "sort -o a a", "cat 'unclosed", "cat " + strings.Repeat("(", maxCommand), "$EDITOR a",
		},
		false: {
			"cat src/cart.go", "grep -rn 'a > b' . | head", "git status && git diff", "git add -A; git commit -m 'rm cart.go'",
			"git --no-pager log -3", "sed -n 1,9p src/cart.go", "go test ./... 2>&1 | tail", "go test ./... > /tmp/out.log 2>/dev/null",
			"CI=1 timeout 60 npm run test:unit", "make -j4 build test", "python -m pytest -q", "cargo build --release", "npx tsc",
			"rm /tmp/out.log", "find . -name '*.go' | xargs wc -l", "for f in *; do wc -l $f; done", "sh -c 'ls'", "cat <<E\nrm cart.go\nE",
		},
	} {
		for _, command := range commands {
			if got := running(command).Writes().Include(file); got != want {
				t.Errorf("Include after %.60q = %t", command, got)
			}
		}
	}
	for args, want := range map[string]bool{`{"action":"poll","sessionId":"s"}`: false, `{"action":"list"}`: false, `{"action":"paste","sessionId":"s"}`: true} {
		if got := ActionsOf("process", args)[0].Writes().Include(file); got != want {
			t.Errorf("Include after process %s = %t", args, got)
		}
	}
}

func FuzzShell(f *testing.F) {
	f.Add(`bash -lc "time (cat <<E >$a; xargs) &"`)
	f.Fuzz(func(t *testing.T, command string) {
		a := running(withoutShell(command))
		a.HidesExitCode()
		if parseShell(a.Target) == nil && !a.Writes().Include("a") {
			t.Errorf("%q cannot be read, yet counts as harmless", command)
		}
	})
}

func BenchmarkWrites(b *testing.B) {
	for b.Loop() {
		running("cd shop && go test ./... 2>&1 | tail -20").Writes()
	}
}
