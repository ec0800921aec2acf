package frontmatter

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// A yamlReader reads the entries of one frontmatter through yaml.v3.
type yamlReader struct {
	anchors     string // earlier entries that an alias may refer to
	nodeBudget  int    // what is left for values, with aliases expanded
	inputBudget int    // what is left for reading anchors again
}

// readEntry reads e alone, and reports whether it is YAML.
func (r *yamlReader) readEntry(e *Entry) bool {
	anchors := ""
	if r.inputBudget > 0 && strings.Contains(e.source, "*") {
		anchors = r.anchors
		r.inputBudget -= len(anchors)
	}
	pairs := parseMap(anchors + e.source)
	if len(pairs) < 2 {
		return false
	}
	key, value := pairs[len(pairs)-2], pairs[len(pairs)-1]
	if key.Value != e.Key || key.Line != strings.Count(anchors, "\n")+1 || !r.fill(e, value) {
		return false
	}
	if strings.Contains(e.source, "&") {
		r.anchors += e.source
	}
	return true
}

// readWhole reads a frontmatter whose entries do not each keep to their own lines.
func (r *yamlReader) readWhole(front string) ([]Entry, bool) {
	pairs := parseMap(front)
	if len(pairs) == 0 {
		return nil, false
	}
	r.nodeBudget = MaxSize
	lines := slices.Collect(strings.Lines(front))
	var entries []Entry
	for i := 0; i < len(pairs); i += 2 {
		// YAML knows more line ends than LF, so its line numbers may run past ours.
		start, end := min(pairs[i].Line-1, len(lines)), len(lines)
		if i+2 < len(pairs) {
			end = max(start, min(pairs[i+2].Line-1, end))
		}
		entry := Entry{Key: pairs[i].Value, Line: start, source: strings.Join(lines[start:end], "")}
		if !r.fill(&entry, pairs[i+1]) {
			entry.repair()
		}
		entries = append(entries, entry)
	}
	return entries, true
}

// parseMap returns the keys and values of text, alternating, or nil unless it is one YAML map.
func parseMap(text string) []*yaml.Node {
	var document, extra yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&document) != nil || !errors.Is(decoder.Decode(&extra), io.EOF) ||
		len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return nil
	}
	return document.Content[0].Content
}

// fill sets e from its value. It refuses a custom tag, as in "description: !important text".
func (r *yamlReader) fill(e *Entry, node *yaml.Node) bool {
	if !r.charge(node) || node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!") {
		return false
	}
	e.node, e.Items = node, nil
	node = resolve(node)
	asTyped := typed(e.source)
	switch {
	case isNull(node):
		e.Kind, e.Text = Null, ""
		e.Cut = strings.HasPrefix(asTyped, "#")
	case node.Kind == yaml.ScalarNode:
		e.Kind, e.Text = Scalar, node.Value
		e.Cut = node.Style == 0 && node.LineComment != ""
	default:
		e.Kind, e.Text = Nested, strings.TrimSpace(strings.TrimSuffix(asTyped, node.LineComment))
		if items, ok := scalarItems(node); ok {
			e.Kind, e.Items = List, items
		}
	}
	return true
}

// charge takes the size of node from the budget, which also ends a cycle of aliases.
func (r *yamlReader) charge(node *yaml.Node) bool {
	node = resolve(node)
	r.nodeBudget -= max(1, len(node.Value))
	for _, child := range node.Content {
		if r.nodeBudget < 0 || !r.charge(child) {
			return false
		}
	}
	return r.nodeBudget >= 0
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

func scalarItems(node *yaml.Node) (items []string, ok bool) {
	for _, item := range node.Content {
		if item = resolve(item); item.Kind != yaml.ScalarNode {
			return nil, false
		} else if !isNull(item) {
			items = append(items, item.Value)
		}
	}
	return items, node.Kind == yaml.SequenceNode
}

// Value returns the entry's value in the types of encoding/json, numbers as [json.Number].
// A repaired entry gives its text, unless only tabs in its indents kept it from being YAML.
func (e *Entry) Value() any {
	if e.node != nil {
		return value(e.node)
	}
	entry := Entry{Key: e.Key, source: e.source}
	if e.Kind == Repaired {
		entry.source = strings.ReplaceAll(e.source, "\t", "  ")
	}
	if reader := (yamlReader{nodeBudget: MaxSize}); reader.readEntry(&entry) {
		return value(entry.node)
	}
	return e.Text
}

func value(node *yaml.Node) any {
	node = resolve(node)
	switch {
	case node.Kind == yaml.MappingNode:
		return mapValue(node.Content)
	case node.Kind == yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			list[i] = value(item)
		}
		return list
	case isNull(node):
		return nil
	case node.Tag == "!!bool":
		return strings.EqualFold(node.Value, "true")
	case (node.Tag == "!!int" || node.Tag == "!!float") && json.Valid([]byte(node.Value)):
		return json.Number(node.Value)
	}
	return node.Value
}

func mapValue(pairs []*yaml.Node) map[string]any {
	result := make(map[string]any, len(pairs)/2)
	var merged []any
	for pair := range slices.Chunk(pairs, 2) {
		v := value(pair[1])
		if pair[0].Tag != "!!merge" {
			result[resolve(pair[0]).Value] = v
		} else if list, ok := v.([]any); ok {
			merged = append(merged, list...)
		} else {
			merged = append(merged, v)
		}
	}
	for _, base := range merged {
		entries, _ := base.(map[string]any)
		for key, v := range entries {
			if _, own := result[key]; !own {
				result[key] = v
			}
		}
	}
	return result
}
