// Package settings reads and checks the plugin's configuration.
//
// [Parse] checks it against the manifest's schema and lays it over its profile.
// [Load] first finds it: in the environment, or else in OpenClaw's own config
// file, which [ReadHost] reads.
package settings

// Settings are the values in force. The manifest's configSchema describes each.
type Settings struct {
	Profile  string `json:"profile"`
	StateDir string `json:"stateDir"`
	Model    string `json:"model"` // a known model's name, "off", or the absolute path of a folder

	ForwardBudget    int     `json:"forwardBudget"`
	HotSetMaxChars   int     `json:"hotSetMaxChars"`
	KeepRecentTokens int     `json:"keepRecentTokens"`
	WorkingSetTokens int     `json:"workingSetTokens"`
	KMax             int     `json:"kMax"`
	ChunksPerTurn    int     `json:"chunksPerTurn"`
	PoolEma          float64 `json:"poolEma"`

	MaxContextTokens int  `json:"maxContextTokens"` // 0 sets no cap
	AutoCompact      bool `json:"autoCompact"`

	ProtectKinds      []string `json:"protectKinds"`
	IngestToolResults bool     `json:"ingestToolResults"`
	SkipHeartbeats    bool     `json:"skipHeartbeats"`
	ShareGraphByAgent bool     `json:"shareGraphByAgent"`

	// PromoteMemoryNotes is nil unless the user set it. The plugin then follows
	// the host's memory flush.
	PromoteMemoryNotes *bool `json:"promoteMemoryNotes"`
	MaxStoreMB         int   `json:"maxStoreMB"` // for each agent, in millions of bytes

	// Model-written notes.
	Notes               bool   `json:"notes"`
	NotesModel          string `json:"notesModel"`
	NotesSecondLanguage string `json:"notesSecondLanguage"`
	NotesQuietHours     string `json:"notesQuietHours"`

	// Overrides are the keys that the user set.
	Overrides []string `json:"-"`
}
