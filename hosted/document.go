package hosted

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/skills/skills/internal/text"
)

// A document is a YAML or JSON text being read. It keeps the first fault and
// yields empty values after it. Unlike those of package yaml, its messages name
// the field and do not quote the value, which may be a token.
type document struct {
	text   []byte
	err    error
	visits int
}

// maxVisits stops aliases from multiplying a small text into a huge one.
const maxVisits = 1_000_000

// A value is one place in a document.
type value struct {
	doc  *document
	path string     // such as agents[0].name
	line int        // its own, or its parent's if it is absent; 0 if unknown
	node *yaml.Node // nil if absent or null
}

func (d *document) parse(data []byte) value {
	top := value{doc: d}
	if len(data) > MaxDefinitionBytes {
		d.err = errorf(ErrLimit, "the definition is larger than the limit of 4 MiB")
		return top
	}
	d.text = text.Decode(data)
	node, err := parseNode(d.text, utf8.Valid(data))
	if err != nil {
		d.err = errorf(ErrInvalid, "the definition is not valid YAML or JSON: %w", cmp.Or(findSlip(d.text, slips), err))
		return top
	}
	return top.child("", node)
}

func (v value) child(path string, node *yaml.Node) value {
	c := value{doc: v.doc, path: path, line: v.line}
	if node == nil {
		return c
	}
	c.line = node.Line
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if v.visit(node) && node.ShortTag() != "!!null" {
		c.node = node
	}
	return c
}

// visit counts work, a long text as several values, and reports whether reading
// should go on.
func (v value) visit(node *yaml.Node) bool {
	v.doc.visits += 1 + len(node.Value)/32
	if v.doc.visits > maxVisits && v.doc.err == nil {
		v.doc.err = errorf(ErrLimit, "the definition expands to more than the limit of 1,000,000 values")
	}
	return v.doc.err == nil
}

func (v value) fail(problem string) {
	if v.doc.err != nil {
		return
	}
	place := v.path
	if place == "" {
		place = "the definition"
	}
	if v.line > 0 {
		place = fmt.Sprintf("line %d: %s", v.line, place)
	}
	v.doc.err = errorf(ErrInvalid, "%s %s", place, problem)
	// An odd space is no fault of syntax: it turns the line into something else.
	if cause := findSlip(v.doc.text, oddSpaces); cause != nil {
		v.doc.err = fmt.Errorf("%w (%w)", cause, v.doc.err)
	}
}

func (v value) present() bool   { return v.node != nil }
func (v value) isMapping() bool { return v.present() && v.node.Kind == yaml.MappingNode }

// is reports whether v is present and of a kind. Another kind is a fault.
func (v value) is(kind yaml.Kind, problem string) bool {
	if v.present() && v.node.Kind != kind {
		v.fail(problem)
	}
	return v.present() && v.doc.err == nil
}

// text returns a scalar as typed, so that a commit such as 1234e56 is no number.
func (v value) text() string {
	if !v.is(yaml.ScalarNode, "must be text") {
		return ""
	}
	if v.node.Style == 0 && oddSpaceBeforeQuote.MatchString(v.node.Value) {
		v.fail("has a no-break or other unusual space before its quotes")
	}
	return strings.TrimSpace(v.node.Value)
}

func (v value) requiredText() string {
	text := v.text()
	if text == "" {
		v.fail("is missing")
	}
	return text
}

func (v value) boolOr(fallback bool) bool {
	switch strings.ToLower(v.text()) {
	case "":
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
		return false
	default:
		v.fail("must be true or false")
	}
	return fallback
}

func (v value) list() []value {
	if !v.is(yaml.SequenceNode, "must be a list") {
		return nil
	}
	items := make([]value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = v.child(fmt.Sprintf("%s[%d]", v.path, i), node)
	}
	return items
}

// A keyPolicy says what a key means that was not asked for.
type keyPolicy bool

const (
	othersIgnored keyPolicy = false // the API has more keys than concern skills
	othersRefused keyPolicy = true
)

// fields returns a value, present or not, for each of the keys.
func (v value) fields(others keyPolicy, keys ...string) map[string]value {
	var nodes map[string]*yaml.Node
	if v.is(yaml.MappingNode, "must be a mapping with the keys "+strings.Join(keys, ", ")) {
		nodes = v.entries()
	}
	at := func(key string) value {
		return v.child(strings.TrimPrefix(v.path+"."+key, "."), nodes[key])
	}
	byStem := map[string]string{}
	for _, key := range keys {
		byStem[stem(key)] = key
	}
	for _, key := range slices.Sorted(maps.Keys(nodes)) {
		if slices.Contains(keys, key) {
			continue
		}
		// The key is not quoted: "authorization_token:abc" is a key too.
		stray := value{doc: v.doc, path: v.path, line: nodes[key].Line}
		if meant, ok := byStem[stem(key)]; ok {
			at(key).fail("is not a known key; write " + meant)
		} else if oddSpaceInKey.MatchString(key) {
			stray.fail("has a key that holds a no-break or other unusual space")
		} else if others == othersRefused && !isEmptyText(nodes[key]) {
			stray.fail("has an unknown key; the keys are " + strings.Join(keys, ", "))
		}
	}
	fields := make(map[string]value, len(keys))
	for _, key := range keys {
		fields[key] = at(key)
	}
	return fields
}

// field returns the value of one key, whatever other keys there are.
func (v value) field(key string) value { return v.fields(othersIgnored, key)[key] }

// isEmptyText finds the keys that a marshalled union of an SDK has for its other variants.
func isEmptyText(node *yaml.Node) bool { return node.ShortTag() == "!!str" && node.Value == "" }

// entries returns a mapping's values by key, those merged in with "<<" included.
// Node.Decode would take quadratic time, and panics on a merge beside a key that
// is not text.
func (v value) entries() map[string]*yaml.Node {
	nodes := map[string]*yaml.Node{}
	for pending := []value{v}; len(pending) > 0 && v.doc.err == nil; {
		last := len(pending) - 1
		merged := pending[last].addMissing(nodes)
		slices.Reverse(merged) // the first has precedence
		pending = append(pending[:last], merged...)
	}
	return nodes
}

// addMissing adds those of a mapping's own entries that nodes lacks, and returns
// the mappings that it merges in.
func (v value) addMissing(nodes map[string]*yaml.Node) (merged []value) {
	if !v.is(yaml.MappingNode, "can merge in only mappings") {
		return nil
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		key := v.child(v.path, pair[0])
		if !key.is(yaml.ScalarNode, "has a key that is not text") {
			continue
		}
		name := key.node.Value
		switch {
		case seen[name]:
			key.fail("has a key that is already defined")
		case key.node.ShortTag() == "!!merge":
			bases := pair[1:]
			if pair[1].Kind == yaml.SequenceNode {
				bases = pair[1].Content
			}
			for _, base := range bases {
				merged = append(merged, v.child(v.path, base))
			}
		case nodes[name] == nil:
			nodes[name] = pair[1]
		}
		seen[name] = true
	}
	return merged
}

var separators = strings.NewReplacer("_", " ", "-", " ")

// stem makes the likely misspellings of a key equal: Skills, skill, skillId.
func stem(key string) string {
	words := strings.Fields(separators.Replace(strings.ToLower(key)))
	return strings.TrimSuffix(strings.Join(words, ""), "s")
}
