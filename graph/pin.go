package graph

// A Pin is the owner's say in what the checkpoint holds.
type Pin struct {
	Kind PinKind
	Text string // on one line
	Time int64  // Unix ms
	// Handle is that of the pinned or lifted message, or 0 for text alone. For a
	// focus it is that of the last message that the focus looks back on.
	Handle int
}

// A PinKind says what a pin does. Its values are stored.
type PinKind string

// The kinds of pin.
const (
	// Pinned puts the text into every request.
	Pinned PinKind = "pinned"
	// Lifted takes the text out of every checkpoint, as far as it was said up to the pin's time.
	Lifted PinKind = "lifted"
	// Focus keeps the passages that bear on the text, as /compact was asked to.
	Focus PinKind = "focus"
)
