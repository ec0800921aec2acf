package content

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// EachAction finds the maps that start a program, call a URL or prompt a model, each with the outermost
// key above it. It asks for no exact shape, since other runtimes accept shapes that this one does not.
func EachAction(declared any, key string, visit func(key string, action map[string]any)) {
	switch declared := declared.(type) {
	case []any:
		for _, item := range declared {
			EachAction(item, key, visit)
		}
	case map[string]any:
		has := func(key string) bool { return StringAt(declared, key) != "" }
		if has("command") || has("url") || has("prompt") || has("tool") {
			visit(cmp.Or(key, StringAt(declared, "event")), declared)
		}
		for _, name := range slices.Sorted(maps.Keys(declared)) {
			if name == "hooks" || name == "mcpServers" {
				EachAction(declared[name], key, visit)
			} else {
				EachAction(declared[name], cmp.Or(key, name), visit)
			}
		}
	}
}

// StringAt returns the trimmed text under a key, or "" if its value is not a text.
func StringAt(values map[string]any, key string) string {
	s, _ := values[key].(string)
	return strings.TrimSpace(s)
}
