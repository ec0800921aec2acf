package toolcall

import (
	"encoding/json"
	"errors"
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
	Type  any // a name or a list of names
	Enum  []any
	AnyOf []schemaProperty
}

// types returns each type that the property may have. nil stands for any.
func (p schemaProperty) types() []any {
	if list, ok := p.Type.([]any); ok {
		return list
	}
	if p.Type != nil || len(p.AnyOf) == 0 {
		return []any{p.Type}
	}
	var types []any
	for _, choice := range p.AnyOf {
		types = append(types, choice.types()...)
	}
	return types
}

func (p schemaProperty) holdsText() bool {
	mayBeText := func(t any) bool { return t != "integer" && t != "number" && t != "boolean" && t != "null" }
	return len(p.Enum) == 0 && slices.ContainsFunc(p.types(), mayBeText)
}

// propertiesOf returns the properties of a tool's schema. It fails if some may stand elsewhere.
func propertiesOf(schema []byte) (map[string]json.RawMessage, error) {
	var object struct {
		Properties          map[string]json.RawMessage
		Ref                 string `json:"$ref"`
		AllOf, AnyOf, OneOf []any
	}
	if err := json.Unmarshal(schema, &object); err != nil {
		return nil, err
	}
	if object.Ref != "" || len(object.AllOf)+len(object.AnyOf)+len(object.OneOf) > 0 {
		return nil, errors.New("list its fields in properties, with no $ref, allOf, anyOf or oneOf at the top")
	}
	return object.Properties, nil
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
	properties, err := propertiesOf(schema)
	if err != nil {
		return m.fault("its schema cannot be read: %v", err)
	}
	keys := slices.Sorted(maps.Keys(properties))
	for _, key := range keys {
		var property schemaProperty
		_ = json.Unmarshal(properties[key], &property) // a schema such as true allows any value
		_, isList, accounted := m.field(key)
		switch {
		case !accounted && property.holdsText():
			return m.fault("rules and hooks would not see its field %q: in Fields, map it to a field of %s (%s), "+
				`or to "" if they need not`, key, m.Tool, choices)
		case m.holdsSubject(key) && slices.Contains(property.types(), "array") && !isList:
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
