// Package hostprompt reads what OpenClaw has recorded of a session's fixed
// prompt: the report behind its /context command.
//
// The report is in the host's own session store, which [Read] only reads and
// whose format the host may change. So a report may always be missing.
package hostprompt

import (
	"context"
	"database/sql"
	"net/url"
	"path/filepath"

	"github.com/tidwall/gjson"
	_ "modernc.org/sqlite" // the driver
)

// charsPerToken is the host's own estimate; it records only characters.
const charsPerToken = 4

// A Report sizes the parts of the fixed prompt, in estimated tokens.
type Report struct {
	System               int // what is none of the three below
	Files, Skills, Tools []Item
}

// An Item is a workspace file, a skill or a tool's schema.
type Item struct {
	Name   string
	Tokens int
}

// Total sums the items' tokens.
func Total(items []Item) (n int) {
	for _, item := range items {
		n += item.Tokens
	}
	return n
}

// Read returns the report of a session's last run, if the host whose state is
// in dir has one.
func Read(ctx context.Context, dir, agent, key string) (Report, bool) {
	path := filepath.Join(dir, "agents", url.PathEscape(agent), "agent", "openclaw-agent.sqlite")
	conn, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?mode=ro&_pragma=busy_timeout(100)")
	if err != nil {
		return Report{}, false
	}
	defer conn.Close()
	var entry string
	if conn.QueryRowContext(ctx, "SELECT entry_json FROM session_nodes WHERE session_key = ?", key).Scan(&entry) != nil {
		return Report{}, false
	}
	report := gjson.Get(entry, "systemPromptReport")
	items := func(list string, sizes ...string) (all []Item) {
		for _, e := range report.Get(list).Array() {
			chars := 0
			for _, size := range sizes {
				chars += int(e.Get(size).Int())
			}
			all = append(all, Item{e.Get("name").Str, chars / charsPerToken})
		}
		return all
	}
	r := Report{
		Files:  items("injectedWorkspaceFiles", "injectedChars"),
		Skills: items("skills.entries", "blockChars"),
		Tools:  items("tools.entries", "schemaChars", "summaryChars"),
	}
	chars := int(report.Get("systemPrompt.chars").Int())
	r.System = max(chars/charsPerToken-Total(r.Files)-Total(r.Skills), 0)
	return r, chars > 0
}
