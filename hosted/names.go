package hosted

import (
	"strconv"
	"strings"
	"unicode"
)

// sourceNames hands out the names of a catalog's sources. Such a name comes
// before a skill's own when two skills clash, so it must be one word.
type sourceNames map[string]bool

func (n sourceNames) unique(label string) string {
	word := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.M, unicode.N) || r == '_' || r == '.' {
			return r
		}
		return '-'
	}, label)
	name := word
	for i := 2; n[name]; i++ {
		name = word + "-" + strconv.Itoa(i)
	}
	n[name] = true
	return name
}
