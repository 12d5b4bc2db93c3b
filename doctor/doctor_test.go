package doctor

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"compressor"
	"compressor/internal/settings"
	"compressor/internal/store"
	compressorv1 "compressor/proto/compressor/v1"
)

// expect checks that the report has the line, and that all but OK has a remedy.
func expect(t *testing.T, findings []Finding, status Status, check, detail string) {
	t.Helper()
	found := false
	for _, f := range findings {
		if (f.Status == OK) != (f.Remedy == "") {
			t.Errorf("%+v: want a remedy unless the status is ok", f)
		}
		if f.Status == Fault && status != Fault {
			t.Errorf("%+v: want no fault", f)
		}
		found = found || f.Status == status && f.Check == check && strings.Contains(f.Detail, detail)
	}
	if !found {
		t.Errorf("want %s %s with %q, got:\n%s", status, check, detail, Result{Findings: findings})
	}
}

func TestHostConfig(t *testing.T) {
	expect(t, checkHostConfig(settings.Host{}, errors.New("line 3")), Fault, "slot", "line 3")
	expect(t, checkHostConfig(settings.Host{Path: "a.json"}, nil), Fault, "slot", "no config at a.json")
	host := settings.Host{Found: true, Slot: "legacy"}
	expect(t, checkHostConfig(host, nil), Fault, "slot", `"legacy"`)
	host.Slot = "compressor"
	expect(t, checkHostConfig(host, nil), OK, "slot", "compressor is")
	host.Ownerless = true
	expect(t, checkHostConfig(host, nil), Warning, "owner", "guest")
	host.Off = "plugins.deny"
	expect(t, checkHostConfig(host, nil), Fault, "slot", "plugins.deny")
}

func TestRuntimes(t *testing.T) {
	check := func(config settings.Host, host *compressorv1.Report) []Finding {
		return gateway{seen: host, host: host}.checkRuntimes(config)
	}
	onCodex, onCLI := settings.Host{Model: "openai/m"}, settings.Host{Model: "claude-cli/m"}
	expect(t, check(onCodex, nil), Warning, "runtime", "may run on codex")
	expect(t, check(onCodex, nil), Warning, "permission", "pins and rules cannot reach")
	expect(t, check(settings.Host{Runtimes: map[string]string{"a/m": "codex"}}, nil), Warning, "runtime", "a/m runs on codex")
	expect(t, check(settings.Host{}, &compressorv1.Report{LastRuntime: "codex"}), Warning, "runtime", "last turn ran on codex")
	allowed := &compressorv1.Report{PromptHook: true, RecallHidden: true}
	expect(t, check(onCLI, allowed), Warning, "permission", "hides the recall tool")
	if got := check(onCodex, allowed); len(got) != 1 {
		t.Errorf("with the permission given, got %v, want only the runtime named", got)
	}
	for _, name := range []string{"openai", "openai/m"} {
		if got := check(settings.Host{Model: "openai/m", Runtimes: map[string]string{name: ownRuntime}}, nil); got != nil {
			t.Errorf("with the remedy applied to %s, got %v, want nothing", name, got)
		}
	}
}

func TestALostStateFolder(t *testing.T) {
	pluginDir, stateDir, now := t.TempDir(), filepath.Join(t.TempDir(), "state"), time.Now()
	check := func(later time.Duration) []Finding {
		return checkGateway(t.Context(), settings.Host{}, pluginDir, stateDir, now.Add(later))
	}
	start := func() {
		t.Helper()
		if err := MarkInUse(pluginDir, stateDir, now); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, check(0), Warning, "last turn", "no turn")
	start()
	start()
	expect(t, check(0), Warning, "last turn", "no turn")
	if err := os.RemoveAll(stateDir); err != nil {
		t.Fatal(err)
	}
	expect(t, check(0), Fault, "state", "now gone or empty")
	start()
	start()
	expect(t, check(0), Fault, "state", "found gone or empty")
	expect(t, check(7*recent), Warning, "state", "found gone or empty")
	if got := (Result{Findings: check(lossRemembered + recent)}).String(); strings.Contains(got, "gone") {
		t.Errorf("a month later, got:\n%s", got)
	}
}

func TestBackup(t *testing.T) {
	host := t.TempDir()
	if got := checkBackup(host, filepath.Join(host, "context-graphs")); got != nil {
		t.Errorf("with the default folder, got %v", got)
	}
	expect(t, checkBackup(host, filepath.Join(host, "mine")), Warning, "backup", "no consistent copy")
}

