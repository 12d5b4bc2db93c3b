package engine

import (
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"compressor/internal/embed"
)

// installed follows the model in the state folder.
type installed struct {
	mu    sync.Mutex
	file  os.FileInfo // that model was read from
	model embed.Model
}

// current returns the installed model, or the zero one. It reads the file only
// when that has changed.
func (in *installed) current(stateDir string, log *slog.Logger) embed.Model {
	file, err := os.Stat(filepath.Join(stateDir, embed.File))
	if err != nil || stateDir == "" {
		return embed.Model{}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if !os.SameFile(file, in.file) || !file.ModTime().Equal(in.file.ModTime()) {
		in.file = file
		if in.model, err = embed.Load(stateDir); err != nil {
			log.Warn("ranking without the model", "error", err)
		}
	}
	return in.model
}
