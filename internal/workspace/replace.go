package workspace

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path"
)

var errEdited = errors.New("edited in the meantime")

// replace gives a file another text in one step, if it still has the old one.
// The file keeps its mode and its owner.
func replace(root *os.Root, name, old, text string) error {
	info, err := root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return errEdited
	}
	f, err := root.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	err = install(root, name, text, func(temp *os.File) error {
		if err := errors.Join(keepOwner(temp, info), temp.Chmod(info.Mode()), temp.Sync()); err != nil {
			return err
		}
		data, err := io.ReadAll(f)
		if now, _ := root.Lstat(name); err == nil && (string(data) != old || !os.SameFile(now, info)) {
			return errEdited
		}
		return err
	})
	if err != nil {
		return err
	}
	// A line may have gone to the old file between the last look and the rename.
	late, err := io.ReadAll(f)
	if err != nil || len(late) == 0 {
		return err
	}
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = out.Write(late)
	return errors.Join(err, out.Close())
}

func saveJSON(root *os.Root, name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return save(root, name, string(data))
}

// save writes one of our own files, and waits until the disk has it.
func save(root *os.Root, name, text string) error {
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	return install(root, name, text, (*os.File).Sync)
}

// install writes text to a new file, which takes the name once ready agrees.
func install(root *os.Root, name, text string, ready func(*os.File) error) error {
	temp := path.Join(path.Dir(name), "."+path.Base(name)+".new")
	_ = root.Remove(temp) // left by a crash, if it is there
	f, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer root.Remove(temp) //nolint:errcheck // after the rename there is nothing to remove
	if _, err = f.WriteString(text); err == nil {
		err = ready(f)
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	return root.Rename(temp, name)
}
