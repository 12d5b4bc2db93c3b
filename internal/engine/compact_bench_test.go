package engine_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"compressor/internal/engine"
	"compressor/internal/settings"
	"compressor/internal/store"
)

// BenchmarkCompact times the first compaction of a coding session of 200,000 tokens.
func BenchmarkCompact(b *testing.B) {
	feed := &engine.Feed{Restart: true}
	add := func(role, fields string) {
		n := len(feed.Entries)
		feed.Entries = append(feed.Entries, engine.Entry{ID: fmt.Sprint(n), JSON: fmt.Sprintf(`{"role":%q,"timestamp":%d,%s}`, role, n+1, fields)})
	}
	for turn := range 155 {
		var file strings.Builder
		for line := range 100 {
			fmt.Fprintf(&file, `\tresult%d := store%d.loadRecord(ctx, key%d)\n`, line, turn, line*turn)
		}
		add("user", fmt.Sprintf(`"content":"Look at the loader of store %d."`, turn))
		add("assistant", fmt.Sprintf(`"content":[{"type":"toolCall","id":"c%d","name":"read","arguments":{"path":"store/s%[1]d.go"}}]`, turn))
		add("toolResult", fmt.Sprintf(`"toolCallId":"c%d","toolName":"read","content":"%s"`, turn, file.String()))
		add("assistant", `"content":"It loads each record in turn."`)
	}
	cfg := settings.Default()
	cfg.StateDir = b.TempDir()
	e := engine.New(cfg, slog.New(slog.DiscardHandler))
	defer e.Close()
	for n := 0; b.Loop(); n++ {
		b.StopTimer()
		ref := store.Ref{Agent: "main", ID: fmt.Sprint(n)}
		if _, err := e.Ingest(b.Context(), ref, feed); err != nil {
			b.Fatal(err)
		}
		b.StartTimer()
		out, err := e.Compact(b.Context(), ref, engine.Compaction{Host: engine.Host{Now: time.Now(), Recall: true}})
		if err != nil || !out.Done || out.Before < 200_000 {
			b.Fatalf("compacted %d tokens: %v, %v", out.Before, out.Done, err)
		}
	}
}
