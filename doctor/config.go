package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"compressor/internal/settings"
)

// ownRuntime is the one runtime that lets a context engine decide what is sent.
const ownRuntime = "openclaw"

const runtimeRemedy = `To use the engine there, set agents.defaults.models["PROVIDER/MODEL"].agentRuntime.id to "openclaw".`

// checkHostConfig checks that OpenClaw's config gives the engine a say.
func checkHostConfig(host settings.Host, err error) []Finding {
	slot := Finding{Check: "slot", Status: Fault}
	switch {
	case err != nil:
		slot.Detail = err.Error()
		slot.Remedy = "Repair the file; `openclaw config validate` checks it."
	case !host.Found:
		slot.Detail = "OpenClaw has no config at " + host.Path
		slot.Remedy = "Run `openclaw compressor doctor`, or set OPENCLAW_STATE_DIR as the Gateway has it."
	case host.Off != "":
		slot.Detail = host.Off + " keeps the plugin from loading"
		slot.Remedy = "Change that key in " + host.Path + " and restart the Gateway."
	case host.Slot != "compressor":
		slot.Detail = fmt.Sprintf("the context engine is %q", host.Slot)
		slot.Remedy = "Run `openclaw config set plugins.slots.contextEngine compressor` and restart the Gateway."
	default:
		slot.Status, slot.Detail = OK, "compressor is the context engine in "+host.Path
	}
	findings := append([]Finding{slot}, checkRuntimes(host)...)
	if host.Ownerless {
		findings = append(findings, Finding{
			"owner", Warning, "no sender on a chat channel is the owner, so rules given there count as a guest's wishes",
			"Add your own sender id to commands.ownerAllowFrom in " + host.Path + ".",
		})
	}
	return findings
}

// checkRuntimes warns of each model whose runtime builds its own requests.
func checkRuntimes(host settings.Host) []Finding {
	var findings []Finding
	warn := func(format string, args ...any) {
		detail := fmt.Sprintf(format, args...) + ", where a context engine has no say and saves nothing"
		findings = append(findings, Finding{"runtime", Warning, detail, runtimeRemedy})
	}
	for _, name := range slices.Sorted(maps.Keys(host.Runtimes)) {
		if id := host.Runtimes[name]; id != ownRuntime {
			warn("%s runs on %s", name, id)
		}
	}
	provider, _, _ := strings.Cut(host.Model, "/")
	switch {
	case cmp.Or(host.Runtimes[host.Model], host.Runtimes[provider]) != "":
	case provider == "openai":
		warn("%s may run on Codex", host.Model)
	case strings.HasSuffix(provider, "-cli"):
		warn("%s runs on a CLI backend", host.Model)
	}
	return findings
}

// checkSettings names the profile and what the user set on top of it.
func checkSettings(cfg settings.Settings, err error) Finding {
	if err != nil {
		return Finding{"settings", Fault, err.Error(), "Correct plugins.entries.compressor.config in OpenClaw's config."}
	}
	var overrides []string
	for _, v := range cfg.Values() {
		if v.Source == settings.FromOverride && v.Key != "profile" {
			overrides = append(overrides, fmt.Sprintf("%s=%v", v.Key, v.Value))
		}
	}
	detail := fmt.Sprintf("profile %s; overrides: %s", cfg.Profile, cmp.Or(strings.Join(overrides, ", "), "none"))
	return Finding{Check: "settings", Status: OK, Detail: detail}
}
