package encoder

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	toyConfig = `{"model_type": "bert", "hidden_act": "gelu", "hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 2,
		"num_hidden_layers": 1, "vocab_size": 7, "max_position_embeddings": 128, "type_vocab_size": 2, "layer_norm_eps": 1e-12}`
	toyMarkers = `"post_processor": {"single": [{"SpecialToken": {"id": "["}}, {"Sequence": {}}, {"SpecialToken": {"id": "]"}}],
		"special_tokens": {"[": {"ids": [0]}, "]": {"ids": [1]}}}`
	toyTokenizer = `{"normalizer": {"type": "BertNormalizer", "lowercase": true}, ` + toyMarkers + `,
		"model": {"type": "WordPiece", "unk_token": "?", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
		"vocab": {"[": 0, "]": 1, "?": 2, "a": 3, "b": 4, "##a": 5, "##b": 6}}}`
)

// toyWeights returns random weights for toyConfig.
func toyWeights() []byte {
	random := rand.New(rand.NewPCG(1, 2))
	header := map[string]tensor{}
	var data []byte
	add := func(name string, shape ...int) {
		start, count := len(data), 1
		for _, size := range shape {
			count *= size
		}
		for range count {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(random.Float32()-0.5))
		}
		header[name] = tensor{"F32", shape, [2]int{start, len(data)}}
	}
	addWithBias := func(name string, shape ...int) {
		add(name+".weight", shape...)
		add(name+".bias", shape[0])
	}
	add("embeddings.word_embeddings.weight", 7, 32)
	add("embeddings.position_embeddings.weight", 128, 32)
	add("embeddings.token_type_embeddings.weight", 2, 32)
	addWithBias("embeddings.LayerNorm", 32)
	for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
		addWithBias("encoder.layer.0.attention."+name, 32, 32)
	}
	addWithBias("encoder.layer.0.attention.output.LayerNorm", 32)
	addWithBias("encoder.layer.0.intermediate.dense", 48, 32)
	addWithBias("encoder.layer.0.output.dense", 32, 48)
	addWithBias("encoder.layer.0.output.LayerNorm", 32)
	text, _ := json.Marshal(header)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, data)
}

func toyFiles() map[string][]byte {
	return map[string][]byte{configFile: []byte(toyConfig), tokenizerFile: []byte(toyTokenizer), weightsFile: toyWeights()}
}

func writeFiles(t *testing.T, dir string, files map[string][]byte) {
	t.Helper()
	for name, data := range files {
		if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, name), data, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func openFiles(t *testing.T, files map[string][]byte) (e *Encoder, dir string) {
	t.Helper()
	dir = t.TempDir()
	writeFiles(t, dir, files)
	e, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	return e, dir
}

// emptyCache points the user's cache folder at an empty one.
func emptyCache(t *testing.T) {
	t.Helper()
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
}

func encode(t *testing.T, e *Encoder, text string) []float32 {
	t.Helper()
	vector, err := e.Encode(text)
	if err != nil {
		t.Fatal(err)
	}
	return vector
}

func TestTextsDoNotAffectEachOther(t *testing.T) {
	e, _ := openFiles(t, toyFiles())
	random := rand.New(rand.NewPCG(1, 2))
	var texts []string
	var alone [][]float32
	for range 60 {
		text := make([]byte, random.IntN(1<<random.IntN(10)))
		for i := range text {
			text[i] = "ab "[random.IntN(3)]
		}
		texts, alone = append(texts, string(text)), append(alone, encode(t, e, string(text)))
	}
	var group sync.WaitGroup
	for first := range 4 {
		group.Go(func() {
			together, err := e.EncodeAll(texts[first:])
			if err != nil || !slices.EqualFunc(together, alone[first:], slices.Equal) {
				t.Errorf("the texts from %d on get other vectors together than alone (error %v)", first, err)
			}
		})
	}
	group.Wait()
}

func TestAnyTextGivesUnitVector(t *testing.T) {
	toy, _ := openFiles(t, toyFiles())
	for _, name := range []string{"toy", English, Multilingual} {
		t.Run(name, func(t *testing.T) {
			e := toy
			if name != "toy" {
				e = openKnown(t, name)
			}
			for _, unit := range []string{"", "a", "a ", "\xff\xc0", "\u0301", "ﷺ", "好", "\x00"} {
				vector := encode(t, e, strings.Repeat(unit, 1<<20))
				if length := Cosine(vector, vector); len(vector) != e.Dimensions() || math.Abs(float64(length)-1) > 1e-5 {
					t.Errorf("%q repeated gives %d dimensions and a length of %g", unit, len(vector), length)
				}
			}
			if !slices.Equal(encode(t, e, strings.Repeat("\n", 1<<20)+"a b"), encode(t, e, "a b")) {
				t.Error("blank lines before a text change its vector")
			}
		})
	}
}

// TestUnigram needs no download. Its table of characters is empty.
func TestUnigram(t *testing.T) {
	tokenizer, err := parseTokenizer([]byte(`{"normalizer": {"type": "Precompiled", "precompiled_charsmap": "AAAAAA=="}, ` + toyMarkers + `,
		"model": {"type": "Unigram", "unk_id": 2, "vocab":
		[["[", 0], ["]", 0], ["?", 0], ["▁", -1], ["▁a", -2], ["▁ab", -3], ["bc", -2], ["c", -4]]}}`))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string][]int32{
		"ab":     {0, 5, 1},
		"abc":    {0, 4, 6, 1}, // The likeliest split does not start with the longest piece.
		"a éé]c": {0, 4, 3, 2, 7, 1},
	} {
		if got := tokenizer.tokens(text); !slices.Equal(got, want) {
			t.Errorf("%q has tokens %d, want %d", text, got, want)
		}
	}
}

