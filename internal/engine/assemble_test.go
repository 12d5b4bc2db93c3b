package engine

import "testing"

func TestOnlyOurNoteIsBilledToUs(t *testing.T) {
	const note = "Follow the rules."
	alone, _ := Turn{System: note}.systemTokens()
	all, ours := Turn{System: "Search your memory files.\n\nCite them.\n\n" + note}.systemTokens()
	if all < alone+8 || ours > alone+1 {
		t.Errorf("%d tokens in all and %d ours, want at least %d and at most %d", all, ours, alone+8, alone+1)
	}
}
