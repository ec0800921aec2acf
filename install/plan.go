package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect"
	"github.com/skills/skills/internal/folder"
	"github.com/skills/skills/internal/marketplace"
)

// A Plan is what a call is about to do, or has done. It has no changes if all was as wanted already.
type Plan struct {
	Changes []Change `json:"changes"` // in order of name, for each of the installer's folders
	// Audit says what the skills can do once they are installed. Only Add and Update make one, for files that are new.
	Audit *inspect.AuditResult `json:"audit,omitempty"`
	// Notes say what was left out, why a plugin comes along, and what is new in a source or gone from it.
	Notes []string `json:"notes,omitempty"`
}

// ChangesFiles reports whether the plan does more than move pins and restore what was pinned before.
func (p *Plan) ChangesFiles() bool { return slices.ContainsFunc(p.Changes, Change.changesFiles) }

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
	// Dir is the installer's folder that holds it, if the installer has several.
	Dir    string `json:"dir,omitempty"`
	Source string `json:"source,omitempty"`
	// From and To are the commits or, for a source outside git, the digests.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// PinOnly marks an update that moves the pin and leaves every file as it is.
	PinOnly bool `json:"pinOnly,omitempty"`
	// Files differ from those in the folder that is replaced.
	Files []FileChange `json:"files,omitempty"`
	// Gains are the powers that an update gives and the installed folder lacks, such as "deploy: command: git push".
	Gains []string `json:"gains,omitempty"`
}

func (c Change) changesFiles() bool { return c.Action != ActionRestore && !c.PinOnly }

// A FileChange is a file that is added, updated or removed.
type FileChange struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
	// Diff is the unified diff of a text that an update adds or changes. Where there is none, Remark says why.
	Diff   string `json:"diff,omitempty"`
	Remark string `json:"remark,omitempty"`
}

// newPlan has one change for each step, in their order.
func newPlan(targets []*target, notes []string) *Plan {
	plan := &Plan{Changes: []Change{}}
	for _, t := range targets {
		for _, s := range t.steps {
			change := s.change()
			change.Dir = t.label
			plan.Changes = append(plan.Changes, change)
			if !change.PinOnly {
				notes = append(notes, s.notes...)
			}
		}
	}
	said := map[string]bool{}
	for _, note := range notes {
		if !said[note] {
			plan.Notes = append(plan.Notes, note)
		}
		said[note] = true
	}
	return plan
}

func (s *step) change() Change {
	change := Change{Name: s.name, Action: ActionUpdate, From: s.before.revision(), To: s.pin.revision()}
	if p := cmp.Or(s.pin, s.before); p != nil {
		change.Source = p.String()
	}
	switch {
	case s.pin == nil:
		change.Action = ActionRemove
		return change
	case s.before == nil:
		change.Action = ActionAdd
	case s.pin.equal(s.before):
		change.Action = ActionRestore
	}
	// The pin is the better witness, since git and file systems change line endings and execute bits.
	isUnedited := s.state == StatePinned || s.state == StateMissing
	switch {
	case change.Action == ActionUpdate && isUnedited && s.before.Files != nil:
		change.Files = compareFiles(s.before.fingerprints(), s.pin.fingerprints(), identical)
	case s.installed != nil:
		change.Files = compareFiles(s.installed.fingerprints(), fingerprintsOf(s.files), identical)
	}
	change.PinOnly = change.Action == ActionUpdate && len(change.Files) == 0 && s.pin.Digest == s.before.Digest
	return change
}

// explain adds the audit, and what each update changes and gains.
func (p *Plan) explain(ctx context.Context, targets []*target) error {
	var steps []*step
	for _, t := range targets {
		steps = append(steps, t.steps...)
	}
	diffs := newDiffer()
	audits := map[string]*inspect.AuditResult{} // several targets may get one parcel
	for i, s := range steps {
		change := &p.Changes[i]
		if s.pin == nil || change.PinOnly {
			continue
		}
		key := s.name + " " + s.pin.Digest
		if audits[key] == nil {
			audit, err := auditFolder(ctx, s.name, s.files)
			if err != nil {
				return fmt.Errorf("%s cannot be audited: %w", s.name, err)
			}
			audits[key] = audit
			p.include(audit)
		}
		if change.Action != ActionUpdate {
			continue
		}
		if err := s.explainUpdate(ctx, change, audits[key], diffs); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func (p *Plan) include(audit *inspect.AuditResult) {
	if p.Audit == nil {
		p.Audit = &inspect.AuditResult{Skills: []inspect.SkillAudit{}, Plugins: []inspect.SkillAudit{}, Findings: []inspect.Finding{}}
	}
	p.Audit.Skills = append(p.Audit.Skills, audit.Skills...)
	p.Audit.Plugins = append(p.Audit.Plugins, audit.Plugins...)
	p.Audit.Findings = append(p.Audit.Findings, audit.Findings...)
}

func (s *step) explainUpdate(ctx context.Context, change *Change, after *inspect.AuditResult, diffs *differ) error {
	var installed []folder.File
	if s.installed != nil {
		installed = s.installed.files
	}
	before, err := auditFolder(ctx, s.name, installed)
	if err != nil && !errors.Is(err, skills.ErrUnknown) { // a folder that is missing has no powers
		return err
	}
	change.Gains = after.Gained(before)
	for i, f := range change.Files {
		if f.Action == ActionRemove {
			continue
		}
		if err := diffs.explain(&change.Files[i], installed, s.files); err != nil {
			return err
		}
	}
	return nil
}

// auditFolder audits a copy of files, so that it reads the very files that would be written, as they would lie.
func auditFolder(ctx context.Context, name string, files []folder.File) (*inspect.AuditResult, error) {
	dir, err := os.MkdirTemp("", "skills-audit-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	// A marketplace has no say in what an installed folder loads, so it must have none in what is audited.
	isMarketplace := func(f folder.File) bool { return strings.HasSuffix(strings.ToLower("/"+f.Path), "/"+marketplace.Path) }
	if err := writeFolder(root, name, slices.DeleteFunc(slices.Clone(files), isMarketplace)); err != nil {
		return nil, err
	}
	return inspect.Audit(ctx, os.DirFS(dir), name)
}
