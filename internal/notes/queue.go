package notes

import (
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	// atOnce is how many sessions may have a call under way.
	atOnce = 3
	// turnstile is how long a session waits for another's call to end.
	turnstile = 10 * time.Second
	// lease is the time after which a call that never reported is taken for lost.
	lease = Timeout + time.Minute

	attempts     = 6
	firstBackoff = 2 * time.Second
	maxBackoff   = 10 * time.Minute
	// rest is how long a session is left alone after a failure that is not retried.
	rest = time.Hour
)

// Backoff returns how long to wait after a job's nth failure in a row, and
// whether to try again at all.
func Backoff(r Result, n int) (time.Duration, bool) {
	if n >= attempts || r.Status != http.StatusTooManyRequests && r.Status/100 != 5 {
		return 0, false
	}
	return min(max(firstBackoff<<(n-1), r.RetryAfter), maxBackoff), true
}

// A Queue paces the calls that are made in the background. It is safe for concurrent use.
type Queue struct {
	// QuietHours, as "22:00-07:00", is when no call starts. It may be empty.
	QuietHours string

	mu       sync.Mutex
	sessions map[string]place
}

// A place is a session's state in a queue, up to a time.
type place struct {
	state
	until    time.Time
	failures int
}

type state int

const (
	calling state = iota + 1
	backingOff
	resting
)

// Admit reports whether a session's call may start now, which is in the user's
// zone. If not, it returns when to ask again, or 0 to leave that to a later turn.
func (q *Queue) Admit(session string, now time.Time) (wait time.Duration, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	maps.DeleteFunc(q.sessions, func(_ string, p place) bool { return now.Sub(p.until) > rest })
	own, busy := q.sessions[session], 0
	for name, p := range q.sessions {
		if name != session && p.state == calling && now.Before(p.until) {
			busy++
		}
	}
	switch quiet := quietFor(q.QuietHours, now); {
	case own.state == resting && now.Before(own.until):
		return 0, false
	case own.state == backingOff && now.Before(own.until):
		return own.until.Sub(now), false
	case quiet > 0:
		return quiet, false
	case busy >= atOnce:
		return turnstile, false
	}
	q.set(session, place{calling, now.Add(lease), own.failures})
	return 0, true
}

// Done ends a session's call. It has failed if the provider refused it, or if
// its answer was of no use.
func (q *Queue) Done(session string, r Result, failed bool, now time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	failures := q.sessions[session].failures + 1
	if !failed {
		delete(q.sessions, session)
	} else if wait, retry := Backoff(r, failures); retry {
		q.set(session, place{backingOff, now.Add(wait), failures})
	} else {
		q.set(session, place{resting, now.Add(rest), 0})
	}
}

func (q *Queue) set(session string, p place) {
	if q.sessions == nil {
		q.sessions = map[string]place{}
	}
	q.sessions[session] = p
}

// quietFor returns what is left of the quiet hours, or 0 outside them.
func quietFor(hours string, now time.Time) time.Duration {
	const clock = "15:04" // such times sort as text
	from, to, _ := strings.Cut(hours, "-")
	end, err := time.Parse(clock, to)
	at, days := now.Format(clock), 0
	switch {
	case err != nil:
		return 0
	case to < from && from <= at:
		days = 1
	case at >= to || from <= to && at < from:
		return 0
	}
	return max(time.Date(now.Year(), now.Month(), now.Day()+days, end.Hour(), end.Minute(), 0, 0, now.Location()).Sub(now), time.Second)
}
