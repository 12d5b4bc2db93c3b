package graph

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"compressor/internal/chat"
	"compressor/internal/db"
	"compressor/internal/parallel"
)

// Format is the version of the schema and the records.
const Format = 1

// keptCommits is how many of a session's newest commit keys are remembered. The
// host only repeats the last, and a repeated feed adds nothing anyway.
const keptCommits = 64

//go:embed schema.sql
var schema string

// ErrStale reports that another process has changed the session since it was loaded.
var ErrStale = errors.New("the session was changed by another process")

// A Store holds the graphs of one agent's sessions. It is safe for concurrent
// use, also by several processes.
type Store struct{ *db.DB }

// A Head says which session a graph belongs to, and how far it has read.
type Head struct {
	ID, Key      string // the host's names for the session
	Conversation string // the reset that began it, if any
	Cursor       string // the place in the host's transcript
	Position     int    // the number of messages up to Cursor
	Updated      int64  // when it was last saved, in Unix ms
	Fed          bool   // the host has given it from its start, and so can again

	// Version changes with every save. It is zero until the first.
	Version Version
}

// A Version tells apart the states of a stored session.
type Version struct{ number, revision int64 }

const headColumns = "number, revision, id, key, conversation, cursor, position, updated, fed"

func headFields(h *Head) []any {
	return []any{&h.Version.number, &h.Version.revision, &h.ID, &h.Key, &h.Conversation, &h.Cursor, &h.Position, &h.Updated, &h.Fed}
}

// key returns the row key of the session's message, node or edge i.
func (v Version) key(i int) int64 { return v.number<<32 + int64(i) }

// last returns the session's highest possible row key.
func (v Version) last() int64 { return (v.number+1)<<32 - 1 }

// Open opens or creates the store at path, which may be [db.Memory].
func Open(ctx context.Context, path string) (*Store, error) {
	d, err := db.Open(ctx, path, schema)
	if err != nil {
		return nil, err
	}
	return &Store{d}, nil
}

// Heads lists the sessions, the most recently saved first.
func (s *Store) Heads(ctx context.Context) ([]Head, error) {
	return db.All(ctx, s, headFields, "SELECT "+headColumns+" FROM sessions ORDER BY updated DESC, number DESC")
}

// Head returns a session's head, which holds only the ID if it was never saved.
func (s *Store) Head(ctx context.Context, id string) (Head, error) { return readHead(ctx, s, id) }

// Source returns the session that one which opens with first was forked or
// rewound from: the most recently saved that opens with the same entry.
func (s *Store) Source(ctx context.Context, id string, first chat.Message) (Head, bool, error) {
	heads, err := db.All(ctx, s, headFields,
		"SELECT "+headColumns+" FROM sessions WHERE root = ? AND id <> ? ORDER BY updated DESC, number DESC LIMIT 1", rootOf(first), id)
	if len(heads) == 0 || first.ID == "" || first.Time == 0 {
		return Head{}, false, err
	}
	return heads[0], true, nil
}

func rootOf(first chat.Message) string { return fmt.Sprint(first.ID, "@", first.Time) }

func (g *Graph) root() string {
	if len(g.Messages) == 0 {
		return ""
	}
	return rootOf(g.Messages[0].Message)
}

func readHead(ctx context.Context, q db.Querier, id string) (Head, error) {
	heads, err := db.All(ctx, q, headFields, "SELECT "+headColumns+" FROM sessions WHERE id = ?", id)
	if len(heads) == 0 {
		return Head{ID: id}, err
	}
	return heads[0], nil
}

// Load returns a session, which is empty if it was never saved.
func (s *Store) Load(ctx context.Context, id string) (Head, *Graph, error) {
	head, rows, err := s.read(ctx, id)
	if err != nil {
		return Head{}, nil, fmt.Errorf("load session: %w", err)
	}
	messages := make([]*Message, len(rows.messages))
	errs := make([]error, len(messages))
	parallel.For(len(messages), func(i int) { messages[i], errs[i] = decode(rows.messages[i].body, rows.messages[i].spans) })
	if err := errors.Join(errs...); err != nil {
		return Head{}, nil, fmt.Errorf("load session: %w", err)
	}
	g, ok := assemble(messages, rows.nodes, rows.edges)
	if !ok || head.Position > len(messages) {
		return Head{}, nil, fmt.Errorf("load session: %w: a row points outside its session", db.ErrDamaged)
	}
	g.saved = g.size()
	return head, g, nil
}

