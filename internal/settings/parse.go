package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"compressor"

	"github.com/google/jsonschema-go/jsonschema"
)

// Env names the variable in which the plugin passes its config, as JSON.
const Env = "COMPRESSOR_SETTINGS"

// Load returns the settings that the plugin passed in [Env], or else those in
// OpenClaw's config file.
func Load() (Settings, error) {
	if config := os.Getenv(Env); config != "" {
		return Parse([]byte(config))
	}
	host, err := ReadHost()
	if err != nil {
		return Settings{}, err
	}
	s, err := Parse(host.Config)
	if err != nil {
		return Settings{}, fmt.Errorf("%s: %w", host.Path, err)
	}
	return s, nil
}

// Parse returns the settings that the plugin's config, a JSON object, puts in
// force; no config at all gives the defaults. StateDir comes back absolute.
// The error names every key that is unknown or has a bad value.
func Parse(config []byte) (Settings, error) {
	var given map[string]any
	if len(config) > 0 {
		if err := json.Unmarshal(config, &given); err != nil {
			return Settings{}, fmt.Errorf("the settings are not a JSON object: %w", err)
		}
	}
	if err := check(given); err != nil {
		return Settings{}, err
	}
	s := Default()
	if name, ok := given["profile"].(string); ok {
		s = profiles()[name]
	}
	// Encoding again writes 1e3 and 1000.0 as the integers that they are.
	config, err := json.Marshal(given)
	if err != nil {
		return Settings{}, err
	}
	if err := json.Unmarshal(config, &s); err != nil {
		return Settings{}, fmt.Errorf("apply the settings: %w", err)
	}
	s.Overrides = slices.Sorted(maps.Keys(given))
	if s.Model, err = expandUser(strings.TrimSpace(s.Model)); err != nil {
		return Settings{}, err
	}
	s.StateDir, err = stateDir(s.StateDir)
	return s, err
}

// stateDir resolves the setting of that name. It never depends
// on the working folder, which differs between the Gateway and a command.
func stateDir(setting string) (string, error) {
	dir, err := expandUser(setting)
	if err != nil || filepath.IsAbs(dir) {
		return filepath.Clean(dir), err
	}
	if dir == "" {
		dir = DefaultStateDir
	}
	hostDir, err := HostDir()
	return filepath.Join(hostDir, dir), err
}

// check validates the keys one by one, so that each fault gets its own line.
func check(given map[string]any) error {
	var schema jsonschema.Schema
	if err := json.Unmarshal(compressor.ConfigSchema(), &schema); err != nil {
		return fmt.Errorf("read the manifest's schema: %w", err)
	}
	var faults []error
	for _, key := range slices.Sorted(maps.Keys(given)) {
		property, ok := schema.Properties[key]
		if !ok {
			known := strings.Join(slices.Sorted(maps.Keys(schema.Properties)), ", ")
			faults = append(faults, fmt.Errorf("unknown setting %q: the settings are %s", key, known))
			continue
		}
		resolved, err := property.Resolve(nil)
		if err != nil {
			return fmt.Errorf("read the manifest's schema: %w", err)
		}
		if resolved.Validate(given[key]) != nil {
			faults = append(faults, fmt.Errorf("setting %q must be %s", key, describe(property)))
		}
	}
	return errors.Join(faults...)
}

// describe says in words what a schema admits.
func describe(s *jsonschema.Schema) string {
	switch {
	case s.Enum != nil:
		return fmt.Sprintf("one of %q", s.Enum)
	case s.Type == "integer":
		return fmt.Sprintf("a whole number from %.0f to %.0f", *s.Minimum, *s.Maximum)
	case s.Type == "number":
		return fmt.Sprintf("a number from %g to %g", *s.Minimum, *s.Maximum)
	case s.Type == "array":
		return "a list of " + s.Items.Type + "s"
	case s.Examples != nil:
		return fmt.Sprintf("a string such as %q", s.Examples[0])
	case s.MinLength != nil:
		return "a string that is not empty"
	}
	return "a " + s.Type
}
