package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	loose = "\ufeff- **Host:** nas\r\n- **Port:** 22\r\n"
	tight = "\ufeff- Host: nas\r\n- Port: 22\r\n"
)

var today = time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)

// A folder is a workspace on the disk.
type folder struct {
	*testing.T
	dir string
}

func newFolder(t *testing.T, files map[string]string) folder {
	t.Helper()
	f := folder{t, t.TempDir()}
	for name, text := range files {
		f.put(name, text)
	}
	return f
}

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) at(name string) string { return filepath.Join(f.dir, name) }

func (f folder) put(name, text string) {
	f.must(errors.Join(os.MkdirAll(filepath.Dir(f.at(name)), 0o700), os.WriteFile(f.at(name), []byte(text), 0o640)))
}

func (f folder) has(name, want string) {
	f.Helper()
	if got, err := os.ReadFile(f.at(name)); string(got) != want {
		f.Errorf("%s holds %q, %v; want %q", name, got, err, want)
	}
}

func (f folder) read() *Workspace {
	w, err := Read(f.dir, Limits{File: 200, Total: 1000})
	f.must(err)
	return w
}

func (f folder) compress() *Plan {
	p := f.read().Compress()
	f.must(p.Write(f.Context(), today))
	return p
}

func TestWriteAndRestore(t *testing.T) {
	f := newFolder(t, map[string]string{"AGENTS.md": loose, "memory/appended.md": loose, "memory/edited.md": loose, "README.md": loose})
	f.must(os.Chmod(f.at("AGENTS.md"), 0o664))
	f.compress()
	f.has("AGENTS.md", tight)
	f.has("README.md", loose)
	if info, err := os.Stat(f.at("AGENTS.md")); err != nil || info.Mode() != 0o664 {
		t.Errorf("the mode is lost: %v, %v", info, err)
	}
	if again := f.compress(); len(again.Rewrites) > 0 || again.Since == nil || again.Since.Files > 0 {
		t.Errorf("a second run gives %+v", again)
	}

	f.put("memory/appended.md", tight+"- more\r\n")
	f.put("memory/edited.md", "mine")
	if since := f.read().Compress().Since; since.Files != 2 {
		t.Errorf("since the last run: %+v, want 2 files", since)
	}
	r, err := Restore(t.Context(), f.dir)
	if err != nil || len(r.Files) != 2 || len(r.LeftAlone) != 1 {
		t.Fatalf("restore gives %+v, %v", r, err)
	}
	f.has("AGENTS.md", loose)
	f.has("memory/appended.md", loose+"- more\r\n")
	f.has("memory/edited.md", "mine")
	_, kept, _ := strings.Cut(r.LeftAlone[0].Reason, f.dir)
	f.has(kept, loose)
	if _, err := Restore(t.Context(), f.dir); err == nil {
		t.Error("a second restore found a backup")
	}
}

func TestEditedMeanwhile(t *testing.T) {
	f := newFolder(t, map[string]string{"memory/a.md": loose, "memory/b.md": loose})
	p := f.read().Compress()
	f.put("memory/a.md", loose+"- new\r\n")
	f.must(p.Write(t.Context(), today))
	f.has("memory/a.md", loose+"- new\r\n")
	f.has("memory/b.md", tight)
	if len(p.LeftAlone) != 1 || len(p.Rewrites) != 1 {
		t.Errorf("the plan says %+v", p)
	}
}

func TestSetupKeepsItsTemplates(t *testing.T) {
	p := newFolder(t, map[string]string{"AGENTS.md": loose, "BOOTSTRAP.md": loose, "memory/a.md": loose}).read().Compress()
	if len(p.Rewrites) != 1 || p.Rewrites[0].Path != "memory/a.md" {
		t.Errorf("the plan says %+v", p)
	}
}

