package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/chat"
)

// ErrNoSession reports a name that fits no stored session, or several.
var ErrNoSession = errors.New("cannot find the session")

// A stored is a session that has a head on the disk.
type stored struct {
	agent string
	graph.Head
}

func (s stored) ref() Ref { return Ref{Agent: s.agent, ID: s.ID, Key: s.Key} }

// list returns every agent's sessions, the most recently used first.
func (e *Engine) list(ctx context.Context) ([]stored, error) {
	dirs, err := agentsIn(e.cfg.StateDir)
	if err != nil {
		return nil, err
	}
	var all []stored
	for agent, dir := range dirs {
		err := e.agentAt(dir).retry(ctx, func(st *stores) error {
			heads, err := st.graphs.Heads(ctx)
			if err != nil {
				return err
			}
			for _, h := range heads {
				all = append(all, stored{agent, h})
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(all, func(a, b stored) int { return cmp.Or(cmp.Compare(b.Updated, a.Updated), cmp.Compare(a.agent, b.agent)) })
	return all, nil
}

// Refs names the stored sessions, the most recently used first.
func (e *Engine) Refs(ctx context.Context) ([]Ref, error) {
	all, err := e.list(ctx)
	refs := make([]Ref, len(all))
	for i, s := range all {
		refs[i] = s.ref()
	}
	return refs, err
}

// Resolve returns the session with a given id or key, or else the only one
// whose id or key begins so. A key, which may go without its "agent:<id>:",
// stands for the newest session that has had it. The empty name stands for the
// newest of all.
func (e *Engine) Resolve(ctx context.Context, name string) (Ref, error) {
	refs, err := e.Refs(ctx)
	switch {
	case err != nil:
		return Ref{}, err
	case len(refs) == 0:
		return Ref{}, fmt.Errorf("%w: nothing is stored in %s yet", ErrNoSession, e.cfg.StateDir)
	case name == "":
		return refs[0], nil
	}
	for _, fits := range []func(string) bool{
		func(s string) bool { return s == name },
		func(s string) bool { return strings.HasPrefix(s, name) },
	} {
		switch found := matching(refs, fits); len(found) {
		case 0:
		case 1:
			return found[0], nil
		default:
			return Ref{}, fmt.Errorf("%w: %q fits %d, such as %q (id %q) and %q (id %q); give more of the key or id",
				ErrNoSession, name, len(found), found[0].Key, found[0].ID, found[1].Key, found[1].ID)
		}
	}
	return Ref{}, fmt.Errorf(`%w: %q; "compressor sessions" lists them`, ErrNoSession, name)
}

func matching(refs []Ref, fits func(string) bool) (found []Ref) {
	seen := map[Ref]bool{}
	for _, ref := range refs {
		key := Ref{Agent: ref.Agent, Key: ref.Key}
		if fits(ref.ID) || !seen[key] && (fits(ref.Key) || fits(strings.TrimPrefix(ref.Key, "agent:"+ref.Agent+":"))) {
			found = append(found, ref)
		}
		seen[key] = true
	}
	return found
}

// PrivateChats calls take on each of an agent's stored chats in which no guest
// spoke, the oldest first.
func (e *Engine) PrivateChats(ctx context.Context, agent string, take func(*graph.Graph)) error {
	refs, err := e.Refs(ctx)
	if err != nil {
		return err
	}
	if refs = slices.DeleteFunc(refs, func(r Ref) bool { return r.Agent != agent }); len(refs) == 0 {
		return fmt.Errorf("%w: none of agent %q is stored in %s yet; name transcript files", ErrNoSession, agent, e.cfg.StateDir)
	}
	for _, ref := range slices.Backward(refs) {
		if chat.SessionKindOf(ref.Key) != chat.PrivateSession {
			continue
		}
		err := e.agentAt(e.agentDir(ref)).retry(ctx, func(st *stores) error {
			_, g, err := st.graphs.Load(ctx, ref.ID)
			if err == nil && !slices.ContainsFunc(g.Messages, func(m *graph.Message) bool { return m.Origin == chat.Guest }) {
				take(g)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
