package store

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// ErrNoSession reports a name that fits no stored session, or several.
var ErrNoSession = errors.New("cannot find the session")

// Resolve returns the session with a given id or key, or else the only one
// whose id or key begins so. A key, which may go without its "agent:<id>:",
// stands for the newest session that has had it. The empty name stands for the
// newest of all.
func (st *Store) Resolve(name string) (Ref, error) {
	all, err := st.List()
	switch {
	case err != nil && len(all) == 0:
		return Ref{}, err
	case len(all) == 0:
		return Ref{}, fmt.Errorf("%w: nothing is stored in %s yet", ErrNoSession, st.dir)
	case name == "":
		return all[0].Ref, nil
	}
	for _, fits := range []func(string) bool{
		func(s string) bool { return s == name },
		func(s string) bool { return strings.HasPrefix(s, name) },
	} {
		switch found := matching(all, fits); len(found) {
		case 0:
		case 1:
			return found[0].Ref, nil
		default:
			return Ref{}, fmt.Errorf("%w: %q fits %d, such as %q (id %q) and %q (id %q); give more of the key or id",
				ErrNoSession, name, len(found), found[0].Key, found[0].ID, found[1].Key, found[1].ID)
		}
	}
	return Ref{}, cmp.Or(err, fmt.Errorf(`%w: %q; "openclaw compressor sessions" lists them`, ErrNoSession, name))
}

func matching(all []Listing, fits func(string) bool) (found []Listing) {
	seen := map[Ref]bool{}
	for _, ref := range all {
		key := Ref{Agent: ref.Agent, Key: ref.Key}
		if fits(ref.ID) || !seen[key] && (fits(ref.Key) || fits(strings.TrimPrefix(ref.Key, "agent:"+ref.Agent+":"))) {
			found = append(found, ref)
		}
		seen[key] = true
	}
	return found
}
