package engine_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"compressor/gist/encoder"
	"compressor/internal/engine"
	"compressor/internal/settings"
	"compressor/internal/store"
)

const (
	allergy = "Rafi can't have cashews or pistachios."
	// nuts shares no word with allergy.
	nuts = "Who is allergic to nuts?"
)

func needModel(t *testing.T) {
	t.Helper()
	e, err := encoder.Open(encoder.English)
	if errors.Is(err, encoder.ErrMissing) {
		t.Skip("the model is not installed: run `make models`")
	}
	must(t, err)
	must(t, e.Close())
}

// encode takes in the transcript, and waits until the model has worked through it in the background.
func (h *thread) encode() {
	h.sync()
	for h.Model.Queued() > 0 {
		time.Sleep(time.Millisecond)
	}
}

// household returns a short, encoded session.
func household(t *testing.T, configure ...func(*settings.Settings)) *thread {
	t.Helper()
	h := newGateway(t, configure...).main()
	h.Model.Start()
	h.exchange(allergy, "Noted.")
	h.exchange("The boiler is serviced every October.", "Good to know.")
	h.exchange("The train leaves from platform nine.", "Safe travels.")
	h.encode()
	return h
}

func (h *thread) vector(at int) string {
	return strings.Join(h.query(h.own(), "SELECT data FROM vectors WHERE at = "+strconv.Itoa(at)), "")
}

func TestRecallGoesByMeaningAfterARestart(t *testing.T) {
	needModel(t)
	h := household(t)
	before, err := h.Store.List()
	must(t, err)
	h.restart() // with no background work, so only what was stored can serve
	found := h.recall(engine.Lookup{Query: nuts})
	wantIn(t, found, allergy)
	wantOut(t, found, "boiler", "platform")
	wantIn(t, h.recall(engine.Lookup{Query: "Where is the kayak moored?"}), "Nothing")

	h.query(h.own(), "UPDATE vectors SET tag = 'another model'")
	h.restart()
	wantIn(t, h.recall(engine.Lookup{Query: nuts}), "Nothing")
	must(t, h.Model.CatchUp(t.Context(), h.VectorsOf(h.ref), func(int) {}))
	wantIn(t, h.recall(engine.Lookup{Query: nuts}), allergy)
	if after, _ := h.Store.List(); after[0].Updated != before[0].Updated {
		t.Error("encoding counted as a use of the session")
	}
}

func TestAVectorGoesWithItsMessage(t *testing.T) {
	needModel(t)
	for name, remove := range map[string]func(*thread){
		"forgetting": func(h *thread) { h.forget(store.Forgetting{Phrase: "cashews or pistachios"}) },
		"deletion":   func(h *thread) { must(h.t, h.Delete(h.t.Context(), h.ref)) },
		"a reset":    func(h *thread) { h.inspect(func(s *engine.Session) error { return s.Reset("next") }) },
	} {
		t.Run(name, func(t *testing.T) {
			h := household(t)
			vector := h.vector(0)
			if vector == "" || !strings.Contains(h.disk(), vector) {
				t.Fatal("the vector is not on the disk to begin with")
			}
			remove(h)
			if strings.Contains(h.disk(), vector) {
				t.Error("the vector is still on the disk")
			}
			wantIn(t, h.recall(engine.Lookup{Query: nuts}), "Nothing")
		})
	}
}

func TestARewrittenMessageIsEncodedAnew(t *testing.T) {
	needModel(t)
	h := household(t)
	h.entries, h.generation = nil, h.generation+1
	h.exchange("The piano needs tuning.", "I will find someone.")
	h.encode()
	wantIn(t, h.recall(engine.Lookup{Query: nuts}), "Nothing")
	wantIn(t, h.recall(engine.Lookup{Query: "musical instrument"}), "piano")
}

func TestALanguageThatTheModelCannotReadIsNotEncoded(t *testing.T) {
	needModel(t)
	h := newGateway(t).main()
	h.Model.Start()
	h.exchange("Mi hija no puede comer anacardos ni pistachos.", "Anotado.")
	h.exchange("Revisan la caldera todos los años en octubre.", "Entendido.")
	h.encode()
	if n, _ := strconv.Atoi(h.count(h.own(), "vectors")); n > 0 {
		t.Errorf("%d messages were encoded", n)
	}
	wantOut(t, h.recall(engine.Lookup{Query: "¿Cuándo revisan la caldera?"}), "Nothing")
}

func TestWordsWorkWithoutAModel(t *testing.T) {
	damaged := t.TempDir()
	for _, name := range []string{"config.json", "tokenizer.json", "model.safetensors"} {
		must(t, os.WriteFile(filepath.Join(damaged, name), []byte("{}"), 0o600))
	}
	for _, model := range []string{encoder.Off, t.TempDir(), damaged} {
		h := household(t, func(cfg *settings.Settings) { cfg.Model = model })
		wantIn(t, h.recall(engine.Lookup{Query: "cashews"}), allergy)
		wantIn(t, h.recall(engine.Lookup{Query: nuts}), "Nothing")
	}
}
