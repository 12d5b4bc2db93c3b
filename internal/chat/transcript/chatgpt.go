package transcript

// This file reads conversations.json of a ChatGPT data export. Each conversation
// is a tree of edits and regenerated answers, in which "current_node" ends the
// branch that the user kept.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

func isChatGPT(record gjson.Result) bool { return record.Get("mapping").IsObject() }

// readChatGPT joins the conversations into one history, the oldest first.
func readChatGPT(conversations []gjson.Result) ([]*draft, error) {
	slices.SortStableFunc(conversations, func(a, b gjson.Result) int {
		return cmp.Compare(a.Get("create_time").Num, b.Get("create_time").Num)
	})
	var drafts []*draft
	for _, conversation := range conversations {
		branch, err := readConversation(conversation)
		if err != nil {
			return nil, fmt.Errorf("the ChatGPT conversation %.60q: %w", conversation.Get("title").Str, err)
		}
		drafts = append(drafts, branch...)
	}
	return drafts, nil
}

func readConversation(conversation gjson.Result) ([]*draft, error) {
	nodes, id := conversation.Get("mapping").Map(), conversation.Get("current_node").Str
	if len(nodes) > 0 && !nodes[id].Exists() {
		return nil, fmt.Errorf("its current_node %.40q is not among its messages", id)
	}
	var branch []gjson.Result
	for node := nodes[id]; node.Exists(); node = nodes[id] {
		delete(nodes, id) // A damaged file may have a cycle.
		branch, id = append(branch, node.Get("message")), node.Get("parent").Str
	}

	var drafts []*draft
	var call string // the latest, which the next tool message answers
	for _, m := range slices.Backward(branch) {
		content := first(m, "content.parts", "content.text", "content.result")
		if !content.Exists() || content.Raw == `[""]` || m.Get("metadata.is_visually_hidden_from_conversation").Bool() {
			continue // the root, hidden context, or thinking
		}
		role, err := roleOf(m.Get("author.role").Str)
		if err != nil {
			return nil, err
		}
		d := newDraft(role)
		switch tool := m.Get("recipient").Str; {
		case role == toolResult:
			d = newResult(call, m.Get("author.name").Str, false, blocks(content)...)
		case role == assistant && tool != "" && tool != "all":
			call = m.Get("id").Str
			d.call(call, tool, first(m, "content.text", "content.parts.0").String())
		default:
			d.content = blocks(content)
		}
		if d.fields["timestamp"], err = timeOf(m); err != nil {
			return nil, err
		}
		drafts = append(drafts, d)
	}
	return drafts, nil
}
