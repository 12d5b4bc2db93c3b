package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// active walks back from the last record to the start or the last reset. A
// record that names no known parent follows the one before it.
func active(records []gjson.Result) []gjson.Result {
	// A subagent's records are left out, unless the file is the subagent's own.
	isSubagents := func(r gjson.Result) bool { return r.Get("isSidechain").Bool() }
	if main := slices.DeleteFunc(slices.Clone(records), isSubagents); slices.ContainsFunc(main, holdsMessage) {
		records = main
	}
	index, parents, leaf := map[string]int{}, make([]int, len(records)), len(records)-1
	for i, r := range records {
		id, parent := r.Get("id"), r.Get("parentId")
		if uuid := r.Get("uuid"); uuid.Exists() { // Claude Code, whose bookkeeping can hang off any branch
			if id, parent = uuid, r.Get("parentUuid"); r.Get("message").Exists() {
				leaf = i
			}
			if parent.Str == "" && r.Get("subtype").Str == "compact_boundary" {
				parent = r.Get("logicalParentUuid")
			}
		} else if r.Get("type").Str == "leaf" {
			parent = r.Get("targetId")
		} else if holdsMessage(r) {
			leaf = len(records) - 1
		}
		parents[i] = i - 1
		if at, ok := index[parent.Str]; ok && parent.Str != "" {
			parents[i] = at
		} else if parent.Raw == "null" && !r.Get("uuid").Exists() {
			parents[i] = -1
		}
		index[id.Str] = i
	}
	kept := make([]bool, len(records))
	keepBranch := func(leaf int) (answered bool) {
		for i := leaf; i >= 0 && records[i].Get("type").Str != "reset"; i = parents[i] {
			kept[i] = true
			answered = answered || i != leaf && roleIn(records[i]).Str == assistant
		}
		return answered
	}
	// Claude Code may hang its last records off the root. They then end the
	// conversation before them, rather than replace it.
	if !keepBranch(leaf) && leaf >= 0 && records[leaf].Get("uuid").Exists() {
		keepBranch(strandedLeaf(records[:leaf], kept))
	}
	var branch []gjson.Result
	for i, r := range records {
		if kept[i] = kept[i] || parents[i] >= 0 && kept[parents[i]] && completes(r, records[parents[i]]); kept[i] {
			branch = append(branch, r)
		}
	}
	return branch
}

// strandedLeaf returns the last message that is not kept, if an answer is among those, or else -1.
func strandedLeaf(records []gjson.Result, kept []bool) int {
	leaf := -1
	for i, r := range slices.Backward(records) {
		if kept[i] || !holdsMessage(r) {
			continue
		}
		if leaf = max(leaf, i); roleIn(r).Str == assistant {
			return leaf
		}
	}
	return -1
}

// completes reports whether a record of Claude Code's belongs with its parent
// on any branch. Parallel calls fork the chain, which goes on from one result only.
func completes(r, parent gjson.Result) bool {
	answer := r.Get("message.id").Str
	return r.Get("uuid").Exists() &&
		(answer != "" && answer == parent.Get("message.id").Str || r.Get(`message.content.#(type=="tool_result")`).Exists())
}

// whyEmpty names the cause for records that gave no message.
func whyEmpty(records []gjson.Result) error {
	if slices.ContainsFunc(records, holdsMessage) {
		return errors.New("no messages found: all are from before the last reset, or on another branch")
	}
	const most = 5
	kinds := map[string]bool{}
	for _, r := range records {
		kinds[fmt.Sprintf("%.40q", cmp.Or(r.Get("type").Str, "untyped"))] = true
	}
	names := slices.Sorted(maps.Keys(kinds))
	return fmt.Errorf("no messages found: none of its %d records (%s) has a role and a content", len(records), strings.Join(names[:min(len(names), most)], ", "))
}
