package inspect

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/parallel"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A Risk is how much a [Finding] should worry the person who installs the skill.
type Risk string

// The risks, from the worst.
const (
	RiskHigh   Risk = "high"   // it would act or hide without a person seeing it
	RiskMedium Risk = "medium" // it is a wide power, or harmful if the model or the user goes along with it
	RiskLow    Risk = "low"    // it is worth a look
)

// A Finding is something in a skill that a person should read before trusting it.
type Finding struct {
	Severity Risk   `json:"severity"`
	Code     string `json:"code"` // stable; docs/audit.md lists them
	Path     string `json:"path"`
	Line     int    `json:"line"` // from 1, or 0 for the file as a whole
	Message  string `json:"message"`
}

// A SkillAudit is what one skill can do. Control characters in its texts are written as escapes
// such as \u001b, except for the line ends and tabs of a command.
type SkillAudit struct {
	Name string `json:"name"`
	Path string `json:"path"`

	Commands     []string `json:"commands"`     // run at each invocation, before the model sees it
	AllowedTools []string `json:"allowedTools"` // used without asking
	Hooks        []string `json:"hooks"`        // each as "event: what it runs"
	Attachments  []string `json:"attachments"`  // the files that its @ mentions send to the model
	Scripts      []string `json:"scripts"`      // relative to its folder
	Binaries     []string `json:"binaries"`     // relative to its folder; not images, fonts and the like
	Hosts        []string `json:"hosts"`        // named in any of its files
	NeedsSkills  []string `json:"needsSkills"`  // the other skills that it calls for
	NeedsFiles   []string `json:"needsFiles"`   // outside its folder, by their paths in the file system
	// Restrictions are its disable-model-invocation and each of its disallowed-tools.
	Restrictions []string `json:"restrictions"`

	Findings []Finding `json:"findings"` // the worst first
}

// An AuditResult is what [Audit] found.
type AuditResult struct {
	Skills []SkillAudit `json:"skills"`
	// Plugins are what plugins do on their own account: their hooks, the commands that start their
	// servers, and the files in their bin and agents folders. One that has none of these is left out.
	Plugins []SkillAudit `json:"plugins"`
	// Findings are about no one skill: the plugins, folders and links that were not audited.
	Findings []Finding `json:"findings"`
}

// Audit says what the skills in a repository can do to the machine of someone who trusts them. It
// reads every file in their folders and runs nothing. name is the repository's, for a skill or plugin
// at its root that does not name itself. Links are seen only if fsys implements [fs.ReadLinkFS], as
// [os.DirFS] does. Audit fails with [skills.ErrUnknown] if there is nothing to audit.
//
// An audit without findings is no proof of safety: it cannot tell what a program does, or what
// plain instructions will lead a model to do.
func Audit(ctx context.Context, fsys fs.FS, name string) (*AuditResult, error) {
	contents, err := repo.Find(ctx, fsys, name)
	if err != nil {
		return nil, err
	}
	root, names := tree.InFS(fsys, ""), map[string]bool{}
	for _, skill := range contents.Skills {
		names[skill.Name] = true
	}
	n := len(contents.Skills)
	audits := make([]SkillAudit, n+len(contents.Plugins))
	err = parallel.Pool{}.Each(ctx, len(audits), func(ctx context.Context, i int) error {
		a := &auditor{ctx: ctx, fsys: fsys, root: root, met: map[string]bool{}, started: map[string]bool{}}
		if i < n {
			audits[i] = a.skill(contents.Skills[i], names)
		} else {
			audits[i] = a.plugin(contents.Plugins[i-n])
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	idle := func(a SkillAudit) bool { return len(a.powers()) == 0 }
	r := &AuditResult{slices.Clip(audits[:n]), slices.DeleteFunc(audits[n:], idle), passedOver(contents)}
	if n == 0 && len(r.Plugins) == 0 {
		message := "there is no skill here to audit"
		const examples = 5
		for _, f := range r.Findings[:min(len(r.Findings), examples)] {
			message += "; " + diag.Position(f.Path, f.Line) + ": " + f.Message
		}
		return nil, &skills.Error{Code: skills.ErrUnknown, Message: text.OneLine(message)}
	}
	return r, nil
}

// passedOver says what a repository names and an audit does not read.
func passedOver(contents *repo.Contents) []Finding {
	a := auditor{SkillAudit: SkillAudit{Findings: []Finding{}}}
	for _, d := range contents.Problems {
		switch {
		case d.Code == diag.CodeLinkOutside && isSkillsLike(path.Base(path.Dir(d.Path))): // it would load, once trusted
			a.add(RiskHigh, d.Code, d.Path, d.Line, "%s", d.Message)
		case d.Severity != skills.SeverityInfo:
			a.add(RiskMedium, auditNotAudited, d.Path, d.Line, "%s", d.Message)
		}
	}
	for _, entry := range contents.Remote {
		a.add(RiskLow, auditNotAudited, marketplace.Path, entry.Line, "the plugin %s lies elsewhere (%s: %s)", entry.Name, entry.Source.Kind, entry.Source.Location)
	}
	return a.Findings
}

// High reports whether any finding is of [RiskHigh].
func (r *AuditResult) High() bool { return r.count(RiskHigh) > 0 }

func (r *AuditResult) count(risk Risk) int {
	n := 0
	for _, audit := range slices.Concat(r.Skills, r.Plugins, []SkillAudit{{Findings: r.Findings}}) {
		for _, f := range audit.Findings {
			if f.Severity == risk {
				n++
			}
		}
	}
	return n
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
	for _, audit := range slices.Concat(r.Skills, r.Plugins) {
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
		{"command", &a.Commands, true}, {"hook", &a.Hooks, true}, {"tool", &a.AllowedTools, false}, {"attachment", &a.Attachments, false},
		{"script", &a.Scripts, false}, {"binary", &a.Binaries, false}, {"host", &a.Hosts, false},
		{"needs skill", &a.NeedsSkills, false}, {"needs file", &a.NeedsFiles, false},
	}
}

// String returns the audit for a terminal. The skills with the worst findings come last, next to the totals.
func (r *AuditResult) String() string {
	audits := slices.Concat(r.Skills, r.Plugins)
	for i := len(r.Skills); i < len(audits); i++ {
		audits[i].Name = "the plugin " + audits[i].Name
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
	p.line("%s audited. Findings: %d high, %d medium, %d low.", plural(len(r.Skills), "skill"), r.count(RiskHigh), r.count(RiskMedium), r.count(RiskLow))
	p.line("No finding is not proof of safety: read a skill before you trust it.")
	return p.String()
}

// rank is 0 for the worst.
func (r Risk) rank() int { return slices.Index([]Risk{RiskHigh, RiskMedium, RiskLow, ""}, r) }

func (a SkillAudit) rank() int {
	if len(a.Findings) == 0 {
		return Risk("").rank()
	}
	return a.Findings[0].Severity.rank()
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
		p.line("  [%s] %s: %s: %s", f.Severity, diag.Position(f.Path, f.Line), f.Code, f.Message)
	}
}
