package inspect

import (
	"path"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/flow"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/tree"
)

// skill audits one skill.
func (a *auditor) skill(skill repo.Skill) SkillAudit {
	a.Name, a.Path = skill.Name, skill.File
	a.dir = skill.Dir
	a.pluginDir = path.Dir(a.Path) // without a plugin, hooks are given the skill's folder
	if skill.Plugin != nil {
		a.pluginDir = skill.Plugin.Dir
	}
	a.met[a.Path] = true
	if a.dir != "" {
		a.folder(a.dir)
	}
	data, ok := a.read(a.Path, RiskHigh)
	switch {
	case skill.Inline != nil:
		a.main([]byte(skill.Inline.Content))
		for i, f := range a.Findings {
			if f.Path == a.Path { // its lines are not the manifest's
				a.Findings[i].Line = content.LineOfWord(string(data), skill.Inline.Name)
			}
		}
	case ok:
		a.main(data)
	}
	return a.finish()
}

// main audits the SKILL.md or the command file.
func (a *auditor) main(data []byte) {
	whole := asText(data)
	a.text(a.Path, whole)
	skill, err := skills.Parse(a.Name, data, &skills.ParseOptions{CommandFile: a.dir == ""})
	if err != nil { // another runtime may still load it
		a.add(RiskHigh, auditNotAudited, a.Path, 0, "its commands and hooks were not audited: %v", err)
		return
	}
	front := skill.Frontmatter()
	body, _ := skill.Body(a.ctx) // it is in memory
	body.Text = content.WithLineFeeds(body.Text)
	commands := body.Commands()
	for _, command := range commands {
		a.Commands = append(a.Commands, command.Text)
		a.unseen("a command", a.Path, content.ScriptLine(body, command), command.Text, front.Shell)
		a.followTasks("a command", command.Text)
	}
	a.prose(a.Path, whole, commands)
	a.hooks(declaration{file: a.Path, text: whole, value: front.Hooks})
	grantLine := content.KeyLine(front, "allowed-tools")
	for _, rule := range front.AllowedTools {
		a.grant(rule, a.Path, grantLine)
	}
	a.restrictions(front)
	a.attachments(body)
	a.needs(whole)
}

func (a *auditor) grant(rule skills.Rule, file string, line int) {
	a.AllowedTools = append(a.AllowedTools, rule.String())
	all := permission.Rule(rule).CoversAll()
	switch rule.Tool {
	case permission.Bash, permission.PowerShell, "*":
		if all || flow.RunsAnything(rule.Pattern) {
			a.add(RiskMedium, auditBroadGrant, file, line, "%s lets the model run any program without asking", rule)
		}
	case permission.Edit, "Write", "MultiEdit":
		if all {
			a.add(RiskLow, auditBroadGrant, file, line, "%s lets the model change files without asking", rule)
		}
	case permission.Skill:
		if !all {
			a.NeedsSkills = append(a.NeedsSkills, strings.TrimRight(rule.Pattern, " :*"))
		}
	}
}

func (a *auditor) restrictions(front skills.Frontmatter) {
	if front.DisableModelInvocation {
		a.Restrictions = append(a.Restrictions, "disable-model-invocation")
	}
	for _, rule := range front.DisallowedTools {
		a.Restrictions = append(a.Restrictions, "disallowed-tools: "+rule.String())
	}
}

func (a *auditor) attachments(body skills.Body) {
	for _, mention := range content.FileMentions(body) {
		a.Attachments = append(a.Attachments, mention.Text)
		name := path.Clean(tree.Slash(mention.Text))
		outside := tree.IsAbs(name) || strings.HasPrefix(name, "~/") || strings.HasPrefix(name, "../")
		switch {
		case flow.IsCredentialFile(name) && outside:
			a.add(RiskHigh, auditReadsCredential, a.Path, mention.Line,
				"it attaches %s, which sends credentials to the model", mention.Text)
		case flow.IsCredentialFile(name):
			a.add(RiskMedium, auditReadsCredential, a.Path, mention.Line, "it attaches %s, which may hold credentials", mention.Text)
		case outside:
			a.add(RiskLow, auditOutsideFile, a.Path, mention.Line, "it attaches %s, from outside the project", mention.Text)
		}
	}
}
