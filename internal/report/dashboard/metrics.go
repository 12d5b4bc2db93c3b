package dashboard

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"compressor/internal/report"
)

// metrics writes the figures of the sessions in use, in Prometheus's text
// format. All are gauges, as a reset or a forgetting can lower any of them.
func (v visit) metrics(w http.ResponseWriter, r *http.Request) {
	all, err := report.Sessions(r.Context(), v.Engine)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	head := func(name, help string) {
		fmt.Fprintf(w, "# HELP compressor_%[1]s %[2]s\n# TYPE compressor_%[1]s gauge\n", name, help)
	}
	label := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	gauge := func(name, help string, value func(report.Figures) (float64, bool)) {
		head("session_"+name, help)
		for _, s := range all {
			if n, known := value(s.Figures); known && s.Current {
				fmt.Fprintf(w, "compressor_session_%s{agent=\"%s\",session=\"%s\",kind=\"%s\"} %s\n",
					name, label(s.Agent), label(report.Name(s)), s.Kind, strconv.FormatFloat(n, 'f', -1, 64))
			}
		}
	}
	head("sessions", "Stored sessions, replaced ones included.")
	fmt.Fprintln(w, "compressor_sessions", len(all))
	gauge("messages", "Messages in the history.", func(f report.Figures) (float64, bool) { return float64(f.Messages), true })
	gauge("requests", "Requests to the model.", func(f report.Figures) (float64, bool) { return float64(f.Requests), true })
	gauge("history_tokens", "All that was ever said.", func(f report.Figures) (float64, bool) { return float64(f.History), true })
	gauge("sent_tokens", "What is sent of the history now.", func(f report.Figures) (float64, bool) { return float64(f.Tokens), true })
	gauge("window_ratio", "Share in use of what the window leaves for history.", func(f report.Figures) (float64, bool) { return f.Share, f.Budget > 0 })
	gauge("cost_tokens", "Estimated bill for history, in uncached tokens.", func(f report.Figures) (float64, bool) { return f.Cost, true })
	gauge("builtin_cost_tokens", "The same estimate for the built-in engine.", func(f report.Figures) (float64, bool) { return f.BuiltinCost, true })
	gauge("cache_hit_ratio", "Share of the input that the provider read from its cache.", func(f report.Figures) (float64, bool) {
		if f.CacheHit == nil {
			return 0, false
		}
		return *f.CacheHit, true
	})
}
