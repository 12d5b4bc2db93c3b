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

func BenchmarkDates(b *testing.B) {
	for b.Loop() {
		Dates("Please fix the failing test in the session store and run the linter.", time.Time{})
	}
}
