package store

import (
	"encoding/binary"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/store/sqlite"
)

// decodeRecord1 reads a message of format 1. That is a zstd frame of signed
// varints and then strings, each after its length, in the order that they are read here.
func decodeRecord1(body []byte) (r graph.Record, intact bool) {
	data, err := sqlite.Expand(body)
	intact = err == nil
	number := func() int64 {
		v, size := binary.Varint(data)
		intact, data = intact && size > 0, data[max(size, 0):]
		return v
	}
	// length reads a number that cannot be above that of the bytes left.
	length := func() int64 {
		n := number()
		if intact = intact && n >= 0 && n <= int64(len(data)); !intact {
			return 0
		}
		return n
	}
	readStrings := func(into ...*string) {
		for _, s := range into {
			n := length()
			*s, data = string(data[:n]), data[n:]
		}
	}

	r.Role, r.Origin, r.Time = chat.Role(number()), chat.Origin(number()), number()
	r.Failed, r.Forgotten = number() != 0, number() != 0
	u := &r.Usage
	for _, count := range []*int{&r.Images, &r.Tokens, &r.Thinking, &r.Saved, &u.Input, &u.CacheRead, &u.CacheWrite, &u.Output} {
		*count = int(number())
	}
	calls := length()
	readStrings(&r.ID, &r.Sender, &r.SenderID, &r.CallID, &r.Tool, &r.Model, &r.Text)
	for range calls {
		var c chat.Call
		readStrings(&c.ID, &c.Name, &c.Args)
		r.Calls = append(r.Calls, c)
	}
	return r, intact
}
