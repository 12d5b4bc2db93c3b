// Package workspace measures and shrinks the Markdown files of an agent's workspace.
//
// [Read] takes in the files. [Workspace.Audit] says what they cost,
// [Workspace.Digests] sums up the memory files, and [Workspace.Compress] plans
// smaller ones. Only [Plan.Write] and [Restore] change anything, and neither
// overwrites what someone else has written in the meantime.
package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"compressor/internal/parallel"
	"compressor/internal/text"
	"compressor/internal/workspace/markdown"
)

const (
	// maxBytes is the size of the largest file that is read. It is the host's limit too.
	maxBytes = 2 << 20
	// maxLinks bounds a line's links, in which the parser's time is quadratic.
	maxLinks = 500
)

// A Kind says when the host sends a file.
type Kind string

// The kinds.
const (
	Bootstrap Kind = "bootstrap" // with every request
	Memory    Kind = "memory"    // when it is searched or read
	Skill     Kind = "skill"     // its description with every request, the rest when it is read
	Other     Kind = "other"     // only if the agent opens it
)

// bootstrap lists the files that the host injects, in its order. A session that
// gets one of them gets all before it, BOOTSTRAP.md aside: subagents get only
// the first, and groups and cron runs do not get the last.
var bootstrap = []string{"AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", firstRun, "MEMORY.md"}

const firstRun = "BOOTSTRAP.md"

// A Workspace is the files of a folder at one moment.
type Workspace struct {
	Dir    string
	Limits Limits
	Files  []File // the bootstrap files first, in the host's order
}

// Command returns the command line that does something to this workspace and no other.
func (w *Workspace) Command(verb string) string {
	return "openclaw compressor workspace " + verb + " '" + strings.ReplaceAll(w.Dir, "'", `'\''`) + "'"
}

// A File is one Markdown file.
type File struct {
	Path   string `json:"path"` // within the workspace, with forward slashes
	Kind   Kind   `json:"kind"`
	Tokens int    `json:"tokens"`
	Fault  string `json:"fault,omitempty"` // why it was not read

	saved   string // as it is on the disk
	text    string // the same, with any codes of ours written out
	changed time.Time
	fixed   string // why it must not be rewritten
}

// IsMemory reports whether f is MEMORY.md or under memory/.
func (f File) IsMemory() bool { return f.Kind == Memory || f.Path == "MEMORY.md" }

// Read takes in the Markdown files at the top of dir, those under memory/, and each skill's SKILL.md.
func Read(dir string, limits Limits) (*Workspace, error) {
	root, err := open(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	w := &Workspace{Dir: dir, Limits: limits}
	if w.Files, err = list(root.FS()); err != nil {
		return nil, fmt.Errorf("workspace %s: %w", dir, err)
	}
	parallel.For(len(w.Files), func(i int) { w.Files[i].read(root) })
	expandCodes(root, w.Files)
	return w, nil
}

func list(fsys fs.FS) ([]File, error) {
	top, err := fs.ReadDir(fsys, ".")
	if err != nil {
		return nil, err
	}
	var files []File
	for _, name := range bootstrap {
		if slices.ContainsFunc(top, func(e fs.DirEntry) bool { return e.Name() == name }) {
			files = append(files, File{Path: name, Kind: Bootstrap})
		}
	}
	for _, e := range top {
		if isMarkdown(e.Name()) && !e.IsDir() && !slices.Contains(bootstrap, e.Name()) {
			files = append(files, File{Path: e.Name(), Kind: Other})
		}
	}
	for _, folder := range []File{{Path: "memory", Kind: Memory}, {Path: "skills", Kind: Skill}, {Path: ".agents/skills", Kind: Skill}} {
		_ = fs.WalkDir(fsys, folder.Path, func(name string, e fs.DirEntry, err error) error { // the walker never fails
			switch base := path.Base(name); {
			case errors.Is(err, fs.ErrNotExist):
			case err != nil:
				files = append(files, File{Path: name, Kind: folder.Kind, Fault: cause(err)})
			case e.IsDir() && (base[0] == '.' || base == "node_modules"):
				return fs.SkipDir
			case !e.IsDir() && (base == "SKILL.md" || folder.Kind == Memory && isMarkdown(base)):
				files = append(files, File{Path: name, Kind: folder.Kind})
			}
			return nil
		})
	}
	return files, nil
}

func isMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

func (f *File) read(root *os.Root) {
	if f.Fault != "" {
		return
	}
	info, err := root.Lstat(f.Path)
	var data []byte
	switch {
	case err != nil:
	case info.Mode()&fs.ModeSymlink != 0:
		err = errors.New("a symbolic link")
	case !info.Mode().IsRegular():
		err = errors.New("not a regular file")
	case info.Size() > maxBytes:
		err = fmt.Errorf("larger than %d MiB; split it", maxBytes>>20)
	default:
		if data, err = root.ReadFile(f.Path); err == nil {
			err = check(data)
		}
	}
	if err != nil {
		f.Fault = cause(err)
		return
	}
	f.saved, f.changed = string(data), info.ModTime()
	f.text = f.saved
	f.Tokens = text.Tokens(f.text)
	switch {
	case info.Mode()&0o200 == 0:
		f.fixed = "read-only"
	case isHardLinked(info):
		f.fixed = "it has hard links"
	case markdown.HasLoneCR(f.text):
		f.fixed = "a line ends in a lone CR; save it with LF or CRLF"
	case f.Kind == Skill:
		if _, err := root.Stat(path.Dir(f.Path) + "/.clawhub"); err == nil {
			f.fixed = "installed from ClawHub"
		}
	}
}

// check refuses text that the host would garble, or the parser be slow on.
func check(data []byte) error {
	if !utf8.Valid(data) || slices.Contains(data, 0) {
		return errors.New("not plain UTF-8 text, which is all that the host reads")
	}
	for line := range bytes.Lines(data) {
		if bytes.Count(line, []byte("](")) > maxLinks {
			return fmt.Errorf("a line has more than %d links; split it", maxLinks)
		}
	}
	return nil
}

// cause returns an error's text without the path.
func cause(err error) string {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return err.Error()
}

// day returns the date that a file's name starts with, or else that of its last change.
func (f *File) day() time.Time {
	name := path.Base(f.Path)
	if day, err := time.Parse(time.DateOnly, name[:min(len(name), len(time.DateOnly))]); err == nil {
		return day
	}
	return f.changed
}
