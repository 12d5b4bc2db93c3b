package packer

import (
	"strings"
	"testing"
)

func TestEachChangedValueOfAMessageHasItsCorrection(t *testing.T) {
	s := newScript()
	s.exchange("The pool size is 200. The port is 80.", "Set.")
	s.chatter(5)
	s.exchange(strings.Repeat("Here is some background. ", 30)+"The pool size is now 50. The port is now 90.", "Set.")
	s.chatter(30)
	wantInOrder(t, s.compact(), "pool size is 200", "* Later: The pool size is now 50.", "* Later: The port is now 90.")
}

func TestANoteInDoubtHasItsCorrection(t *testing.T) {
	s := newScript()
	s.Settings.WorkingSetTokens = 8000
	s.chatter(50)
	s.exchange("The pool size is 200. The port is 80. We decided to use Redis.", "Set.")
	s.exchange("Undo that, back to 20.", "Reverted.")
	s.chatter(400)
	checkpoint := s.compact()
	wantInOrder(t, checkpoint, hotHeading, "use Redis", typedHeading, "* Fact: The pool size is 200.", "* Later: Undo that, back to 20.")
	if n := strings.Count(checkpoint, "is 200"); n != 1 {
		t.Errorf("the old value is there %d times in:\n%s", n, checkpoint)
	}
}

func TestARuleInDoubtHasItsCorrection(t *testing.T) {
	s := newScript()
	s.Settings.WorkingSetTokens = 200
	s.exchange("Never push to main.", "Noted.")
	s.exchange("Undo that.", "Undone.")
	s.exchange("Always wrap lines at 80 columns.", "Noted.")
	s.exchange("Actually, make it 100.", "Noted.")
	s.chatter(40)
	rules, _, _ := strings.Cut(s.compact(), hotHeading)
	wantInOrder(t, rules, "Never push to main.", "80 columns", "* Later: Actually, make it 100.")
	wantNone(t, rules, "Undo that.")
}

func TestRecentWordsHaveTheirCorrection(t *testing.T) {
	s := newScript()
	s.Settings.KeepRecentTokens, s.Settings.WorkingSetTokens, s.Settings.HotSetMaxChars = 0, 1000, 0
	s.exchange("The pool size is 200.", "Set.")
	s.exchange(strings.Repeat("Here is some background. ", 400)+"The pool size is now 50.", "Set.")
	s.exchange("Thanks.", "Welcome.")
	wantInOrder(t, s.compact(), recentHeading, "pool size is 200", "* Later: The pool size is now 50.")
}

func TestARepeatIsQuotedOnlyIfItIsNews(t *testing.T) {
	const said = "The pool size is 200."
	s := forgetful(func(s *script) {
		s.chatter(1)
		s.exchange(said+" The port is 80.", "Set.")
		s.exchange(said, "Set.")
		s.exchange(said, "Set.")
	})
	if block := s.block("Which port goes with that pool?"); strings.Count(block, said) != 1 {
		t.Errorf("want the size once in:\n%s", block)
	}

	s = forgetful(func(s *script) {
		s.chatter(1)
		s.exchange(said+" The port is 80.", "Set.")
		s.exchange("Undo that, back to 20.", "Reverted.")
		s.exchange(said, "Set.")
	})
	wantInOrder(t, s.block("Which port is it?"), said, "back to 20", said)
}
