package engine

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/text"
	"compressor/internal/vault"
	"compressor/packer"
)

const (
	// pageBytes keeps a page below the 16,000 characters to which the host cuts
	// a tool result in a small window.
	pageBytes    = 12_000
	searchTokens = 2500

	maxLookupBytes = 4096
	tooLong        = "That is too long to search for. Give at most 4,096 bytes."
)

// A Lookup is a use of the recall tool: a handle to open, or else a search.
type Lookup struct {
	Now time.Time // in the user's zone

	Handle     string
	Page, Line int // where to start, from 1

	Query, Exact, File string
	Since, Until       string // days, or times in words
}

// Recall answers a lookup from the session's own history, and a search also from
// the sessions that it may share. A lookup that makes no sense gets an answer
// that says why, as its reader is a model.
func (e *Engine) Recall(ctx context.Context, ref Ref, l Lookup) (text string, err error) {
	if l.Handle != "" {
		err = e.with(ctx, ref, func(s *session) error {
			text, err = s.open(ctx, l)
			return err
		})
		return text, err
	}
	search, fault := l.search()
	if fault != "" {
		return fault, nil
	}
	var shared []graph.Head
	err = e.with(ctx, ref, func(s *session) error {
		if text = s.Recall(search); e.cfg.ShareGraphByAgent && !ref.Ephemeral {
			shared, err = s.shared(ctx)
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return cmp.Or(text+e.searchShared(ctx, ref, shared, search), "Nothing in this session's history matches."), nil
}

// search returns the search that a lookup asks for, or what is wrong with it.
func (l Lookup) search() (search packer.Search, fault string) {
	search = packer.Search{Query: l.Query, Exact: l.Exact, File: l.File, Now: l.Now, Budget: searchTokens}
	for _, bound := range []struct {
		words string
		set   func(text.Period)
	}{
		{l.Since, func(r text.Period) { search.From = r.From }},
		{l.Until, func(r text.Period) { search.To = r.To }},
	} {
		if len(bound.words) > maxLookupBytes {
			return search, tooLong
		}
		if ranges := text.Dates(bound.words, l.Now); len(ranges) > 0 {
			bound.set(ranges[0])
		} else if bound.words != "" {
			return search, fmt.Sprintf("%q is not a time that I know. Write a day as 2026-03-02.", bound.words)
		}
	}
	switch {
	case l.Query+l.Exact+l.File+l.Since+l.Until == "":
		fault = "Give a query, exact text, a file, a time or a handle."
	case max(len(l.Query), len(l.Exact), len(l.File)) > maxLookupBytes:
		fault = tooLong
	}
	return search, fault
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
		if m.Forgotten && m.Origin == chat.Noise {
			return handle + " was forgotten at the user's wish.", nil
		}
		text := m.WithCalls()
		if m.Images > 0 {
			text += fmt.Sprintf("\n(images, not kept: %d)", m.Images)
		}
		return page(fmt.Sprintf("%s %s, %s", handle, q.Who(n-1), q.Day(n-1)), text, l), nil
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
				for end = pageBytes; end > pageBytes-utf8.UTFMax && !utf8.RuneStart(text[end]); {
					end--
				}
			}
		}
		pages, text = append(pages, text[:end]), text[end:]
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
