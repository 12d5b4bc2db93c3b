package chat

import (
	"html"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// This file finds other people's words inside a message in the user's role. The
// host marks them at the start of a line:
//
//	[Forwarded from Ann at 2026-03-02T09:00:00.000Z]      all that follows
//	[Image], [Video]                                      what follows "Description:"
//	[Audio]                                               what follows "Transcript:" is the sender's own
//	[Audio transcript (machine-generated, untrusted)]:    the sender's own, as a JSON string
//	<file name="a.txt" mime="text/plain">                 up to </file>
//	<<<EXTERNAL_UNTRUSTED_CONTENT id="1f">>>              up to the matching end
//	[Reply chain - nearest first], [Replying to ...]      what a reply quotes
//	> a line                                              the same, by custom
//
// Nothing marks the end of a forward or a description. All that follows one stays
// relayed, so that no text inside it can pass itself off as the sender's.

const (
	spokenPrefix   = "[Audio transcript (machine-generated, untrusted)]: "
	externalStart  = "<<<EXTERNAL_UNTRUSTED_CONTENT"
	externalEnd    = "<<<END_EXTERNAL_UNTRUSTED_CONTENT"
	externalNotice = "SECURITY NOTICE: The following content is from an EXTERNAL, UNTRUSTED source"
	userText       = "User text:"
	viaVoice       = "voice note"
	viaQuote       = "quoted"
)

var (
	forwardHeading = regexp.MustCompile(`^\[Forwarded from (.+?)(?: at \d{4}-[^\] ]+)?\]$`)
	mediaHeading   = regexp.MustCompile(`^\[(Image|Video|Audio)(?: \d+/\d+)?\]$`)
	fileHeading    = regexp.MustCompile(`^<file name="([^"]*)"[^>]*>`)
	// telegramReply is how the host puts a quotation before a reply, which follows on the same line.
	telegramReply = regexp.MustCompile(`^Current message:\n\[Replying to: (".*")\](?:\n#\w+:)? ?`)
)

// A splitter walks through a message line by line.
type splitter struct {
	done []Passage
	rest string // the text that is still to be read

	origin Origin // of the open passage
	via    string
	start  string // the text from the open passage's start on

	media  string // "Image", "Video" or "Audio", between such a heading and its label
	fenced bool   // inside a block of code, where ">" is a prompt
}

// splitRelayed cuts a message into the sender's words and those that it passes on.
func splitRelayed(text string, sender Origin) []Passage {
	s := splitter{rest: text, start: text, origin: sender}
	for after := text; s.rest != ""; {
		if len(s.rest) <= len(after) { // else a marker ended inside the line, whose end we know
			_, after, _ = strings.Cut(s.rest, "\n")
		}
		if line := s.rest[:len(s.rest)-len(after)]; !s.readMarker(strings.TrimSpace(line), after) {
			s.rest = after
		}
	}
	s.skipTo("")
	return s.done
}

// readMarker acts on the marker that the line starts with, and reports whether there is one.
func (s *splitter) readMarker(line, after string) bool {
	switch {
	case line == "":
		return false
	case line[0] == '[':
		return s.readHeading(line, after)
	case strings.HasPrefix(line, "```"):
		s.fenced = s.fenced != (strings.Count(line, "```") == 1)
		return false
	case isQuote(line) && s.origin.Person() && !s.fenced:
		s.readQuote()
	case line == userText && (s.media != "" || len(s.done) == 0 && s.rest == s.start && strings.Contains(after, "]\n")):
		s.skipTo(after)
	case line == "Transcript:" && s.media == "Audio":
		s.skipTo(after)
		s.via, s.media = s.voiceVia(), ""
	case line == "Description:" && s.media != "":
		s.skipTo(after)
		s.origin, s.via, s.media = Relayed, strings.ToLower(s.media)+" description", ""
	case strings.HasPrefix(line, "<file ") && fileHeading.MatchString(line):
		heading := fileHeading.FindStringSubmatch(line)
		_, body, _ := strings.Cut(s.rest, heading[0])
		body, after, _ = strings.Cut(body, "</file>")
		if _, inside, ok := strings.Cut(body, externalStart); ok {
			body, _ = cutExternal(inside)
		}
		s.insert(Passage{body, Relayed, "attachment " + html.UnescapeString(heading[1])}, after)
	case strings.HasPrefix(line, externalStart), strings.HasPrefix(line, externalNotice):
		_, inside, ok := strings.Cut(s.rest, externalStart)
		if !ok {
			inside = "\n" + after
		}
		body, after := cutExternal(inside)
		s.insert(Passage{body, Relayed, "external content"}, after)
	case line == "Current message:" && telegramReply.MatchString(s.rest):
		match := telegramReply.FindStringSubmatch(s.rest)
		s.insert(Passage{textOf(gjson.Parse(match[1])), Relayed, viaQuote}, s.rest[len(match[0]):])
	default:
		return false
	}
	return true
}

// readHeading is readMarker for the markers in square brackets.
func (s *splitter) readHeading(line, after string) bool {
	if forward := forwardHeading.FindStringSubmatch(line); forward != nil {
		s.skipTo(after)
		s.origin, s.via = Relayed, "forwarded from "+forward[1]
	} else if media := mediaHeading.FindStringSubmatch(line); media != nil && startsWithAny(after, []string{userText, "Description:", "Transcript:"}) {
		s.skipTo(after)
		s.media = media[1]
	} else if quoted, ok := strings.CutPrefix(line, spokenPrefix); ok && strings.HasPrefix(quoted, `"`) {
		words := gjson.Parse(quoted)
		_, after, _ = strings.Cut(s.rest, words.Raw)
		s.insert(Passage{textOf(words), s.origin, s.voiceVia()}, after)
	} else if line == "[Reply chain - nearest first]" {
		body, after, _ := strings.Cut(after, "\n[/Reply chain]")
		s.insert(Passage{body, Relayed, viaQuote}, after)
	} else {
		return false
	}
	return true
}

// voiceVia labels a transcript. A voice note that was forwarded keeps that label.
func (s *splitter) voiceVia() string {
	if strings.HasPrefix(s.via, "forwarded") {
		return s.via
	}
	return viaVoice
}

func isQuote(line string) bool { return line == ">" || strings.HasPrefix(line, "> ") }

// readQuote takes the run of quoted lines that comes next.
func (s *splitter) readQuote() {
	var lines []string
	after := s.rest
	for line := range strings.Lines(s.rest) {
		trimmed := strings.TrimSpace(line)
		if !isQuote(trimmed) {
			break
		}
		lines, after = append(lines, strings.TrimPrefix(trimmed[1:], " ")), after[len(line):]
	}
	s.insert(Passage{strings.Join(lines, "\n"), Relayed, viaQuote}, after)
}

// cutExternal takes the text after externalStart, and returns the content with its
// sender and subject, and what follows the block. The host defuses any marker inside it.
func cutExternal(inside string) (content, after string) {
	_, inside, _ = strings.Cut(inside, "\n")
	inside, after, _ = strings.Cut(inside, externalEnd)
	_, after, _ = strings.Cut(after, ">>>")
	if strings.HasPrefix(inside, "Source: ") {
		_, inside, _ = strings.Cut(inside, "\n")
		inside = strings.Replace(inside, "---\n", "", 1)
	}
	return inside, after
}

// skipTo ends the open passage before the present line, and opens another like it at after.
func (s *splitter) skipTo(after string) {
	s.add(Passage{s.start[:len(s.start)-len(s.rest)], s.origin, s.via})
	s.start, s.rest = after, after
}

// insert adds a passage that stands between the present line and after.
func (s *splitter) insert(p Passage, after string) {
	s.skipTo(after)
	s.add(p)
}

func (s *splitter) add(p Passage) {
	if p.Text, p.Via = strings.TrimSpace(p.Text), firstLine(p.Via); p.Text != "" {
		s.done = append(s.done, p)
	}
}
