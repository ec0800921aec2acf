package inspect

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/skills/skills/inspect/internal/invisible"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/text"
)

// audits returns those of the skills, the plugins and the project, in that order.
func (r *AuditResult) audits() []SkillAudit {
	all := slices.Concat(r.Skills, r.Plugins)
	if r.Project != nil {
		all = append(all, *r.Project)
	}
	return all
}

// findings yields every finding, so that it can be changed.
func (r *AuditResult) findings() iter.Seq[*Finding] {
	return func(yield func(*Finding) bool) {
		for _, audit := range append(r.audits(), SkillAudit{Findings: r.Findings}) {
			for i := range audit.Findings {
				if !yield(&audit.Findings[i]) {
					return
				}
			}
		}
	}
}

// High reports whether any finding that is not accepted is of [RiskHigh].
func (r *AuditResult) High() bool { return r.Reaches(RiskHigh) }

// Reaches reports whether any finding that is not accepted is of this risk, or a worse one.
func (r *AuditResult) Reaches(risk Risk) bool {
	worst := r.Worst(1)
	return len(worst) > 0 && worst[0].Severity.rank() <= risk.rank()
}

// Worst returns at most n of the findings that are not accepted, the worst first.
func (r *AuditResult) Worst(n int) []Finding {
	var open []Finding
	for f := range r.findings() {
		if !f.Accepted {
			open = append(open, *f)
		}
	}
	slices.SortStableFunc(open, func(a, b Finding) int { return a.Severity.rank() - b.Severity.rank() })
	return open[:min(len(open), max(n, 0))]
}

// Totals returns one line that counts what was audited and found.
func (r *AuditResult) Totals() string {
	count := map[Risk]int{}
	accepted := 0
	for f := range r.findings() {
		if f.Accepted {
			accepted++
		} else {
			count[f.Severity]++
		}
	}
	audited := plural(len(r.Skills), "skill")
	if len(r.Plugins) > 0 {
		audited += " and " + plural(len(r.Plugins), "plugin")
	}
	totals := fmt.Sprintf("%s audited. Findings: %d high, %d medium, %d low", audited, count[RiskHigh], count[RiskMedium], count[RiskLow])
	if accepted > 0 {
		totals += fmt.Sprintf(", %d accepted", accepted)
	}
	return totals + "."
}

// Gained returns what the skills can do now and could not in an earlier audit, which may be nil.
// Each is one line for a terminal, such as "deploy: command: git push". A restriction that is gone
// counts too. Skills are matched by name.
func (r *AuditResult) Gained(before *AuditResult) []string {
	before = cmp.Or(before, &AuditResult{})
	known := map[string]bool{}
	for _, power := range before.powers() {
		known[power] = true
	}
	gained := slices.DeleteFunc(r.powers(), func(power string) bool {
		old := known[power]
		known[power] = true
		return old
	})
	for _, old := range before.Skills {
		for _, restriction := range old.Restrictions {
			if slices.ContainsFunc(r.Skills, func(now SkillAudit) bool {
				return now.Name == old.Name && !slices.Contains(now.Restrictions, restriction)
			}) {
				gained = append(gained, oneLine(old.Name+": no longer has "+restriction))
			}
		}
	}
	return gained
}

func (r *AuditResult) powers() []string {
	var all []string
	for _, audit := range r.audits() {
		for _, power := range audit.powers() {
			all = append(all, oneLine(audit.Name+": "+power))
		}
	}
	return all
}

func (a SkillAudit) powers() []string {
	var all []string
	for _, list := range a.lists() {
		for _, item := range *list.items {
			all = append(all, list.label+": "+item)
		}
	}
	for _, f := range a.Findings {
		all = append(all, string(f.Severity)+" finding: "+f.Message)
	}
	return all
}

// A powerList is one of the lists of a [SkillAudit].
type powerList struct {
	label string
	items *[]string
	long  bool // an item may hold commas and lines
}

func (a *SkillAudit) lists() []powerList {
	return []powerList{
		{label: "command", items: &a.Commands, long: true},
		{label: "hook", items: &a.Hooks, long: true},
		{label: "agent", items: &a.Agents, long: true},
		{label: "tool", items: &a.AllowedTools},
		{label: "attachment", items: &a.Attachments},
		{label: "script", items: &a.Scripts},
		{label: "binary", items: &a.Binaries},
		{label: "host", items: &a.Contacts},
		{label: "needs skill", items: &a.NeedsSkills},
		{label: "needs file", items: &a.NeedsFiles},
	}
}

// String returns the audit for a terminal. The skills with the worst findings come last, next to the totals.
func (r *AuditResult) String() string {
	audits := r.audits()
	for i, plugin := range r.Plugins {
		audits[len(r.Skills)+i].Name = "the plugin " + plugin.Name
	}
	if r.Project != nil {
		audits[len(audits)-1].Name = "the project's settings and agents"
	}
	slices.SortStableFunc(audits, func(a, b SkillAudit) int { return b.rank() - a.rank() })
	var p page
	if len(r.Findings) > 0 {
		p.line("Not audited:")
		writeFindings(&p, r.Findings)
		p.line("")
	}
	for _, audit := range audits {
		audit.write(&p)
		p.line("")
	}
	p.line("%s", r.Totals())
	p.line("An audit cannot prove that a skill is safe: read it before you trust it.")
	return p.String()
}

// rank is 0 for the worst.
func (r Risk) rank() int { return slices.Index([]Risk{RiskHigh, RiskMedium, RiskLow, ""}, r) }

// rank is that of the worst finding that counts.
func (a SkillAudit) rank() int {
	if i := slices.IndexFunc(a.Findings, func(f Finding) bool { return !f.Accepted }); i >= 0 {
		return a.Findings[i].Severity.rank()
	}
	return Risk("").rank()
}

func (a SkillAudit) write(p *page) {
	p.line("%s (%s)", a.Name, a.Path)
	if len(a.powers()) == 0 {
		p.line("  It is text only.")
	}
	for _, list := range a.lists() {
		if list.long {
			for _, item := range *list.items {
				p.block("  "+list.label+": ", item)
			}
		} else if len(*list.items) > 0 {
			p.names("  "+list.label+": ", *list.items)
		}
	}
	writeFindings(p, a.Findings)
}

func writeFindings(p *page, findings []Finding) {
	for _, f := range findings {
		p.line("  %s", f)
	}
}

// String returns the finding as one line for a terminal.
func (f Finding) String() string {
	label := string(f.Severity)
	if f.Accepted {
		label = "accepted"
	}
	return fmt.Sprintf("[%s] %s: %s: %s", label, diag.Position(f.Path, f.Line), f.Code, f.Message)
}

// oneLine escapes a text for a single line, in which the reader still sees where a command's lines end.
func oneLine(s string) string {
	return text.OneLine(strings.ReplaceAll(invisible.Escaped(s), "\n", `\n`))
}
