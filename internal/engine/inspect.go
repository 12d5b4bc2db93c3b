package engine

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/db"
	"compressor/internal/settings"
	"compressor/internal/vault"
)

// Health is the state of one agent's stores.
type Health struct {
	Agent         string
	Bytes         int64
	Sessions      int
	Damage        error    // why they cannot be used, if so
	SetAside      []string // damaged files that were replaced
	RulesOverflow []string // keys of the sessions whose rules outgrow their share
}

// agentsIn returns the agents that have a folder in the state folder.
func agentsIn(stateDir string) (map[string]string, error) {
	entries, err := os.ReadDir(stateDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	dirs := map[string]string{}
	for _, entry := range entries {
		name, prefixed := strings.CutPrefix(entry.Name(), agentPrefix)
		name, suffixed := strings.CutSuffix(name, agentSuffix)
		if agent, err := url.QueryUnescape(name); err == nil && prefixed && suffixed && entry.IsDir() {
			dirs[agent] = filepath.Join(stateDir, entry.Name())
		}
	}
	return dirs, nil
}

// Inspect checks every agent's stores. It mends nothing.
func Inspect(ctx context.Context, cfg settings.Settings) ([]Health, error) {
	dirs, err := agentsIn(cfg.StateDir)
	var all []Health
	for _, agent := range slices.Sorted(maps.Keys(dirs)) {
		h := Health{Agent: agent}
		h.Damage = errors.Join(h.measure(dirs[agent]), h.check(ctx, dirs[agent]))
		all = append(all, h)
	}
	return all, err
}

func (h *Health) measure(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			h.Bytes += info.Size()
		}
		if name := entry.Name(); strings.Contains(name, db.Aside) && !strings.HasSuffix(name, "-wal") && !strings.HasSuffix(name, "-shm") {
			h.SetAside = append(h.SetAside, filepath.Join(dir, name))
		}
	}
	return err
}

func (h *Health) check(ctx context.Context, dir string) error {
	if err := checkFormats(ctx, dir); err != nil {
		return err
	}
	graphs, err := graph.Open(ctx, filepath.Join(dir, graphFile))
	if err != nil {
		return err
	}
	defer graphs.Close()
	v, err := vault.Open(ctx, filepath.Join(dir, vaultFile))
	if err != nil {
		return err
	}
	defer v.Close()
	if err := errors.Join(graphs.Check(ctx), v.Check(ctx)); err != nil {
		return err
	}
	heads, err := graphs.Heads(ctx)
	h.Sessions = len(heads)
	for _, head := range heads {
		state, err := v.Load(ctx, vault.Scope{Session: head.ID, Conversation: head.Conversation})
		if err != nil {
			return err
		}
		if state.Epoch.Kept.RulesLeftOut > 0 {
			h.RulesOverflow = append(h.RulesOverflow, head.Key)
		}
	}
	return err
}
