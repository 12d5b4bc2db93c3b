package chat

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// codexPatch returns the actions of Codex's list of changes. Each has a path, a
// kind, and a diff that is the content of a new file or the hunks of an update.
func codexPatch(tool string, changes gjson.Result) []Action {
	var files []Action
	for _, change := range changes.Array() {
		file, kind, diff := change.Get("path").Str, change.Get("kind"), change.Get("diff")
		if file == "" {
			continue
		}
		a := Action{Op: Edit, Tool: tool, Path: file}
		whole := diff.Exists() && !change.Get("diffTruncated").Bool()
		switch cmp.Or(kind.Str, kind.Get("type").Str) {
		case "add":
			if a.Op = Create; whole {
				a.Changes = []Change{{New: diff.Str}}
			}
		case "delete":
			a.Op = Delete
		default:
			if moved := kind.Get("move_path").Str; moved != "" {
				files, a.Path = append(files, Action{Op: Delete, Tool: tool, Path: file}), moved
			}
			if start := strings.Index(diff.Str, "@@"); whole && start >= 0 {
				hunks, _, _ := strings.Cut(diff.Str[start:], "\n\nMoved to: ")
				a.Changes = patch(tool, "*** Update File: -\n"+hunks)[0].Changes
			}
		}
		files = append(files, a)
	}
	return files
}

// patch returns the actions of an apply_patch input:
//
//	*** Add File: a.txt       Create, with the "+" lines as content
//	*** Update File: b.txt    Edit, with a Change for each "@@" hunk
//	*** Move to: c.txt        makes that a Delete of b.txt and an Edit of c.txt
//	*** Delete File: d.txt    Delete
func patch(tool, input string) []Action {
	var (
		files         []Action
		before, after strings.Builder
	)
	endHunk := func() {
		if len(files) > 0 && before.Len()+after.Len() > 0 {
			last := &files[len(files)-1]
			last.Changes = append(last.Changes, Change{before.String(), after.String()})
		}
		before.Reset()
		after.Reset()
	}
	for line := range strings.Lines(strings.TrimSpace(input)) {
		line = strings.TrimRight(line, "\r\n")
		if header, ok := strings.CutPrefix(line, "*** "); ok {
			endHunk()
			verb, path, _ := strings.Cut(header, ": ")
			next := Action{Op: Edit, Tool: tool, Path: strings.TrimSpace(path)}
			switch {
			case verb == "Add File":
				next.Op = Create
			case verb == "Delete File":
				next.Op = Delete
			case verb == "Move to" && len(files) > 0:
				files[len(files)-1].Op = Delete
			case verb != "Update File":
				continue
			}
			files = append(files, next)
			continue
		}
		if line == "" {
			line = " " // an empty line of context, its space trimmed
		}
		text := line[1:] + "\n"
		switch line[0] {
		case '@':
			endHunk()
		case '-':
			before.WriteString(text)
		case '+':
			after.WriteString(text)
		case ' ':
			if len(files) > 0 && files[len(files)-1].Op == Edit {
				before.WriteString(text)
				after.WriteString(text)
			}
		}
	}
	endHunk()
	for i, f := range files {
		if f.Op == Create && f.Changes == nil {
			files[i].Changes = []Change{{}}
		}
	}
	return files
}
