package upload

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/skills/skills/internal/text"
)

const (
	maxNameChars        = 64
	maxDescriptionChars = 1024
)

// xmlTag matches <a>, </a>, <a/> and <a b="c">, but not "a < b" or "x -> y".
var xmlTag = text.Pattern(`</?[\pL_][\pL\pN_.:-]*(\s[^<>]*)?/?>`)

// CheckName says why an upload may not have a name. The caller trims it, and reports an empty one.
func CheckName(name string) error {
	switch {
	case xmlTag().MatchString(name):
		return fmt.Errorf("name must not hold an XML tag, but has %.80q", xmlTag().FindString(name))
	case strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "":
		return fmt.Errorf("name %.80q may hold only a-z, 0-9 and -; set another in the frontmatter", name)
	case len(name) > maxNameChars:
		return fmt.Errorf("name has %d characters; the limit is 64", len(name))
	case strings.Contains(name, "anthropic") || strings.Contains(name, "claude"):
		return fmt.Errorf(`name %q must not hold the reserved words "anthropic" and "claude"`, name)
	}
	return nil
}

// CheckDescription is [CheckName] for a description.
func CheckDescription(description string) error {
	switch length := utf8.RuneCountInString(description); {
	case length > maxDescriptionChars:
		return fmt.Errorf("description has %d characters; the limit is 1,024", length)
	case xmlTag().MatchString(description):
		return fmt.Errorf("description must not hold an XML tag, but has %.80q", xmlTag().FindString(description))
	}
	return nil
}
