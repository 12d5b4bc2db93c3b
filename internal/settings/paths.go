package settings

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// DefaultStateDir is the name of the state folder, within OpenClaw's.
const DefaultStateDir = "context-graphs"

// HostDir returns OpenClaw's state folder.
func HostDir() (string, error) {
	dirs, err := hostDirs()
	if err != nil {
		return "", err
	}
	return filepath.Abs(firstThatExists(dirs))
}

// hostDirs returns the folders that may hold OpenClaw's state, in the order in
// which the host tries them.
func hostDirs() ([]string, error) {
	if dir := getenv("OPENCLAW_STATE_DIR"); dir != "" {
		dir, err := expand(dir)
		return []string{dir}, err
	}
	home, err := expand("~")
	return []string{filepath.Join(home, ".openclaw"), filepath.Join(home, ".clawdbot")}, err
}

// hostFile returns the path of OpenClaw's config file, which need not exist.
func hostFile() (string, error) {
	if path := getenv("OPENCLAW_CONFIG_PATH"); path != "" {
		return expand(path)
	}
	dirs, err := hostDirs()
	if err != nil {
		return "", err
	}
	var paths []string
	for _, dir := range dirs {
		paths = append(paths, filepath.Join(dir, "openclaw.json"), filepath.Join(dir, "clawdbot.json"))
	}
	return firstThatExists(paths), nil
}

// firstThatExists returns the first of the paths that exists, or else the first.
func firstThatExists(paths []string) string {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return paths[0]
}

// expand replaces a leading ~ with OpenClaw's home folder: OPENCLAW_HOME, which
// may itself start with ~, or else the user's.
func expand(path string) (string, error) {
	if rest, ok := cutTilde(path); ok {
		path = cmp.Or(getenv("OPENCLAW_HOME"), "~") + rest
	}
	return expandUser(path)
}

// expandUser replaces a leading ~ with the user's home folder.
func expandUser(path string) (string, error) {
	rest, ok := cutTilde(path)
	if !ok {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find the home folder: %w", err)
	}
	return home + rest, nil
}

func cutTilde(path string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, "~")
	return rest, ok && (rest == "" || os.IsPathSeparator(rest[0]))
}

func getenv(name string) string { return strings.TrimSpace(os.Getenv(name)) }
