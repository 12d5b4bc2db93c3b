// Package compressor holds the files that describe the plugin to OpenClaw, so
// that Go code reads the settings' schema and the version where the host does.
// The program itself is in cmd/compressor.
package compressor

import (
	_ "embed"

	"github.com/tidwall/gjson"
)

var (
	//go:embed openclaw.plugin.json
	manifest string
	//go:embed package.json
	packageJSON string
)

// Version returns the product's version.
func Version() string { return gjson.Get(packageJSON, "version").Str }

// ConfigSchema returns the JSON Schema of the plugin's settings. It states no
// defaults: the host would fill them in, and they would override the profile.
func ConfigSchema() []byte { return []byte(gjson.Get(manifest, "configSchema").Raw) }
