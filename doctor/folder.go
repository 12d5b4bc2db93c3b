package doctor

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// probeBytes is about what one turn writes. A full disk still takes an empty file.
const probeBytes = 256 << 10

// checkFolder checks that the state folder can be written or made. If it cannot,
// the plugin has nowhere to report that.
func checkFolder(dir string) Finding {
	if err := writable(dir); err != nil {
		return Finding{"state", Fault, fmt.Sprintf("cannot write in %s: %v", dir, err), "Make that folder writable and make room on its disk, or set stateDir to another."}
	}
	return Finding{Check: "state", Status: OK, Detail: dir + " is writable"}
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