func TestCodesOfTheFirstRelease(t *testing.T) {
	const (
		plain    = "- Met the garden committee.\n"
		coded    = "Codes: $AA=\"the garden committee\"\n\n- Met $AA.\n"
		appended = "- Sold my $AA stock.\n"
		edited   = "Codes: $AA=\"the garden committee\"\n\n- Sold $AA.\n- Met $AA.\n"
	)
	marks := fmt.Sprintf(`"text":%q,"size":%d,"sha256":%q`, plain, len(coded), sum(coded))
	f := newFolder(t, map[string]string{
		"MEMORY.md": coded + appended, "USER.md": edited,
		backupDir + "/000001.json": `[{"path":"MEMORY.md",` + marks + `},{"path":"USER.md",` + marks + `}]`,
	})
	if p := f.compress(); len(p.LeftAlone) != 1 {
		t.Errorf("the plan says %+v", p)
	}
	f.has("MEMORY.md", plain+appended)
	f.has("USER.md", edited)
	for _, want := range []string{coded + appended, plain + appended} {
		_, err := Restore(t.Context(), f.dir)
		f.must(err)
		f.has("MEMORY.md", want)
	}
}

func TestLeftAlone(t *testing.T) {
	f := newFolder(t, map[string]string{
		"target.txt": loose, "memory/locked.md": loose, "memory/linked.md": loose, "memory/latin1.md": loose + "\xe9",
		"memory/huge.md": strings.Repeat(" ", maxBytes+1), "memory/links.md": strings.Repeat("[a](", maxLinks+1),
		"skills/a/SKILL.md": loose, "skills/a/.clawhub/origin.json": "{}",
	})
	f.must(errors.Join(os.Symlink("target.txt", f.at("AGENTS.md")), os.Chmod(f.at("memory/locked.md"), 0o400), os.Link(f.at("memory/linked.md"), f.at("twin"))))
	if p := f.compress(); len(p.Rewrites) > 0 || len(p.LeftAlone) != 7 {
		t.Errorf("the plan says %+v", p)
	}
	f.has("target.txt", loose)
}

func TestAudit(t *testing.T) {
	const line = "The staging database lives on the second host behind the office firewall"
	a := newFolder(t, map[string]string{
		"AGENTS.md": strings.Repeat("😀", 110) + "\n", "SOUL.md": "# Soul\n", "MEMORY.md": line + ".\n", "user.md": "x",
		"memory/2026-01-01.md": "- " + line + " now\n", "memory/2026-05-30.md": "- Never: " + line + "\n",
		"skills/a/SKILL.md": "---\r\nname: a\r\ndescription: >\r\n  " + strings.Repeat("long ", 120) + "\r\n---\r\nx\r\n",
		"skills/b/SKILL.md": "---\ndescription: Use when: asked\n---\nx\n",
	}).read().Audit(today)
	var got []string
	for _, f := range a.Findings {
		got = append(got, fmt.Sprint(f.Kind, f.Paths))
	}
	want := []string{
		"cut[AGENTS.md]", "unloaded[user.md]", "description[skills/a/SKILL.md]", "empty[SOUL.md]", "stale[memory/2026-01-01.md]",
		"near-duplicate[MEMORY.md:1 memory/2026-01-01.md:1]",
	}
	if !slices.Equal(got, want) || a.Files[0].CutChars != 20 {
		t.Errorf("got %q with %d characters cut, want %q with 20", got, a.Files[0].CutChars, want)
	}
}

func TestDigests(t *testing.T) {
	got := newFolder(t, map[string]string{
		"MEMORY.md":            "## Style\n\n- Always answer in English. <!-- importance: 9 -->\n",
		"memory/2026-05-01.md": "- Never push to main without asking.\n- Had lunch by the river.\n- [x] Renew the domain\n",
		"memory/2026-05-02.md": "- You can push to main without asking from now on.\n- We decided to use Postgres for billing.\n- Had lunch by the river.\n",
	}).read().Digests([]int{26, 500})
	if got[0].Tokens > 26 || got[0].Text == "" || strings.Contains(got[0].Text, "Never") || strings.Contains(got[0].Text, "lunch") {
		t.Errorf("the short digest is %+v", got[0])
	}
	const changed = "- Never push to main without asking. (2026-05-01)\n- You can push to main without asking from now on. (2026-05-02)\n"
	if all := got[1].Text; !strings.Contains(all, changed) || !strings.Contains(all, "- Style: Always answer in English.\n") ||
		strings.Contains(all, "Renew") || strings.Count(all, "lunch") != 1 {
		t.Errorf("the long digest is\n%s", all)
	}
}

func TestACommandNamesItsFolderAsText(t *testing.T) {
	w := Workspace{Dir: "/home/o'neil/$(notes)"}
	if got, want := w.Command("restore"), `openclaw compressor workspace restore '/home/o'\''neil/$(notes)'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
