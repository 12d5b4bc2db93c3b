package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"compressor/gist/encoder"
)

func TestAnUnreadLanguageNamesTheOtherModel(t *testing.T) {
	f := checkModel(encoder.English, []string{"agent:main:main"})
	if strings.Contains(f.Detail, "not installed") {
		t.Skip("the model is not installed: run `make models`")
	}
	if f.Status != Warning || !strings.Contains(f.Detail, "agent:main:main") || !strings.Contains(f.Remedy, encoder.Multilingual) {
		t.Errorf("got %+v, want a warning that names the session and the multilingual model", f)
	}
}

func TestModel(t *testing.T) {
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	check := func(setting string, status Status, detail, remedy string) {
		t.Helper()
		if f := checkModel(setting, nil); f.Status != status || !strings.Contains(f.Detail, detail) || !strings.Contains(f.Remedy, remedy) {
			t.Errorf("model %q: got %+v, want %s with %q and %q", setting, f, status, detail, remedy)
		}
	}
	check("off", OK, "words alone", "")
	check("minilm", Warning, "unknown model", "Set model")
	check(t.TempDir(), Warning, "config.json", "Set model")
	check(encoder.English, Warning, "not installed", "openclaw compressor model fetch")

	dir, _ := encoder.Dir(encoder.English)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"config.json", "tokenizer.json", "model.safetensors"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("{}"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	check(encoder.English, Warning, "damaged", "openclaw compressor model fetch")
}
