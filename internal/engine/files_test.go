package engine_test

import (
	"bytes"
	"database/sql"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"

	"compressor/internal/db"
)

func (g *gateway) file(name string) string {
	return filepath.Join(g.cfg.StateDir, "agent-main.store", name)
}

// files returns the bytes of every file in the state folder. Another process
// reads them, as closing a file here would drop SQLite's locks on it.
func (g *gateway) files() map[string]string {
	files := map[string]string{}
	must(g.t, filepath.WalkDir(g.cfg.StateDir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := exec.CommandContext(g.t.Context(), "cat", path).Output()
		files[path] = string(data)
		return err
	}))
	return files
}

// disk returns all that can be read from the state folder: the files' bytes,
// every zstd frame among them, and every row.
func (g *gateway) disk() string {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	must(g.t, err)
	defer decoder.Close()
	var all bytes.Buffer
	add := func(data string) {
		const magic = "\x28\xb5\x2f\xfd"
		all.WriteString(data)
		for _, frame := range strings.Split(data, magic)[1:] {
			must(g.t, decoder.Reset(strings.NewReader(magic+frame)))
			_, _ = decoder.WriteTo(&all) // it fails at the frame's end
		}
	}
	for _, data := range g.files() {
		add(data)
	}
	for file, query := range map[string]string{
		"graph.db": "SELECT body FROM messages",
		"vault.db": "SELECT text FROM originals UNION ALL SELECT epoch FROM epochs UNION ALL SELECT block FROM blocks",
	} {
		for _, blob := range g.query(file, query) {
			add(blob)
		}
	}
	return all.String()
}

// connect opens one of the agent's files beside the engine.
func (g *gateway) connect(file string) *sql.DB {
	conn, err := sql.Open("sqlite", g.file(file)+"?_pragma=busy_timeout(2000)")
	must(g.t, err)
	conn.SetMaxOpenConns(1)
	return conn
}

// query runs SQL that gives at most one column.
func (g *gateway) query(file, query string, args ...any) []string {
	g.t.Helper()
	conn := g.connect(file)
	defer conn.Close()
	rows, err := db.All(g.t.Context(), conn, db.Value[string], query, args...)
	must(g.t, err)
	return rows
}

func (g *gateway) count(file, table string) string {
	return g.query(file, "SELECT count(*) FROM "+table)[0]
}

// garble overwrites some bytes of a closed file.
func (g *gateway) garble(file string, at int64, n int) {
	f, err := os.OpenFile(g.file(file), os.O_WRONLY, 0)
	must(g.t, err)
	defer f.Close()
	_, err = f.WriteAt(bytes.Repeat([]byte{0xA5}, n), at)
	must(g.t, err)
}

func (g *gateway) setAside() []string {
	paths, err := filepath.Glob(g.file("*" + db.Aside + "*[0-9]"))
	must(g.t, err)
	return paths
}

// pin stores a pin, of a message or with 0 a typed one.
func (h *thread) pin(message int, text string) {
	h.sync()
	h.restart(func() {
		h.query("vault.db", "INSERT INTO pins VALUES (?, ?, ?, ?, ?)", h.ref.ID, h.conversation, h.now.UnixMilli(), message, text)
	})
}
