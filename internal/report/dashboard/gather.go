package dashboard

// This file gathers what each page shows.

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"time"

	"compressor/internal/engine"
	"compressor/internal/report"
	"compressor/internal/store"
)

const hitsPerPage = 10

// An overview is the list of sessions in some order.
type overview struct {
	report.Overview
	order string
	now   time.Time
}

func (v visit) overview(ctx context.Context, query url.Values) (any, error) {
	return v.sorted(ctx, query.Get("sort")), nil
}

func (v visit) sessions(ctx context.Context, query url.Values) (any, error) {
	return v.sorted(ctx, query.Get("sort")).Sessions, nil
}

func (v visit) sorted(ctx context.Context, order string) overview {
	if !slices.Contains(report.Orders(), order) {
		order = report.Orders()[0]
	}
	o := overview{report.OverviewOf(ctx, v.Engine, v.now), order, v.now}
	report.Sort(o.Sessions, order)
	return o
}

// A column heads one of the list's, and sorts by it.
type column struct {
	Title, Order string
	IsSorted     bool
}

// Column returns the heading for an order.
func (o overview) Column(title, order string) column { return column{title, order, order == o.order} }

func (v visit) doctor(ctx context.Context, _ url.Values) (any, error) { return v.Doctor(ctx), nil }

// A session is what the status and explain commands say of one.
type session struct {
	report.Status
	Pack report.Explanation `json:"pack"`
	zone *time.Location
}

func (v visit) session(ctx context.Context, query url.Values) (any, error) {
	ref, err := v.Engine.Store.Resolve(query.Get("id"))
	if err != nil {
		return nil, err
	}
	s := session{zone: v.now.Location()}
	if s.Status, err = report.StatusOf(ctx, v.Engine, ref, v.now); err != nil {
		return nil, err
	}
	s.Pack, err = report.Explain(ctx, v.Engine, ref, "", v.now)
	return s, err
}

// A searchPage is a search in one session, or with an empty ID in all.
type searchPage struct {
	report.Results
	*report.Found // in JSON alone, and of one session: what the recall tool finds

	ID, Name, Query string `json:"-"`
}

func (v visit) search(ctx context.Context, query url.Values) (any, error) {
	p, _, err := v.find(ctx, query)
	return p, err
}

func (v visit) searchAndRecall(ctx context.Context, query url.Values) (any, error) {
	p, ref, err := v.find(ctx, query)
	if err != nil || p.ID == "" {
		return p, err
	}
	found, err := report.Recall(ctx, v.Engine, ref, engine.Lookup{Query: p.Query, Now: v.now})
	p.Found = &found
	return p, err
}

func (v visit) find(ctx context.Context, query url.Values) (p searchPage, ref store.Ref, err error) {
	if name := query.Get("id"); name != "" {
		if ref, err = v.Engine.Store.Resolve(name); err != nil {
			return p, ref, err
		}
		p.ID, p.Name = ref.ID, report.Heading(ctx, v.Engine, ref)
	}
	p.Query = query.Get("q")
	p.Results, err = report.Search{Words: p.Query, Session: ref, Page: number(query, "page"), PerPage: hitsPerPage, Now: v.now}.Run(ctx, v.Engine)
	return p, ref, err
}

// A sourcePage is a page of a message, or of a shrunk result's original.
type sourcePage struct {
	report.Found
	ID, Name, Handle string `json:"-"`
	Query            string `json:"-"` // of the search that led here
}

func (v visit) source(ctx context.Context, query url.Values) (any, error) {
	ref, err := v.Engine.Store.Resolve(query.Get("id"))
	if err != nil {
		return nil, err
	}
	p := sourcePage{ID: ref.ID, Name: report.Heading(ctx, v.Engine, ref), Handle: query.Get("handle"), Query: query.Get("q")}
	p.Found, err = report.Recall(ctx, v.Engine, ref, engine.Lookup{Handle: p.Handle, Page: number(query, "page"), Now: v.now})
	return p, err
}

// number returns a parameter's value, or 0 if it is missing or no number.
func number(query url.Values, name string) int {
	n, _ := strconv.Atoi(query.Get(name))
	return n
}
