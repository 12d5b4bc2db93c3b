//go:build unix

package dashboard_test

import (
	"cmp"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"compressor/internal/engine"
	"compressor/internal/ledger"
	"compressor/internal/report/dashboard"
	"compressor/internal/settings"
	"compressor/internal/store"
	"compressor/internal/text"
)

// BenchmarkFirstVisit times each page on 100 sessions and 100,000 messages. Every
// visit is the first that a new engine serves, so nothing is in its memory.
// The largest session, which the pages of one session show, has a tenth of the messages.
func BenchmarkFirstVisit(b *testing.B) {
	const sessions, messages, largest = 100, 100_000, 10_000
	// The sidecar does both when it starts.
	text.LoadTokenizer()
	defer debug.SetGCPercent(debug.SetGCPercent(30))
	b.Setenv("OPENCLAW_STATE_DIR", b.TempDir())
	unmeasured := b.TempDir()
	withEngine(unmeasured, func(d dashboard.Dashboard) {
		for n, left := sessions-1, messages-largest; n > 0; n-- {
			fill(b, d.Engine, n, left/n)
			left -= left / n
		}
		fill(b, d.Engine, 0, largest)
	})
	// The sidecar works out the figures of changed sessions each minute and at its end. Only after an upgrade are none kept.
	measured := copyOf(b, unmeasured)
	withEngine(measured, func(d dashboard.Dashboard) { request(d, http.MethodGet, "sessions") })

	for _, page := range []struct{ name, path, want string }{
		{"sessions", "sessions?sort=saved", "in 100 sessions"},
		{"sessions-after-an-upgrade", "sessions", "in 100 sessions"},
		{"metrics", "metrics", "compressor_sessions 100"},
		{"session", "session?id=s0", "10,000 messages"},
		{"search", "search?id=s0&q=kabe", "<mark>"},
		{"search-all", "search?q=kabe&page=2", "<mark>"},
		{"source", "source?id=s0&handle=3", "Not seen"},
	} {
		b.Run(page.name, func(b *testing.B) {
			var took, slowest, worked time.Duration
			visits := 0
			for ; b.Loop(); visits++ {
				dir := measured
				if page.name == "sessions-after-an-upgrade" {
					dir = copyOf(b, unmeasured)
				}
				withEngine(dir, func(d dashboard.Dashboard) {
					start, before := time.Now(), processorTime()
					w := request(d, http.MethodGet, page.path)
					took, slowest, worked = took+time.Since(start), max(slowest, time.Since(start)), worked+processorTime()-before
					if w.Code != http.StatusOK || !strings.Contains(w.Body.String(), page.want) {
						b.Fatalf("status %d, or no %q", w.Code, page.want)
					}
				})
			}
			b.ReportMetric(0, "ns/op") // that includes copying the store
			b.ReportMetric(1000*took.Seconds()/float64(visits), "ms/visit")
			b.ReportMetric(1000*worked.Seconds()/float64(visits), "cpu-ms/visit")
			b.ReportMetric(1000*slowest.Seconds(), "ms-slowest")
		})
	}
}

func processorTime() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // fails only for a wrong argument
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

func withEngine(dir string, fn func(dashboard.Dashboard)) {
	cfg := settings.Default()
	cfg.StateDir = dir
	e := engine.New(cfg, slog.New(slog.DiscardHandler))
	defer e.Close()
	fn(dashboard.Dashboard{Engine: e})
}

func copyOf(b *testing.B, dir string) string {
	other := b.TempDir()
	if err := os.CopyFS(other, os.DirFS(dir)); err != nil {
		b.Fatal(err)
	}
	return other
}

// fill stores a session of turns that each read a file, ten minutes apart, with a rule in every fiftieth.
// Its words are made up, and as unevenly common as a language's.
func fill(b *testing.B, e *engine.Engine, n, messages int) {
	random := rand.New(rand.NewPCG(uint64(n), 0))
	common := rand.NewZipf(random, 1.2, 4, 50_000)
	prose := func(words int) string {
		var s strings.Builder
		for i := 1; i <= words; i++ {
			for id := common.Uint64() + 20; id > 0; id /= 20 {
				s.WriteString(strings.Fields("ka be di fo gu ha je ki lo mu na pe ri so tu va we xi yo zu")[id%20])
			}
			s.WriteString(map[bool]string{true: ". ", false: " "}[i%12 == 0])
		}
		return s.String()
	}
	const answer = `"model":"m","usage":{"input":100,"cacheRead":20000,"cost":{"input":0.0003,"cacheRead":0.006}},`
	start := time.Now().Add(-time.Duration(messages) * 150 * time.Second)
	turn := engine.Turn{Host: engine.Host{Now: time.Now(), Recall: true}, Feed: &engine.Feed{Restart: true}, Budget: 170_000}
	var turns []ledger.Turn
	for i := range messages {
		at := start.Add(time.Duration(i) * 150 * time.Second).UnixMilli()
		role, fields := "assistant", answer+fmt.Sprintf(`"content":%q`, prose(80))
		switch i % 4 {
		case 0:
			role, fields = "user", fmt.Sprintf(`"content":%q`, prose(24))
			if i%200 == 0 {
				fields = fmt.Sprintf(`"content":"Never change the %s without asking me first."`, prose(2))
			}
			turns = append(turns, ledger.Turn{At: i, Time: at, Tokens: min(150*i, 20_000), Budget: turn.Budget})
		case 1:
			fields = answer + fmt.Sprintf(`"content":[{"type":"toolCall","id":"c%d","name":"read","arguments":{"path":"notes/%d.md"}}]`, i, i%97)
		case 2:
			role, fields = "toolResult", fmt.Sprintf(`"toolCallId":"c%d","toolName":"read","content":%q`, i-1, prose(240))
		}
		turn.Feed.Entries = append(turn.Feed.Entries, engine.Entry{ID: fmt.Sprint(n, "-", i), JSON: fmt.Sprintf(`{"role":%q,"timestamp":%d,%s}`, role, at, fields)})
		turn.View = append(turn.View, engine.Shown{Role: role, Time: at})
	}
	ref := store.Ref{Agent: "main", ID: fmt.Sprint("s", n), Key: fmt.Sprint("agent:main:chat-", n)}
	err := e.With(b.Context(), ref, func(s *engine.Session) (err error) {
		for _, t := range turns {
			err = cmp.Or(err, s.AddTurn(t))
		}
		return err
	})
	_, assembleErr := e.Assemble(b.Context(), ref, turn)
	if err := cmp.Or(err, assembleErr); err != nil {
		b.Fatal(err)
	}
}
