package encoder

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The settings that name no folder. Letter case does not matter.
const (
	English      = "all-MiniLM-L6-v2"
	Multilingual = "paraphrase-multilingual-MiniLM-L12-v2"
	Off          = "off"
)

// The errors that a caller may want to tell from damage.
var (
	ErrOff     = errors.New("the model is turned off")
	ErrMissing = errors.New("the model is not installed")
)

// The files of a model.
const (
	configFile    = "config.json"
	tokenizerFile = "tokenizer.json"
	weightsFile   = "model.safetensors"
)

// A Model describes a sentence encoder.
type Model struct {
	Name string // of a known model, or else its folder's

	// Cosines mean different things in different models, so judge them by these.
	// Of texts on unrelated subjects, about 1 pair in 20 is above Weak, and 1 in
	// 1,000 above Strong, as bench/encoder measures on its own pairs.
	Weak, Strong float32

	englishOnly bool
	checksum    string // as [checksum] gives it
	repository  string // on the hub; empty unless the model is known
	revision    string
	files       []file
}

// A file is one that [Fetch] downloads.
type file struct {
	name   string
	size   int64
	sha256 string
}

// knownModels returns the models that can be fetched. docs/model.md says how they were chosen.
func knownModels() []Model {
	return []Model{{
		Name: English, Weak: 0.2, Strong: 0.35, englishOnly: true,
		checksum: "f05aa864", repository: "sentence-transformers/" + English, revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
		files: []file{
			{configFile, 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
			{tokenizerFile, 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"},
			{weightsFile, 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
		},
	}, {
		Name: Multilingual, Weak: 0.25, Strong: 0.4,
		checksum: "a7c2fb13", repository: "sentence-transformers/" + Multilingual, revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
		files: []file{
			{configFile, 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"},
			{tokenizerFile, 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"},
			{weightsFile, 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"},
		},
	}}
}

// Known returns the model of that name, if [Fetch] can download it.
func Known(name string) (Model, bool) {
	for _, model := range knownModels() {
		if strings.EqualFold(name, model.Name) {
			return model, true
		}
	}
	return Model{}, false
}

// Dir returns the folder of the model that a setting names, whether or not it
// exists. Known models live in the user's cache folder.
func Dir(setting string) (string, error) {
	model, known := Known(setting)
	switch {
	case known:
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("find the folder for models: %w", err)
		}
		return filepath.Join(cache, "compressor", "models", model.Name), nil
	case strings.EqualFold(setting, Off):
		return "", ErrOff
	case filepath.IsAbs(setting):
		return setting, nil
	}
	return "", fmt.Errorf("unknown model %q: choose %s, %s, %s or the full path of a folder", setting, English, Multilingual, Off)
}

// identify says which model dir holds. If the setting names a known model, it must be that one, undamaged.
func identify(setting, dir string) (Model, error) {
	sum, err := checksum(dir)
	if err != nil {
		return Model{}, err
	}
	if want, known := Known(setting); known && want.checksum != sum {
		return Model{}, errors.New("its files are damaged")
	}
	models := knownModels()
	if i := slices.IndexFunc(models, func(m Model) bool { return m.checksum == sum }); i >= 0 {
		return models[i], nil
	}
	return Model{Name: filepath.Base(dir), checksum: sum}, nil
}

// checksum returns the CRC-32 of a model's files. Unlike SHA-256 it is quick enough for every Open.
func checksum(dir string) (string, error) {
	sum := crc32.NewIEEE()
	for _, name := range []string{configFile, tokenizerFile, weightsFile} {
		if err := copyFile(sum, filepath.Join(dir, name)); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%08x", sum.Sum32()), nil
}

func copyFile(w io.Writer, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, f)
	return err
}

// calibrate estimates Weak and Strong for a model that is not known. It takes
// those of the English model, for which unrelated texts have a cosine near 0,
// and moves them up by the cosine that this model gives to unrelated texts.
func (e *Encoder) calibrate() error {
	vectors, err := e.EncodeAll([]string{
		"The boiler is serviced every October.",
		"Which chords does that song use?",
		"My niece is allergic to walnuts.",
		"The build fails on a missing header.",
		"Where can I renew a passport?",
		"We lost the match on penalties.",
	})
	if err != nil {
		return err
	}
	var sum, pairs float32
	for i, a := range vectors {
		for _, b := range vectors[:i] {
			sum, pairs = sum+Cosine(a, b), pairs+1
		}
	}
	floor := max(sum/pairs, 0)
	english, _ := Known(English)
	e.model.Weak, e.model.Strong = floor+(1-floor)*english.Weak, floor+(1-floor)*english.Strong
	return nil
}
