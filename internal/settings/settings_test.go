package settings

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"compressor"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
)

// newHome gives the test an empty environment and a home folder with the files.
func newHome(t *testing.T, files map[string]string) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, name := range []string{Env, "OPENCLAW_HOME", "OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH"} {
		t.Setenv(name, "")
	}
	for name, text := range files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func TestNoConfigGivesTheDefaults(t *testing.T) {
	want := Default()
	want.StateDir = filepath.Join(newHome(t, nil), ".openclaw", "context-graphs")
	for _, config := range []string{"", "null", "{}"} {
		got, err := Parse([]byte(config))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("Parse(%q): error %v, diff (-want +got):\n%s", config, err, diff)
		}
	}
}

func TestValuesKnowTheirSource(t *testing.T) {
	newHome(t, nil)
	s, err := Parse([]byte(`{"kMax": 1e2, "profile": "cursor-parity", "autoCompact": false, "engineImpl": "ts"}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []Value{
		{"profile", "cursor-parity", FromOverride},
		{"kMax", 100, FromOverride},
		{"autoCompact", false, FromOverride},
		{"forwardBudget", 1024, FromProfile},
		{"poolEma", 0.7, FromProfile},
		{"skipHeartbeats", true, FromDefault},
		{"promoteMemoryNotes", "auto", FromDefault},
	} {
		if !slices.ContainsFunc(s.Values(), func(v Value) bool { return cmp.Equal(v, want) }) {
			t.Errorf("Values() = %v, lacks %v", s.Values(), want)
		}
	}
}

func TestSchemaAgreesWithTheProfiles(t *testing.T) {
	properties := gjson.GetBytes(compressor.ConfigSchema(), "properties")
	names := properties.Get("profile.enum").Array()
	if len(names) != len(profiles()) {
		t.Errorf("the schema has the profiles %v, want %d", names, len(profiles()))
	}
	for _, name := range names {
		s := profiles()[name.Str]
		s.StateDir, s.PromoteMemoryNotes = "state", new(true)
		given := map[string]any{"engineImpl": "sidecar"}
		for _, v := range s.Values() {
			given[v.Key] = v.Value
		}
		if err := check(given); err != nil {
			t.Errorf("profile %s: %v", name, err)
		}
		if diff := cmp.Diff(slices.Sorted(maps.Keys(properties.Map())), slices.Sorted(maps.Keys(given))); diff != "" {
			t.Errorf("keys (-schema +struct):\n%s", diff)
		}
	}
	if defaults := properties.Get("@values.#.default").Array(); len(defaults) > 0 {
		t.Errorf("the schema states the defaults %v, which would override a profile", defaults)
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for config, want := range map[string]string{
		`{"forwardBudgett": 1}`:   `unknown setting "forwardBudgett"`,
		`{"KMAX": 8}`:             `unknown setting "KMAX"`,
		`{"a": 1, "b": 2}`:        `unknown setting "b"`,
		`{"kMax": 0}`:             `"kMax" must be a whole number from 2 to 4096`,
		`{"kMax": 2.5}`:           `"kMax" must be a whole number`,
		`{"kMax": null}`:          `"kMax" must be a whole number`,
		`{"poolEma": "half"}`:     `"poolEma" must be a number from 0 to 1`,
		`{"profile": "lean"}`:     `"profile" must be one of ["recall-0.5" "cursor-parity"]`,
		`{"protectKinds": [1]}`:   `"protectKinds" must be a list of strings`,
		`{"skipHeartbeats": "y"}`: `"skipHeartbeats" must be a boolean`,
		`{"stateDir": ""}`:        `"stateDir" must be a string that is not empty`,
		`[]`:                      `not a JSON object`,
	} {
		if _, err := Parse([]byte(config)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%s) = %v, want an error with %s", config, err, want)
		}
	}
}

func TestLoad(t *testing.T) {
	const file = ".openclaw/openclaw.json"
	withDir := func(dir string) string {
		return "{plugins: {entries: {compressor: {config: {stateDir: '" + dir + "'}}}}}"
	}
	type pairs = map[string]string
	for name, test := range map[string]struct {
		files, env pairs
		stateDir   string // under the home folder
	}{
		"no file":      {nil, nil, ".openclaw/context-graphs"},
		"no plugins":   {pairs{file: "{}"}, nil, ".openclaw/context-graphs"},
		"tilde":        {pairs{file: withDir("~/a")}, nil, "a"},
		"relative":     {pairs{file: withDir("~a")}, nil, ".openclaw/~a"},
		"variable":     {pairs{file: withDir("${HOME}/$${HOME}")}, nil, "${HOME}"},
		"as saved":     {pairs{file: "\ufeff// mine\r\n\r\n/* all */" + withDir("~/a") + " // end"}, nil, "a"},
		"JSON5":        {pairs{file: "{a: [0x1F, +1, .5, 'it\\'s', /* b */], c: Infinity, // d\n}"}, nil, ".openclaw/context-graphs"},
		"older folder": {pairs{".clawdbot/clawdbot.json": withDir("a")}, nil, ".clawdbot/a"},
		"state folder": {pairs{file: withDir("a")}, pairs{"OPENCLAW_STATE_DIR": "~/s"}, "s/context-graphs"},
		"host's home":  {pairs{"h/" + file: withDir("a")}, pairs{"OPENCLAW_HOME": "~/h"}, "h/.openclaw/a"},
		"user's home":  {pairs{"h/" + file: withDir("~/a")}, pairs{"OPENCLAW_HOME": "~/h"}, "a"},
		"config path":  {pairs{"c.json": withDir("a")}, pairs{"OPENCLAW_CONFIG_PATH": "~/c.json"}, ".openclaw/a"},
		"from plugin":  {pairs{file: "{broken"}, pairs{Env: `{"stateDir": "~/b"}`}, "b"},
		"includes": {pairs{
			file:                "{$include: ['a.json5', 'sub/b.json5'], gateway: {}}",
			".openclaw/a.json5": withDir("~/a"), ".openclaw/sub/b.json5": "{$include: 'c.json5'}",
			".openclaw/sub/c.json5": withDir("~/c"),
		}, nil, "c"},
	} {
		t.Run(name, func(t *testing.T) {
			want := filepath.Join(newHome(t, test.files), test.stateDir)
			for name, value := range test.env {
				t.Setenv(name, value)
			}
			if s, err := Load(); err != nil || s.StateDir != want {
				t.Errorf("Load() gives StateDir %q and error %v, want %q", s.StateDir, err, want)
			}
		})
	}
}

func TestLoadNamesTheFile(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\n  a: ?}":                "openclaw.json:3: ",
		"[]":                          "openclaw.json: not an object",
		"{$include: 'openclaw.json'}": "openclaw.json: $include is circular",
		"{$include: 'gone.json'}":     "gone.json",
		"{plugins: {entries: {compressor: {config: {x: 1}}}}}": `openclaw.json: unknown setting "x"`,
	} {
		newHome(t, map[string]string{".openclaw/openclaw.json": text})
		if _, err := Load(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Load() of %q = %v, want an error with %q", text, err, want)
		}
	}
}

func TestReadHost(t *testing.T) {
	for plugins, want := range map[string][2]string{
		"{}":                                     {"legacy", ""},
		"{slots: {contextEngine: 'compressor'}}": {"compressor", ""},
		"{enabled: false}":                       {"legacy", "plugins.enabled"},
		"{deny: ['compressor']}":                 {"legacy", "plugins.deny"},
		"{entries: {compressor: {enabled: false}}}": {"legacy", "plugins.entries.compressor.enabled"},
	} {
		newHome(t, map[string]string{".openclaw/openclaw.json": "{plugins: " + plugins + "}"})
		host, err := ReadHost()
		if got := [2]string{host.Slot, host.Off}; err != nil || got != want {
			t.Errorf("ReadHost() of %s gives %q and error %v, want %q", plugins, got, err, want)
		}
	}
}

func TestReadHostFindsRuntimes(t *testing.T) {
	newHome(t, map[string]string{".openclaw/openclaw.json": `{
		models: {providers: {a: {agentRuntime: {id: "codex"}, models: [{id: "m", agentRuntime: {id: "openclaw"}}]}}},
		agents: {
			defaults: {model: {primary: "a/m"}, models: {"b/*": {agentRuntime: {id: "copilot"}}, "b/n": {agentRuntime: {id: "auto"}}}},
			entries: {main: {models: {"c/m": {agentRuntime: {id: "claude-cli"}}}}},
		},
	}`})
	host, err := ReadHost()
	want := map[string]string{"a": "codex", "a/m": "openclaw", "b": "copilot", "c/m": "claude-cli"}
	if err != nil || host.Model != "a/m" || !maps.Equal(host.Runtimes, want) {
		t.Errorf("ReadHost() = %+v, %v; want the model a/m and the runtimes %v", host, err, want)
	}
}
