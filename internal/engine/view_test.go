package engine

import (
	"slices"
	"strings"
	"testing"

	"compressor/graph"
	"compressor/internal/chat"
)

func TestAlign(t *testing.T) {
	// A message is its role's letter and its time. A stored one has 10 tokens, and in capitals is noise.
	roles := map[byte]string{'u': "user", 'a': "assistant", 't': "toolResult", 'c': "custom"}
	for name, test := range map[string]struct {
		stored, shown    string
		first, end, lead int
		sizes            []int
		ahead            bool
	}{
		"all":               {"u1 a2", "u1 a2", 0, 2, 0, []int{10, 10}, false},
		"nothing":           {"u1", "", 0, 0, 0, nil, false},
		"a tail":            {"u1 a2 u3 a4", "u3 a4", 2, 4, 0, []int{10, 10}, false},
		"the turn so far":   {"u1 a2 u3 a4", "u1 a2", 0, 2, 0, []int{10, 10}, false},
		"hidden noise":      {"u1 U2 A3 a4", "u1 a4", 0, 4, 0, []int{10, 0, 0, 10}, false},
		"shown noise":       {"u1 A2", "u1 a2", 0, 2, 0, []int{10, 10}, false},
		"merged prompts":    {"u1 u2 a3", "u1 a3", 0, 3, 0, []int{10, 10, 10}, false},
		"one instant":       {"a1 t2 t2", "a1 t2 t2", 0, 3, 0, []int{10, 10, 10}, false},
		"a made-up result":  {"u1 a2", "u1 a2 t9", 0, 2, 0, []int{10, 10 + unknownSize}, false},
		"a placeholder":     {"u1 a2", "u9 a2", 1, 2, unknownSize, []int{10}, false},
		"only a summary":    {"u1 a2", "c9", 2, 2, unknownSize, nil, false},
		"a graph that lags": {"u1", "u1 a2", 0, 1, 0, []int{10 + unknownSize}, true},
	} {
		var (
			stored []graph.Message
			shown  []Shown
		)
		for m := range strings.FieldsSeq(test.stored) {
			c := chat.Message{Role: chat.RoleOf(roles[strings.ToLower(m)[0]]), Time: int64(m[1]), Tokens: 10}
			if m == strings.ToLower(m) {
				c.Origin = chat.Owner
			}
			stored = append(stored, graph.Message{Role: c.Role, Origin: c.Origin, Time: c.Time, Tokens: c.Tokens})
		}
		for m := range strings.FieldsSeq(test.shown) {
			shown = append(shown, Shown{Role: roles[m[0]], Time: int64(m[1])})
		}
		v := align(shown, stored)
		if v.first != test.first || v.end != test.end || v.preamble != test.lead || !slices.Equal(v.sizes, test.sizes) || v.ahead != test.ahead {
			t.Errorf("%s: got %+v, want %+v", name, v, test)
		}
	}
}
