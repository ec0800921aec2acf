package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect"
	"github.com/skills/skills/internal/text"
)

// A Plan is what a call is about to do, or has done. It has no changes if all was as wanted already.
type Plan struct {
	Changes []Change `json:"changes"` // in order of name
	// Audit says what the skills can do once they are installed. Only Add and Update make one.
	Audit *inspect.AuditResult `json:"audit,omitempty"`
	// Notes say what was left out, and why a plugin comes along.
	Notes []string `json:"notes,omitempty"`
}

// An Action is what becomes of a folder or a file.
type Action string

// The actions.
const (
	ActionAdd     Action = "add"
	ActionUpdate  Action = "update"
	ActionRemove  Action = "remove"
	ActionRestore Action = "restore" // the folder is written again, and its pin stays
)

// A Change concerns one folder, which holds a skill or a whole plugin.
type Change struct {
	Name   string `json:"name"`
	Action Action `json:"action"`
	Source string `json:"source,omitempty"`
	// From and To are the commits or, for a source outside git, the digests.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Files differ from those in the folder that is replaced.
	Files []FileChange `json:"files,omitempty"`
	// Gains are the powers that an update gives and the installed folder lacks, such as "deploy: command: git push".
	Gains []string `json:"gains,omitempty"`
}

// A FileChange is a file that is added, updated or removed.
type FileChange struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
}

func newPlan(steps []*step, notes []string) *Plan {
	plan := &Plan{Changes: []Change{}, Notes: notes}
	for _, s := range steps {
		change := Change{Name: s.name, Action: ActionUpdate, From: s.before.revision(), To: s.pin.revision()}
		switch {
		case s.pin == nil:
			change.Action = ActionRemove
		case s.before == nil:
			change.Action = ActionAdd
		case s.pin.equal(s.before):
			change.Action = ActionRestore
		}
		if p := cmp.Or(s.pin, s.before); p != nil {
			change.Source = p.String()
		}
		if s.pin != nil && s.installed != nil {
			change.Files = compareFiles(s.installed, s.files)
		}
		if s.note != "" {
			plan.Notes = append(plan.Notes, s.note)
		}
		plan.Changes = append(plan.Changes, change)
	}
	return plan
}

// audit reads the very files that would be written, as they would lie.
func (p *Plan) audit(ctx context.Context, steps []*step) error {
	p.Audit = &inspect.AuditResult{Skills: []inspect.SkillAudit{}, Plugins: []inspect.SkillAudit{}, Findings: []inspect.Finding{}}
	for i, s := range steps {
		if s.pin == nil {
			continue
		}
		after, err := auditFolder(ctx, s.name, s.files)
		if err != nil {
			return fmt.Errorf("%s cannot be audited: %w", s.name, err)
		}
		p.Audit.Skills = append(p.Audit.Skills, after.Skills...)
		p.Audit.Plugins = append(p.Audit.Plugins, after.Plugins...)
		p.Audit.Findings = append(p.Audit.Findings, after.Findings...)
		if p.Changes[i].Action == ActionUpdate {
			before, err := auditFolder(ctx, s.name, s.installed)
			if err != nil && !errors.Is(err, skills.ErrUnknown) { // a folder that is missing has no powers
				return err
			}
			p.Changes[i].Gains = after.Gained(before)
		}
	}
	return nil
}

// String returns the plan for a terminal: the audit, then the notes and the changes.
func (p *Plan) String() string {
	var b strings.Builder
	line := func(format string, args ...any) { b.WriteString(text.OneLine(fmt.Sprintf(format, args...)) + "\n") }
	detail := func(format string, args ...any) {
		b.WriteString("  ")
		line(format, args...)
	}
	if p.Audit != nil {
		b.WriteString(p.Audit.String() + "\n")
	}
	for _, note := range p.Notes {
		line("Note: %s", note)
	}
	for _, c := range p.Changes {
		switch c.Action {
		case ActionRemove:
			line("remove %s", c.Name)
		case ActionUpdate:
			line("update %s from %s: %s to %s", c.Name, c.Source, short(c.From), short(c.To))
		default:
			line("%s %s from %s at %s", c.Action, c.Name, c.Source, short(c.To))
		}
		for _, f := range c.Files {
			detail("%s %s", f.Action, f.Path)
		}
		for _, gain := range c.Gains {
			detail("gains %s", gain)
		}
		if c.Action == ActionUpdate && len(c.Gains) == 0 {
			detail("The audit sees no new power.")
		}
	}
	if len(p.Changes) == 0 {
		line("Nothing to change.")
	}
	return b.String()
}

func short(revision string) string {
	return fmt.Sprintf("%.12s", strings.TrimPrefix(revision, "sha256:"))
}
