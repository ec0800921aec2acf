package hosted

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/skills/skills"
)

const (
	maxNameChars        = 64
	maxDescriptionChars = 1024
)

// xmlTag matches <a>, </a>, <a/> and <a b="c">, but not "a < b" or "x -> y".
var xmlTag = regexp.MustCompile(`</?[\pL_][\pL\pN_.:-]*(\s[^<>]*)?/?>`)

// describe returns the name and description of a SKILL.md, if an upload may
// have them.
func describe(file, folder string, data []byte) (name, description string, err error) {
	skill, err := skills.Parse(cmp.Or(folder, "upload"), data, nil)
	if err != nil {
		return "", "", refuse(file, "%w", err)
	}
	front := skill.Frontmatter()
	name = cmp.Or(strings.TrimSpace(front.Name), folder)
	description = strings.TrimSpace(front.Description)
	switch length := utf8.RuneCountInString(description); {
	case name == "":
		err = refuse(file, "the frontmatter has no name%s", parseHint(skill))
	case length == 0:
		err = refuse(file, "the frontmatter has no description%s", parseHint(skill))
	case xmlTag.MatchString(name):
		err = refuse(file, "name must not hold an XML tag, but has %.80q", xmlTag.FindString(name))
	case strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "":
		err = refuse(file, "name %.80q may hold only a-z, 0-9 and -; set another in the frontmatter", name)
	case len(name) > maxNameChars:
		err = refuse(file, "name has %d characters; the limit is 64", len(name))
	case strings.Contains(name, "anthropic") || strings.Contains(name, "claude"):
		err = refuse(file, `name %q must not hold the reserved words "anthropic" and "claude"`, name)
	case length > maxDescriptionChars:
		err = refuse(file, "description has %d characters; the limit is 1,024", length)
	case xmlTag.MatchString(description):
		err = refuse(file, "description must not hold an XML tag, but has %.80q", xmlTag.FindString(description))
	}
	return name, description, err
}

// parseHint gives the likely reason that a key was not found, such as a
// frontmatter that is never closed.
func parseHint(skill *skills.Skill) string {
	if diagnostics := skill.Diagnostics(); len(diagnostics) > 0 {
		return " (" + diagnostics[0].Message + ")"
	}
	return ""
}
