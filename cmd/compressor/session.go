package main

import (
	"errors"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"compressor/internal/engine"
	"compressor/internal/settings"
	"compressor/internal/store"
)

// withEngine runs fn on an engine with the settings in force.
func withEngine(cmd *cobra.Command, fn func(*engine.Engine) error) error {
	cfg, err := settings.Load()
	if err != nil {
		return err
	}
	e := engine.New(cfg, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
	return errors.Join(fn(e), e.Close())
}

// withSession runs fn on the session that a name stands for; see [store.Store.Resolve].
func withSession(cmd *cobra.Command, name string, fn func(*engine.Engine, store.Ref) error) error {
	return withEngine(cmd, func(e *engine.Engine) error {
		ref, err := e.Store.Resolve(name)
		if err != nil {
			return err
		}
		return fn(e, ref)
	})
}

// completeSession completes a first argument, or a flag's value, that names a session.
func completeSession(cmd *cobra.Command, args []string, prefix string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	err := withEngine(cmd, func(e *engine.Engine) error {
		refs, err := e.Store.List()
		offered := map[string]bool{"": true}
		for _, ref := range refs {
			for _, name := range []string{ref.Key, strings.TrimPrefix(ref.Key, "agent:"+ref.Agent+":"), ref.ID} {
				if !offered[name] && strings.HasPrefix(name, prefix) {
					names, offered[name] = append(names, name), true
					break
				}
			}
		}
		return err
	})
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// read returns what fn gathers from a session.
func read[T any](cmd *cobra.Command, e *engine.Engine, ref store.Ref, fn func(*engine.Session) T) (value T, err error) {
	err = e.Glance(cmd.Context(), ref, func(s *engine.Session) error {
		value = fn(s)
		return nil
	})
	return value, err
}
