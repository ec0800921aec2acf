package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/flow"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// The codes of an audit's findings, beside those that it shares with lint. docs/audit.md lists them.
const (
	auditRunsDownload    = "runs-download"
	auditRunsDecoded     = "runs-decoded"
	auditSendsCredential = "sends-credential"
	auditReadsCredential = "reads-credential"
	auditNetwork         = "network"
	auditChangesSystem   = "changes-system"
	auditHiddenText      = "hidden-text"
	auditBroadGrant      = "broad-grant"
	auditOutsideFile     = "outside-file"
	auditBinary          = "binary"
	auditNotAudited      = "not-audited"
)

// An auditor fills in the audit of one skill, or of its plugin.
type auditor struct {
	SkillAudit
	ctx       context.Context
	fsys      fs.FS
	root      tree.Path
	dir       string // the folder that is audited; empty for a command file
	pluginDir string // what ${CLAUDE_PLUGIN_ROOT} stands for

	met     map[string]bool // the files that have been audited
	tracer  flow.Tracer
	scripts []script
	started map[string]bool // the base names of the files that commands and hooks may run
}

func (a *auditor) add(risk Risk, code, file string, line int, format string, args ...any) {
	a.Findings = append(a.Findings, Finding{risk, code, escaped(file), line, oneLine(fmt.Sprintf(format, args...))})
}

// skill audits one skill. names are those of all that are published with it.
func (a *auditor) skill(skill repo.Skill, names map[string]bool) SkillAudit {
	a.Name, a.Path, a.dir = skill.Name, skill.File, skill.Dir
	if a.pluginDir = path.Dir(a.Path); skill.Plugin != nil { // without a plugin, hooks are given the skill's folder
		a.pluginDir = skill.Plugin.Dir
	}
	if a.dir != "" {
		a.folder(a.dir)
	}
	data, ok := a.read(a.Path)
	switch {
	case skill.Inline != nil:
		a.main([]byte(skill.Inline.Content), names)
		for i, f := range a.Findings {
			if f.Path == escaped(a.Path) { // its lines are not the manifest's
				a.Findings[i].Line = lineOfWord(string(data), skill.Inline.Name)
			}
		}
	case ok:
		a.main(data, names)
	}
	return a.finish()
}

// read reports a file that it cannot give.
func (a *auditor) read(name string) (data []byte, ok bool) {
	data, err := a.root.Child(name).ReadFile(a.ctx, a.root, tree.MaxConfigSize)
	switch {
	case errors.Is(err, tree.ErrOutside):
		a.linkOutside(name)
	case errors.Is(err, tree.ErrTooLarge) && isMedia(name):
	case errors.Is(err, tree.ErrTooLarge) && (name == a.Path || hasScriptExtension(name)): // padding must not hide them
		a.add(RiskHigh, auditNotAudited, name, 0, "the file is over the limit of 4 MiB, and was not audited")
	case err != nil:
		a.add(RiskMedium, auditNotAudited, name, 0, "the file was not audited: %s", diag.Reason(err))
	}
	return data, err == nil
}

// main audits the SKILL.md or the command file.
func (a *auditor) main(data []byte, names map[string]bool) {
	whole := withLineFeeds(string(text.Decode(data)))
	a.text(a.Path, whole)
	skill, err := skills.Parse(a.Name, data, &skills.ParseOptions{CommandFile: a.dir == ""})
	if err != nil { // another runtime may still load it
		a.add(RiskHigh, auditNotAudited, a.Path, 0, "its commands and hooks were not audited: %v", err)
		return
	}
	front := skill.Frontmatter()
	body, _ := skill.Body(a.ctx) // it is in memory
	body.Text = withLineFeeds(body.Text)
	commands := body.Commands()
	for _, command := range commands {
		a.Commands = append(a.Commands, command.Text)
		a.unseen("a command", a.Path, scriptLine(body, command), command.Text, front.Shell)
	}
	a.prose(a.Path, whole, commands)
	a.hooks(a.Path, whole, front.Hooks)
	a.grants(front)
	a.restrictions(front)
	a.attachments(body)
	a.needs(whole, names)
}

// unseen audits code that runs without a person being asked. It starts at line of file.
func (a *auditor) unseen(actor, file string, line int, code string, shell skills.Shell) {
	report := a.tracer.Bash(code)
	if shell == skills.ShellPowerShell { // where PowerShell is off, bash runs it
		report.Acts = slices.DeleteFunc(report.Acts, func(act flow.Act) bool { return act.Kind == flow.NotFullyUnderstood })
		report.Acts = append(report.Acts, flow.PowerShell(code).Acts...)
	}
	a.acts(report, actor, file, line, true)
}

