package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// The lines of the generated year. {x} stands for one of the words under x, and {n} for a number.
var (
	words = map[string]string{
		"service": "billing|search|the mail relay|the photo archive|auth|the home dashboard|the backup job|the wiki|the invoice importer",
		"who":     "the landlord|the accountant|the design team|the school office|the hosting provider|the dentist|a supplier",
		"fault":   "a full disk|an expired certificate|a stale DNS record|a slow query|a missing index|a race in the worker|a bad cron entry",
		"thing":   "Postgres|SQLite|Caddy|nginx|restic|Tailscale|pnpm|uv|Grafana",
		"file":    "config.yaml|deploy.sh|schema.sql|report.csv|notes.txt|worker.py|index.ts",
		"chore":   "renew the domain|book the car service|send the tax forms|order filters|review the contract|rotate the keys|water the plants",
	}
	events = []string{
		"Traced an outage of {service} to {fault}; it was down for {n} minutes.",
		"Wrote to {who} about invoice {n}; no answer yet.",
		"Edited `/srv/apps/current/{file}` and restarted {service}.",
		"Copied /home/ops/projects/archive/{file} to 192.168.10.{n} in order to test {thing}.",
		"**Status:** {service} is healthy, p95 at {n} ms.",
		"Read [the {thing} notes](https://example.com/docs/{n}) on {fault}.",
		"Please note that the upgrade of {thing} is not finished for {service}.",
		"Call with {who} moved to {n} minutes after the stand-up.",
	}
	decisions = []string{
		"We decided to use {thing} for {service}.", "Never restart {service} without asking.", "User prefers {thing} for {service}.",
	}
	todos = []string{"[ ] Ask {who} to {chore}", "[x] Remember to {chore}", "[ ] Check {service} for {fault}"}
	slot  = regexp.MustCompile(`\{\w+\}`)
)

// generate writes 365 daily files in the manner of an agent. On one day in
// five a second memory flush repeats the day so far and adds to it, one rubric
// in six is empty, and some days have a table or a command.
func generate(dir string) error {
	r := rand.New(rand.NewPCG(1, 2))
	bullets := func(patterns []string, n int) string {
		var b strings.Builder
		for range n {
			b.WriteString("- " + slot.ReplaceAllStringFunc(patterns[r.IntN(len(patterns))], func(s string) string {
				if choices, ok := words[s[1:len(s)-1]]; ok {
					all := strings.Split(choices, "|")
					return all[r.IntN(len(all))]
				}
				return fmt.Sprint(2 + r.IntN(200))
			}) + "\n")
		}
		return b.String()
	}
	var errs []error
	for i := range 365 {
		day := time.Date(2026, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		happened, decided, open := bullets(events, 4+r.IntN(12)), bullets(decisions, min(r.IntN(6), 2)), bullets(todos, min(r.IntN(6), 3))
		flush := func() string {
			return fmt.Sprintf("## Events\n\n%s\n## Decisions\n\n%s\n## Todo\n\n%s\n", happened, decided, open)
		}
		text := "# " + day + "\n\n" + flush()
		if r.IntN(5) == 0 {
			happened += bullets(events, 1+r.IntN(4))
			text += flush()
		}
		if r.IntN(6) == 0 {
			text += fmt.Sprintf("---\n\n## Disks\n\n| Host       | Used   |\n| ---------- | ------ |\n| nas        | %2d%%    |\n| web        | %2d%%    |\n\n",
				r.IntN(100), r.IntN(100))
		}
		if r.IntN(4) == 0 {
			text += fmt.Sprintf("## Commands\n\n```sh\nrestic forget --keep-daily %d   # not the weekly ones\n\n\ndf -h  \n```\n", r.IntN(30))
		}
		errs = append(errs, write(filepath.Join(dir, "memory", day+".md"), text))
	}
	return errors.Join(errs...)
}
