package hosted

import (
	"cmp"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/upload"
)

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
	switch {
	case name == "":
		return "", "", refuse(file, "the frontmatter has no name%s", parseHint(skill))
	case description == "":
		return "", "", refuse(file, "the frontmatter has no description%s", parseHint(skill))
	}
	if err := cmp.Or(upload.CheckName(name), upload.CheckDescription(description)); err != nil {
		return "", "", refuse(file, "%w", err)
	}
	return name, description, nil
}

// parseHint gives the likely reason that a key was not found, such as a
// frontmatter that is never closed.
func parseHint(skill *skills.Skill) string {
	if diagnostics := skill.Diagnostics(); len(diagnostics) > 0 {
		return " (" + diagnostics[0].Message + ")"
	}
	return ""
}
