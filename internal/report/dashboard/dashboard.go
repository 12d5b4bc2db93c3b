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
	for name, gather := range map[string]gatherer{"sessions": v.overview, "session": v.session, "search": v.search, "source": v.source, "doctor": v.doctor} {
		mux.Handle("GET "+Root+name, v.page(name, gather))
	}
	for name, gather := range map[string]gatherer{
		"overview": v.overview, "sessions": v.sessions, "session": v.session, "search": v.searchAndRecall, "source": v.source, "doctor": v.doctor,
	} {
		mux.Handle("GET "+Root+name+".json", asJSON(gather))
	}
	mux.Handle("GET "+Root+"{$}", v.page("sessions", v.overview))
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
		switch statusOf(err) {
		case http.StatusOK:
		case http.StatusInternalServerError:
			p.Name, p.Data = "failure", []report.Trouble{report.TroubleOf("This session", err)}
		default:
			p.Name, p.Data = "mistake", err.Error()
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
