package settings

// Default returns the settings of the default profile, without a StateDir.
func Default() Settings {
	return Settings{
		Profile:           "recall-0.5",
		ForwardBudget:     4096,
		HotSetMaxChars:    800,
		KeepRecentTokens:  4000,
		WorkingSetTokens:  12000,
		KMax:              64,
		ChunksPerTurn:     16,
		PoolEma:           0.5,
		AutoCompact:       true,
		ProtectKinds:      []string{"path", "decision", "identifier"},
		IngestToolResults: true,
		SkipHeartbeats:    true,
	}
}
