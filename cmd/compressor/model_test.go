package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"compressor/internal/settings"
)

func TestModelFetch(t *testing.T) {
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	hub := httptest.NewServer(http.NotFoundHandler())
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	for _, test := range []struct {
		config, args string
		status       int
		want         string
	}{
		{`{}`, "model fetch", exitFault, "config.json of all-MiniLM-L6-v2"},
		{`{"model": "off"}`, "model fetch", exitOK, "nothing to fetch"},
		{`{"model": "off"}`, "model fetch Paraphrase-Multilingual-MiniLM-L12-v2", exitFault, "404 Not Found"},
		{`{"model": "~/mine"}`, "model fetch", exitFault, "not installed"},
		{`{}`, "model fetch minilm", exitFault, "choose all-MiniLM-L6-v2"},
		{`{}`, "model fetsh", exitUsage, `"fetsh"`},
	} {
		t.Setenv(settings.Env, test.config)
		status, stdout, stderr := execute(t, "", strings.Fields(test.args)...)
		if status != test.status || !strings.Contains(stdout+stderr, test.want) {
			t.Errorf("%s with %s: status %d, %q; want %d, %q", test.args, test.config, status, stdout+stderr, test.status, test.want)
		}
	}
}
