package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"compressor/internal/chat"
	"compressor/internal/store"
	"compressor/internal/text"
	"compressor/packer"
)

const (
	searchTokens = 2500

	maxLookupBytes = 4096
	tooLong        = "That is too long to search for. Give at most 4,096 bytes."
)

// A Lookup is a use of the recall tool: a handle to open, or else a search.
type Lookup struct {
	Now time.Time // in the user's zone

	Handle     string
	Page, Line int // where to start, from 1; by default where Exact or Query matches

	Query, Exact, File string
	Since, Until       string // days, or times in words
}

// Found is the answer to a lookup.
type Found struct {
	Text  string        // as the model reads it
	Lines []packer.Line // what a search found in the session itself
	Page  *text.Page    // what a handle opened, if anything
	Title string        // of that page
	// Shared says that Text also quotes other sessions.
	Shared bool
	// Mistake says that the lookup made no sense. Text then says why, as its reader is a model.
	Mistake bool
}

// Recall answers a lookup from the session's own history, and a search also from the sessions that it may share.
func (e *Engine) Recall(ctx context.Context, ref store.Ref, l Lookup) (found Found, err error) {
	search, mistake := l.search()
	if mistake != "" && l.Handle == "" {
		return Found{Text: mistake, Mistake: true}, nil
	}
	var others []store.Listing
	err = e.With(ctx, ref, func(s *Session) error {
		if l.Handle != "" {
			found, err = s.open(l)
			return err
		}
		if found.Lines = s.Packer().Search(search); e.Settings.ShareGraphByAgent && !ref.Ephemeral {
			others, err = e.sharedWith(s)
		}
		return err
	})
	if err != nil || l.Handle != "" {
		return found, err
	}
	shared := e.searchShared(ctx, others, search)
	found.Text = cmp.Or(packer.Print(slices.Concat(found.Lines, shared)), "Nothing in this session's history matches.")
	found.Shared = len(shared) > 0
	return found, nil
}

// search returns the search that a lookup asks for, or what is wrong with it.
func (l Lookup) search() (search packer.Search, mistake string) {
	search = packer.Search{Query: l.Query, Exact: l.Exact, File: l.File, Now: l.Now, Budget: searchTokens, Handles: true}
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
		mistake = "Give a query, exact text, a file, a time or a handle."
	case max(len(l.Query), len(l.Exact), len(l.File)) > maxLookupBytes:
		mistake = tooLong
	}
	return search, mistake
}

func (s *Session) open(l Lookup) (Found, error) {
	handle := "#" + strings.TrimPrefix(strings.ToLower(strings.TrimSpace(l.Handle)), "#")
	if strings.HasPrefix(handle, store.HandlePrefix) {
		if original, ok, err := s.Original(handle); ok || err != nil {
			return l.page(handle+" tool output", original.Text), err
		}
	} else if n, ok := parseHandle(handle); ok && n >= 1 && n <= len(s.Graph.Messages) {
		r, q := s.Graph.Record(n-1), packer.NewQuoter(s.Graph, l.Now.Location(), true)
		if r.Forgotten && r.Origin == chat.Noise {
			return Found{Text: handle + " was forgotten at the user's wish."}, nil
		}
		whole := r.WithCalls()
		if r.Images > 0 {
			whole += fmt.Sprintf("\n(images, not kept: %d)", r.Images)
		}
		return l.page(fmt.Sprintf("%s %s, %s", handle, q.Who(n-1), q.Day(n-1)), whole), nil
	}
	return Found{Text: fmt.Sprintf("This session has no %q. A handle looks like #38 or #r3fa9c107.", l.Handle)}, nil
}

// page returns the page of a text that the lookup asks for, under a line that says where it is.
func (l Lookup) page(title, whole string) Found {
	if max(l.Line, l.Page) <= 1 && max(len(l.Query), len(l.Exact)) <= maxLookupBytes {
		l.Line, l.Page = packer.Search{Query: l.Query, Exact: l.Exact}.Locate(whole)
	}
	p := text.PageOf(whole, l.Line, l.Page, packer.PageBytes)
	if p.Text == "" {
		return Found{Text: fmt.Sprintf("%s: nothing there; it has %s, and %s from line %d.", title, text.Counted(p.Lines, "line"), text.Counted(p.Pages, "page"), max(l.Line, 1))}
	}
	title = fmt.Sprintf("%s, lines %d-%d of %d, page %d of %d", title, p.First, p.Last, p.Lines, p.Number, p.Pages)
	return Found{Text: title + ":\n" + p.Text, Page: &p, Title: title}
}
