package workspace

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"compressor/internal/parallel"
	"compressor/internal/text"
	"compressor/internal/workspace/markdown"
)

// A Plan is what compression would make of a workspace.
type Plan struct {
	Before    int       `json:"before"` // tokens of all files
	After     int       `json:"after"`
	Rewrites  []Rewrite `json:"rewrites"`
	LeftAlone []Left    `json:"leftAlone"`
	Since     *Since    `json:"since"` // nil if no plan was ever written

	dir   string
	sizes map[string]int // tokens of each file as it stands
}

// A Rewrite is a file's new text.
type Rewrite struct {
	Path   string `json:"path"`
	Before int    `json:"before"` // tokens
	After  int    `json:"after"`

	kind     Kind
	old, new string
}

// Diff returns the rewrite as a unified diff.
func (r Rewrite) Diff() string { return udiff.Unified("a/"+r.Path, "b/"+r.Path, r.old, r.new) }

// Left is a file that is left alone, and why.
type Left struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Since is how the workspace has changed since a plan was last written.
type Since struct {
	Time   time.Time `json:"time"`
	Files  int       `json:"files"`  // that are new, gone or of another size
	Tokens int       `json:"tokens"` // gained
}

// lastFile holds a lastRun.
const lastFile = StateDir + "/last.json"

type lastRun struct {
	Time  time.Time      `json:"time"`
	Sizes map[string]int `json:"sizes"`
}

// Compress plans a cheaper layout for the bootstrap, memory and skill files. It writes nothing.
func (w *Workspace) Compress() *Plan {
	files := slices.DeleteFunc(slices.Clone(w.Files), func(f File) bool { return f.Kind == Other })
	settingUp := slices.ContainsFunc(files, func(f File) bool { return f.Path == firstRun })
	texts := make([]string, len(files))
	parallel.For(len(files), func(i int) { texts[i] = markdown.Compress(files[i].text) })

	p := &Plan{dir: w.Dir, sizes: map[string]int{}, Rewrites: []Rewrite{}, LeftAlone: []Left{}}
	for i, f := range files {
		p.sizes[f.Path] = f.Tokens
		switch reason := cmp.Or(f.Fault, f.fixed); {
		case reason != "":
			p.LeftAlone = append(p.LeftAlone, Left{f.Path, reason})
		case settingUp && f.Kind == Bootstrap: // The host takes any change to its templates for the end of the setup.
			p.LeftAlone = append(p.LeftAlone, Left{f.Path, "the first-run setup is not finished"})
		case texts[i] != f.saved:
			p.Rewrites = append(p.Rewrites, Rewrite{f.Path, f.Tokens, text.Tokens(texts[i]), f.Kind, f.saved, texts[i]})
		}
	}
	p.total()
	p.Since = p.since()
	return p
}

func (p *Plan) total() {
	p.Before = 0
	for _, size := range p.sizes {
		p.Before += size
	}
	p.After = p.Before
	for _, r := range p.Rewrites {
		p.After -= r.Before - r.After
	}
}

func (p *Plan) since() *Since {
	var last lastRun
	if data, err := os.ReadFile(filepath.Join(p.dir, lastFile)); err != nil || json.Unmarshal(data, &last) != nil {
		return nil
	}
	s := &Since{Time: last.Time, Tokens: p.Before}
	for name, size := range last.Sizes {
		if _, ok := p.sizes[name]; !ok {
			s.Files++
		}
		s.Tokens -= size
	}
	for name, size := range p.sizes {
		if was, ok := last.Sizes[name]; !ok || was != size {
			s.Files++
		}
	}
	return s
}
