package notes

import (
	"fmt"
	"testing"
	"time"
	_ "time/tzdata"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func wantAdmit(t *testing.T, q *Queue, session string, now time.Time, wantWait time.Duration, wantOK bool) {
	t.Helper()
	if wait, ok := q.Admit(session, now); wait != wantWait || ok != wantOK {
		t.Fatalf("Admit(%s, %s) = %s, %t; want %s, %t", session, now, wait, ok, wantWait, wantOK)
	}
}

func TestBackoff(t *testing.T) {
	for _, c := range []struct {
		Result
		n    int
		want time.Duration // 0 for no retry
	}{
		{Result{Status: 429}, 1, 2 * time.Second},
		{Result{Status: 500}, 2, 4 * time.Second},
		{Result{Status: 529}, 5, 32 * time.Second},
		{Result{Status: 503}, 6, 0},
		{Result{Status: 429, RetryAfter: time.Minute}, 1, time.Minute},
		{Result{Status: 429, RetryAfter: 24 * time.Hour}, 1, maxBackoff},
		{Result{Status: 400}, 1, 0},
		{Result{Status: 401}, 1, 0},
		{Result{}, 1, 0},
	} {
		if got, retry := Backoff(c.Result, c.n); got != c.want || retry != (c.want > 0) {
			t.Errorf("Backoff(%+v, %d) = %s, %t; want %s", c.Result, c.n, got, retry, c.want)
		}
	}
}

func TestASessionBacksOffAndThenRests(t *testing.T) {
	q, now := &Queue{}, noon
	for _, seconds := range []int{2, 4, 8, 16, 32, 0} {
		wait := time.Duration(seconds) * time.Second
		wantAdmit(t, q, "a", now, 0, true)
		q.Done("a", Result{Status: 429}, true, now)
		wantAdmit(t, q, "a", now, wait, false)
		now = now.Add(wait)
	}
	wantAdmit(t, q, "b", now, 0, true)
	wantAdmit(t, q, "a", now.Add(rest-1), 0, false)
	wantAdmit(t, q, "a", now.Add(rest), 0, true)
}

func TestAFewSessionsAtATime(t *testing.T) {
	q := &Queue{}
	for i := range atOnce {
		wantAdmit(t, q, fmt.Sprint(i), noon, 0, true)
	}
	wantAdmit(t, q, "late", noon, turnstile, false)
	q.Done("0", Result{}, false, noon)
	wantAdmit(t, q, "late", noon, 0, true)
	wantAdmit(t, q, "later", noon, turnstile, false)
	wantAdmit(t, q, "later", noon.Add(lease), 0, true)
}

func TestQuietHours(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		hours, now string
		want       time.Duration
	}{
		{"", "2026-03-02 23:00", 0},
		{"22:00-07:00", "2026-03-02 21:59", 0},
		{"22:00-07:00", "2026-03-02 22:00", 9 * time.Hour},
		{"22:00-07:00", "2026-03-02 06:30", 30 * time.Minute},
		{"22:00-07:00", "2026-03-02 07:00", 0},
		{"22:00-07:00", "2026-03-28 22:00", 8 * time.Hour}, // the clocks go forward
		{"09:00-17:00", "2026-03-02 08:59", 0},
		{"09:00-17:00", "2026-03-02 12:00", 5 * time.Hour},
		{"09:00-17:00", "2026-03-02 17:00", 0},
		{"09:00-09:00", "2026-03-02 08:00", 0},
	} {
		now, _ := time.ParseInLocation("2006-01-02 15:04", c.now, berlin)
		wantAdmit(t, &Queue{QuietHours: c.hours}, c.hours, now, c.want, c.want == 0)
	}
}
