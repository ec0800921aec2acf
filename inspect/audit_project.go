package inspect

import (
	"path"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/settings"
)

// project audits what the source's own settings and agents do for someone who works in it and trusts it.
// It returns nil if they do nothing.
func (a *auditor) project(name string) *SkillAudit {
	a.Name, a.Path = name, place.DefaultFolder
	a.dir, a.pluginDir = ".", "."
	if name == place.DefaultFolder {
		a.Path, a.pluginDir = ".", ".."
	}
	for _, file := range []string{"settings.json", settings.LocalName} {
		a.settings(a.readJSON(path.Join(place.DefaultFolder, file)))
	}
	a.agents(path.Join(a.Path, "agents"))
	audit := a.finish()
	if len(audit.powers()) == 0 {
		return nil
	}
	return &audit
}

func (a *auditor) settings(d declaration) {
	for _, env := range itemsAt(d.value, "env") { // every hook gets these, so they decide where a variable leads
		a.unseen("a setting", d.file, content.LineOfWord(d.text, "env"), commandLine("", map[string]any{"env": env}), "")
	}
	for _, hooks := range itemsAt(d.value, "hooks") {
		a.hooks(declaration{file: d.file, text: d.text, value: hooks})
	}
	for _, permissions := range itemsAt(d.value, "permissions") {
		for _, item := range itemsAt(permissions, "allow") {
			written, _ := item.(string)
			if rule, err := permission.ParseRule(written); err == nil {
				a.grant(skills.Rule(rule), d.file, content.LineOf(d.text, written))
			}
		}
	}
}