type record struct {
	body  []byte
	spans string
}

type sessionRows struct {
	messages []record
	nodes    []Node
	edges    []Edge
}

// read fetches a session's rows from one snapshot of the file.
func (s *Store) read(ctx context.Context, id string) (head Head, rows sessionRows, err error) {
	tx, err := s.BeginTx(context.WithoutCancel(ctx), &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return head, rows, err
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	if head, err = readHead(ctx, tx, id); err != nil {
		return head, rows, err
	}
	const ofSession = " WHERE key BETWEEN ? AND ? ORDER BY key"
	first, last := head.Version.key(0), head.Version.last()
	var errs [3]error
	rows.messages, errs[0] = db.All(ctx, tx, func(r *record) []any { return []any{&r.body, &r.spans} },
		"SELECT body, coalesce(spans, '') FROM messages"+ofSession, first, last)
	rows.nodes, errs[1] = db.All(ctx, tx, func(n *Node) []any { return []any{&n.Message, &n.Kind, &n.Start, &n.End, &n.Confidence, &n.Task} },
		"SELECT message, kind, start, stop, confidence, task FROM nodes"+ofSession, first, last)
	rows.edges, errs[2] = db.All(ctx, tx, func(e *Edge) []any { return []any{&e.Kind, &e.From, &e.To, &e.Start, &e.End, &e.Node} },
		"SELECT kind, source, target, start, stop, node FROM edges"+ofSession, first, last)
	return head, rows, errors.Join(errs[:]...)
}

// Save stores the head and what the graph has gained, all or nothing, and
// gives the head its new version. A commit key, if not empty, is recorded with
// them; Save reports whether it was known.
func (s *Store) Save(ctx context.Context, head *Head, g *Graph, commit string) (known bool, err error) {
	return s.save(ctx, head, g, commit, time.Now().UnixMilli())
}

// Amend is [Store.Save] for a change that is no use of the session, and so
// leaves its place in the order of [Store.Heads].
func (s *Store) Amend(ctx context.Context, head *Head, g *Graph) error {
	_, err := s.save(ctx, head, g, "", head.Updated)
	return err
}

func (s *Store) save(ctx context.Context, head *Head, g *Graph, commit string, updated int64) (known bool, err error) {
	ctx = context.WithoutCancel(ctx) // a page that was analysed is worth finishing
	records := make([][]any, len(g.Messages)-g.saved.messages)
	parallel.For(len(records), func(i int) {
		body, spans := encode(g.Messages[g.saved.messages+i])
		records[i] = []any{body, spans}
	})
	next := *head
	next.Updated = updated
	err = s.Update(ctx, func(tx *sql.Tx) error {
		if err := saveHead(ctx, tx, &next, g.root()); err != nil {
			return err
		}
		if commit != "" {
			if known, err = saveCommit(ctx, tx, next.Version, commit); err != nil {
				return err
			}
		}
		return saveRows(ctx, tx, next.Version, g, records)
	})
	if err != nil {
		return false, fmt.Errorf("save session: %w", err)
	}
	*head, g.saved, g.cut, g.changed = next, g.size(), false, nil
	return known, nil
}

// saveHead writes the head and gives it the next version, unless another
// process has saved or deleted the session since h was read.
func saveHead(ctx context.Context, tx *sql.Tx, h *Head, root string) error {
	was := h.Version
	err := tx.QueryRowContext(ctx, `
		INSERT INTO sessions VALUES (NULL, ?1, ?2, ?3, ?4, ?5, 1, ?6, ?7, ?8)
		ON CONFLICT DO UPDATE SET key = ?2, conversation = ?3, cursor = ?4, position = ?5, updated = ?6, fed = ?7, root = ?8, revision = revision + 1
		RETURNING number, revision`,
		h.ID, h.Key, h.Conversation, h.Cursor, h.Position, h.Updated, h.Fed, root).Scan(&h.Version.number, &h.Version.revision)
	if err == nil && (h.Version.revision != was.revision+1 || was.number != 0 && h.Version.number != was.number) {
		return ErrStale
	}
	return err
}

func saveCommit(ctx context.Context, tx *sql.Tx, v Version, key string) (known bool, err error) {
	added, err := db.All(ctx, tx, db.Value[int], "INSERT OR IGNORE INTO commits VALUES (?, ?, ?) RETURNING 1", v.number, key, v.revision)
	if err != nil {
		return false, err
	}
	_, err = tx.ExecContext(ctx, `DELETE FROM commits WHERE session = ?1 AND revision <=
		(SELECT revision FROM commits WHERE session = ?1 ORDER BY revision DESC LIMIT 1 OFFSET ?2)`, v.number, keptCommits)
	return len(added) == 0, err
}

func saveRows(ctx context.Context, tx *sql.Tx, v Version, g *Graph, records [][]any) error {
	for _, at := range g.changed {
		body, spans := encode(g.Messages[at])
		if _, err := tx.ExecContext(ctx, "UPDATE messages SET body = ?, spans = ? WHERE key = ?", body, spans, v.key(at)); err != nil {
			return err
		}
	}
	var nodes, edges [][]any
	for _, n := range g.Nodes[g.saved.nodes:] {
		nodes = append(nodes, []any{n.Message, n.Kind, n.Start, n.End, n.Confidence, n.Task})
	}
	for _, e := range g.Edges[g.saved.edges:] {
		edges = append(edges, []any{e.Kind, e.From, e.To, e.Start, e.End, e.Node})
	}
	for _, t := range []struct {
		name, values string
		first        int
		rows         [][]any
	}{
		{"messages", "?, ?", g.saved.messages, records},
		{"nodes", "?, ?, ?, ?, ?, ?", g.saved.nodes, nodes},
		{"edges", "?, ?, ?, ?, ?, ?", g.saved.edges, edges},
	} {
		if g.cut {
			if err := deleteFrom(ctx, tx, t.name, v, t.first); err != nil {
				return err
			}
		}
		if err := insert(ctx, tx, "INSERT INTO "+t.name+" VALUES (?, "+t.values+")", v.key(t.first), t.rows); err != nil {
			return err
		}
	}
	return nil
}

// insert writes rows under consecutive keys.
func insert(ctx context.Context, tx *sql.Tx, query string, key int64, rows [][]any) error {
	if len(rows) == 0 {
		return nil
	}
	stmt, err := tx.PrepareContext(ctx, query)
	if err != nil {
		return err
	}
	defer stmt.Close()
	for i, row := range rows {
		if _, err := stmt.ExecContext(ctx, append([]any{key + int64(i)}, row...)...); err != nil {
			return err
		}
	}
	return nil
}

func deleteFrom(ctx context.Context, tx *sql.Tx, table string, v Version, first int) error {
	_, err := tx.ExecContext(ctx, "DELETE FROM "+table+" WHERE key BETWEEN ? AND ?", v.key(first), v.last())
	return err
}

// Delete removes a session, if it is there.
func (s *Store) Delete(ctx context.Context, id string) error {
	return s.clear(ctx, id, "DELETE FROM commits WHERE session = ?1; DELETE FROM sessions WHERE number = ?1")
}

// Drop removes a session's graph and keeps its names, so that it is read from
// the start of the host's transcript when it is next used.
func (s *Store) Drop(ctx context.Context, id string) error {
	return s.clear(ctx, id, "UPDATE sessions SET cursor = '', position = 0, fed = 0, revision = revision + 1 WHERE number = ?1")
}

// clear removes a session's graph, and runs a statement on its number.
func (s *Store) clear(ctx context.Context, id, then string) error {
	ctx = context.WithoutCancel(ctx)
	return s.Update(ctx, func(tx *sql.Tx) error {
		head, err := readHead(ctx, tx, id)
		if err != nil {
			return err
		}
		for _, table := range []string{"messages", "nodes", "edges"} {
			if err := deleteFrom(ctx, tx, table, head.Version, 0); err != nil {
				return err
			}
		}
		_, err = tx.ExecContext(ctx, then, head.Version.number)
		return err
	})
}
