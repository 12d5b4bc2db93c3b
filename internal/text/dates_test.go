package text

import (
	"strings"
	"testing"
	"time"
)

func TestDates(t *testing.T) {
	now := time.Date(2024, 4, 10, 9, 0, 0, 0, time.UTC)
	for want, texts := range map[string][]string{
		"230508-230509": {"2023-05-08", "on 8 May 2023", "May 8th", "2023年5月8日", "8 de mayo", "am 8. Mai", "5월 8일"},
		"240401-240408": {"last week", "上周", "先週", "지난주", "la semana pasada"},
		"240409-240410": {"yesterday", "last Tuesday", "last night", "letzte Nacht", "la noche pasada", "昨夜", "어젯밤"},
		"240410-240411": {"this morning", "tonight", "esta mañana", "今朝"},
		"240408-240409": {"the day before yesterday", "vorgestern"},
		"240406-240408": {"last weekend", "over the weekend", "el fin de semana pasado", "letztes Wochenende", "上周末", "先週末", "지난 주말"},
		"240330-240401": {"two weekends ago"},
		"240301-240401": {"in March"},
		"240301-240411": {"since March", "desde marzo", "seit März", "3月以来", "3월부터"},
		"240401-240411": {"since last week"},
		"240317-240324": {"three weeks ago", "vor drei Wochen", "3週間前"},
		"230601-230901": {"last summer", "去年夏天"},
		"230601-230608": {"first week of June"},
		"220101-230101": {"in 2022"},
		"":              {"this may fail", "v1.2.2023 on port 2022", "in 2000 ms", "2023-02-30", "next weekend", "good night", "before"},
	} {
		for _, text := range texts {
			var ranges []string
			for _, r := range Dates(text, now) {
				ranges = append(ranges, r.From.Format("060102-")+r.To.Format("060102"))
			}
			if got := strings.Join(ranges, " "); got != want {
				t.Errorf("Dates(%q) = %q, want %q", text, got, want)
			}
		}
	}
}

func TestEachRuleMatchesItsExample(t *testing.T) {
	for i, rule := range dateRules {
		var classes pattern
		for _, word := range dateWords(rule.example) {
			classes += word.class
		}
		if groups := dateGrammar.FindStringSubmatch(string(classes)); groups == nil || groups[i+1] == "" {
			t.Errorf("%q is not matched by its own rule", rule.example)
		}
	}
}

func TestInstant(t *testing.T) {
	now := time.Date(2024, 4, 10, 9, 0, 0, 0, time.FixedZone("", 2*60*60))
	for want, texts := range map[string][]string{
		"04-10 07:00":             {"2h", "120m", "2 hours ago", " Two  Hours ago ", "2024-04-10 07:00", "2024-04-10T05:00:00Z", "2024-04-10 06:00 +0100"},
		"04-10 07:30":             {"90m", "1h30m", "1.5h", "90 minutes ago", "90 min"},
		"04-10 08:00":             {"an hour ago"},
		"04-10 09:00":             {"now"},
		"04-07 09:00":             {"3d", "3d ago"},
		"03-27 09:00":             {"2w"},
		"04-07 00:00 04-08 00:00": {"3 days ago", "2024-04-07", "7.4.2024", "last Sunday", "on April 7th.", "2024年4月7日"},
		"03-01 00:00 04-01 00:00": {"March", "last month"},
		"04-09 00:00 04-11 00:00": {"since yesterday"},
		"": {
			"", "0", "5", "-2h", "2x", "99999999w", "soon", "next Monday", "in 2 hours", "2024-02-30", "2024-04-10T25:00", "2024-04-10 noon",
			"yesterday 14:30", "not yesterday", "Monday Tuesday", "last night at ten", "2024-04-00",
		},
	} {
		for _, text := range texts {
			got := ""
			if p, ok := Instant(text, now); ok {
				if got = p.From.Format("01-02 15:04"); !p.To.Equal(p.From) {
					got += p.To.Format(" 01-02 15:04")
				}
			}
			if got != want {
				t.Errorf("Instant(%q) = %q, want %q", text, got, want)
			}
		}
	}
}

func BenchmarkDates(b *testing.B) {
	for b.Loop() {
		Dates("Please fix the failing test in the session store and run the linter.", time.Time{})
	}
}

func TestWithoutRelativeDates(t *testing.T) {
	now := time.Date(2026, 3, 18, 9, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"What broke last week?": "What broke ?",
		"the party on 2 March":  "the party on 2 March",
		"我昨天说了什么":               "我 说了什么",
	} {
		if got := WithoutRelativeDates(text, now); got != want {
			t.Errorf("WithoutRelativeDates(%q) = %q, want %q", text, got, want)
		}
	}
}
