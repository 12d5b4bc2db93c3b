package packer

import (
	"slices"
	"testing"
)

// forgetful returns a session whose checkpoint is too small to show its start.
func forgetful(start func(*script)) *script {
	s := newScript()
	s.WorkingSetTokens, s.HotSetMaxChars, s.KeepRecentTokens = 0, 0, 0
	start(s)
	s.chatter(80)
	s.compact()
	return s
}

func TestABlockAnswersThePromptOnce(t *testing.T) {
	s := forgetful(func(s *script) { s.exchange("My locker code is in the blue notebook.", "Good to know.") })
	for _, prompt := range []string{"thanks", "go on", "", "Write a sonnet about volcanoes."} {
		if block := s.block(prompt); block != "" {
			t.Errorf("%q got a block:\n%s", prompt, block)
		}
	}
	const prompt = "Where is my locker code?"
	first := s.block(prompt)
	wantInOrder(t, first, "[RANKED]\n", "2026-03-02\n", "> #1 user: My locker code is in the blue notebook.\n", "[END]")
	if again := s.block(prompt); again != first || len(s.epoch.Blocks) != 1 {
		t.Errorf("the same turn got %d blocks, the last:\n%s", len(s.epoch.Blocks), again)
	}

	s.exchange(prompt, "In the notebook.")
	wantNone(t, s.block("Remind me of the locker code."), "blue notebook")
	if s.epoch.Blocks[0].Text() != first {
		t.Error("the earlier block did not stay")
	}
}

func TestAWithdrawnValueComesWithItsCorrection(t *testing.T) {
	s := forgetful(func(s *script) {
		s.exchange("The pool size is 200.", "Set.")
		s.exchange("Undo that, back to 20.", "Reverted.")
	})
	wantInOrder(t, s.block("What is the pool size?"), "pool size is 200", "back to 20")
}

func TestReturningToOlderWorkBringsItsFiles(t *testing.T) {
	for _, prompt := range []string{"Back to the invoice rounding.", "Open money.go again."} {
		s := forgetful(func(s *script) {
			s.user("Fix the invoice rounding.")
			s.call("read", args{"path": "billing/money.go"}, "func round(c int) int {\n\treturn c / 100\n}")
			s.call("edit", args{"path": "billing/money.go", "oldText": "c / 100", "newText": "(c + 50) / 100"}, "Edited.")
			s.answer("Fixed.")
		})
		s.epoch.Lines = slices.DeleteFunc(s.epoch.Lines, func(l Line) bool { return l.Kind == Path }) // as if newer files had its place
		block := s.block(prompt)
		wantInOrder(t, block, "* Path: billing/money.go read, edited", "|\treturn (c + 50) / 100")
		wantNone(t, block, "return c / 100")
	}
}

func TestRecallMeetsEveryCondition(t *testing.T) {
	s := newScript()
	s.exchange("The ticket is OPS-4417.", "Noted.")
	first := s.now
	s.now = s.now.AddDate(0, 0, 5)
	s.user("Close the ticket.")
	s.call("write", args{"path": "notes/log.md", "content": "closed under ref ZX-9"}, "Written.")
	s.answer("Closed.")
	for _, test := range []struct {
		search     Search
		want, lack string
	}{
		{Search{Exact: "ops-4417"}, "OPS-4417", "Close"},
		{Search{Exact: "zx-9"}, "ref ZX-9", "OPS"},
		{Search{Query: "ticket", To: first}, "OPS-4417", "Close"},
		{Search{Query: "ticket", From: first}, "Close the ticket", "OPS"},
		{Search{File: "log.md"}, "* Path: notes/log.md written", "OPS"},
	} {
		test.search.Now, test.search.Budget = s.now, 1000
		got := Print(s.Search(test.search))
		wantInOrder(t, got, test.want)
		wantNone(t, got, test.lack)
	}
}
