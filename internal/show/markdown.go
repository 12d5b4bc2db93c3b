package show

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"compressor/graph"
	"compressor/internal/backup"
	"compressor/internal/chat"
	"compressor/packer"
)

var (
	backticks = regexp.MustCompile("`{3,}")
	markup    = regexp.MustCompile("[\\\\`*_<>\\[\\]&~|]")
)

// Markdown writes a session as a document. Each message is fenced, so that
// none can pass for another, or bring markup or a remote image with it.
func (s Style) Markdown(session *backup.Session) string {
	escape := func(text string) string { return markup.ReplaceAllString(cell(text), `\$0`) }
	q := packer.Quoter{Graph: graph.New()}
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n", escape(cmp.Or(session.Head.Key, session.Head.ID)))
	for at, m := range session.Messages {
		if q.Graph.Append(&m); m.Origin == chat.Noise {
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
