package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"compressor/internal/vault"
)

// An Original is a tool result of which the host's transcript has a shorter copy.
type Original struct {
	Agent      string    `json:"agent"`
	SessionID  string    `json:"sessionId"`
	SessionKey string    `json:"sessionKey"` // empty while the session's graph awaits rebuilding
	CallID     string    `json:"toolCallId"`
	Tool       string    `json:"tool"`
	Time       time.Time `json:"time"`
	Handle     string    `json:"handle"` // which a shrunk copy names; it tells apart two calls of one id
	Text       string    `json:"text,omitempty"`
}

// Originals calls fn with each original of a session, or for the zero Ref of
// every session, oldest first within each.
func (e *Engine) Originals(ctx context.Context, only Ref, fn func(Original) error) error {
	dirs, err := agentsIn(e.cfg.StateDir)
	if err != nil {
		return err
	}
	for _, agent := range slices.Sorted(maps.Keys(dirs)) {
		err := e.agentAt(dirs[agent]).use(ctx, func(st *stores) error {
			refs, err := st.sessions(ctx, agent)
			for _, ref := range refs {
				if err != nil || only.ID != "" && (only.Agent != agent || only.ID != ref.ID) {
					continue
				}
				err = st.vault.EachOriginal(ctx, ref.ID, func(_ vault.Scope, o vault.Original) error {
					return fn(Original{agent, ref.ID, ref.Key, o.CallID, o.Tool, time.UnixMilli(o.Time).UTC(), o.Handle, o.Text})
				})
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
