package engine

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"compressor/internal/sentence"
	"compressor/internal/vault"
	"compressor/internal/when"
	"compressor/packer"
)

const (
	// pageBytes keeps a page below the 16,000 characters to which the host cuts
	// a tool result in a small window.
	pageBytes    = 12_000
	searchTokens = 2500
)

// A Lookup is a use of the recall tool: a handle to open, or else a search.
type Lookup struct {
	Now time.Time // in the user's zone

	Handle     string
	Page, Line int // where to start, from 1

	Query, Exact, File string
	Since, Until       string // days, or times in words
}

// Recall answers a lookup from the session's own history. A lookup that makes
// no sense gets an answer that says why, as its reader is a model.
func (e *Engine) Recall(ctx context.Context, ref Ref, l Lookup) (text string, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		if l.Handle == "" {
			text = s.search(l)
			return nil
		}
		text, err = s.open(ctx, l)
		return err
	})
	return text, err
}

func (s *session) search(l Lookup) string {
	search := packer.Search{Query: l.Query, Exact: l.Exact, File: l.File, Now: l.Now, Budget: searchTokens}
	for _, bound := range []struct {
		words string
		set   func(when.Range)
	}{
		{l.Since, func(r when.Range) { search.From = r.From }},
		{l.Until, func(r when.Range) { search.To = r.To }},
	} {
		if ranges := when.Find(bound.words, l.Now); len(ranges) > 0 {
			bound.set(ranges[0])
		} else if bound.words != "" {
			return fmt.Sprintf("%q is not a time that I know. Write a day as 2026-03-02.", bound.words)
		}
	}
	if l.Query+l.Exact+l.File+l.Since+l.Until == "" {
		return "Give a query, exact text, a file, a time or a handle."
	}
	if found := s.Recall(search); found != "" {
		return found
	}
	return "Nothing in this session's history matches."
}

func (s *session) open(ctx context.Context, l Lookup) (string, error) {
	handle := "#" + strings.TrimPrefix(strings.ToLower(strings.TrimSpace(l.Handle)), "#")
	if strings.HasPrefix(handle, vault.HandlePrefix) {
		original, ok, err := s.vault.Original(ctx, s.scope(), handle)
		if ok || err != nil {
			return page(handle+" tool output", original.Text, l), err
		}
	} else if n, err := strconv.Atoi(handle[1:]); err == nil && n >= 1 && n <= len(s.Graph.Messages) {
		m, q := s.Graph.Messages[n-1], packer.Quoter{Graph: s.Graph, Zone: l.Now.Location()}
		parts := []string{m.Text}
		for _, call := range m.Calls {
			parts = append(parts, "call "+call.Name+" "+call.Args)
		}
		if m.Images > 0 {
			parts = append(parts, fmt.Sprintf("(images, not kept: %d)", m.Images))
		}
		return page(fmt.Sprintf("%s %s, %s", handle, q.Who(n-1), q.Day(n-1)), strings.Join(parts, "\n"), l), nil
	}
	return fmt.Sprintf("This session has no %q. A handle looks like #38 or #r3fa9c107.", l.Handle), nil
}

// page returns one page of text, exactly, under a line that says where it is.
// Pages count from the lookup's line, and end at a line's end where they can.
func page(title, text string, l Lookup) string {
	total, line := strings.Count(strings.TrimSuffix(text, "\n"), "\n")+1, max(l.Line, 1)
	for range min(line-1, total) {
		_, text, _ = strings.Cut(text, "\n")
	}
	var pages []string
	for text != "" {
		end := len(text)
		if end > pageBytes {
			if end = strings.LastIndexByte(text[:pageBytes], '\n') + 1; end == 0 {
				end = len(sentence.Clip(text, pageBytes))
			}
			if end == 0 { // nothing but spaces
				end = strings.LastIndexAny(text[:pageBytes], " \t\r") + 1
			}
		}
		pages, text = append(pages, text[:max(end, 1)]), text[max(end, 1):]
	}
	n := max(l.Page, 1)
	if n > len(pages) {
		return fmt.Sprintf("%s: nothing there; it has %d lines, and %d pages from line %d.", title, total, len(pages), line)
	}
	for _, earlier := range pages[:n-1] {
		line += strings.Count(earlier, "\n")
	}
	last := line + strings.Count(strings.TrimSuffix(pages[n-1], "\n"), "\n")
	return fmt.Sprintf("%s, lines %d-%d of %d, page %d of %d:\n%s", title, line, last, total, n, len(pages), pages[n-1])
}
