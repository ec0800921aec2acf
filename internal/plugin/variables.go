package plugin

import (
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/template"
	"github.com/skills/skills/internal/text"
)

const maxFilledSize = 16 << 20

// A Variable is ${Name} or ${Name:-Default} in an agent's prompt or in the settings of a server.
type Variable struct {
	Name       string
	Default    string // as written, so it may hold variables itself
	HasDefault bool
}

// OptionKey returns the KEY of ${user_config.KEY}.
func (v Variable) OptionKey() (key string, ok bool) {
	return strings.CutPrefix(v.Name, template.UserConfig)
}

var variablePattern = text.Pattern(`\$\{([\w.-]+)(:-(?:\$\{[\w.-]+\}|[^}])*)?\}`)

// Fill replaces each variable that value knows, and leaves the others as written. Nothing that it puts in is scanned again.
func Fill(written string, value func(Variable) (text string, known bool)) (string, error) {
	size := len(written)
	filled := variablePattern().ReplaceAllStringFunc(written, func(match string) string {
		if size > maxFilledSize {
			return ""
		}
		var v Variable
		v.Name, v.Default, v.HasDefault = strings.Cut(match[len("${"):len(match)-len("}")], ":-")
		found, known := value(v)
		if !known {
			return match
		}
		size += len(found)
		return found
	})
	if size > maxFilledSize {
		return "", diag.Fail(diag.Limit, "with its variables filled in, it is over the limit of 16 MiB")
	}
	return filled, nil
}
