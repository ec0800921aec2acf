package inspect

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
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
	// Digest covers the file, and all that its skill or plugin runs unseen. It is empty if the file could not be read.
	Digest string `json:"digest,omitempty"`
	// Accepted is set by [AuditResult.Accept]. Such a finding no longer counts.
	Accepted bool `json:"accepted,omitempty"`
}

// A SkillAudit is what one skill can do. Control characters in its texts are written as escapes
// such as \u001b, except for the line ends and tabs of a command.
type SkillAudit struct {
	Name string `json:"name"`
	Path string `json:"path"`

	Commands     []string `json:"commands"`     // run at each invocation, before the model sees it
	AllowedTools []string `json:"allowedTools"` // used without asking
	Hooks        []string `json:"hooks"`        // each as "event: what it runs"
	Agents       []string `json:"agents"`       // of a plugin, each with its tools
	Attachments  []string `json:"attachments"`  // the files that its @ mentions send to the model
	Scripts      []string `json:"scripts"`      // relative to its folder
	Binaries     []string `json:"binaries"`     // relative to its folder; not images, fonts and the like
	Hosts        []string `json:"hosts"`        // named in any of its files
	Contacts     []string `json:"contacts"`     // the Hosts that code names, and not only a link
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
	// servers, their agents and their bin folder. One that has none of these is left out.
	Plugins []SkillAudit `json:"plugins"`
	// Project is what the settings and agents in the source's own .claude folder do once it is trusted, or nil.
	Project *SkillAudit `json:"project,omitempty"`
	// Findings are about no one skill: the plugins, folders and links that were not audited.
	Findings []Finding `json:"findings"`
}

// Audit says what the skills and plugins in a repository can do to the machine of someone who trusts them. It
// reads every file in their folders and runs nothing. name is the repository's, for a skill or plugin
// at its root that does not name itself. Links are seen only if fsys implements [fs.ReadLinkFS], as
// [os.DirFS] does.
//
// If only has names or paths of skills or plugins, the others are left out. A skill brings its plugin's hooks,
// agents and servers along. Audit fails with [skills.ErrUnknown] if one of them is not there, or there is nothing to audit.
//
// An audit without findings is no proof of safety: it cannot tell what a program does, or what
// plain instructions will lead a model to do.
func Audit(ctx context.Context, fsys fs.FS, name string, only ...string) (*AuditResult, error) {
	return AuditFolder(ctx, fsys, ".", name, only...)
}

// AuditFolder is [Audit] for the folder dir of a repository. It follows links and scripts into the rest
// of that repository. The paths in only and in the result start at dir.
func AuditFolder(ctx context.Context, fsys fs.FS, dir, name string, only ...string) (*AuditResult, error) {
	source := &auditSource{ctx: ctx, fsys: fsys, root: tree.InFS(fsys, ""), names: map[string]bool{}, audited: map[string]bool{}}
	source.start = place.Real(ctx, source.root.Child(path.Clean(dir))).Name()
	contents, err := source.find(name)
	if err != nil {
		return nil, err
	}
	result := &AuditResult{Findings: []Finding{}}
	chosen, plugins := contents.Skills, contents.Plugins
	if len(only) == 0 {
		result.Findings = source.passedOver(contents)
		result.Project = source.newAuditor().project(name)
	} else if chosen, plugins, err = auditedByName(contents, only); err != nil {
		return nil, err
	}
	if len(chosen)+len(plugins) == 0 && result.Project == nil {
		return nil, nothingToAudit(result.Findings)
	}
	for _, skill := range contents.Skills {
		source.names[skill.Name] = true
	}
	for _, skill := range chosen {
		source.audited[skill.Dir] = true
	}
	n := len(chosen)
	audits := make([]SkillAudit, n+len(plugins))
	err = parallel.Pool{}.Each(ctx, len(audits), func(ctx context.Context, i int) error {
		if i < n {
			audits[i] = source.newAuditor().skill(chosen[i])
		} else {
			audits[i] = source.newAuditor().plugin(plugins[i-n])
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	result.Skills = slices.Clip(audits[:n])
	result.Plugins = slices.DeleteFunc(audits[n:], func(a SkillAudit) bool { return len(a.powers()) == 0 })
	return result, nil
}

// auditedByName returns all that the names may mean, so every copy of a skill.
func auditedByName(contents *repo.Contents, names []string) (chosen []repo.Skill, plugins []*repo.Plugin, err error) {
	unknown := slices.Clone(names)
	isNamed := func(dir string, called ...string) bool {
		means := func(name string) bool {
			name = norm.NFC.String(name)
			return name != "" && (path.Clean(tree.Slash(name)) == dir || slices.Contains(called, name))
		}
		unknown = slices.DeleteFunc(unknown, means)
		return slices.ContainsFunc(names, means)
	}
	var known []string
	whole := map[*repo.Plugin]bool{}
	for _, p := range contents.Plugins {
		known = append(known, p.Name)
		whole[p] = isNamed(p.Dir, p.Name, cmp.Or(p.Entry, &marketplace.Entry{}).Name)
	}
	for _, skill := range contents.Skills {
		known = append(known, skill.Name, skill.LocalName())
		if isNamed(cmp.Or(skill.Dir, skill.File), skill.Name, skill.LocalName(), skill.Folder()) || whole[skill.Plugin] {
			chosen = append(chosen, skill)
		}
	}
	for _, skill := range contents.Repeats {
		if before := len(unknown); isNamed(skill.Dir, skill.Name) && len(unknown) < before {
			chosen = append(chosen, skill)
		}
	}
	if len(unknown) > 0 {
		message := fmt.Sprintf("there is no skill or plugin %q here", unknown[0])
		if near := text.Nearest(unknown[0], known); near != "" {
			message += fmt.Sprintf(": did you mean %q?", near)
		}
		return nil, nil, &skills.Error{Code: skills.ErrUnknown, Message: message}
	}
	for _, p := range contents.Plugins {
		if whole[p] || slices.ContainsFunc(chosen, func(skill repo.Skill) bool { return skill.Plugin == p }) {
			plugins = append(plugins, p)
		}
	}
	return chosen, plugins, nil
}

func nothingToAudit(passedOver []Finding) error {
	const examples = 5
	message := "there is no skill here to audit"
	for _, f := range passedOver[:min(len(passedOver), examples)] {
		message += "; " + diag.Position(f.Path, f.Line) + ": " + f.Message
	}
	return &skills.Error{Code: skills.ErrUnknown, Message: text.OneLine(message)}
}

// passedOver says what a repository names and an audit does not read.
func (s *auditSource) passedOver(contents *repo.Contents) []Finding {
	a := s.newAuditor()
	for _, d := range contents.Problems {
		switch {
		case d.Code == diag.CodeLinkOutside && place.IsSkillsLike(path.Base(path.Dir(d.Path))): // it would load, once trusted
			a.linkFinding(RiskHigh, d.Code, d.Path, "out of the repository")
		case d.Code == diag.CodeLinkOutside:
			a.linkFinding(RiskMedium, auditNotAudited, d.Path, "out of the repository")
		case d.Severity != skills.SeverityInfo:
			a.digests[d.Path] += d.Message
			a.add(RiskMedium, auditNotAudited, d.Path, d.Line, "%s", d.Message)
		}
	}
	for _, entry := range contents.Remote {
		a.digests[marketplace.Path] += text.Digest([]byte(entry.JSON))
		a.add(RiskLow, auditNotAudited, marketplace.Path, entry.Line,
			"the plugin %s lies elsewhere (%s: %s)", entry.Name, entry.Source.Kind, entry.Source.Location)
	}
	return a.finish().Findings
}
