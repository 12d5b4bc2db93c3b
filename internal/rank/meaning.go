package rank

import (
	"slices"

	"compressor/gist"
)

// Meaning compares spans by what they say. [gist.Vectors] describes the methods.
type Meaning interface {
	Near(text string) []gist.Match
	Like(span int, among []int32) []gist.Match
}

// nearest returns the spans that are closest to a prompt in meaning, and the closeness
// of the next. Only what exceeds that is evidence, since in a session with one subject everything is close.
func (x *Index) nearest(prompt string, p *plan) (near []gist.Match, usual float32) {
	if x.meaning == nil {
		return nil, 0
	}
	var keys []key
	for _, m := range x.meaning.Near(x.speakers.addressed(prompt, p.speakers)) {
		if m.Span < p.end {
			keys = append(keys, keyOf(m.Closeness, m.Span))
		}
	}
	slices.Sort(keys)
	for _, k := range slices.Backward(keys) {
		if len(near) == maxNear {
			return near, k.value()
		} else if p.admits(k.number()) {
			near = append(near, gist.Match{Span: k.number(), Closeness: k.value()})
		}
	}
	return near, 0
}

// Like is [gist.Vectors.Like]. Without a model it returns nil.
func (x *Index) Like(span int, among []int32) []gist.Match {
	if x.meaning == nil {
		return nil
	}
	return x.meaning.Like(span, among)
}
