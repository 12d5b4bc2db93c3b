package doctor

import (
	"cmp"
	"fmt"
	"strings"

	"compressor/internal/settings"
)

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
	findings := []Finding{slot}
	if host.Ownerless {
		findings = append(findings, Finding{
			"owner", Warning, "no sender on a chat channel is the owner, so rules given there count as a guest's wishes",
			"Add your own sender id to commands.ownerAllowFrom in " + host.Path + ".",
		})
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
