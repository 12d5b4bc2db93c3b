package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"compressor/internal/settings"
	"compressor/internal/store"
)

// Forget is [store.Store.Forget] that also reaches the notes that we wrote into
// the agents' daily memory files. It changes no other line of those files.
func Forget(ctx context.Context, st *store.Store, f store.Forgetting) (store.Forgotten, error) {
	// The notes go first, while the store can still say which of them quote a session.
	preview := f
	preview.DryRun = true
	found, err := st.Forget(ctx, preview)
	if err != nil && f.DryRun {
		return found, err
	}
	agents, err := settings.ReadAgents()
	notes := 0
	for _, agent := range agents {
		byTime := f.Session.ID == "" || f.Phrase != "" && f.Session.Agent == agent.ID
		n, failure := noteEraser{f, found.Sessions, agent.Zone, byTime}.eraseIn(ctx, agent.Workspace)
		if notes += n; failure != nil {
			err = errors.Join(err, fmt.Errorf("forget the notes in %s: %w", agent.Workspace, failure))
		}
	}
	if !f.DryRun {
		var failure error
		found, failure = st.Forget(ctx, f)
		err = errors.Join(err, failure)
	}
	found.Notes = notes
	return found, err
}

// A noteEraser takes what is to be forgotten out of our notes.
type noteEraser struct {
	store.Forgetting
	sessions []store.Erased // what it selects in the store
	zone     *time.Location // of the notes' times
	// byTime says that a note's time is enough to select it, as its message may be long gone.
	// That holds if no session is named, and for a phrase in the workspace of the session's agent.
	byTime bool
}

// eraseIn returns the number of notes in a workspace that it changed or removed, or in a dry run would.
func (e noteEraser) eraseIn(ctx context.Context, dir string) (notes int, err error) {
	if _, err := os.Stat(dir + "/" + keyFile); errors.Is(err, fs.ErrNotExist) {
		return 0, nil // we have written no note here
	}
	err = Change(ctx, dir, func(root *os.Root) error {
		days, _ := fs.Glob(root.FS(), "memory/"+dayFile) // the pattern is valid
		var errs []error
		for _, name := range days {
			data, err := root.ReadFile(name)
			text, n := e.erase(name, string(data))
			if notes += n; n > 0 && !e.DryRun {
				err = replace(root, name, string(data), text)
			}
			errs = append(errs, err)
		}
		if !e.DryRun {
			errs = append(errs, e.eraseInBackups(root))
		}
		return errors.Join(errs...)
	})
	return notes, err
}

// eraseInBackups reaches the copies that `workspace compress` made.
func (e noteEraser) eraseInBackups(root *os.Root) error {
	var errs []error
	for _, name := range backups(root) {
		originals, err := readBackup(root, name)
		changed := false
		for i, o := range originals {
			text, n := e.erase(o.Path, o.Text)
			originals[i].Text, changed = text, changed || n > 0
		}
		if changed {
			err = saveJSON(root, name, originals)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

const dayFile = "????-??-??.md"

// noteLine matches a note. Its groups are the date and the time, where it has them, and what it quotes or names.
var noteLine = regexp.MustCompile("^- [A-Z][a-z ]+?(?: \\((?:user|assistant)(?:, (?:([\\d-]{10}) )?(\\d\\d:\\d\\d))?\\):)? (\".*\"|`.*`)\\s*$")

// erase returns the text of a day's file less what is forgotten, and the number of notes that this concerns.
func (e noteEraser) erase(name, text string) (_ string, notes int) {
	day := strings.TrimSuffix(strings.TrimPrefix(name, "memory/"), ".md")
	var (
		kept strings.Builder
		ours bool
	)
	for line := range strings.Lines(text) {
		ours = isUnderOurHeading(line, ours)
		parts := noteLine.FindStringSubmatch(line)
		if !ours || parts == nil {
			kept.WriteString(line)
			continue
		}
		words, write := parts[3][1:len(parts[3])-1], pathAsCode
		if parts[3][0] == '"' {
			words, write = unquote(words), quote
		}
		rest := e.WithoutPhrase(words)
		switch {
		case e.Phrase != "" && rest == words, !e.selects(cmp.Or(parts[1], day), parts[2], words):
			kept.WriteString(line)
			continue
		case e.Phrase != "":
			kept.WriteString(strings.Replace(line, parts[3], write(rest), 1))
		}
		notes++
	}
	return kept.String(), notes
}

// selects reports whether a note quotes a message that is to be forgotten.
func (e noteEraser) selects(day, minute, words string) bool {
	from, err := time.ParseInLocation(time.DateOnly+"15:04", day+cmp.Or(minute, "00:00"), e.zone)
	if err != nil {
		return false
	}
	to := from.Add(time.Minute)
	if minute == "" {
		to = from.AddDate(0, 0, 1)
	}
	if e.byTime && !from.Before(e.Since) && (e.Until.IsZero() || !to.After(e.Until)) {
		return true
	}
	words = strings.TrimSuffix(words, " …")
	return slices.ContainsFunc(e.sessions, func(s store.Erased) bool {
		return slices.ContainsFunc(s.Said, func(said store.Said) bool {
			return from.UnixMilli() <= said.Time && said.Time < to.UnixMilli() && strings.Contains(oneLine(said.Text), words)
		})
	})
}