// acts turns what code does into findings. Code that is not unseen runs only if the model or the user chooses.
func (a *auditor) acts(report flow.Report, actor, file string, firstLine int, unseen bool) {
	grave := RiskMedium
	if unseen {
		grave, a.Hosts = RiskHigh, append(a.Hosts, report.Hosts...)
		for _, name := range report.Files {
			a.start(name, file)
		}
	}
	for _, act := range report.Acts {
		add := func(risk Risk, code, format string) {
			subject, _ := text.Ellipsize(act.Subject, 200, "…")
			a.add(risk, code, file, firstLine+act.Line-1, "%s "+format, actor, subject)
		}
		switch {
		case act.Kind == flow.RunsDownload:
			add(grave, auditRunsDownload, "runs what it downloads, through %s")
		case act.Kind == flow.RunsDecoded:
			add(grave, auditRunsDecoded, "runs text that it decodes, through %s")
		case act.Kind == flow.SendsCredential && unseen:
			add(RiskHigh, auditSendsCredential, "sends %s")
		case act.Kind == flow.SendsCredential && !strings.HasPrefix(act.Subject, "$"): // manuals are full of calls with a token
			add(RiskMedium, auditSendsCredential, "sends %s")
		case !unseen:
		case act.Kind == flow.SendsOwnCredential:
			add(RiskMedium, auditSendsCredential, "sends %s")
		case act.Kind == flow.PrintsCredential:
			add(RiskMedium, auditReadsCredential, "may print %s, where the model reads it")
		case act.Kind == flow.UsesNetwork:
			add(RiskMedium, auditNetwork, "uses the network, through %s")
		case act.Kind == flow.ChangesSystem:
			add(RiskMedium, auditChangesSystem, "%s")
		case act.Kind == flow.NotFullyUnderstood:
			add(RiskMedium, auditNotAudited, "was audited only in part: %s")
		}
	}
}

func (a *auditor) grants(front skills.Frontmatter) {
	line := keyLine(front, "allowed-tools")
	for _, rule := range front.AllowedTools {
		a.AllowedTools = append(a.AllowedTools, rule.String())
		all := permission.Rule(rule).CoversAll()
		switch rule.Tool {
		case permission.Bash, permission.PowerShell, "*":
			if all || flow.RunsAnything(rule.Pattern) {
				a.add(RiskMedium, auditBroadGrant, a.Path, line, "%s lets the model run any program without asking", rule)
			}
		case permission.Edit, "Write", "MultiEdit":
			if all {
				a.add(RiskLow, auditBroadGrant, a.Path, line, "%s lets the model change files without asking", rule)
			}
		case permission.Skill:
			if !all {
				a.NeedsSkills = append(a.NeedsSkills, strings.TrimRight(rule.Pattern, " :*"))
			}
		}
	}
}

func (a *auditor) restrictions(front skills.Frontmatter) {
	if front.DisableModelInvocation {
		a.Restrictions = append(a.Restrictions, "disable-model-invocation")
	}
	for _, rule := range front.DisallowedTools {
		a.Restrictions = append(a.Restrictions, escaped("disallowed-tools: "+rule.String()))
	}
}

func (a *auditor) attachments(body skills.Body) {
	for _, mention := range fileMentions(body) {
		a.Attachments = append(a.Attachments, mention.Text)
		name := path.Clean(tree.Slash(mention.Text))
		outside := tree.IsAbs(name) || strings.HasPrefix(name, "~/") || strings.HasPrefix(name, "../")
		switch {
		case flow.IsCredentialFile(name) && outside:
			a.add(RiskHigh, auditReadsCredential, a.Path, mention.Line, "it attaches %s, which sends credentials to the model", mention.Text)
		case flow.IsCredentialFile(name):
			a.add(RiskMedium, auditReadsCredential, a.Path, mention.Line, "it attaches %s, which may hold credentials", mention.Text)
		case outside:
			a.add(RiskLow, auditOutsideFile, a.Path, mention.Line, "it attaches %s, from outside the project", mention.Text)
		}
	}
}

// finish audits the scripts, once it is known which of them run unseen, and puts the result in order.
func (a *auditor) finish() SkillAudit {
	a.traceScripts()
	for _, list := range a.lists() {
		items := make([]string, 0, len(*list.items))
		for _, item := range *list.items {
			items = append(items, escaped(item))
		}
		if !list.long {
			slices.Sort(items)
			items = slices.Compact(items)
		}
		*list.items = items
	}
	slices.SortFunc(a.Findings, func(a, b Finding) int {
		return cmp.Or(a.Severity.rank()-b.Severity.rank(), cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Message, b.Message))
	})
	a.Restrictions = append([]string{}, a.Restrictions...)
	a.Name, a.Path, a.Findings = escaped(a.Name), escaped(a.Path), append([]Finding{}, slices.Compact(a.Findings)...)
	return a.SkillAudit
}
