package worth

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// No text in this file is a line of the training text.

func TestWhatLastsOutranksWhatPasses(t *testing.T) {
	tests := []struct {
		name             string
		score            func(string) Score
		lasting, passing []string
	}{
		{
			name:  "person",
			score: OfPerson,
			lasting: []string{
				"my lad is allergic to sesame btw",
				"dont ever touch the release branch",
				"I dislike long drives and prefer to holiday near home.",
				"we decided to keep the flat",
				"still need to pay the roofer",
				"ab jetzt immer auf deutsch antworten",
				"我对芒果过敏",
			},
			passing: []string{
				"haha ok thanks",
				"what is the tallest tree in the world?",
				"Write a poem about a lighthouse.",
				"wie spät ist es?",
				"哈哈谢谢",
			},
		},
		{
			name:  "assistant",
			score: OfAssistant,
			lasting: []string{
				"The upload fails because the proxy drops bodies over 1 MB.",
				"I recommend the second option, since it needs no downtime.",
				"I haven't tested the rollback yet.",
			},
			passing: []string{"Let me open the other file.", "Great, thanks!", "Now let me rerun the build."},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			for _, text := range tt.lasting {
				if keep := tt.score(text).Keep; keep < 0.6 {
					t.Errorf("Keep of %q = %.2f, want at least 0.6", text, keep)
				}
			}
			for _, text := range tt.passing {
				if keep := tt.score(text).Keep; keep > 0.4 {
					t.Errorf("Keep of %q = %.2f, want at most 0.4", text, keep)
				}
			}
		})
	}
}

func TestPlainStatementsAreLabelled(t *testing.T) {
	for text, want := range map[string]Kind{
		"from now on always run the tests before you push":       Rule,
		"Never use my work address for anything, ever.":          Rule,
		"from now on always send the digest at 7:30, every time": Rule,
		"ok lets go with the second option":                      Decision,
		"remind me to call the bank tomorrow":                    OpenItem,
	} {
		if got := OfPerson(text); got.Label != want {
			t.Errorf("OfPerson(%q) = %+v, want label %d", text, got, want)
		}
	}
}

func TestLookalikesAreNotLabelled(t *testing.T) {
	for _, text := range []string{
		// Questions.
		"from now on should i always use the staging key?",
		"do we always have to squash",
		"shall we go with the second option",
		// Requests for now.
		"dont change any files yet",
		"no pushing for now",
		"just for today always reply in italian",
		"dont book anything until i call you",
		// Someone else's words.
		"the childminder sent this: Never give him juice. Always use the blue cup.",
		`landlord wrote "from now on always pay by the 1st"`,
		"> From now on, always send the invoices to this address",
		"my uncle says never buy a house near a river",
		"she told me to always lock the back door",
		// Faults and idioms.
		"it always fails on the first try",
		"the email never arrives",
		"never mind then, all good",
		// Too long to be sure of.
		strings.Repeat("always run the tests before you push. ", 10),
	} {
		if got := OfPerson(text); got.Label != None {
			t.Errorf("OfPerson(%q) = %+v, want no label", text, got)
		}
	}
}

func TestBanTellsProhibitionsFromOtherRules(t *testing.T) {
	if got := OfPerson("never write to the live database"); got.Ban < 0.6 {
		t.Errorf("a prohibition scored %+v, want a Ban of at least 0.6", got)
	}
	if got := OfPerson("always sort the list by date"); got.Ban > 0.2 || got.Rule < 0.6 {
		t.Errorf("a routine rule scored %+v, want a high Rule and a low Ban", got)
	}
}

func TestUnknownLanguagesAreMiddling(t *testing.T) {
	for _, text := range []string{
		"Älä koskaan varaa minulle aamulentoja",
		"A lányom allergiás a mogyoróra",
		"Usinitumie ujumbe usiku tafadhali",
		"Con gái tôi bị dị ứng với đậu phộng",
		"Jangan pernah menghapus berkas cadangan",
		"Min dotter tål inte jordgubbar",
		"Μην στέλνεις ποτέ μηνύματα το βράδυ",
		"אני לא אוכל בשר",
		"ห้ามลบไฟล์สำรองเด็ดขาด",
	} {
		for _, got := range []Score{OfPerson(text), OfAssistant(text)} {
			if got.Keep < 0.4 || got.Keep > 0.7 || got.Label != None {
				t.Errorf("%q scored %+v, want a Keep near 0.5 and no label", text, got)
			}
		}
	}
}

func TestTypographyDoesNotMatter(t *testing.T) {
	want := OfPerson("dont deploy on fridays\nthanks")
	for _, text := range []string{
		"DON'T deploy on Fridays\nThanks",
		"\uFEFF  don’t   **deploy** on fridays\r\nthanks",
		"ｄｏｎｔ deploy on fridays\nthanks",
	} {
		if got := OfPerson(text); got != want {
			t.Errorf("OfPerson(%q) = %+v, want %+v", text, got, want)
		}
	}
}

func TestAnyTextGetsProbabilities(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{":", `"a`, "字", "\xff", "a b"})).Draw(t, "piece")
		text := strings.Repeat(piece, rapid.SampledFrom([]int{1, 2, 1000}).Draw(t, "times"))
		for _, s := range []Score{OfPerson(text), OfAssistant(text)} {
			if inRange := 0 <= s.Keep && s.Keep <= 1 && 0 <= s.Ban && s.Ban <= s.Rule && s.Rule <= 1; !inRange {
				t.Fatalf("%q scored %+v", text, s)
			}
		}
	})
}

const typicalMessage = "The export still drops the last row, so don't ship it until we've checked the totals."

func TestScoringDoesNotAllocate(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() { OfPerson(typicalMessage); OfAssistant(typicalMessage) }); n != 0 {
		t.Errorf("scoring made %v allocations, want none", n)
	}
}

func BenchmarkOfPerson(b *testing.B) {
	for _, bb := range []struct{ name, text string }{
		{"English", typicalMessage},
		{"Russian", "Экспорт всё ещё теряет последнюю строку, так что пока не выкладывай."},
		{"Japanese", "エクスポートで最後の行がまだ抜けるので、合計を確認するまで出さないでください。"},
	} {
		b.Run(bb.name, func(b *testing.B) {
			b.SetBytes(int64(len(bb.text)))
			for b.Loop() {
				OfPerson(bb.text)
			}
		})
	}
}