func TestSettings(t *testing.T) {
	check := func(config string) []Finding { return []Finding{checkSettings(settings.Parse([]byte(config)))} }
	expect(t, check(`{"profile": "cursor-parity"}`), OK, "settings", "profile cursor-parity; overrides: none")
	expect(t, check(`{"kMax": 8}`), OK, "settings", "overrides: kMax=8")
	expect(t, check(`{"kMix": 8}`), Fault, "settings", `"kMix"`)
}

func TestGateway(t *testing.T) {
	now := time.UnixMilli(100 * recent.Milliseconds())
	fallback := func(age time.Duration) string {
		return fmt.Sprintf(`{"fallbackCount": 3, "fallbacks": [{"time": %d, "cause": "deadline"}]}`, now.Add(-age).UnixMilli())
	}
	through := `{"lastTurn": 5, "lastAssemble": 6, "lastRuntime": "openclaw", "later": 1, "pluginVersion": %q}`
	for name, test := range map[string]struct {
		report, live  string
		status        Status
		check, detail string
	}{
		"fresh install":      {"", "", Warning, "last turn", "no turn"},
		"through us":         {fmt.Sprintf(through, compressor.Version()), "", OK, "last turn", "went through the engine"},
		"not restarted":      {fmt.Sprintf(through, "0.0.1"), "", Warning, "last turn", "compressor 0.0.1"},
		"past us":            {`{"lastTurn": 7, "lastAssemble": 6}`, "", Fault, "last turn", "did not go through"},
		"on Codex":           {`{"lastTurn": 5, "lastAssemble": 6, "lastRuntime": "codex"}`, "", OK, "last turn", "ran on codex"},
		"in the user's zone": {`{"lastTurn": 7, "lastAssemble": 8}`, `{"timeZone": "Asia/Tokyo"}`, Warning, "last turn", "09:00:00 JST"},
		"function changed":   {`{"hostVersion": "9", "changed": ["feed"]}`, `{"hostVersion": "9"}`, Fault, "host", "has changed feed"},
		"transform works":    {`{"lastTransformed": 6, "lastUntransformed": 5}`, "", OK, "clearing", "went through"},
		"transform passed":   {`{"lastTransformed": 5, "lastUntransformed": 6}`, "", Warning, "clearing", "Nothing is lost"},
		"torn report":        {`{"lastT`, "", Fault, "last turn", "gateway.json"},
		"new fallback":       {fallback(time.Hour), "", Warning, "fallbacks", "deadline"},
		"old fallback":       {fallback(2 * recent), "", OK, "fallbacks", "3 in all"},
		"function gone":      {`{"hostVersion": "2027.1.1", "missing": ["feed"]}`, "", Fault, "host", "2027.1.1 lacks feed"},
		"host since mended":  {`{"missing": ["feed"]}`, `{"hostVersion": "2027.1.2"}`, OK, "host", "2027.1.2 (tested"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Setenv(hostEnv, test.live)
			if test.report != "" {
				if err := os.WriteFile(filepath.Join(dir, "gateway.json"), []byte(test.report), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			expect(t, checkGateway(t.Context(), settings.Host{}, dir, t.TempDir(), now), test.status, test.check, test.detail)
		})
	}
}

func TestStores(t *testing.T) {
	check := func(h store.Health) []Finding { return checkStores(stores{health: []store.Health{h}}, nil) }
	expect(t, check(store.Health{Agent: "main", Sessions: 2, Bytes: 1_500_000}), OK, "store", "main: intact; sessions: 2, size: 1.5 MB")
	expect(t, check(store.Health{Damage: errors.New("page 7 is torn")}), Fault, "store", "page 7 is torn")
	expect(t, check(store.Health{SetAside: []string{"old.db"}}), Fault, "store", "old.db")
	expect(t, checkStores(stores{rulesOverflow: []string{"agent:main:a"}}, nil), Warning, "rules", "agent:main:a")
	expect(t, checkStores(stores{}, os.ErrPermission), Fault, "store", "permission denied")
}

func TestFolder(t *testing.T) {
	dir := t.TempDir()
	expect(t, []Finding{checkFolder(filepath.Join(dir, "not", "yet"))}, OK, "state", "writable")
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("the check left %v, error %v", left, err)
	}
	file := filepath.Join(dir, "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, []Finding{checkFolder(file)}, Fault, "state", file)
}

func TestMissingSidecar(t *testing.T) {
	expect(t, []Finding{checkSidecar(t.Context(), filepath.Join(t.TempDir(), "gone"))}, Fault, "sidecar", "gone")
}
