//go:build unix

package doctor

import (
	"syscall"
	"testing"
	"time"

	"compressor/internal/settings"
)

func TestAFullDisk(t *testing.T) {
	pluginDir, stateDir := t.TempDir(), t.TempDir()
	// Under a limit on a file's size, as on a full disk, a file can be made but not filled.
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: probeBytes / 2, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	findings := append(checkGateway(t.Context(), settings.Host{}, pluginDir, stateDir, time.Now()), checkFolder(stateDir))
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	expect(t, findings, Fault, "state", "cannot write")
	expect(t, findings, Fault, "fallbacks", "unknown")
}
