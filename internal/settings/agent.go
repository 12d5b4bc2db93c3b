package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// An Agent is what OpenClaw's config file says about one agent's workspace.
type Agent struct {
	ID        string
	Workspace string
	Zone      *time.Location // the user's

	// The characters that the host injects of each workspace file, and of all.
	MaxChars, TotalMaxChars int
}

// ReadAgents returns the host's agents, the default one first. There is at least one.
func ReadAgents() ([]Agent, error) {
	config, err := agentsConfig()
	if err != nil {
		return nil, err
	}
	entries, defaults := map[string]gjson.Result{}, config.Get("defaults")
	for _, entry := range config.Get("list").Array() {
		entries[strings.ToLower(entry.Get("id").Str)] = entry
	}
	for id, entry := range config.Get("entries").Map() {
		entries[strings.ToLower(id)] = entry
	}
	if len(entries) == 0 {
		entries["main"] = gjson.Result{}
	}
	// Like the host, it falls back on the machine's zone.
	zone, err := time.LoadLocation(cmp.Or(defaults.Get("userTimezone").Str, "Local"))
	if err != nil {
		zone = time.Local
	}
	var agents []Agent
	for _, id := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[id]
		limit := func(key string, fallback int64) int {
			return int(cmp.Or(max(entry.Get(key).Int(), 0), max(defaults.Get(key).Int(), 0), fallback))
		}
		a := Agent{ID: id, Zone: zone, MaxChars: limit("bootstrapMaxChars", 20_000), TotalMaxChars: limit("bootstrapTotalMaxChars", 60_000)}
		isDefault := len(entries) == 1 || entry.Get("default").Bool()
		if a.Workspace, err = workspaceOf(id, entry.Get("workspace").Str, defaults.Get("workspace").Str, isDefault); err != nil {
			return nil, err
		}
		if isDefault || id == "main" && !slices.ContainsFunc(slices.Collect(maps.Values(entries)), isMarkedDefault) {
			agents = slices.Insert(agents, 0, a)
		} else {
			agents = append(agents, a)
		}
	}
	return agents, nil
}

func isMarkedDefault(entry gjson.Result) bool { return entry.Get("default").Bool() }

// agentsConfig returns the "agents" of the config file, if there is one.
func agentsConfig() (gjson.Result, error) {
	path, err := hostFile()
	if err != nil {
		return gjson.Result{}, err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return gjson.Result{}, nil
	}
	tree, err := readJSON5(path, 0)
	if err != nil {
		return gjson.Result{}, err
	}
	root, _ := tree.(map[string]any)
	data, err := json.Marshal(root["agents"])
	if err != nil {
		return gjson.Result{}, fmt.Errorf("%s: %w", path, err)
	}
	return gjson.ParseBytes(data), nil
}

// workspaceOf resolves an agent's workspace from its own setting and the shared one.
func workspaceOf(id, own, shared string, isDefault bool) (string, error) {
	own, shared = strings.TrimSpace(own), strings.TrimSpace(shared)
	dirs, err := hostDirs()
	switch profile := getenv("OPENCLAW_PROFILE"); {
	case err != nil:
		return "", err
	case own != "":
		return expand(own)
	case shared != "" && isDefault:
		return expand(shared)
	case shared != "":
		return expand(filepath.Join(shared, id))
	case !isDefault:
		return filepath.Join(firstThatExists(dirs), "workspace-"+id), nil
	case getenv("OPENCLAW_WORKSPACE_DIR") != "":
		return getenv("OPENCLAW_WORKSPACE_DIR"), nil
	case getenv("OPENCLAW_STATE_DIR") == "" && profile != "" && !strings.EqualFold(profile, "default"):
		return filepath.Join(dirs[0]+"-"+profile, "workspace"), nil
	}
	return filepath.Join(dirs[0], "workspace"), nil
}
