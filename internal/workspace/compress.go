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
	Before    int            `json:"before"` // tokens of all files
	After     int            `json:"after"`
	Layers    map[string]int `json:"layers"` // tokens that each saves
	Rewrites  []Rewrite      `json:"rewrites"`
	LeftAlone []Left         `json:"leftAlone"`
	Since     *Since         `json:"since"` // nil if no plan was ever written

	dir   string
	sizes map[string]int    // tokens of each file as it stands
	given map[string]string // the planned text of the files whose rules others rely on
}

// A Rewrite is a file's new text.
type Rewrite struct {
	Path   string `json:"path"`
	Before int    `json:"before"` // tokens
	After  int    `json:"after"`

	kind     Kind
	old, new string
	saved    map[string]int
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

// Compress plans smaller bootstrap, memory and skill files. It writes nothing.
func (w *Workspace) Compress(dense []markdown.Form) *Plan {
	files := slices.DeleteFunc(slices.Clone(w.Files), func(f File) bool { return f.Kind == Other })
	results := make([]markdown.Result, len(files))
	compress := func(i int, given markdown.Rules) {
		if results[i].Text = files[i].text; files[i].fixed == "" {
			results[i] = markdown.Compress(files[i].text, markdown.Options{Log: files[i].Kind == Memory, Given: given, Dense: dense})
		}
	}

	p := &Plan{dir: w.Dir, sizes: map[string]int{}, given: map[string]string{}, Rewrites: []Rewrite{}, LeftAlone: []Left{}}
	settingUp := slices.ContainsFunc(files, func(f File) bool { return f.Path == firstRun })
	given, room, n := markdown.Rules{}, budget(w.Limits), 0
	for ; n < len(files) && files[n].Kind == Bootstrap; n++ {
		if settingUp { // The host takes any change to its templates for the end of the setup.
			files[n].fixed = "the first-run setup is not finished"
		}
		name := files[n].Path
		if name == "IDENTITY.md" || name == "USER.md" {
			compress(n, nil) // These describe someone, so the same words may not mean the same.
		} else {
			compress(n, given)
		}
		if size, injected := room.take(name, results[n].Text); injected == size && (name == "AGENTS.md" || name == "SOUL.md") {
			given.Add(results[n].Text)
			p.given[name] = results[n].Text
		}
	}
	parallel.For(len(files)-n, func(i int) { compress(n+i, nil) })

	for i, f := range files {
		p.sizes[f.Path] = f.Tokens
		if r := results[i]; f.Fault != "" || f.fixed != "" {
			p.LeftAlone = append(p.LeftAlone, Left{f.Path, cmp.Or(f.Fault, f.fixed)})
		} else if r.Text != f.text {
			p.Rewrites = append(p.Rewrites, Rewrite{f.Path, f.Tokens, text.Tokens(r.Text), f.Kind, f.text, r.Text, r.Saved})
		}
	}
	p.total()
	p.Since = p.since()
	return p
}

func (p *Plan) total() {
	p.Before, p.Layers = 0, map[string]int{}
	for _, size := range p.sizes {
		p.Before += size
	}
	p.After = p.Before
	for _, r := range p.Rewrites {
		p.After -= r.Before - r.After
		for layer, n := range r.saved {
			p.Layers[layer] += n
		}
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
