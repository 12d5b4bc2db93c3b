package settings

import "compressor/gist/encoder"

// Default returns the settings of the default profile, without a StateDir.
func Default() Settings {
	return Settings{
		Profile:           "recall-0.5",
		Model:             encoder.English,
		ForwardBudget:     4096,
		HotSetMaxChars:    800,
		KeepRecentTokens:  1500,
		WorkingSetTokens:  16000,
		KMax:              64,
		ChunksPerTurn:     16,
		PoolEma:           0.5,
		AutoCompact:       true,
		ProtectKinds:      []string{"path", "decision", "identifier"},
		IngestToolResults: true,
		SkipHeartbeats:    true,
		MaxStoreMB:        2000,
	}
}

// profiles returns the settings of each profile, by name. The default profile
// is Default itself; the other is fixed, as the lean arm of a comparison.
func profiles() map[string]Settings {
	lean := Default()
	lean.Profile = "cursor-parity"
	lean.ForwardBudget = 1024
	lean.HotSetMaxChars = 400
	lean.KeepRecentTokens = 4000
	lean.WorkingSetTokens = 512
	lean.KMax = 32
	lean.ChunksPerTurn = 8
	lean.PoolEma = 0.7
	return map[string]Settings{Default().Profile: Default(), lean.Profile: lean}
}
