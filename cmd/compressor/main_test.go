package main

import (
	"os"
	"strings"
	"testing"

	"compressor"
)

// TestMain lets the test binary stand in for the sidecar that doctor starts.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "serve" {
		main()
	}
	m.Run()
}

// execute runs a command line in this process.
func execute(t *testing.T, stdin string, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	status = run(t.Context(), args, strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

func TestCommandLine(t *testing.T) {
	for _, test := range []struct {
		args   string
		status int
		want   string // on stdout if the status is 0, and else on stderr
	}{
		{"--help", exitOK, "doctor"},
		{"--version", exitOK, compressor.Version()},
		{"doktor", exitUsage, "Did you mean this?\n\tdoctor"},
		{"doctor --jsno", exitUsage, "Run 'compressor doctor --help'"},
		{"doctor now", exitUsage, `"now"`},
	} {
		status, got, stderr := execute(t, "", strings.Fields(test.args)...)
		if status != exitOK {
			got = stderr
		}
		if status != test.status || !strings.Contains(got, test.want) {
			t.Errorf("compressor %s: status %d, %q; want %d, %q", test.args, status, got, test.status, test.want)
		}
	}
}
