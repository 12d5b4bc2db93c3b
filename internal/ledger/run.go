package ledger

// A Run is one of the host's own runs on a session's history, such as a skill
// review. It is sent the session's view, under a system prompt of its own.
type Run struct {
	At       int    // the number of messages before it
	Time     int64  // Unix ms
	Kind     string // "skill review" or "other"
	Tokens   int    // of the history in each of its requests
	Requests int
}
