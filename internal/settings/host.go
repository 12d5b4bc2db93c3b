package settings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/titanous/json5"
)

// maxIncludeDepth is the host's limit on nested $include directives.
const maxIncludeDepth = 10

// Host is what OpenClaw's config file says about this plugin. The rest of the
// file holds secrets and is not kept.
type Host struct {
	Path   string // of the file
	Found  bool   // whether it exists
	Slot   string // plugins.slots.contextEngine; "legacy" if unset
	Off    string // the key that keeps the plugin from loading, if any
	Config []byte // plugins.entries.compressor.config, as JSON

	Model    string            // the agents' default, as provider/model
	Runtimes map[string]string // the runtime chosen for a provider or a provider/model

	// ToolList is the key under "tools" that admits a further tool, and ToolsListed the length of that list.
	ToolList    string
	ToolsListed int

	Ownerless bool // chat channels are set up, and no sender is named as the owner
}

// ReadHost finds and reads OpenClaw's config file as the host does: JSON5, with
// $include directives and ${VARIABLE} references. A missing file is no error.
func ReadHost() (Host, error) {
	path, err := hostFile()
	if err != nil {
		return Host{}, err
	}
	host := Host{Path: path, Slot: "legacy"}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return host, nil
	}
	tree, err := readJSON5(path, 0)
	if err != nil {
		return host, err
	}
	root, ok := tree.(map[string]any)
	if !ok {
		return host, fmt.Errorf("%s: not an object", path)
	}
	data, err := json.Marshal(map[string]any{"plugins": root["plugins"], "agents": root["agents"], "models": root["models"], "channels": root["channels"], "commands": root["commands"], "tools": root["tools"]})
	if err != nil {
		return host, fmt.Errorf("%s: %w", path, err)
	}
	config := gjson.ParseBytes(data)
	plugins, model := config.Get("plugins"), config.Get("agents.defaults.model")
	host.Model = cmp.Or(model.Str, model.Get("primary").Str)
	host.Runtimes = runtimes(config)
	host.Ownerless = len(config.Get("channels").Map()) > 0 && config.Get("commands.ownerAllowFrom.#").Int() == 0
	host.ToolList = "alsoAllow"
	if config.Get("tools.allow.#").Int() > 0 { // the host refuses both at once
		host.ToolList = "allow"
	}
	host.ToolsListed = len(config.Get("tools." + host.ToolList).Array())
	host.Found = true
	host.Slot = cmp.Or(plugins.Get("slots.contextEngine").Str, host.Slot)
	host.Off = off(plugins)
	host.Config = []byte(plugins.Get("entries.compressor.config").Raw)
	return host, nil
}

// off returns the key that keeps the plugin from loading, or "".
func off(plugins gjson.Result) string {
	isOurs := func(id gjson.Result) bool { return id.Str == "compressor" }
	switch {
	case plugins.Get("enabled").Type == gjson.False:
		return "plugins.enabled"
	case slices.ContainsFunc(plugins.Get("deny").Array(), isOurs):
		return "plugins.deny"
	case plugins.Get("entries.compressor.enabled").Type == gjson.False:
		return "plugins.entries.compressor.enabled"
	}
	return ""
}

// runtimes collects agentRuntime.id from every place that the host reads it.
func runtimes(config gjson.Result) map[string]string {
	ids := map[string]string{}
	add := func(name string, entry gjson.Result) {
		if id := entry.Get("agentRuntime.id").Str; id != "" && id != "auto" {
			ids[name] = id
		}
	}
	for name, provider := range config.Get("models.providers").Map() {
		add(name, provider)
		for _, model := range provider.Get("models").Array() {
			add(name+"/"+model.Get("id").Str, model)
		}
	}
	for _, agent := range append(config.Get("agents.entries.@values").Array(), config.Get("agents.defaults")) {
		for name, model := range agent.Get("models").Map() {
			add(strings.TrimSuffix(name, "/*"), model)
		}
	}
	return ids
}

// readJSON5 reads a file that lies depth includes below the config file.
func readJSON5(path string, depth int) (any, error) {
	if depth > maxIncludeDepth {
		return nil, fmt.Errorf("%s: $include is circular or more than %d deep", path, maxIncludeDepth)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	var tree any
	// The decoder needs a line end after a final // comment.
	if err := json5.Unmarshal(append(data, '\n'), &tree); err != nil {
		if syntax, ok := errors.AsType[*json5.SyntaxError](err); ok {
			line := 1 + bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n"))
			return nil, fmt.Errorf("%s:%d: %w", path, line, err)
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return resolve(tree, filepath.Dir(path), depth)
}

// resolve carries out the includes and references in a value from a file in dir.
// Lists are left as they are.
func resolve(value any, dir string, depth int) (any, error) {
	if text, ok := value.(string); ok {
		return substitute(text), nil
	}
	object, ok := value.(map[string]any)
	if !ok {
		return value, nil
	}
	included, err := include(object["$include"], dir, depth)
	if err != nil {
		return nil, err
	}
	delete(object, "$include")
	if included != nil && len(object) == 0 {
		return included, nil
	}
	for key, child := range object {
		if object[key], err = resolve(child, dir, depth); err != nil {
			return nil, err
		}
	}
	return merge(included, object), nil
}

// include reads the file, or merges the list of files, that a directive names.
func include(directive any, dir string, depth int) (any, error) {
	switch directive := directive.(type) {
	case nil:
		return nil, nil
	case string:
		if !filepath.IsAbs(directive) {
			directive = filepath.Join(dir, directive)
		}
		return readJSON5(directive, depth+1)
	case []any:
		var merged any
		for _, file := range directive {
			tree, err := include(file, dir, depth)
			if err != nil {
				return nil, err
			}
			merged = merge(merged, tree)
		}
		return merged, nil
	}
	return nil, fmt.Errorf("$include in %s names no file", dir)
}

// merge lays over on top of base: objects key by key, and lists end to end.
func merge(base, over any) any {
	switch base := base.(type) {
	case map[string]any:
		if over, ok := over.(map[string]any); ok {
			for key, value := range over {
				base[key] = merge(base[key], value)
			}
			return base
		}
	case []any:
		if over, ok := over.([]any); ok {
			return append(base, over...)
		}
	}
	return over
}

var reference = regexp.MustCompile(`\$?\$\{[A-Z_][A-Z0-9_]*\}`)

// substitute fills in each ${VARIABLE} that is set. $${VARIABLE} escapes one.
func substitute(text string) string {
	return reference.ReplaceAllStringFunc(text, func(ref string) string {
		if ref[1] == '$' {
			return ref[1:]
		}
		return cmp.Or(os.Getenv(ref[2:len(ref)-1]), ref)
	})
}
