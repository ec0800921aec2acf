package toolcall

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
)

// Spelling returns the name of the tool of Claude Code's that name means, whatever its case and
// underscores, or "".
func Spelling(name string) string {
	plain := strings.NewReplacer("_", "", "-", "").Replace(name)
	for _, known := range Names() {
		if strings.EqualFold(known, plain) {
			return known
		}
	}
	return ""
}

// A schemaProperty is as much of a property's JSON Schema as tells whether it can hold free text.
type schemaProperty struct {
	Type any // a name or a list of names
	Enum []any
}

func (p schemaProperty) is(kind string) bool {
	kinds, _ := p.Type.([]any)
	return p.Type == kind || slices.Contains(kinds, any(kind))
}

func (p schemaProperty) holdsText() bool {
	scalar := p.is("integer") || p.is("number") || p.is("boolean")
	return len(p.Enum) == 0 && (!scalar || p.is("string"))
}

// Check fails if the mapping would hide a part of a call from rules or hooks. schema is the JSON Schema
// of the host's tool. Each of its properties that holds text must be one of Claude Code's, or be mapped.
func (m Mapping) Check(schema []byte) error {
	known := shapeOf(m.Tool)
	if known.subject == "" {
		if len(m.Fields) > 0 {
			return m.fault("rules read no field of %s, so it takes no Fields", m.Tool)
		}
		return nil
	}
	choices := strings.Join(known.fields(), ", ")
	for _, written := range slices.Sorted(maps.Keys(m.Fields)) {
		if name := m.Fields[written]; name != "" && !slices.Contains(known.fields(), name) {
			return m.fault("%q is not a field of %s, which has %s", name, m.Tool, choices)
		}
	}
	var object struct{ Properties map[string]json.RawMessage }
	if err := json.Unmarshal(schema, &object); err != nil {
		return m.fault("its schema cannot be read: %v", err)
	}
	keys := slices.Sorted(maps.Keys(object.Properties))
	for _, key := range keys {
		var property schemaProperty
		_ = json.Unmarshal(object.Properties[key], &property) // a schema such as true allows any value
		_, isList, accounted := m.field(key)
		switch {
		case !accounted && property.holdsText():
			return m.fault("rules and hooks would not see its field %q: in Fields, map it to a field of %s (%s), "+
				`or to "" if they need not`, key, m.Tool, choices)
		case m.holdsSubject(key) && property.is("array") && !isList:
			return m.fault("its field %q is a list: if each item is a whole %s, map %q in Fields", key, known.subject, key+listMark)
		}
	}
	if len(keys) > 0 && !known.optional && !slices.ContainsFunc(keys, m.holdsSubject) {
		return m.fault("it has no field %q: in Fields, map the right one to %q", m.SubjectField(), known.subject)
	}
	return nil
}

func (m Mapping) fault(format string, args ...any) error {
	return diag.Fail(diag.Request, "the tool %s: "+format, append([]any{m.Name}, args...)...)
}
