package dashboard_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"compressor/doctor"
	"compressor/internal/engine"
	"compressor/internal/report/dashboard"
	"compressor/internal/settings"
	"compressor/internal/store"
)

const markup = `<img src=x onerror="alert(1)">`

func newDashboard(t *testing.T) dashboard.Dashboard {
	t.Helper()
	cfg := settings.Default()
	cfg.StateDir = t.TempDir()
	e := engine.New(cfg, slog.New(slog.DiscardHandler))
	t.Cleanup(func() { _ = e.Close() })
	return dashboard.Dashboard{Engine: e, Doctor: func(context.Context) doctor.Result {
		return doctor.Result{Findings: []doctor.Finding{{Check: "slot", Status: doctor.Fault, Detail: markup, Remedy: "Mend it."}}}
	}}
}

// play runs a session that has outgrown its budget, with markup wherever a user or a provider can put it.
func play(t *testing.T, e *engine.Engine, ref store.Ref) {
	t.Helper()
	turn := engine.Turn{Host: engine.Host{Recall: true}, Feed: &engine.Feed{Cursor: "c", Restart: true}, Budget: 8000}
	for i := range 40 {
		role, text := []string{"user", "assistant"}[i%2], strings.Repeat(fmt.Sprint("Filler ", i, ". "), 60)
		switch i {
		case 0:
			text = "Never paste " + markup + " near the heron."
		case 1:
			text = strings.Repeat("A long answer.\n", 1000) + "A wombat."
		}
		at := 1741044600000 + int64(i) // 2025-03-03 23:30 UTC
		entry := fmt.Sprintf(`{"role":%q,"content":%q,"timestamp":%d,"model":%q}`, role, text, at, markup)
		turn.Feed.Entries = append(turn.Feed.Entries, engine.Entry{ID: fmt.Sprint(i), JSON: entry})
		turn.View = append(turn.View, engine.Shown{Role: role, Time: at})
	}
	turn.View = turn.View[:38]
	if _, err := e.Assemble(t.Context(), ref, turn); err != nil {
		t.Fatal(err)
	}
}

func request(d dashboard.Dashboard, method, path string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	d.At(time.Now().In(time.FixedZone("east", 3600))).ServeHTTP(w, httptest.NewRequest(method, dashboard.Root+path, http.NoBody))
	return w
}

func TestPages(t *testing.T) {
	d := newDashboard(t)
	if body := request(d, http.MethodGet, "").Body.String(); !strings.Contains(body, "No sessions yet") {
		t.Errorf("an empty store shows:\n%s", body)
	}
	play(t, d.Engine, store.Ref{Agent: "main", ID: "s&1", Key: "agent:main:" + markup})
	play(t, d.Engine, store.Ref{Agent: "main", ID: "hidden", Key: "agent:main:hidden", Ephemeral: true})

	const escaped = "&lt;img src=x"
	for _, tt := range []struct {
		path   string
		status int
		want   []string
	}{
		{"", 200, []string{`href="session?id=s%261"`, escaped}},
		{"session?id=s%261", 200, []string{`href="source?id=s%261&amp;handle=1"`, escaped, "data-chart", "checkpoint", "2025-03-04 00:30", "a recent message"}},
		{"search?id=s%261&q=heron%22%3E%3Cimg", 200, []string{"handle=1", escaped}},
		{"search?id=s%261&q=zebra", 200, []string{"Nothing matches"}},
		{"search?id=s%261", 400, []string{"give some words"}},
		{"source?id=s%261&handle=1", 200, []string{"#1 user, 2025-03-04", escaped}},
		{"source?id=s%261&handle=2", 200, []string{"page=2"}},
		{"source?id=s%261&handle=2&page=2", 200, []string{"page 2 of 2", "page=1"}},
		{"source?id=s%261&handle=2&page=2&q=answer", 200, []string{"page 2 of 2", "A long <mark>answer</mark>."}},
		{"source?id=s%261&handle=2&page=3", 200, []string{"nothing there"}},
		{"search?q=wombat", 200, []string{"handle=2&amp;page=2&amp;q=wombat", "1 message with"}},
		{"search?q=filler&page=2", 200, []string{"Page 2 of 4", "page=1", "<mark>Filler</mark>", escaped}},
		{"search?q=filler&page=-9", 200, []string{"Page 1 of 4", "page=2"}},
		{"sessions?sort=%3Cimg%3E", 200, []string{`aria-sort="descending"><a href="sessions?sort=used"`}},
		{"doctor", 200, []string{"needs mending", escaped, "Mend it."}},
		{"session?id=%3Cimg%3E", 404, []string{"cannot find the session"}},
		{"session?id=hidden", 404, nil},
		{"source?id=hidden&handle=1", 404, nil},
	} {
		w := request(d, http.MethodGet, tt.path)
		body, policy := w.Body.String(), w.Header().Get("Content-Security-Policy")
		if w.Code != tt.status || strings.Contains(body, "<img") || strings.Contains(body, "agent:main:hidden") {
			t.Errorf("%s: status %d, want %d with no markup and no incognito session:\n%s", tt.path, w.Code, tt.status, body)
		}
		if !strings.HasPrefix(policy, "default-src 'none'") || w.Header().Get("Cache-Control") != "no-store" {
			t.Errorf("%s: headers %v", tt.path, w.Header())
		}
		for _, want := range tt.want {
			if _, page, _ := strings.Cut(body, "</style>"); !strings.Contains(page, want) {
				t.Errorf("%s lacks %q:\n%.3000s", tt.path, want, page)
			}
		}
	}
	if w := request(d, http.MethodPost, "sessions"); w.Code != http.StatusMethodNotAllowed {
		t.Errorf("a POST gave %d", w.Code)
	}
}

func TestFigures(t *testing.T) {
	d := newDashboard(t)
	if body := request(d, http.MethodGet, "sessions.json").Body.String(); body != "[]\n" {
		t.Errorf("an empty store lists %q", body)
	}
	const key = "agent:main:a\"b\\c\nd"
	play(t, d.Engine, store.Ref{Agent: "main", ID: "earlier", Key: key})
	play(t, d.Engine, store.Ref{Agent: "main", ID: "later", Key: key})

	var session struct {
		ID           string
		Messages     int
		Series       []any
		Pack         struct{ Lines []any }
		Cost, Saving float64
	}
	body := request(d, http.MethodGet, "session.json?id=later").Body.Bytes()
	if err := json.Unmarshal(body, &session); err != nil || session.Messages != 40 || len(session.Series) != 1 || len(session.Pack.Lines) == 0 || session.Cost == 0 {
		t.Errorf("session.json = %s, %v", body, err)
	}
	if w := request(d, http.MethodGet, "session.json?id=none"); w.Code != http.StatusNotFound || !strings.HasPrefix(w.Body.String(), `{"error":`) {
		t.Errorf("an unknown session gave %d %s", w.Code, w.Body)
	}

	metrics := request(d, http.MethodGet, "metrics").Body.String()
	for line, want := range map[string]int{
		"compressor_sessions 2\n":                                                        1,
		"# TYPE compressor_session_messages gauge\n":                                     1,
		`compressor_session_messages{agent="main",session="agent:main:a\"b\\c\nd",kind=`: 1,
		"compressor_session_messages{":                                                   1, // the replaced session is left out
		"compressor_session_cache_hit_ratio{":                                            0, // as is what no provider reported
	} {
		if got := strings.Count(metrics, line); got != want {
			t.Errorf("%q occurs %d times, want %d:\n%s", line, got, want, metrics)
		}
	}
}
