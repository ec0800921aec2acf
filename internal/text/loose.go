package text

import "strings"

var withoutSeparators = strings.NewReplacer("-", "", "_", "", " ", "")

// LooseName returns the name of an agent, or one of its keys, without case, spaces, - and _.
func LooseName(name string) string { return strings.ToLower(withoutSeparators.Replace(name)) }
