package dashboard

import (
	_ "embed"
	"encoding/json"
	"html/template"
	"sync"

	"compressor/internal/report"
	"compressor/internal/text"
	"compressor/packer"
)

var (
	//go:embed page.tmpl
	markup string
	//go:embed page.css
	styles string
)

// A page is what a template is given.
type page struct {
	report.Style
	Name, Nonce string
	Data        any
}

// templates are parsed on first use, which spares the commands that never need them.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"styles":   func() template.CSS { return template.CSS(styles) },
		"comma":    report.Comma,
		"counted":  text.Counted,
		"safe":     report.Safe,
		"dollars":  report.Dollars,
		"money":    report.MoneyOf,
		"unpriced": report.Unpriced,
		"mark":     func(s, search string) []report.Piece { return report.Mark(report.Safe(s), search) },
		"reset":    func() string { return report.ResetNote },
		"lines":    linesOf,
		"plus":     func(a, b int) int { return a + b },
		"json": func(v any) (string, error) {
			data, err := json.Marshal(v)
			return string(data), err
		},
	}).Parse(markup))
})

// A line is one of a pack, as a page shows it.
type line struct {
	report.Line
	Session          string // the id of the one that has its source
	Heading, IsWhole bool
}

// linesOf leaves out the reasons that only repeat the line before.
func linesOf(id string, all []report.Line) []line {
	lines := make([]line, len(all))
	for i, l := range all {
		opens := i == 0 || all[i-1].Section != l.Section
		if !opens && l.Why == all[i-1].Why && l.Parts == nil {
			l.Why = ""
		}
		lines[i] = line{l, id, opens && l.Kind == packer.Frame, l.Section == packer.Tail}
	}
	return lines
}

// A bar places something on a track, in percent of its length.
type bar[T any] struct {
	Of           T
	Start, Width float64
}

// Parts returns the layers, each as its share of the request.
func (s session) Parts() (bars []bar[report.Layer]) {
	total := 0
	for _, l := range s.Layers {
		total += l.Tokens
	}
	for _, l := range s.Layers {
		bars = append(bars, bar[report.Layer]{l, 0, 100 * float64(l.Tokens) / float64(max(total, 1))})
	}
	return bars
}

// Timeline returns the episodes, each as its stretch of the messages. By the
// clock, a session's pauses would leave its episodes no width.
func (s session) Timeline() (bars []bar[report.Episode]) {
	each := 100 / float64(max(s.Messages, 1))
	for _, e := range s.Episodes {
		bars = append(bars, bar[report.Episode]{e, each * float64(e.First-1), max(each*float64(e.Last-e.First+1), 1)})
	}
	return bars
}
