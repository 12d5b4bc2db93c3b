package gist

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"compressor/gist/encoder"
)

// A Model is the encoder that a process's sessions share, with the queue of
// those that wait for it. It is safe for concurrent use.
//
// A model that is off, missing or damaged is no error: sessions then have no
// vectors, and recall goes by words alone.
type Model struct {
	setting string
	log     *slog.Logger

	encoder atomic.Pointer[encoder.Encoder]
	opening sync.Mutex
	failure error // of the last attempt to open it

	mu      sync.Mutex
	queue   []job // the first is being worked on
	wake    chan struct{}
	stop    context.CancelFunc // nil unless it was started
	running sync.WaitGroup
}

// A Visit runs fn on a session's vectors while nothing else uses that session.
// It does nothing if the session has left memory.
type Visit func(ctx context.Context, fn func(*Vectors) error) error

type job struct {
	session any
	visit   Visit
	renewed bool // it was queued again after its present batch began
}

// NewModel returns the model that a setting names. It is opened when it is first needed. The caller closes it.
func NewModel(setting string, log *slog.Logger) *Model {
	return &Model{setting: setting, log: log, wake: make(chan struct{}, 1)}
}

// Start opens the model and encodes queued sessions in the background, on one
// goroutine. From then on, no caller waits for the model to open.
func (m *Model) Start() {
	m.mu.Lock()
	defer m.mu.Unlock()
	var ctx context.Context
	ctx, m.stop = context.WithCancel(context.Background())
	m.running.Go(func() {
		for ctx.Err() == nil {
			if m.open(); !m.work(ctx) {
				select {
				case <-m.wake:
				case <-ctx.Done():
				}
			}
		}
	})
}

// Close stops the background work and frees the model.
func (m *Model) Close() error {
	if m.started() {
		m.stop()
		m.running.Wait()
	}
	if e := m.encoder.Swap(nil); e != nil {
		return e.Close()
	}
	return nil
}

func (m *Model) started() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.stop != nil
}

// ready returns the encoder, or nil if there is none to be had now.
func (m *Model) ready() *encoder.Encoder {
	if !m.started() {
		m.open()
	}
	return m.encoder.Load()
}

// open tries once, and again for as long as the model is missing, so that fetching it needs no restart.
func (m *Model) open() {
	m.opening.Lock()
	defer m.opening.Unlock()
	if m.encoder.Load() != nil || m.failure != nil && !errors.Is(m.failure, encoder.ErrMissing) {
		return
	}
	e, err := encoder.Open(m.setting)
	m.encoder.Store(e)
	if m.failure = err; err != nil && !errors.Is(err, encoder.ErrMissing) && !errors.Is(err, encoder.ErrOff) {
		m.log.Warn("recall goes by words alone", "error", err)
	}
}

// encode returns the texts' vectors, or nil if the model has broken. It is then not used again.
func (m *Model) encode(e *encoder.Encoder, texts ...string) [][]float32 {
	vectors, err := e.EncodeAll(texts)
	if err != nil {
		m.opening.Lock()
		defer m.opening.Unlock()
		if m.encoder.CompareAndSwap(e, nil) {
			m.failure = err
			m.log.Warn("recall goes by words alone", "error", errors.Join(err, e.Close()))
		}
	}
	return vectors
}

// Queue has a session encoded in the background, if the model was started. Session is any comparable name for it.
func (m *Model) Queue(session any, visit Visit) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stop == nil {
		return
	}
	if i := slices.IndexFunc(m.queue, func(j job) bool { return j.session == session }); i >= 0 {
		m.queue[i].renewed = true
		return
	}
	m.queue = append(m.queue, job{session: session, visit: visit})
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// Queued returns the number of sessions that are still to be encoded.
func (m *Model) Queued() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.queue)
}

// work encodes a batch of the first session in the queue, and reports whether there
// was one. Sessions take turns, so that a long backlog does not hold up a new message.
func (m *Model) work(ctx context.Context) bool {
	m.mu.Lock()
	if len(m.queue) == 0 {
		m.mu.Unlock()
		return false
	}
	m.queue[0].renewed = false
	visit := m.queue[0].visit
	m.mu.Unlock()

	left, err := m.encodeBatch(ctx, visit)
	if err != nil && ctx.Err() == nil { // the session's next call queues it again
		m.log.Warn("encoding a session", "error", err)
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	first := m.queue[0]
	if m.queue = slices.Delete(m.queue, 0, 1); left > 0 || first.renewed {
		m.queue = append(m.queue, first)
	}
	return true
}

// CatchUp encodes all that a session lacks, on the caller's goroutine. Progress
// hears how many messages are left.
func (m *Model) CatchUp(ctx context.Context, visit Visit, progress func(left int)) error {
	for ctx.Err() == nil {
		left, err := m.encodeBatch(ctx, visit)
		if err != nil || left == 0 {
			return err
		}
		progress(left)
	}
	return ctx.Err()
}

// encodeBatch encodes a few messages, and returns how many more wait. It holds
// the session only to read their text and to store their vectors.
func (m *Model) encodeBatch(ctx context.Context, visit Visit) (left int, err error) {
	defer func() {
		if cause := recover(); cause != nil { // no request's guard stands behind the background work
			left, err = 0, fmt.Errorf("panic: %v", cause)
		}
	}()
	e := m.ready()
	if e == nil {
		return 0, nil
	}
	var b batch
	err = visit(ctx, func(v *Vectors) error {
		b = v.nextBatch()
		return nil
	})
	if err != nil || len(b.messages) == 0 {
		return 0, err
	}
	vectors := m.encode(e, b.texts...)
	if len(vectors) < len(b.texts) {
		return 0, nil
	}
	err = visit(ctx, func(v *Vectors) error {
		if v != b.of { // the session was rewritten meanwhile, perhaps to forget these very words
			left = 1
			return nil
		}
		err := v.store(b, vectors)
		left = v.Waiting()
		return err
	})
	if err != nil {
		return 0, err
	}
	return left, nil
}