func TestSettings(t *testing.T) {
	emptyCache(t)
	for setting, want := range map[string]error{"OFF": ErrOff, English: ErrMissing, t.TempDir(): ErrMissing} {
		if _, err := Open(setting); !errors.Is(err, want) {
			t.Errorf("Open(%q) gives %v, want %v", setting, err, want)
		}
	}
	if _, err := Open("minilm"); err == nil || !strings.Contains(err.Error(), "choose "+English) {
		t.Errorf("an unknown name gives %v, want the choices", err)
	}
	dir, _ := Dir(English)
	writeFiles(t, dir, toyFiles())
	if _, err := Open(English); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("other files under a known name give %v, want them called damaged", err)
	}
}

func TestOwnModel(t *testing.T) {
	files := toyFiles()
	plain, _ := openFiles(t, files)
	// Random weights make all texts alike.
	if m := plain.Model(); m.Weak < 0.5 || m.Strong < m.Weak {
		t.Errorf("the thresholds are %g and %g, want them high and in order", m.Weak, m.Strong)
	}
	for _, name := range []string{configFile, tokenizerFile} {
		files[name] = append([]byte("\ufeff"), bytes.ReplaceAll(files[name], []byte("\n"), []byte("\r\n"))...)
	}
	edited, _ := openFiles(t, files)
	if !slices.Equal(encode(t, edited, "a bab"), encode(t, plain, "a bab")) {
		t.Error("a byte order mark and CRLF change the vector")
	}
	if edited.ID() == plain.ID() {
		t.Errorf("different files have the same ID, %s", plain.ID())
	}
}

func TestUnusableFiles(t *testing.T) {
	replace := func(old, with string) func([]byte) []byte {
		return func(data []byte) []byte { return bytes.Replace(data, []byte(old), []byte(with), 1) }
	}
	halve := func(data []byte) []byte { return data[:len(data)/2] }
	for _, test := range []struct {
		file   string
		change func([]byte) []byte
		want   string
	}{
		{configFile, halve, configFile},
		{configFile, replace("bert", "mpnet"), "only BERT"},
		{configFile, replace(`heads": 2`, `heads": 0`), "out of range"},
		{configFile, replace(`heads": 2`, `heads": 3`), "multiples"},
		{configFile, replace(`layers": 1`, `layers": 2`), "no tensor encoder.layer.1"},
		{tokenizerFile, halve, "not valid JSON"},
		{tokenizerFile, replace("WordPiece", "BPE"), "supported"},
		{tokenizerFile, replace(`"?": 2`, `"?": 7`), "lacks"},
		{weightsFile, halve, "cut short"},
		{weightsFile, func([]byte) []byte { return nil }, "empty"},
		{weightsFile, func([]byte) []byte { return []byte("version https://git-lfs") }, "safetensors format"},
		{weightsFile, replace("F32", "F16"), "F16"},
		{weightsFile, func(data []byte) []byte { return append(data[:len(data)-2], 0xFF, 0xFF) }, "damaged"},
	} {
		t.Run(fmt.Sprint(test.file, " ", test.want), func(t *testing.T) {
			files, dir := toyFiles(), t.TempDir()
			files[test.file] = test.change(files[test.file])
			writeFiles(t, dir, files)
			if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got error %v, want one with %q", err, test.want)
			}
		})
	}
}

func TestRandomDamageNeverCrashes(t *testing.T) {
	random, dir, refused := rand.New(rand.NewPCG(1, 2)), t.TempDir(), 0
	for range 300 {
		files := toyFiles()
		data := files[[]string{configFile, tokenizerFile, weightsFile}[random.IntN(3)]]
		data[random.IntN(min(len(data), 2500))] = "0123456789-\"\xff"[random.IntN(13)]
		writeFiles(t, dir, files)
		if e, err := Open(dir); err != nil {
			refused++
		} else {
			e.Close()
		}
	}
	if refused < 150 {
		t.Errorf("only %d of 300 damaged models were refused", refused)
	}
}

func TestFileCutShortWhileOpen(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not let a mapped file shrink")
	}
	e, dir := openFiles(t, toyFiles())
	for _, size := range []int64{30_000, 0} {
		if err := os.Truncate(filepath.Join(dir, weightsFile), size); err != nil {
			t.Fatal(err)
		}
		if _, err := e.Encode("a b"); err == nil || !strings.Contains(err.Error(), "no longer be read") {
			t.Errorf("with %d bytes left, got error %v", size, err)
		}
	}
}

func TestEncodeAfterClose(t *testing.T) {
	e, _ := openFiles(t, toyFiles())
	if err := errors.Join(e.Close(), e.Close()); err != nil {
		t.Fatal(err)
	}
	if _, err := e.Encode("a"); err == nil {
		t.Error("a closed model gave a vector")
	}
}
