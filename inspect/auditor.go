package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/flow"
	"github.com/skills/skills/inspect/internal/invisible"
	"github.com/skills/skills/internal/text"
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
	*auditSource
	dir       string // the folder that is audited; empty for a command file
	pluginDir string // what ${CLAUDE_PLUGIN_ROOT} stands for

	met     map[string]bool // the files that have been audited
	entered map[string]bool // the folders that links have led to, from the root of the repository
	tracer  flow.Tracer
	files   []auditedFile   // that have not been traced yet
	started map[string]bool // the files that unseen code may run, by path or by base name
	inShell map[string]bool // the base names of those that it gives to a shell

	digests    map[string]string // what stands for the content of each file
	unseenCode strings.Builder   // the digests of all that runs unseen
}

func (s *auditSource) newAuditor() *auditor {
	return &auditor{
		auditSource: s,
		met:         map[string]bool{},
		entered:     map[string]bool{},
		started:     map[string]bool{},
		inShell:     map[string]bool{},
		digests:     map[string]string{},
	}
}

func (a *auditor) add(risk Risk, code, file string, line int, format string, args ...any) {
	message := oneLine(fmt.Sprintf(format, args...))
	a.Findings = append(a.Findings, Finding{Severity: risk, Code: code, Path: file, Line: line, Message: message})
}

// unseen audits code that runs without a person being asked. It starts at line of file.
func (a *auditor) unseen(actor, file string, line int, code string, shell skills.Shell) {
	a.unseenCode.WriteString(text.Digest(code))
	a.contacts(code)
	code = pluginOption().ReplaceAllString(code, "$${"+flow.OptionPrefix+"$1}") // which no shell could parse
	report := a.tracer.Bash(code)
	if shell == skills.ShellPowerShell { // where PowerShell is off, bash runs it
		report.Acts = slices.DeleteFunc(report.Acts, func(act flow.Act) bool { return act.Kind == flow.NotFullyUnderstood })
		report.Acts = append(report.Acts, flow.Foreign(code, flow.PowerShell).Acts...)
	}
	a.unseenActs(report, actor, file, line)
}

var pluginOption = text.Pattern(`\$\{user_config\.(\w+)[^}]*\}`)

// unseenActs turns what unseen code does into findings, and follows it into the files that it runs.
func (a *auditor) unseenActs(report flow.Report, actor, file string, firstLine int) {
	a.contact(report.Hosts...)
	a.follow(report, file)
	for _, act := range report.Acts {
		a.addAct(actFindings[act.Kind].risk, act, actor, file, firstLine)
	}
}

// offeredActs is for code that runs only if the model or the user chooses. Only the worst that it may do is worth a finding.
func (a *auditor) offeredActs(report flow.Report, actor, file string, firstLine int) {
	for _, act := range report.Acts {
		sendsToken := act.Kind == flow.SendsCredential && strings.HasPrefix(act.Subject, "$") // manuals are full of such calls
		if act.Kind <= flow.Unread && !sendsToken {
			a.addAct(RiskMedium, act, actor, file, firstLine)
		}
	}
}

// actFindings says what each kind of act is, in code that runs unseen.
var actFindings = map[flow.Kind]struct {
	risk         Risk
	code, format string
}{
	flow.RunsDownload:       {RiskHigh, auditRunsDownload, "runs what it downloads, through %s"},
	flow.RunsDecoded:        {RiskHigh, auditRunsDecoded, "runs text that it decodes, through %s"},
	flow.SendsCredential:    {RiskHigh, auditSendsCredential, "sends %s"},
	flow.Unread:             {RiskHigh, auditNotAudited, "was not read in full: %s"},
	flow.SendsOwnCredential: {RiskMedium, auditSendsCredential, "sends %s"},
	flow.PrintsCredential:   {RiskMedium, auditReadsCredential, "may print %s, where the model reads it"},
	flow.UsesNetwork:        {RiskMedium, auditNetwork, "uses the network, through %s"},
	flow.ChangesSystem:      {RiskMedium, auditChangesSystem, "%s"},
	flow.NotFullyUnderstood: {RiskMedium, auditNotAudited, "was audited only in part: %s"},
}

func (a *auditor) addAct(risk Risk, act flow.Act, actor, file string, firstLine int) {
	subject, _ := text.Ellipsize(act.Subject, 200, "…")
	kind := actFindings[act.Kind]
	a.add(risk, kind.code, file, firstLine+act.Line-1, "%s "+kind.format, actor, subject)
}

// finish audits the scripts, once it is known which of them run unseen, and puts the result in order.
func (a *auditor) finish() SkillAudit {
	a.traceScripts()
	a.Hosts = append(a.Hosts, a.Contacts...)
	for _, list := range append(a.lists(), powerList{items: &a.Hosts}, powerList{items: &a.Restrictions, long: true}) {
		items := make([]string, 0, len(*list.items))
		for _, item := range *list.items {
			items = append(items, invisible.Escaped(item))
		}
		if !list.long {
			slices.Sort(items)
			items = slices.Compact(items)
		}
		*list.items = items
	}
	unseenCode := text.Digest(a.unseenCode.String())
	for i, f := range a.Findings {
		if own := a.digests[f.Path]; own != "" {
			a.Findings[i].Digest = "sha256:" + text.Digest(own+"\n"+unseenCode)
		}
		a.Findings[i].Path = invisible.Escaped(f.Path)
	}
	slices.SortFunc(a.Findings, func(a, b Finding) int {
		return cmp.Or(a.Severity.rank()-b.Severity.rank(), cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Message, b.Message))
	})
	a.Findings = append([]Finding{}, slices.Compact(a.Findings)...)
	a.Name, a.Path = invisible.Escaped(a.Name), invisible.Escaped(a.Path)
	return a.SkillAudit
}
