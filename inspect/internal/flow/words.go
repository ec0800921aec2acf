package flow

import (
	"cmp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (r *run) assign(assignments []*syntax.Assign) {
	for _, a := range assignments {
		assigned := r.word(a.Value)
		var elements []value
		if a.Array != nil {
			for _, element := range a.Array.Elems {
				word := r.word(element.Value)
				elements = append(elements, word)
				assigned = assigned.with(word)
			}
		}
		if a.Name == nil || a.Naked {
			continue
		}
		name := a.Name.Value
		r.addElements(a, elements, assigned)
		earlier := r.variables[name] // either branch may have run
		assigned.text = cmp.Or(assigned.text, earlier.text)
		r.variables[name] = assigned.with(earlier)
		if isAddressVariable(name) {
			r.addresses[name] = r.variables[name]
		}
	}
}

func (r *run) word(word *syntax.Word) value { return r.wordReading(word, value{}) }

// wordReading returns a word without its quotes. stdin is that of its substitutions.
func (r *run) wordReading(word *syntax.Word, stdin value) value {
	if word == nil {
		return value{}
	}
	return r.parts(word.Parts, stdin)
}

func (r *run) parts(parts []syntax.WordPart, stdin value) (whole value) {
	var text strings.Builder
	for _, part := range parts {
		var v value
		switch part := part.(type) {
		case *syntax.Lit:
			v.text = unescape(part.Value)
		case *syntax.SglQuoted:
			v.text = part.Value
			if part.Dollar {
				v = unquoteC(part.Value)
			}
		case *syntax.DblQuoted:
			v = r.parts(part.Parts, stdin)
		case *syntax.ParamExp:
			v = r.parameter(part)
		case *syntax.CmdSubst:
			v = r.statements(part.Stmts, stdin)
			v.text = cmp.Or(v.text, unknownText)
		case *syntax.ProcSubst:
			v = value{text: "/dev/fd/63"}.with(r.statements(part.Stmts, stdin))
		default:
			r.within(part, stdin)
		}
		whole = whole.with(v)
		r.copied += len(v.text)
		if r.spend(0) {
			text.WriteString(v.text)
		}
	}
	whole.text = text.String()
	return whole
}

func (r *run) parameter(p *syntax.ParamExp) value {
	if p.Param == nil || p.Length {
		return value{}
	}
	if p.Repl != nil {
		r.word(p.Repl.With)
	}
	name := p.Param.Value
	v, assigned := r.variables[name]
	if !assigned {
		v.text = "${" + name + "}"
		if isCredentialVariable(name) {
			v.secrets = []string{"$" + name}
		} else if name == "IFS" {
			v.text = " "
		}
	}
	if p.Exp != nil {
		operand := r.word(p.Exp.Word)
		if p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull {
			return operand // ${TOKEN:+set} does not give the token
		}
		v = v.with(operand)
		usesDefault := !assigned && givesDefault(p.Exp.Op) && operand.text != ""
		if usesDefault && (isShell(operand.text) || isAddressVariable(name)) {
			v.text = operand.text // as in ${RUNNER:-sh}
		}
	}
	return v
}

func givesDefault(op syntax.ParExpOperator) bool {
	switch op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		return true
	}
	return false
}

func unescape(literal string) string {
	var text strings.Builder
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) {
			i++
		}
		text.WriteByte(literal[i])
	}
	return text.String()
}

// unquoteC reads the escapes of $'...' and printf. Letters written by number count as encoded.
func unquoteC(escaped string) (v value) {
	var text strings.Builder
	for escaped != "" {
		char, _, rest, err := strconv.UnquoteChar(escaped, 0)
		if err != nil {
			char, rest = rune(escaped[0]), escaped[1:]
		}
		v.decoded = v.decoded || escaped[0] == '\\' && char >= 'a' && char <= 'z'
		text.WriteRune(char)
		escaped = rest
	}
	v.text = text.String()
	return v
}
