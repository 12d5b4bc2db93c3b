package doctor

// checkClearing looks for proof that the host sends its requests through the
// plugin's text transform, by which a long turn's results are cleared.
func (g gateway) checkClearing() []Finding {
	did, didNot := g.seen.GetLastTransformed(), g.seen.GetLastUntransformed()
	switch {
	case didNot > 0 && didNot >= did:
		return []Finding{{
			"clearing", Warning,
			"the request of " + g.clock(didNot) + " did not go through the plugin's text transform\n" +
				"Nothing is lost, but long turns keep all their tool results and so cost more.",
			"Restart the Gateway. If this stays, install OpenClaw " + testedHost + ", or a release of compressor made for yours.",
		}}
	case did > 0:
		return []Finding{{Check: "clearing", Status: OK, Detail: "the request of " + g.clock(did) + " went through the plugin's text transform"}}
	}
	return nil // no turn has run on the host's own runtime, which "last turn" says
}
