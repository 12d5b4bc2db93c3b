package chat

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// MaxMessageBytes is the size of the largest message whose text is kept.
const MaxMessageBytes = 16 << 20

// ParseOrPlaceholder is [Parse] for a message that must never block its session.
// One that is too large, too deep or no JSON becomes noise that keeps its place,
// its size and its calls.
func ParseOrPlaceholder(id, source string) Message {
	if len(source) <= MaxMessageBytes {
		if m, err := Parse(id, source); err == nil {
			return m
		}
	}
	get := func(path string) gjson.Result { return gjson.Get(source, path) }
	m := Message{
		ID: id, Role: RoleOf(get("role").Str), Time: get("timestamp").Int(), CallID: strings.Clone(get("toolCallId").Str),
		Tokens: Framing + len(source), // no text has more tokens than bytes
		Text:   fmt.Sprintf("(not kept: %d bytes that are too many, too deeply nested or not JSON)", len(source)),
	}
	for _, id := range get(`content.#(type=="toolCall")#.id`).Array() {
		m.Calls = append(m.Calls, Call{ID: strings.Clone(id.Str), Args: "{}"})
	}
	return m
}
