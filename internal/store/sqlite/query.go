package sqlite

import (
	"database/sql"
	"fmt"
)

// query starts a query. The caller closes the rows.
func (c *Conn) query(query string, args ...any) (*sql.Rows, error) {
	stmt, err := c.prepare(query)
	if err != nil {
		return nil, err
	}
	return stmt.Query(args...)
}

// All runs a query and returns a T for each row. Fields names where the columns
// go. If a row cannot be read, it returns those before it along with the error.
func All[T any](c *Conn, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := c.query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var (
		all []T
		row T
	)
	for into := fields(&row); rows.Next(); all = append(all, row) {
		if err := rows.Scan(into...); err != nil { // the tables are strict, so only damage changes a type
			return all, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
	}
	return all, rows.Err()
}

// First is [All] for a query of at most one row, and reports whether there was one.
func First[T any](c *Conn, fields func(*T) []any, query string, args ...any) (row T, found bool, err error) {
	all, err := All(c, fields, query, args...)
	if len(all) == 0 {
		return row, false, err
	}
	return all[0], true, err
}

// Column is the fields argument of [All] for a query of one column.
func Column[T any](v *T) []any { return []any{v} }
