package install

import (
	"context"
	"path"
	"slices"

	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// An Offering is a skill or a plugin that can be named to [Installer.Add].
type Offering struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Path is its folder in the source, by which it can be named too. It is empty for a plugin that lies elsewhere.
	Path   string `json:"path"`
	Plugin bool   `json:"plugin"`
	// Default says that it is added when no names are given.
	Default bool `json:"default"`
}

// List returns what the source offers: each plugin followed by its skills, then the other skills, and then the
// plugins that its marketplace lists in other repositories.
func (s *Source) List(ctx context.Context) ([]Offering, error) {
	o, err := s.offer(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := o.everything(ctx)
	if err != nil {
		return nil, err
	}
	byDefault := map[repo.Skill]bool{}
	for _, skill := range chosen.skills {
		byDefault[skill] = true
	}
	var all []Offering
	addSkills := func(keep func(repo.Skill) bool) {
		for _, skill := range matching(o.Skills, func(s repo.Skill) bool { return s.Dir != "" && keep(s) }) {
			about := o.frontmatter(ctx, skill).Description
			all = append(all, Offering{Name: skill.Name, Description: about, Path: skill.Dir, Default: byDefault[skill]})
		}
	}
	for _, p := range o.Plugins {
		isChosen := slices.Contains(chosen.plugins, p)
		all = append(all, Offering{Name: p.Name, Description: o.describe(ctx, p), Path: p.Dir, Plugin: true, Default: isChosen})
		addSkills(func(s repo.Skill) bool { return s.Plugin == p })
	}
	addSkills(func(s repo.Skill) bool { return !slices.Contains(o.Plugins, s.Plugin) })
	for _, entry := range o.Remote {
		if entry.Source.Kind == marketplace.Git {
			all = append(all, Offering{Name: entry.Name, Description: descriptionIn(entry.JSON), Plugin: true})
		}
	}
	if len(all) == 0 {
		return nil, o.nothingIn(chosen)
	}
	return all, nil
}

func (o offer) describe(ctx context.Context, p *repo.Plugin) string {
	top := o.top()
	manifest, _ := top.Child(path.Join(p.Dir, plugin.ManifestPath)).ReadFile(ctx, top, tree.MaxConfigSize) // it may have none
	if own := descriptionIn(text.Decode(manifest)); own != "" || p.Entry == nil {
		return own
	}
	return descriptionIn(p.Entry.JSON)
}

func descriptionIn(manifest []byte) string {
	var fields struct{ Description string }
	_ = settings.Unmarshal(manifest, &fields) // a plugin can be listed without one
	return fields.Description
}
