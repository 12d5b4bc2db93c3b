package encoder

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
)

// openKnown opens a known model, and skips the test if it has not been fetched.
// "make test" fetches the default one.
func openKnown(tb testing.TB, name string) *Encoder {
	tb.Helper()
	e, err := Open(name)
	if errors.Is(err, ErrMissing) {
		tb.Skipf("run `go run ./cmd/compressor model fetch %s` first", name)
	}
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { e.Close() })
	return e
}

// A reference is a line of testdata/reference.jsonl, which reference.py describes.
type reference struct {
	Model, Text string
	Tokens      []int32
	Vector      []float64
}

func references(t *testing.T, model string) []reference {
	t.Helper()
	data, err := os.ReadFile("testdata/reference.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var found []reference
	for line := range strings.Lines(string(data)) {
		var r reference
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		if r.Model == model {
			found = append(found, r)
		}
	}
	if len(found) == 0 {
		t.Fatalf("there are no references for %s", model)
	}
	return found
}

func TestAgreesWithReference(t *testing.T) {
	for _, model := range knownModels() {
		t.Run(model.Name, func(t *testing.T) {
			e := openKnown(t, model.Name)
			for _, want := range references(t, model.Name) {
				if got := e.tokenizer.tokens(want.Text); !slices.Equal(got, want.Tokens) {
					t.Errorf("%+q has tokens\n%d, want\n%d", want.Text, got, want.Tokens)
					continue
				}
				got := encode(t, e, want.Text)
				for i, x := range want.Vector {
					if math.Abs(float64(got[8*i])-x) > 1e-5 {
						t.Errorf("%+q: element %d is %g, want %g", want.Text, 8*i, got[8*i], x)
						break
					}
				}
			}
		})
	}
}

func TestMarkersInTextAreText(t *testing.T) {
	for _, model := range knownModels() {
		t.Run(model.Name, func(t *testing.T) {
			tokenizer := openKnown(t, model.Name).tokenizer
			tokens := tokenizer.tokens("[CLS] [SEP] <s> </s>")
			if inner := tokens[1 : len(tokens)-1]; slices.Contains(inner, tokenizer.first) || slices.Contains(inner, tokenizer.last) {
				t.Errorf("got %d, want markers only at the ends", tokens)
			}
		})
	}
}

func TestMeaning(t *testing.T) {
	for _, test := range []struct{ model, question, related, unrelated string }{
		{English, "When do I see the dentist?", "They pull my wisdom tooth on Friday.", "The router restarts every hour."},
		{Multilingual, "¿Cuándo voy al dentista?", "El viernes me sacan una muela.", "El rúter se reinicia cada hora."},
		{Multilingual, "我哪天去看牙医？", "我周五要去拔智齿。", "路由器每小时都自己重启。"},
	} {
		t.Run(test.question, func(t *testing.T) {
			e := openKnown(t, test.model)
			question := encode(t, e, test.question)
			related, unrelated := Cosine(question, encode(t, e, test.related)), Cosine(question, encode(t, e, test.unrelated))
			if weak := e.Model().Weak; related <= weak || unrelated >= weak {
				t.Errorf("the related text gets %.2f and the unrelated %.2f, want them on either side of %.2f", related, unrelated, weak)
			}
		})
	}
}

func TestLegibility(t *testing.T) {
	for _, model := range knownModels() {
		t.Run(model.Name, func(t *testing.T) {
			e := openKnown(t, model.Name)
			for text, legibleTo := range map[string][]string{
				"the lodger's moved out so no. 12 has it now 🫨": {English, Multilingual},
				"Mañana tengo que recoger las llaves":           {Multilingual},
				"Der Schlüssel liegt beim Nachbarn":             {Multilingual},
				"Ключ у соседа":                                 {Multilingual},
				"我明天去北京🫨":                                       {Multilingual},
				"𓀀𓀁𓀂 𓀃𓀄":                                        nil,
				"12:30 👍":                                       nil,
				"":                                              nil,
			} {
				if got, want := e.Legibility(text), slices.Contains(legibleTo, model.Name); got >= 0.5 != want {
					t.Errorf("%q has legibility %.2f; should it reach 0.5? %t", text, got, want)
				}
			}
		})
	}
}

func TestFolderWithKnownModel(t *testing.T) {
	byName := openKnown(t, strings.ToUpper(English))
	dir, _ := Dir(English)
	if got, want := openKnown(t, dir).Model(), byName.Model(); got.checksum != want.checksum || got.repository != want.repository {
		t.Errorf("the folder holds %+v, want %+v", got, want)
	}
}

// prompt has 24 tokens in the English model.
const prompt = "Could you remind me where we left the spare key before we went away for the long weekend in early March?"

func BenchmarkOpen(b *testing.B) {
	for _, model := range knownModels() {
		b.Run(model.Name, func(b *testing.B) {
			openKnown(b, model.Name)
			for b.Loop() {
				openKnown(b, model.Name).Close()
			}
		})
	}
}

// BenchmarkEncode has the same cases as bench/encoder/onnx_runtime.py.
func BenchmarkEncode(b *testing.B) {
	for _, model := range knownModels() {
		for _, test := range []struct {
			name  string
			texts []string
		}{
			{"prompt", []string{prompt}},
			{"long", []string{strings.Repeat(prompt, 10)}},
			{"backlog", slices.Repeat([]string{prompt}, 32)},
		} {
			b.Run(model.Name+"/"+test.name, func(b *testing.B) {
				e := openKnown(b, model.Name)
				for b.Loop() {
					if _, err := e.EncodeAll(test.texts); err != nil {
						b.Fatal(err)
					}
				}
				tokens := len(test.texts) * len(e.tokenizer.tokens(test.texts[0]))
				b.ReportMetric(float64(tokens*b.N)/b.Elapsed().Seconds(), "tokens/s")
			})
		}
	}
}
