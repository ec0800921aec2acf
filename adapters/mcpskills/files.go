package mcpskills

import (
	"context"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/git"
	"github.com/skills/skills/internal/tree"
	"github.com/skills/skills/internal/upload"
)

const notForModel = "it is a skill that the model may not invoke"

// ownFile returns the name of a skill's main file, in the letter case that it has.
func ownFile(skill *skills.Skill) string { return path.Base(tree.Slash(skill.Path())) }

// supportingFiles lists the files that may be served beside a skill's main one, and notes the rest.
func (o *offer) supportingFiles(ctx context.Context, skill *skills.Skill) ([]string, error) {
	if skill.IsCommandFile() {
		return nil, nil
	}
	names, err := skill.Files(ctx)
	names = slices.DeleteFunc(names, func(name string) bool { return strings.EqualFold(name, mainFile) })
	if err != nil || len(names) == 0 {
		return nil, err
	}
	f := folder{offer: o, skill: skill, withheld: map[string]string{}}
	if err := f.survey(ctx, names); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(names, func(name string) bool {
		part, reason := f.whyWithheld(ctx, name)
		if reason != "" {
			o.note(skill, "%s is not served: %s", part, reason)
		}
		return reason != ""
	}), ctx.Err()
}

// A folder decides which files of one skill stay on the server.
type folder struct {
	*offer
	skill    *skills.Skill
	onDisk   tree.Path         // with its links followed; zero for a source that is not on this disk
	withheld map[string]string // the reason, by the name in NFC of a file or a folder
}

func (f *folder) survey(ctx context.Context, names []string) error {
	for _, name := range names {
		if strings.EqualFold(path.Base(name), mainFile) && !f.isForModel(ctx, name) {
			f.withheld[norm.NFC.String(path.Dir(name))] = notForModel
		}
	}
	if f.skill.Dir() == "" || !tree.Local(f.skill.Path()).Exists(ctx) {
		return nil
	}
	var err error
	if f.onDisk, err = tree.Local(f.skill.Dir()).Real(ctx); err != nil {
		return err
	}
	ignored, err := git.Ignored(ctx, f.onDisk.Name(), ownFile(f.skill))
	for _, name := range ignored {
		f.withheld[norm.NFC.String(name)] = "git ignores it"
	}
	return err
}

// isForModel judges a skill inside this one's folder, which no load has read.
func (f *folder) isForModel(ctx context.Context, name string) bool {
	data, err := f.skill.ReadFile(ctx, name)
	if err != nil {
		return false
	}
	nested, err := skills.Parse(name, data, nil)
	return err == nil && !nested.Frontmatter().DisableModelInvocation
}

// whyWithheld returns no reason for a file that may be served. part is the file, or a folder above it.
func (f *folder) whyWithheld(ctx context.Context, name string) (part, reason string) {
	known := []string{name}
	if !f.onDisk.IsZero() { // a link is no way to a file that is withheld
		target, err := f.onDisk.Child(name).Real(ctx)
		below, inside := f.onDisk.Rel(target)
		if err != nil || !inside {
			return name, "it does not lead to a file in the skill's folder"
		}
		known = append(known, below)
	}
	for _, part := range known {
		for ; part != "."; part = path.Dir(part) {
			switch {
			case upload.IsLocalOnly(path.Base(part)):
				return part, "its name is that of secrets or of what a tool has left"
			case f.hidden[placeOf(f.skill)+"/"+part]:
				return part, notForModel
			case f.withheld[norm.NFC.String(part)] != "":
				return part, f.withheld[norm.NFC.String(part)]
			}
		}
	}
	if p := f.rules.Permit(ctx, skills.ToolUse{Tool: "Read", Input: tree.Abs(f.skill.Dir(), name)}); p.Decision != skills.DecisionNone {
		return name, p.Rule.String() + " in " + p.Origin + " restricts it"
	}
	return "", ""
}
