package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"compressor/internal/settings"
)

const (
	// ownRuntime is the one runtime that lets a context engine decide what is sent.
	ownRuntime = "openclaw"
	codex      = "codex"
)

// plainModel matches a "provider/model" that can stand in a command as it is.
var plainModel = regexp.MustCompile(`^[\w.-]+/[\w.:/@-]+$`)

// checkRuntimes names the runtimes that keep their own threads, and what the plugin needs to reach the model there.
func (g gateway) checkRuntimes(config settings.Host) []Finding {
	uses, cli := otherRuntimes(config, g.seen.GetLastRuntime())
	if len(uses) == 0 {
		return nil
	}
	model := config.Model
	if !plainModel.MatchString(model) || strings.Contains(model, "-cli/") { // a CLI backend's own name runs nowhere else
		model = "PROVIDER/MODEL"
	}
	findings := []Finding{{
		"runtime", Warning, strings.Join(uses, "\n") + "\nSuch a runtime keeps its own thread, so compressor saves nothing there.",
		"For the saving, give OpenClaw its own credentials for the provider, and run\n" +
			fmt.Sprintf("`openclaw config set agents.defaults.models '{%q:{\"agentRuntime\":{\"id\":%q}}}' --strict-json --merge`.", model, ownRuntime),
	}}
	if !g.host.GetPromptHook() {
		findings = append(findings, Finding{
			"permission", Warning, "pins and rules cannot reach that runtime, as the plugin may not add to prompts",
			"Run `openclaw config set plugins.entries.compressor.hooks.allowConversationAccess true` and restart the Gateway.\n" +
				"Beside that key, allowPromptInjection must not be false.",
		})
	}
	if cli && g.host.GetRecallHidden() {
		findings = append(findings, Finding{
			"permission", Warning, "tools.profile hides the recall tool from CLI backends",
			fmt.Sprintf("Run `openclaw config set 'tools.%s[%d]' recall`.", config.ToolList, config.ToolsListed),
		})
	}
	return findings
}

// otherRuntimes says what runs on a runtime other than OpenClaw's own, and whether any of those is a CLI backend.
func otherRuntimes(config settings.Host, lastRuntime string) (uses []string, cli bool) {
	add := func(subject, runtime string) {
		if runtime != "" && runtime != ownRuntime {
			uses, cli = append(uses, subject+" "+runtime), cli || runtime != codex
		}
	}
	for _, name := range slices.Sorted(maps.Keys(config.Runtimes)) {
		add(name+" runs on", config.Runtimes[name])
	}
	provider, _, _ := strings.Cut(config.Model, "/")
	switch {
	case cmp.Or(config.Runtimes[config.Model], config.Runtimes[provider]) != "":
	case provider == "openai":
		add(config.Model+" may run on", codex)
	case strings.HasSuffix(provider, "-cli"):
		add(config.Model+" runs on", provider)
	}
	if len(uses) == 0 {
		add("the last turn ran on", lastRuntime)
	}
	return uses, cli
}
