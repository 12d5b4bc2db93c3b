package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// StateDir is the folder in a workspace that holds our own records. The host
// reads nothing in it, and git ignores it.
const StateDir = ".compressor"

// Change runs fn while no other caller, in any process, changes the workspace.
// The root keeps a symbolic link from leading a write out of the workspace.
func Change(ctx context.Context, dir string, fn func(*os.Root) error) error {
	root, err := open(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(StateDir, 0o700); err != nil {
		return fmt.Errorf("workspace %s: %w", dir, err)
	}
	const ignore, lockFile = StateDir + "/.gitignore", StateDir + "/lock"
	if _, err := root.Stat(lockFile); err != nil {
		if err := errors.Join(root.WriteFile(ignore, []byte("*\n"), 0o600), root.WriteFile(lockFile, nil, 0o600)); err != nil {
			return fmt.Errorf("workspace %s: %w", dir, err)
		}
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("lock workspace %s: %w", dir, err)
	}
	defer lock.Close()
	return fn(root)
}

func open(dir string) (*os.Root, error) {
	root, err := os.OpenRoot(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no workspace at %s; name its folder", dir)
	}
	return root, err
}
