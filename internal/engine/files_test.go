package engine_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"compressor/internal/store/sqlite"

	"github.com/klauspost/compress/zstd"
)

// file returns the path of one of the main agent's files.
func (g *gateway) file(name string) string {
	return filepath.Join(g.cfg.StateDir, "agent-main.store", name)
}

const catalog = "catalog.sqlite"

// own returns the name of the thread's own file.
func (h *thread) own() string {
	sum := sha256.Sum256([]byte(h.ref.ID))
	return fmt.Sprintf("sessions/%x.sqlite", sum[:12])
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
	files, err := filepath.Glob(g.file("sessions/*.sqlite"))
	must(g.t, err)
	for _, file := range files { // a blob that spans pages is in pieces on the disk
		for _, blob := range g.query("sessions/"+filepath.Base(file), "SELECT body FROM messages UNION ALL SELECT text FROM originals UNION ALL SELECT data FROM documents") {
			add(blob)
		}
	}
	return all.String()
}

// connect opens one of the agent's files beside the engine.
func (g *gateway) connect(file string) *sqlite.Conn {
	conn, err := sqlite.OpenExisting(g.file(file), math.MaxInt)
	must(g.t, err)
	return conn
}

// query runs SQL that gives at most one column.
func (g *gateway) query(file, query string) []string {
	g.t.Helper()
	conn := g.connect(file)
	defer conn.Close()
	rows, err := sqlite.All(conn, sqlite.Column[string], query)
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

func (g *gateway) setAside() (paths []string) {
	health, err := g.Store.Inspect(g.t.Context())
	must(g.t, err)
	for _, h := range health {
		paths = append(paths, h.SetAside...)
	}
	return paths
}
