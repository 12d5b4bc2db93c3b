package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// checkFolder checks that the state folder can be written or made. If it cannot,
// the plugin has nowhere to report that.
func checkFolder(dir string) Finding {
	if err := writable(dir); err != nil {
		return Finding{"state", Fault, fmt.Sprintf("cannot write in %s: %v", dir, err), "Make that folder writable, or set stateDir to another."}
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
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}
