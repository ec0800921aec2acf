package inspect

import (
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/skillfile"
)

// String returns the explanation for a terminal.
func (e *Explanation) String() string {
	var p page
	if e.Skill != nil {
		e.writeSkill(&p)
	} else if !e.Found() {
		e.writeUnknown(&p)
	}
	if a := e.Agent; a != nil {
		p.line("The agent %s is at %s (%s).", a.Name, a.Path, a.Scope)
	}
	if plugin := e.Plugin; plugin != nil {
		p.line("The plugin %s is at %s, with %s.", plugin.Name, plugin.Path, plugin.counts())
		p.pluginParts(*plugin)
	}
	if len(e.Reasons) > 0 {
		p.heading("Why:")
		p.reasons(e.Reasons, false)
	}
	if len(e.Others) > 0 {
		p.heading("Other files that ask for this name:")
		p.reasons(e.Others, false)
	}
	p.diagnostics(e.Diagnostics)
	return p.String()
}

func (e *Explanation) writeSkill(p *page) {
	s := e.Skill
	p.line("%s is at %s (%s).", s.Name, s.Path, s.Scope)
	if e.Origin != "" {
		p.line("  %s", e.Origin)
	}
	if s.Name != e.Name {
		p.line("  %s is another name for it; it is listed as %s.", e.Name, s.Name)
	}
	switch {
	case !s.Model:
		p.line("  The model does not see it.")
	case s.Cost == 0:
		p.line("  The model can call it, but it is not listed.")
	case s.Dropped || s.State == skills.OverrideNameOnly:
		p.line("  The model sees only its name.")
	default:
		p.line("  The model sees it, in %d characters: %s", s.Cost, s.Description)
	}
	if s.User {
		p.line("  The user can type /%s.", s.Name)
	} else {
		p.line("  The user cannot type it.")
	}
}

func (e *Explanation) writeUnknown(p *page) {
	p.line("No skill is named %q.", e.Name)
	if len(e.Candidates) > 0 {
		p.line("Did you mean %s?", strings.Join(e.Candidates, " or "))
	} else if len(e.Reasons) == 0 {
		p.line("No file of that name was found in a wrong place either. "+
			"A skill is a folder of that name, with a %s, in a folder such as %s/skills.", skillfile.FileName, place.DefaultFolder)
	}
	if e.Partial {
		p.line("The project is too large to look through to its end.")
	}
}
