package graph

// A message is stored as two blobs.
//
// The body is a zstd frame. It holds signed varints (role, origin, time,
// failed, forgotten, the counts of [Message.counts], the number of calls), then
// the strings of [Message.strings], each after its length as a varint.
//
// The spans are not compressed, as hashes do not shrink. Each is its start, its
// end and its number of terms as varints, then the terms, four little-endian
// bytes each.

import (
	"encoding/binary"
	"fmt"

	"compressor/internal/chat"
	"compressor/internal/db"
	"compressor/internal/text"
)

const termSize = 4

func (m *Message) counts() []*int {
	u := &m.Usage
	return []*int{&m.Images, &m.Tokens, &m.Thinking, &m.Saved, &u.Input, &u.CacheRead, &u.CacheWrite, &u.Output}
}

func (m *Message) strings() []*string {
	all := []*string{&m.ID, &m.Sender, &m.SenderID, &m.CallID, &m.Tool, &m.Model, &m.Text}
	for i := range m.Calls {
		all = append(all, &m.Calls[i].ID, &m.Calls[i].Name, &m.Calls[i].Args)
	}
	return all
}

func encode(m *Message) (body, spans []byte) {
	body = appendInts(make([]byte, 0, len(m.Text)+256), int64(m.Role), int64(m.Origin), m.Time, bit(m.Failed), bit(m.Forgotten))
	for _, n := range m.counts() {
		body = appendInts(body, int64(*n))
	}
	body = appendInts(body, int64(len(m.Calls)))
	for _, s := range m.strings() {
		body = append(appendInts(body, int64(len(*s))), *s...)
	}
	for _, s := range m.Spans {
		spans = appendInts(spans, int64(s.Start), int64(s.End), int64(len(s.Terms)))
		for _, t := range s.Terms {
			spans = binary.LittleEndian.AppendUint32(spans, uint32(t))
		}
	}
	return db.Compress(body), spans
}

func decode(body []byte, spans string) (*Message, error) {
	data, err := db.Expand(body)
	if err != nil {
		return nil, err
	}
	r := reader{rest: data}
	m := &Message{}
	m.Role, m.Origin, m.Time = chat.Role(r.int()), chat.Origin(r.int()), r.int()
	m.Failed, m.Forgotten = r.int() != 0, r.int() != 0
	for _, n := range m.counts() {
		*n = int(r.int())
	}
	if n := r.upTo(len(r.rest)); n > 0 {
		m.Calls = make([]chat.Call, n)
	}
	for _, s := range m.strings() {
		*s = r.take(r.upTo(len(r.rest)))
	}

	all := make([]text.Term, 0, len(spans)/termSize)
	for r.rest = spans; r.rest != "" && !r.failed; {
		start, end, first := r.upTo(len(m.Text)), r.upTo(len(m.Text)), len(all)
		for packed := r.take(termSize * r.upTo(len(r.rest))); packed != ""; packed = packed[termSize:] {
			all = append(all, text.Term(binary.LittleEndian.Uint32([]byte(packed[:termSize]))))
		}
		r.failed = r.failed || start > end
		m.Spans = append(m.Spans, Span{Start: int32(start), End: int32(end), Terms: all[first:len(all):len(all)]})
	}
	if r.failed {
		return nil, fmt.Errorf("%w: a message's record is cut short", db.ErrDamaged)
	}
	return m, nil
}

func appendInts(b []byte, values ...int64) []byte {
	for _, v := range values {
		b = binary.AppendVarint(b, v)
	}
	return b
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// A reader returns zero values once it has failed.
type reader struct {
	rest   string
	failed bool
}

func (r *reader) int() int64 {
	v, size := binary.Varint([]byte(r.rest[:min(len(r.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		r.failed = true
		return 0
	}
	r.rest = r.rest[size:]
	return v
}

// upTo reads a number that must lie in [0, limit].
func (r *reader) upTo(limit int) int {
	v := r.int()
	if v < 0 || v > int64(limit) {
		r.failed = true
		return 0
	}
	return int(v)
}

func (r *reader) take(n int) (s string) {
	if n > len(r.rest) {
		r.failed = true
		return ""
	}
	s, r.rest = r.rest[:n], r.rest[n:]
	return s
}
