package graph

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"

	"compressor/internal/parallel"
	"compressor/internal/store/sqlite"
	"compressor/internal/text"
)

// Schema creates the graph's tables.
//
//go:embed schema.sql
var Schema string

const (
	// Each turn adds a short chunk. A run of maxShortChunks is merged into one,
	// which keeps a turn's write small and a long session's chunks few.
	shortChunk     = 512 // messages
	maxShortChunks = 16

	// batch is how many messages are held in memory at once to be analysed or read.
	batch = 1024
)

// Load reads a graph's index, and analyses the messages that it does not cover.
// This call and those that change the graph must run inside a transaction of db.
func Load(db *sqlite.Conn, o Options) (*Graph, error) {
	g := newGraph(o)
	g.db = db
	if err := g.load(); err != nil {
		return nil, fmt.Errorf("load the session: %w", err)
	}
	return g, nil
}

func (g *Graph) load() error {
	chunks, err := g.readChunks(0)
	if err != nil {
		return err
	}
	g.reserve(chunks)
	for i := range chunks {
		g.add(&chunks[i])
		chunks[i] = chunk{}
	}
	stored, err := countMessages(g.db)
	if err != nil || stored == len(g.Messages) {
		return err
	}
	if stored < len(g.Messages) {
		return fmt.Errorf("%w: messages are missing", sqlite.ErrDamaged)
	}
	if err := g.db.Exec("DELETE FROM chunks WHERE first >= ?", len(g.Messages)); err != nil {
		return err
	}
	for len(g.Messages) < stored {
		records, err := g.readRecords(len(g.Messages), min(len(g.Messages)+batch, stored), true)
		if err == nil {
			err = g.index(records)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// reserve makes room for some chunks, so that a long session's slices are not copied as they grow.
func (g *Graph) reserve(chunks []chunk) {
	var messages, spans, statements, steps, terms int
	for _, c := range chunks {
		messages, spans = messages+len(c.Messages), spans+len(c.Spans)
		statements, steps = statements+len(c.Statements), steps+len(c.Steps)
		terms = max(terms, len(c.Terms))
	}
	g.postings = make(map[text.Term][]int32, terms)
	const spare = 4096 // for the turns to come
	g.Messages, g.Spans = slices.Grow(g.Messages, messages+spare), slices.Grow(g.Spans, spans+spare)
	g.Statements, g.steps.all = slices.Grow(g.Statements, statements+spare), slices.Grow(g.steps.all, steps+spare)
}

func countMessages(db *sqlite.Conn) (int, error) {
	n, _, err := sqlite.First(db, sqlite.Column[int], "SELECT coalesce(max(at) + 1, 0) FROM messages")
	return n, err
}

type chunkRow struct {
	first, stop int
	data        []byte
}

// readChunkRows returns the chunks from a message on, as far as they follow each other and are of this version.
func readChunkRows(db *sqlite.Conn, o Options, from int) ([]chunkRow, error) {
	rows, err := sqlite.All(db, func(r *chunkRow) []any { return []any{&r.first, &r.stop, &r.data} },
		"SELECT first, stop, data FROM chunks WHERE first >= ? AND version = ? ORDER BY first", from, o.version())
	n := 0
	for ; n < len(rows) && rows[n].first == from; n++ {
		from = rows[n].stop
	}
	return rows[:n], err
}

func (g *Graph) readChunks(from int) ([]chunk, error) {
	rows, err := readChunkRows(g.db, g.options, from)
	if err != nil {
		return nil, err
	}
	chunks, errs := make([]chunk, len(rows)), make([]error, len(rows))
	parallel.Each(len(rows), func(i int) { errs[i] = chunks[i].decode(rows[i].data) })
	return chunks, errors.Join(errs...)
}

// readRecords returns messages [from, to). If mend is set, one that is missing
// or damaged is replaced by [Lost]; otherwise that is an error.
func (g *Graph) readRecords(from, to int, mend bool) ([]Record, error) {
	type row struct {
		at   int
		body []byte
	}
	rows, err := sqlite.All(g.db, func(r *row) []any { return []any{&r.at, &r.body} }, "SELECT at, body FROM messages WHERE at >= ? AND at < ?", from, to)
	if err != nil {
		return nil, err
	}
	records, intact := make([]Record, to-from), make([]bool, to-from)
	parallel.For(len(rows), func(i int) {
		if n := rows[i].at - from; n >= 0 && n < len(records) {
			r, err := decodeRecord(rows[i].body)
			records[n], intact[n] = r, err == nil
		}
	})
	for n, ok := range intact {
		if !ok && !mend {
			return nil, fmt.Errorf("%w: message #%d cannot be read", sqlite.ErrDamaged, from+n+1)
		} else if !ok {
			records[n] = Lost()
			if err := Write(g.db, from+n, records[n:n+1]); err != nil {
				return nil, err
			}
		}
	}
	return records, nil
}

// Write masks the secrets in some records, and stores them as the messages from
// an index on. It leaves the index to the next [Load].
func Write(db *sqlite.Conn, from int, records []Record) error {
	bodies := make([][]byte, len(records))
	parallel.For(len(records), func(i int) {
		records[i].mask()
		bodies[i] = records[i].encode()
	})
	for i, body := range bodies {
		if err := db.Exec("INSERT OR REPLACE INTO messages VALUES (?, ?)", from+i, body); err != nil {
			return err
		}
	}
	return nil
}

// Append adds messages. It masks their secrets in place.
func (g *Graph) Append(records []Record) error {
	if len(records) == 0 {
		return nil
	}
	if err := Write(g.db, len(g.Messages), records); err != nil {
		return err
	}
	return g.index(records)
}

// index analyses the stored messages that follow the graph's end, and stores their chunk.
func (g *Graph) index(records []Record) error {
	from := len(g.Messages)
	c := g.analyse(records)
	if err := g.writeChunk(from, c); err != nil {
		return err
	}
	g.add(c)

	type run struct{ first, stop int }
	newest, err := sqlite.All(g.db, func(r *run) []any { return []any{&r.first, &r.stop} },
		"SELECT first, stop FROM chunks ORDER BY first DESC LIMIT ?", maxShortChunks)
	if err != nil || len(newest) < maxShortChunks || slices.ContainsFunc(newest, func(r run) bool { return r.stop-r.first >= shortChunk }) {
		return err
	}
	from = newest[len(newest)-1].first
	short, err := g.readChunks(from)
	if err == nil {
		err = g.db.Exec("DELETE FROM chunks WHERE first >= ?", from)
	}
	if err != nil {
		return err
	}
	return g.writeChunk(from, merge(short))
}

func (g *Graph) writeChunk(first int, c *chunk) error {
	return g.db.Exec("INSERT INTO chunks VALUES (?, ?, ?, ?)", first, first+len(c.Messages), g.options.version(), c.encode(first))
}

// Truncate returns the graph with only its first n messages. The receiver must not be used again.
func (g *Graph) Truncate(n int) (*Graph, error) {
	if err := g.db.Exec("DELETE FROM messages WHERE at >= ?", n); err != nil {
		return nil, err
	}
	return g.reloadFrom(n)
}

// Replace returns the graph with other records for some messages. The receiver must not be used again.
func (g *Graph) Replace(records map[int]Record) (*Graph, error) {
	changed := slices.Sorted(maps.Keys(records))
	for _, at := range changed {
		if err := Write(g.db, at, []Record{records[at]}); err != nil {
			return nil, err
		}
	}
	return g.reloadFrom(changed[0])
}

// reloadFrom loads the graph again, without the chunks that cover any message from at on.
func (g *Graph) reloadFrom(at int) (*Graph, error) {
	if err := errors.Join(g.err, g.db.Exec("DELETE FROM chunks WHERE stop > ?", at)); err != nil {
		return nil, err
	}
	return Load(g.db, g.options)
}
