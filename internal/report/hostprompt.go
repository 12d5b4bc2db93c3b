package report

import (
	"context"
	"database/sql"
	"net/url"
	"path/filepath"

	"github.com/tidwall/gjson"
	_ "modernc.org/sqlite" // the driver
)

// OpenClaw records the sizes of a session's fixed prompt for its /context command.
// The record is in the host's own store, which we only read and whose format the
// host may change. So it may always be missing.

// charsPerToken is the host's own estimate; it records only characters.
const charsPerToken = 4

// A fixedPrompt sizes the parts of the fixed prompt, in estimated tokens.
type fixedPrompt struct {
	System               int // what is none of the three below
	Files, Skills, Tools []promptItem
}

// A promptItem is a workspace file, a skill or a tool's schema.
type promptItem struct {
	Name   string
	Tokens int
}

// totalOf sums the items' tokens.
func totalOf(items []promptItem) (n int) {
	for _, item := range items {
		n += item.Tokens
	}
	return n
}

// readFixedPrompt returns the report of a session's last run, if the host whose state is
// in dir has one.
func readFixedPrompt(ctx context.Context, dir, agent, key string) (fixedPrompt, bool) {
	path := filepath.Join(dir, "agents", url.PathEscape(agent), "agent", "openclaw-agent.sqlite")
	conn, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?mode=ro&_pragma=busy_timeout(100)")
	if err != nil {
		return fixedPrompt{}, false
	}
	defer conn.Close()
	var entry string
	if conn.QueryRowContext(ctx, "SELECT entry_json FROM session_nodes WHERE session_key = ?", key).Scan(&entry) != nil {
		return fixedPrompt{}, false
	}
	report := gjson.Get(entry, "systemPromptReport")
	items := func(list string, sizes ...string) (all []promptItem) {
		for _, e := range report.Get(list).Array() {
			chars := 0
			for _, size := range sizes {
				chars += int(e.Get(size).Int())
			}
			all = append(all, promptItem{e.Get("name").Str, chars / charsPerToken})
		}
		return all
	}
	r := fixedPrompt{
		Files:  items("injectedWorkspaceFiles", "injectedChars"),
		Skills: items("skills.entries", "blockChars"),
		Tools:  items("tools.entries", "schemaChars", "summaryChars"),
	}
	chars := int(report.Get("systemPrompt.chars").Int())
	r.System = max(chars/charsPerToken-totalOf(r.Files)-totalOf(r.Skills), 0)
	return r, chars > 0
}
