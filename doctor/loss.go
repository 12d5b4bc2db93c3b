package doctor

// A state folder that was removed looks like a new one. So the sidecar leaves a
// mark in it, and its path in the plugin's own folder:
//
//	~/.openclaw/compressor/state-dir     /home/ada/.openclaw/context-graphs
//	~/.openclaw/context-graphs/in-use    empty, or when it was found missing, in Unix ms
//
// The plugin reads that path too, when it must answer without the sidecar.

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

const (
	// PluginDirEnv names the variable by which the plugin tells its sidecar of its own folder.
	PluginDirEnv = "COMPRESSOR_PLUGIN_DIR"

	pathFile, markFile = "state-dir", "in-use"

	// lossRemembered is how long the loss of the state folder stays worth a warning.
	lossRemembered = 30 * recent
)

// MarkInUse records that a state folder is in use, so that [Run] notices if it is lost.
func MarkInUse(pluginDir, stateDir string, now time.Time) error {
	mark := filepath.Join(stateDir, markFile)
	if !wasInUse(pluginDir, stateDir) {
		if err := write(mark, ""); err != nil {
			return err
		}
		return write(filepath.Join(pluginDir, pathFile), stateDir)
	}
	if _, err := os.Stat(mark); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return write(mark, strconv.FormatInt(now.UnixMilli(), 10))
}

func write(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

func wasInUse(pluginDir, stateDir string) bool {
	named, err := fs.ReadFile(os.DirFS(pluginDir), pathFile)
	return err == nil && string(named) == stateDir
}

// checkLoss notices a state folder that was in use and has been removed or emptied.
func (g gateway) checkLoss(stateDir string) []Finding {
	const remedy = "Pins, imported sessions, stored originals and the record of what was forgotten went with it, so forgotten text can come back.\n" +
		"Restore the folder from a backup, or pin and forget again. History itself is read anew from OpenClaw."
	mark, err := fs.ReadFile(os.DirFS(stateDir), markFile)
	if errors.Is(err, fs.ErrNotExist) && wasInUse(g.pluginDir, stateDir) {
		return []Finding{{"state", Fault, stateDir + " was in use, and is now gone or empty", remedy}}
	}
	lost, _ := strconv.ParseFloat(string(mark), 64) // 0 if it never was
	finding := Finding{"state", Fault, stateDir + " was found gone or empty at " + g.clock(lost), remedy}
	switch age := g.now.Sub(time.UnixMilli(int64(lost))); {
	case age >= lossRemembered:
		return nil
	case age >= recent:
		finding.Status = Warning
	}
	return []Finding{finding}
}
