package transcript

// This file reads the fields that every format spells in its own way.

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// The host's roles.
const (
	user       = "user"
	assistant  = "assistant"
	system     = "system"
	toolResult = "toolResult"
)

// speakers gives the role of each name that labels a turn, in lower case.
var speakers = map[string]string{
	"user": user, "human": user, "you": user, "me": user,
	"assistant": assistant, "ai": assistant, "model": assistant, "bot": assistant, "agent": assistant,
	"claude": assistant, "chatgpt": assistant, "gpt": assistant, "gemini": assistant, "copilot": assistant, "codex": assistant,
	"system": system,
}

// otherRoles are those that only JSON has, in lower case.
var otherRoles = map[string]string{
	"developer": system, "tool": toolResult, "function": toolResult, "toolresult": toolResult, "tool_result": toolResult,
	"bashexecution": "bashExecution", "custom": "custom", "hookmessage": "custom",
	"compactionsummary": "compactionSummary", "branchsummary": "branchSummary",
}

func roleOf(name string) (string, error) {
	key := strings.ToLower(strings.TrimSpace(name))
	if role := cmp.Or(speakers[key], otherRoles[key]); role != "" {
		return role, nil
	}
	return "", fmt.Errorf("the role %.40q is unknown; use user, assistant, system or tool", name)
}

// first returns the first of the named members that an object has and that is not null.
func first(object gjson.Result, names ...string) gjson.Result {
	for _, name := range names {
		if v := object.Get(name); v.Type != gjson.Null {
			return v
		}
	}
	return gjson.Result{}
}

// timeOf returns the time of a record or a message in Unix milliseconds, or 0 if it has none.
func timeOf(object gjson.Result) (int64, error) {
	s := first(object, "timestamp", "time", "created_at", "createdAt", "create_time").String()
	if strings.TrimSpace(s) == "" {
		return 0, nil
	}
	return parseTime(s)
}

// parseTime reads a Unix time in any unit, or ISO 8601. A time without a zone is local.
func parseTime(s string) (int64, error) {
	s = strings.TrimSpace(s)
	if n, err := strconv.ParseFloat(s, 64); err == nil && n >= 0 && n < 1e20 {
		// From 1973 to the year 5138, the size of a time tells its unit.
		const leastMilliseconds = 1e11
		if n < leastMilliseconds {
			n *= 1000
		}
		for n >= 1000*leastMilliseconds {
			n /= 1000
		}
		return int64(math.Round(n)), nil
	}
	iso := strings.NewReplacer(" UTC", "Z", " ", "").Replace(strings.ToUpper(strings.Replace(s, " ", "T", 1)))
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, zone := range []string{"Z07:00", "", "Z0700", "Z07"} {
			if t, err := time.ParseInLocation(time.DateOnly+clock+zone, iso, time.Local); err == nil {
				return t.UnixMilli(), nil
			}
		}
	}
	return 0, fmt.Errorf("the time %.40q cannot be read; write it as 2026-03-02T09:00:00Z, or as a Unix time", s)
}
