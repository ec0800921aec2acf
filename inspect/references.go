package inspect

import (
	"slices"
	"strings"
)

const (
	skillDirVariable   = "CLAUDE_SKILL_DIR"
	pluginRootVariable = "CLAUDE_PLUGIN_ROOT"
)

// A fileReference is a path in a text that starts at a variable, or with "../".
type fileReference struct {
	variable string // empty for "../"
	rel      string
	offset   int
}

// fileReferences returns them in order. It leaves out patterns and stand-ins, such as scripts/<name>.sh.
func fileReferences(content string) []fileReference {
	var found []fileReference
	collect := func(start, variable string) {
		for at := 0; ; {
			next := strings.Index(content[at:], start)
			if next < 0 {
				return
			}
			offset := at + next
			if at = offset + len(start); variable == "" {
				at = offset
			}
			end := at + wordEnd(content[at:], ",;:|&#")
			rel := strings.TrimRight(content[at:end], ".*!?")
			isStandIn := strings.ContainsAny(content[at:end], "${}*…") || strings.Contains(content[at:end], "...") ||
				end < len(content) && (content[end] == '<' || content[end] == '[')
			if startsWord := variable != "" || offset == 0 || strings.IndexByte(" \t\n\"'`(@=[", content[offset-1]) >= 0; startsWord && !isStandIn && rel != "" {
				found = append(found, fileReference{variable, rel, offset})
			}
			at = end
		}
	}
	collect("../", "")
	if strings.Contains(content, "CLAUDE_") {
		for _, variable := range []string{skillDirVariable, pluginRootVariable} {
			for _, written := range []string{"${" + variable + "}/", "${" + variable + `}"/`, "$" + variable + "/", "$" + variable + `"/`} {
				collect(written, variable)
			}
		}
	}
	slices.SortFunc(found, func(a, b fileReference) int { return a.offset - b.offset })
	return found
}
