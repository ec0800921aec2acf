package text

import (
	"regexp"
	"sync"
)

// Pattern returns a regular expression that is compiled when it is first used. A package's variable that holds one
// costs nothing at the start of a program that never needs it.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
