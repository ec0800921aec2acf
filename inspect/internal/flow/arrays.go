package flow

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// addElements notes what an assignment puts into an array. Earlier elements stay, since either branch may have run.
func (r *run) addElements(a *syntax.Assign, elements []value, assigned value) {
	earlier := r.arrays[a.Name.Value]
	switch {
	case a.Array == nil && len(earlier) == 0:
	case a.Array == nil: // as in args[1]=x
		r.arrays[a.Name.Value] = append(earlier, assigned)
	case a.Append:
		r.arrays[a.Name.Value] = append(earlier, elements...)
	case r.spend(len(earlier) / 4):
		r.arrays[a.Name.Value] = slices.Concat(elements, earlier)
	}
}

// fields returns the words of a command that one word stands for. Only "${array[@]}" and "$@" give several.
func (r *run) fields(word *syntax.Word, stdin value) []value {
	whole := r.wordReading(word, stdin)
	elements := r.arrays[wholeArray(word)]
	if len(elements) == 0 || !r.spend(len(elements)) {
		return []value{whole}
	}
	fields := slices.Clone(elements)
	last := len(fields) - 1
	fields[last] = fields[last].with(whole) // read and mapfile fill an array without an assignment
	return fields
}

// wholeArray returns the name of the array whose elements a word stands for, or "".
func wholeArray(word *syntax.Word) string {
	parts := word.Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) != 1 {
		return ""
	}
	p, ok := parts[0].(*syntax.ParamExp)
	if !ok || p.Param == nil || p.Length || p.Exp != nil || p.Slice != nil {
		return ""
	}
	if index, ok := p.Index.(*syntax.Word); p.Param.Value == "@" || ok && index.Lit() == "@" {
		return p.Param.Value
	}
	return ""
}
