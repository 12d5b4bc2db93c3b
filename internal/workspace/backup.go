package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"compressor/internal/workspace/markdown"
)

const (
	// backupDir has a numbered file of originals for each plan that was written.
	backupDir = StateDir + "/backups"
	// keptDir takes, as plain files, the originals that could not be restored.
	keptDir = StateDir + "/kept"

	// writers is the number of files that wait for the disk at once.
	writers = 8
)

// An original is a file before a rewrite, and the marks of the file after it.
type original struct {
	Path string `json:"path"`
	Text string `json:"text"`
	Size int    `json:"size"`
	Sum  string `json:"sha256"`
}

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// Write backs up the files and then replaces each in one step. A file that has
// changed since it was read, or cannot be replaced, moves to LeftAlone.
func (p *Plan) Write(ctx context.Context, now time.Time) error {
	if len(p.Rewrites) == 0 && p.Since != nil && p.Since.Files == 0 {
		return nil
	}
	return Change(ctx, p.dir, func(root *os.Root) error {
		backup, err := p.backUp(root)
		if err != nil {
			return fmt.Errorf("back up the files: %w", err)
		}
		planned := p.Rewrites
		faults := each(planned, func(r Rewrite) error { return replace(root, r.Path, r.old, r.new) })
		p.Rewrites = []Rewrite{}
		for i, r := range planned {
			if faults[i] != nil {
				p.LeftAlone = append(p.LeftAlone, Left{r.Path, cause(faults[i])})
			} else {
				p.Rewrites = append(p.Rewrites, r)
			}
		}
		p.total()
		last := lastRun{now, p.sizes}
		for _, r := range p.Rewrites {
			last.Sizes[r.Path] = r.After
		}
		if len(p.Rewrites) < len(planned) {
			err = p.saveOriginals(root, backup)
		}
		return errors.Join(err, saveJSON(root, lastFile, last))
	})
}

// each runs write on several files at once, and returns the outcome of each.
func each[T any](files []T, write func(T) error) []error {
	faults, slots := make([]error, len(files)), make(chan struct{}, writers)
	var group sync.WaitGroup
	for i, f := range files {
		slots <- struct{}{}
		group.Go(func() {
			faults[i] = write(f)
			<-slots
		})
	}
	group.Wait()
	return faults
}

// backUp saves the originals under the next number, and returns the file's name.
func (p *Plan) backUp(root *os.Root) (string, error) {
	if len(p.Rewrites) == 0 {
		return "", nil
	}
	newest := 0
	if all := backups(root); len(all) > 0 {
		_, _ = fmt.Sscanf(path.Base(all[len(all)-1]), "%d", &newest) // the name is all digits
	}
	name := fmt.Sprintf("%s/%06d.json", backupDir, newest+1)
	return name, p.saveOriginals(root, name)
}

func (p *Plan) saveOriginals(root *os.Root, name string) error {
	if len(p.Rewrites) == 0 {
		return root.Remove(name)
	}
	var all []original
	for _, r := range p.Rewrites {
		all = append(all, original{r.Path, r.old, len(r.new), sum(r.new)})
	}
	return saveJSON(root, name, all)
}

// backups lists the backups, oldest first.
func backups(root *os.Root) []string {
	names, _ := fs.Glob(root.FS(), backupDir+"/"+strings.Repeat("[0-9]", 6)+".json") // the pattern is valid
	return names
}

func readBackup(root *os.Root, name string) (originals []original, err error) {
	data, err := root.ReadFile(name)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &originals)
	return originals, err
}

// begins reports whether a file's text still starts with what the rewrite left.
func (o original) begins(text string) bool {
	return o.Size >= 0 && len(text) >= o.Size && sum(text[:o.Size]) == o.Sum
}

// expandCodes writes out the codes that version 0.1.0 put into some files. A
// backup says where our text ends; what follows is the user's, and stays as it is.
// A file that no backup vouches for keeps its codes and its legend.
func expandCodes(root *os.Root, files []File) {
	coded := map[string]*File{}
	for i := range files {
		if markdown.HasLegend(files[i].saved) {
			coded[files[i].Path] = &files[i]
		}
	}
	for _, name := range slices.Backward(backups(root)) {
		if len(coded) == 0 {
			return
		}
		originals, _ := readBackup(root, name) // a damaged backup vouches for nothing
		for _, o := range originals {
			if f := coded[o.Path]; f != nil && o.begins(f.saved) {
				f.text = markdown.Expand(f.saved[:o.Size]) + f.saved[o.Size:]
				delete(coded, o.Path)
			}
		}
	}
	for _, f := range coded {
		f.fixed = `it has codes and was edited since; write them out by hand and delete its "Codes:" line`
	}
}

// Restored is the outcome of [Restore].
type Restored struct {
	Files     []string `json:"restored"`
	LeftAlone []Left   `json:"leftAlone"`
	Earlier   int      `json:"earlier"` // backups that remain
}

// Restore undoes the last plan that was written, byte for byte. What has been
// appended to a file since then stays. A file that was edited in any other way
// is left alone, and its original is put where the reason says.
func Restore(ctx context.Context, dir string) (Restored, error) {
	r := Restored{Files: []string{}, LeftAlone: []Left{}}
	err := Change(ctx, dir, func(root *os.Root) error {
		all := backups(root)
		if len(all) == 0 {
			return fmt.Errorf("%s has no backup; \"workspace compress --write\" makes one", dir)
		}
		name := all[len(all)-1]
		originals, err := readBackup(root, name)
		if err != nil {
			return fmt.Errorf("read %s: %w", filepath.Join(dir, name), err)
		}
		for i, fault := range each(originals, func(o original) error { return o.restore(root) }) {
			o := originals[i]
			if fault == nil {
				r.Files = append(r.Files, o.Path)
				continue
			}
			kept := path.Join(keptDir, sum(o.Text)[:8], o.Path)
			if err := save(root, kept, o.Text); err != nil {
				return err
			}
			r.LeftAlone = append(r.LeftAlone, Left{o.Path, cause(fault) + "; the original is in " + filepath.Join(dir, kept)})
		}
		r.Earlier = len(all) - 1
		return root.Remove(name)
	})
	return r, err
}

func (o original) restore(root *os.Root) error {
	data, err := root.ReadFile(o.Path)
	switch now := string(data); {
	case err != nil:
		return err
	case strings.HasPrefix(now, o.Text) && (len(o.Text) >= o.Size || now == o.Text): // a run that was cut short
		return nil
	case !o.begins(now):
		return errEdited
	default:
		return replace(root, o.Path, now, o.Text+now[o.Size:])
	}
}
