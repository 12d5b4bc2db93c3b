package text

import (
	"slices"
	"testing"
)

func TestQueryMatchesText(t *testing.T) {
	for query, text := range map[string]string{
		"cafe": "Cafés", "session": "refreshSession", "http reply": "parseHTTPReply_v2", "auth": "src/auth.ts",
		"数据": "数据库", "redis": "用Redis缓存", "buy": "she bought it", "strasse": "Straße", "서울": "서울에서",
	} {
		want, got := Terms(query), Terms(text)
		if len(want) == 0 || slices.ContainsFunc(want, func(term Term) bool { return !slices.Contains(got, term) }) {
			t.Errorf("Terms(%q) = %v, want it to hold %v", text, got, want)
		}
	}
	if got := Terms("What is the"); len(got) != 0 {
		t.Errorf("function words gave %v, want nothing", got)
	}
}

func BenchmarkAppend(b *testing.B) {
	var dst []Term
	for b.Loop() {
		dst = AppendTerms(dst[:0], "Move refreshSession to src/auth.ts and keep the tokens in Redis.")
	}
}
