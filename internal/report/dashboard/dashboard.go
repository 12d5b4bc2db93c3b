// Package dashboard serves the engine's reports as web pages, JSON and
// Prometheus metrics. Start with [Dashboard.At].
//
// It only reads, and only what is stored, so it never sees an incognito
// session. It authenticates nobody: the Gateway does that before it.
//
// The Control UI shows the pages in a frame with an opaque origin, whose
// scripts could fetch from us only if we let every such frame on the web do so.
// So each page comes whole, with session text escaped by html/template, and
// its script only draws the charts.
package dashboard

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"compressor/doctor"
	"compressor/internal/engine"
	"compressor/internal/report"
	"compressor/internal/store"
)

// Root is where the plugin mounts the dashboard in the Gateway.
const Root = "/plugins/compressor/"

// policy allows a page its own style and script, and the Control UI to frame it.
const policy = "default-src 'none'; script-src 'nonce-%[1]s'; style-src 'nonce-%[1]s'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'self'; require-trusted-types-for 'script'"

// A Dashboard shows an engine.
type Dashboard struct {
	Engine *engine.Engine
	Doctor func(context.Context) doctor.Result
}

// A visit is a Dashboard at one time.
type visit struct {
	Dashboard
	now time.Time
}

// A gatherer gathers what one page shows.
type gatherer func(context.Context, url.Values) (any, error)

// At returns the handler for requests that are made at a time, in whose zone it writes dates.
func (d Dashboard) At(now time.Time) http.Handler {
	v, mux := visit{d, now}, http.NewServeMux()
	for name, r := range map[string]gatherer{"sessions": v.sessions, "session": v.session, "search": v.search, "source": v.source, "doctor": v.doctor} {
		mux.Handle("GET "+Root+name, v.page(name, r))
		mux.Handle("GET "+Root+name+".json", asJSON(r))
	}
	mux.Handle("GET "+Root+"{$}", v.page("sessions", v.sessions))
	mux.HandleFunc("GET "+Root+"metrics", v.metrics)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		mux.ServeHTTP(w, r)
	})
}

func (v visit) page(name string, gather gatherer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		data, err := gather(r.Context(), r.URL.Query())
		p := page{Name: name, Nonce: rand.Text(), Style: report.Style{Zone: v.now.Location()}, Data: data}
		if err != nil {
			p.Name, p.Data = "error", err.Error()
		}
		var body bytes.Buffer
		if err := templates().ExecuteTemplate(&body, p.Name, p); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Security-Policy", fmt.Sprintf(policy, p.Nonce))
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(statusOf(err))
		_, _ = body.WriteTo(w) // fails only if the reader has left
	}
}

func asJSON(gather gatherer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		data, err := gather(r.Context(), r.URL.Query())
		if err != nil {
			data = map[string]string{"error": err.Error()}
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(statusOf(err))
		_ = json.NewEncoder(w).Encode(data) // fails only if the reader has left
	}
}

func statusOf(err error) int {
	switch {
	case err == nil:
		return http.StatusOK
	case errors.Is(err, store.ErrNoSession):
		return http.StatusNotFound
	case errors.Is(err, report.ErrLookup):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

func (v visit) sessions(ctx context.Context, _ url.Values) (any, error) {
	return report.Sessions(ctx, v.Engine)
}

func (v visit) doctor(ctx context.Context, _ url.Values) (any, error) { return v.Doctor(ctx), nil }

// A session is what the status and explain commands say of one.
type session struct {
	report.Status
	Pack report.Explanation `json:"pack"`
}

func (v visit) session(ctx context.Context, query url.Values) (any, error) {
	ref, err := v.Engine.Store.Resolve(query.Get("id"))
	if err != nil {
		return nil, err
	}
	var s session
	if s.Status, err = report.StatusOf(ctx, v.Engine, ref, v.now); err != nil {
		return nil, err
	}
	s.Pack, err = report.Explain(ctx, v.Engine, ref, "", v.now)
	return s, err
}

// An answer is what a lookup found.
type answer struct {
	report.Found
	store.Ref     `json:"-"`
	engine.Lookup `json:"-"`
}

func (v visit) search(ctx context.Context, query url.Values) (any, error) {
	return v.look(ctx, query.Get("id"), engine.Lookup{Query: query.Get("q")})
}

func (v visit) source(ctx context.Context, query url.Values) (any, error) {
	page, _ := strconv.Atoi(query.Get("page")) // without one, the first
	return v.look(ctx, query.Get("id"), engine.Lookup{Handle: query.Get("handle"), Page: max(page, 1)})
}

func (v visit) look(ctx context.Context, name string, l engine.Lookup) (a answer, err error) {
	if a.Ref, err = v.Engine.Store.Resolve(name); err != nil {
		return a, err
	}
	l.Now, a.Lookup = v.now, l
	a.Found, err = report.Search(ctx, v.Engine, a.Ref, l)
	return a, err
}

// Next returns the number of the next page, or 0 on the last.
func (a answer) Next() int {
	if p := a.Found.Page; p != nil && p.Number < p.Pages {
		return p.Number + 1
	}
	return 0
}
