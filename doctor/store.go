package doctor

import (
	"fmt"
	"strings"

	"compressor/internal/engine"
)

// checkStores reports on each agent's store.
func checkStores(stores []engine.Health, err error) []Finding {
	if err != nil {
		return []Finding{{"store", Fault, err.Error(), "Check that the state folder and its files are yours to read."}}
	}
	var findings []Finding
	for _, s := range stores {
		agent := "agent " + s.Agent + ": "
		size := fmt.Sprintf("intact; sessions: %d, size: %.1f MB", s.Sessions, float64(s.Bytes)/1e6)
		if s.Damage == nil {
			findings = append(findings, Finding{Check: "store", Status: OK, Detail: agent + size})
		} else {
			findings = append(findings, Finding{
				"store", Fault, agent + s.Damage.Error(),
				"If a newer compressor wrote it, upgrade. Otherwise stop the Gateway and move the agent's store out of the state folder: it is rebuilt from the host's transcripts.",
			})
		}
		if len(s.SetAside) > 0 {
			findings = append(findings, Finding{
				"store", Warning, agent + "damaged files were set aside: " + strings.Join(s.SetAside, ", "),
				"Check the disk, and delete those files once you miss nothing.",
			})
		}
		if len(s.RulesOverflow) > 0 {
			findings = append(findings, Finding{
				"rules", Warning, agent + "not every rule fits in " + strings.Join(s.RulesOverflow, ", "),
				"Tell the agent there which rules no longer hold, or move lasting ones to AGENTS.md.",
			})
		}
	}
	return findings
}
