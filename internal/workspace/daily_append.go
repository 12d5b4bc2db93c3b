package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

const (
	notesHeading = "## Session notes"
	// keyFile lists the key of every note that was written, one a line. It
	// outlives both the store and the lines themselves.
	keyFile = StateDir + "/noted"
)

// AppendNotes adds notes to their days' files in the workspace at dir, and returns
// those that were new. A note is written once, whatever process asks and even
// if its line has since been deleted. It only ever appends to a file.
func AppendNotes(ctx context.Context, dir string, notes []DailyNote) (added []DailyNote, err error) {
	if len(notes) == 0 {
		return nil, nil
	}
	err = Change(ctx, dir, func(root *os.Root) error {
		return extend(root, keyFile, func(keys string) (string, error) {
			days := due(notes, strings.Fields(keys))
			var taken strings.Builder
			for _, day := range slices.Sorted(maps.Keys(days)) {
				written, err := appendDay(root, day, days[day])
				if err != nil {
					return taken.String(), err
				}
				added = append(added, written...)
				for _, n := range days[day] {
					taken.WriteString(n.keys[0] + "\n")
				}
			}
			return taken.String(), nil
		})
	})
	if err != nil {
		return added, fmt.Errorf("write daily notes: %w", err)
	}
	return added, nil
}

// due returns, by day, the notes that are still to be written.
func due(notes []DailyNote, keys []string) map[string][]DailyNote {
	noted, days := map[string]bool{}, map[string][]DailyNote{}
	for _, key := range keys {
		noted[key] = true
	}
	for _, n := range notes {
		if !slices.ContainsFunc(n.keys, func(key string) bool { return noted[key] }) {
			noted[n.keys[0]] = true
			days[n.Day] = append(days[n.Day], n)
		}
	}
	return days
}

// appendDay passes over lines that the file has, as it does after a crash
// between writing them and their keys.
func appendDay(root *os.Root, day string, notes []DailyNote) (written []DailyNote, err error) {
	if err := root.MkdirAll("memory", 0o700); err != nil {
		return nil, err
	}
	err = extend(root, "memory/"+day+".md", func(old string) (string, error) {
		has, ours := map[string]bool{}, false
		for line := range strings.Lines(old) {
			has[strings.TrimSpace(line)], ours = true, isUnderOurHeading(line, ours)
		}
		var lines strings.Builder
		for _, n := range notes {
			if line := "- " + n.Text; !has[line] {
				has[line], written = true, append(written, n)
				lines.WriteString(line + "\n")
			}
		}
		text := lines.String()
		switch {
		case text == "":
		case old == "":
			text = "# " + day + "\n\n" + notesHeading + "\n\n" + text
		case !ours:
			text = "\n" + notesHeading + "\n\n" + text
		}
		return text, nil
	})
	return written, err
}

// isUnderOurHeading reports whether a line belongs to a section of our notes, given whether the one before does.
func isUnderOurHeading(line string, before bool) bool {
	line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	return line == notesHeading || before && !strings.HasPrefix(line, "#")
}

// extend appends what more returns for a file's content, even beside an error.
// The lines start on a line of their own, end as the file's do, and go out in
// one write, which another appender cannot split.
func extend(root *os.Root, name string, more func(old string) (string, error)) error {
	f, err := root.OpenFile(name, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	data, err := io.ReadAll(f)
	if err != nil {
		return err
	}
	old := string(data)
	text, failure := more(old)
	if text == "" {
		return failure
	}
	if old != "" && !strings.HasSuffix(old, "\n") {
		text = "\n" + text
	}
	if strings.Contains(old, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	_, err = f.WriteString(text)
	return errors.Join(failure, err, f.Sync())
}
