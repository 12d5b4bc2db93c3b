package report

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/packer"
)

var (
	backticks = regexp.MustCompile("`{3,}")
	markup    = regexp.MustCompile("[\\\\`*_<>\\[\\]&~|]")
)

// Markdown writes a session as a document. Each message is fenced, so that
// none can pass for another, or bring markup or a remote image with it.
func (s Style) Markdown(session *engine.Session) string {
	escape := func(text string) string { return markup.ReplaceAllString(cell(text), `\$0`) }
	q := packer.NewQuoter(session.Graph, s.Zone, false)
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n", escape(cmp.Or(session.Key, session.ID)))
	for at, m := range session.Graph.Records(0, len(session.Graph.Messages)) {
		if m.Origin == chat.Noise {
			continue
		}
		fmt.Fprintf(&b, "\n## #%d %s, %s\n", at+1, escape(q.Who(at)), s.Time(m.Time))
		if m.Text != "" {
			b.WriteString(fenced(m.Text))
		}
		for _, call := range m.Calls {
			fmt.Fprintf(&b, "\nCalls %s:\n%s", escape(call.Name), fenced(call.Args))
		}
	}
	return b.String()
}

func fenced(text string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	return "\n" + fence + "\n" + strings.TrimSuffix(Safe(text), "\n") + "\n" + fence + "\n"
}
