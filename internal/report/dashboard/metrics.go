package dashboard

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"compressor/internal/ledger"
	"compressor/internal/report"
)

// metrics writes the figures in Prometheus's text format. All are gauges, as
// deleting a session can lower any of them. What cannot be read is left out, and counted.
func (v visit) metrics(w http.ResponseWriter, r *http.Request) {
	o := report.OverviewOf(r.Context(), v.Engine, v.now)
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	single := func(name, help string, value float64) {
		head(w, name, help)
		sample(w, name, value)
	}
	// A session that has ended keeps its share of the totals, but its key has passed to another.
	perSession := func(name, help string, value func(report.Figures) (float64, bool)) {
		head(w, "session_"+name, help)
		for _, s := range o.Sessions {
			if n, known := value(s.Figures); known && s.Current {
				sample(w, fmt.Sprintf(`session_%s{agent="%s",session="%s",kind="%s"}`, name, label(s.Agent), label(s.Name()), s.Kind), n)
			}
		}
	}
	bill := func(name, help string, value func(ledger.Tally) (float64, bool)) {
		if n, known := value(o.Total); known {
			single(name, help+" Of all stored sessions.", n)
		}
		perSession(name, help, func(f report.Figures) (float64, bool) { return value(f.Tally) })
	}

	single("sessions", "Stored sessions, replaced ones included.", float64(len(o.Sessions)))
	single("troubles", "Stores and sessions that are damaged or cannot be read.", float64(len(o.Troubles)))
	bill("requests", "Requests to the model.", func(t ledger.Tally) (float64, bool) { return float64(t.Requests), true })
	bill("cost_tokens", "Estimated cost of history, in uncached tokens.", func(t ledger.Tally) (float64, bool) { return t.Cost, true })
	bill("builtin_cost_tokens", "The built-in engine's estimated cost of history, in uncached tokens.", func(t ledger.Tally) (float64, bool) { return t.BuiltinCost, true })
	bill("cost_dollars", "Estimated cost of history.", func(t ledger.Tally) (float64, bool) { return t.Dollars, t.IsPriced() })
	bill("builtin_cost_dollars", "The built-in engine's estimated cost of history.", func(t ledger.Tally) (float64, bool) { return t.BuiltinDollars, t.IsPriced() })
	bill("billed_dollars", "What OpenClaw billed for whole requests and their answers.", func(t ledger.Tally) (float64, bool) { return t.Billed, t.IsPriced() })
	perSession("messages", "Messages in the history.", func(f report.Figures) (float64, bool) { return float64(f.Messages), true })
	perSession("history_tokens", "All that was said since the last reset.", func(f report.Figures) (float64, bool) { return float64(f.History), true })
	perSession("sent_tokens", "What the model sees of the history now.", func(f report.Figures) (float64, bool) { return float64(f.Tokens), true })
	perSession("window_ratio", "Share in use of what the window leaves for history.", func(f report.Figures) (float64, bool) { return f.Share, f.Budget > 0 })
	perSession("cache_hit_ratio", "Share of the input that the provider read from its cache.", func(f report.Figures) (float64, bool) {
		if f.CacheHit == nil {
			return 0, false
		}
		return *f.CacheHit, true
	})
}

func head(w io.Writer, name, help string) {
	fmt.Fprintf(w, "# HELP compressor_%[1]s %[2]s\n# TYPE compressor_%[1]s gauge\n", name, help)
}

func sample(w io.Writer, series string, value float64) {
	fmt.Fprintf(w, "compressor_%s %s\n", series, strconv.FormatFloat(value, 'f', -1, 64))
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label(value string) string { return labelEscapes.Replace(strings.ToValidUTF8(value, "\uFFFD")) }
