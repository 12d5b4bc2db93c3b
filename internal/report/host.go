package report

import (
	"context"
	"database/sql"
	"encoding/json"
	"net/url"
	"path/filepath"

	"github.com/tidwall/gjson"

	"compressor/internal/secret"
	"compressor/internal/settings"
	"compressor/internal/store/sqlite"
	"compressor/internal/text"
)

// OpenClaw's own store has each session's title, and the sizes of its fixed prompt
// for the /context command. We only read it, also while the Gateway is stopped.
// The host may change its format, so either may always be missing.

// openHostStore opens the host's store of an agent.
func openHostStore(agent string) (*sql.DB, error) {
	dir, err := settings.HostDir()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "agents", url.PathEscape(agent), "agent", "openclaw-agent.sqlite")
	return sql.Open("sqlite", sqlite.URI(path)+"?mode=ro&_pragma=busy_timeout(100)")
}

// setTitles gives sessions the titles that the Control UI shows: the user's label, or else the host's name for the chat.
func setTitles(ctx context.Context, sessions []Summary) {
	keys := map[string][]string{} // by agent
	for _, s := range sessions {
		keys[s.Agent] = append(keys[s.Agent], s.Key)
	}
	for agent := range keys {
		titles := readTitles(ctx, agent, keys[agent])
		for i := range sessions {
			if s := &sessions[i]; s.Agent == agent {
				s.Title = text.OneLine(secret.Mask(titles[s.Key]))
			}
		}
	}
}

func readTitles(ctx context.Context, agent string, keys []string) (titles map[string]string) {
	db, err := openHostStore(agent)
	if err != nil {
		return nil
	}
	defer db.Close()
	const query = `SELECT json_group_object(session_key, coalesce(nullif(label, ''), display_name, ''))
		FROM session_nodes WHERE session_key IN (SELECT value FROM json_each(?))`
	list, _ := json.Marshal(keys) // strings always encode
	var found []byte
	if db.QueryRowContext(ctx, query, string(list)).Scan(&found) != nil || json.Unmarshal(found, &titles) != nil {
		return nil
	}
	return titles
}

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

// readFixedPrompt returns the report of a session's last run, if the host has one.
func readFixedPrompt(ctx context.Context, agent, key string) (fixedPrompt, bool) {
	conn, err := openHostStore(agent)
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
