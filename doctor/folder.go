package doctor

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"compressor/internal/settings"
)

// probeBytes is about what one turn writes. A full disk still takes an empty file.
const probeBytes = 256 << 10

// checkFolder checks that the state folder can be written or made.
func checkFolder(dir string) Finding {
	if err := writable(dir); err != nil {
		return Finding{"state", Fault, fmt.Sprintf("cannot write in %s: %v", dir, err), "Make that folder writable and make room on its disk, or set stateDir to another."}
	}
	return Finding{Check: "state", Status: OK, Detail: dir + " is writable"}
}

// checkBackup warns of a state folder outside the one that the manifest declares for backups, which cannot follow a setting.
func checkBackup(hostDir, stateDir string) []Finding {
	declared := filepath.Join(hostDir, settings.DefaultStateDir)
	if inner, err := filepath.Rel(declared, stateDir); err == nil && filepath.IsLocal(inner) {
		return nil
	}
	return []Finding{{
		"backup", Warning, "`openclaw backup` takes no consistent copy of " + stateDir,
		"Copy that folder while the Gateway is stopped, or move it to " + declared + " and run\n" +
			"`openclaw config unset plugins.entries.compressor.config.stateDir`.",
	}}
}

func writable(dir string) error {
	probe, err := os.CreateTemp(dir, ".doctor")
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return writable(parent)
	}
	if err != nil {
		return err
	}
	// Random bytes take their room also where the file system compresses.
	_, err = io.CopyN(probe, rand.Reader, probeBytes)
	return errors.Join(err, probe.Sync(), probe.Close(), os.Remove(probe.Name()))
}
