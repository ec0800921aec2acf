package install

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// An offer is a source with the skills that were found in it.
type offer struct {
	*Source
	*repo.Contents
}

func (s *Source) offer(ctx context.Context) (offer, error) {
	found, err := repo.Find(ctx, s.root.FS(), s.location.name())
	if err != nil {
		return offer{}, err
	}
	if s.within != "" {
		found.Remote = nil
		found.Drop(func(skill repo.Skill) bool { return !isWithin(s.within, skill.File) })
	}
	return offer{s, found}, nil
}

// remarks say what choosing everything passes over.
func (o offer) remarks() []string { return slices.Concat(o.Notes, remarks(o.Contents)) }

func remarks(found *repo.Contents) []string {
	var lines []string
	for _, problem := range found.Problems {
		lines = append(lines, problem.String())
	}
	for _, entry := range found.Remote {
		advice := "it cannot be added"
		if entry.Source.Kind == marketplace.Git {
			advice = "add it by name"
		}
		lines = append(lines, fmt.Sprintf("the plugin %q lies elsewhere (%s %q): %s", entry.Name, entry.Source.Kind, entry.Source.Location, advice))
	}
	return lines
}

// choose returns the skills that the names mean. No names mean every skill or, if there is none,
// the plugins' commands.
func (o offer) choose(names []string) ([]repo.Skill, error) {
	var chosen []repo.Skill
	for _, name := range names {
		meant, err := o.lookUp(norm.NFC.String(name))
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, meant...)
	}
	if len(names) == 0 {
		chosen = o.filter(func(s repo.Skill) bool { return s.Dir != "" })
	}
	if len(chosen) == 0 {
		chosen = o.filter(func(s repo.Skill) bool { return s.Plugin != nil })
	}
	if len(chosen) == 0 {
		return nil, errorf(ErrNotFound, "%s", strings.Join(append([]string{"there is no skill in " + path.Join(o.location.name(), o.within)}, o.remarks()...), "\n  "))
	}
	return chosen, nil
}

// lookUp takes a name for that of a skill, then for its path, then for a plugin's, then for one in a frontmatter.
func (o offer) lookUp(name string) ([]repo.Skill, error) {
	for _, means := range []func(repo.Skill) bool{
		func(s repo.Skill) bool { return s.Dir != "" && s.Name == name },
		func(s repo.Skill) bool { return s.Dir == path.Clean(name) || s.File == path.Clean(name) },
		func(s repo.Skill) bool { return s.Dir != "" && (folderFor(s) == name || localName(s) == name) },
	} {
		switch meant := o.filter(means); {
		case len(meant) == 1:
			return meant, nil
		case len(meant) > 1 && meant[0].File != meant[1].File:
			return nil, errorf(ErrInvalid, "%q may mean ./%s or ./%s: give the path of the one that you want", name, meant[0].Dir, meant[1].Dir)
		case len(meant) > 1: // two plugins list one folder
			return meant[:1], nil
		}
	}
	for _, means := range []func(repo.Skill) bool{
		func(s repo.Skill) bool { return s.Plugin != nil && s.Plugin.IsCalled(name) },
		func(s repo.Skill) bool { return s.Name == name }, // a command
		func(s repo.Skill) bool { return name != "" && o.declaredName(s) == name },
	} {
		if meant := o.filter(means); len(meant) > 0 {
			return meant, nil
		}
	}
	if slices.ContainsFunc(o.Plugins, func(p *repo.Plugin) bool { return p.IsCalled(name) }) {
		return nil, errorf(ErrNotFound, "the plugin %q has no skills or commands", name)
	}
	var known []string
	for _, skill := range o.Skills {
		known = append(known, skill.Name)
	}
	for _, entry := range o.Remote {
		known = append(known, entry.Name)
	}
	return nil, unknownName(name, known)
}

// declaredName is the name by which other installers know a skill, or "".
func (o offer) declaredName(s repo.Skill) string {
	if info, err := o.root.Stat(s.File); s.Dir == "" || err != nil || !info.Mode().IsRegular() || info.Size() > tree.MaxConfigSize {
		return ""
	}
	data, _ := o.root.ReadFile(s.File) // packing it reports a failure
	parsed, err := skills.Parse("", data, nil)
	if err != nil {
		return ""
	}
	return parsed.Frontmatter().Name
}

func (o offer) filter(keep func(repo.Skill) bool) []repo.Skill {
	return slices.DeleteFunc(slices.Clone(o.Skills), func(s repo.Skill) bool { return !keep(s) })
}

// localName is a skill's name without its plugin's prefix.
func localName(s repo.Skill) string {
	if s.Plugin == nil {
		return s.Name
	}
	return strings.TrimPrefix(s.Name, s.Plugin.Name+":")
}

// folderFor names the folder that a skill is installed as, when it comes alone.
func folderFor(s repo.Skill) string {
	if s.Dir == "." || s.Plugin != nil && s.Dir == s.Plugin.Dir {
		return norm.NFC.String(localName(s))
	}
	return norm.NFC.String(path.Base(s.Dir))
}

func unknownName(name string, known []string) error {
	const maxShown = 20
	hint := "there are " + strings.Join(known[:min(len(known), maxShown)], ", ")
	switch near := text.Nearest(name, known); {
	case near != "":
		hint = fmt.Sprintf("did you mean %q?", near)
	case len(known) == 0:
		hint = "there is none at all"
	case len(known) > maxShown:
		hint += fmt.Sprintf(" and %d more", len(known)-maxShown)
	}
	return errorf(ErrNotFound, "there is no skill %q: %s", name, hint)
}
