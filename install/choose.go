package install

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/upload"
)

// An offer is a source with the skills that were found in it.
type offer struct {
	*Source
	*repo.Contents
}

func (s *Source) offer(ctx context.Context) (offer, error) {
	found, err := repo.Find(ctx, s.files, s.location.name())
	if err != nil {
		return offer{}, err
	}
	if s.within != "" {
		dirs := []string{s.within}
		if target, err := s.top().Child(s.within).RealWithin(ctx, s.top()); err == nil {
			dirs = append(dirs, target.Name()) // the skills of a linked folder are found where they really are
		}
		found.Within(dirs...)
	}
	return offer{Source: s, Contents: found}, nil
}

// remarks say what a repository names and does not hold.
func remarks(found *repo.Contents) []string {
	var lines []string
	for _, problem := range found.Problems {
		lines = append(lines, problem.String())
	}
	const maxListed = 3
	if len(found.Remote) > maxListed {
		const format = "%d plugins lie elsewhere, such as %q: list the source to see those that can be added by name"
		return append(lines, fmt.Sprintf(format, len(found.Remote), found.Remote[0].Name))
	}
	for _, entry := range found.Remote {
		from, advice := entry.Source, "it cannot be added"
		if from.Kind == marketplace.Git {
			advice = "add it by name"
		}
		lines = append(lines, fmt.Sprintf("the plugin %q lies elsewhere (%s %q): %s", entry.Name, from.Kind, from.Location, advice))
	}
	return lines
}

// A choice is what some names mean, or what no names mean.
type choice struct {
	plugins []*repo.Plugin // to be taken whole
	skills  []repo.Skill   // those of the plugins too; a command only if it was named
	notes   []string
	unnamed bool
}

func (o offer) choose(ctx context.Context, names []string) (choice, error) {
	if len(names) == 0 {
		chosen, err := o.everything(ctx)
		if err == nil && len(chosen.skills)+len(chosen.plugins) == 0 {
			err = o.nothingIn(chosen)
		}
		return chosen, err
	}
	var chosen choice
	for _, name := range names {
		meant, err := o.lookUp(ctx, norm.NFC.String(name))
		if err != nil {
			return choice{}, err
		}
		chosen.plugins = append(chosen.plugins, meant.plugins...)
		chosen.skills = append(chosen.skills, meant.skills...)
		chosen.notes = append(chosen.notes, meant.notes...)
	}
	return chosen, nil
}

func (o offer) nothingIn(chosen choice) error {
	lines := append([]string{"there is no skill in " + path.Join(o.location.name(), o.within)}, slices.Concat(o.Notes, chosen.notes)...)
	return errorf(ErrNotFound, "%s", strings.Join(lines, "\n  "))
}

// everything is what no names mean: every plugin, and the skills outside them, that are meant for the source's users.
func (o offer) everything(ctx context.Context) (choice, error) {
	shared, notes, err := o.shared(ctx)
	if err != nil {
		return choice{}, err
	}
	all, plugins, leftOut := shared.Default()
	chosen := choice{plugins: plugins, notes: slices.Concat(remarks(o.Contents), notes, leftOut), unnamed: true}
	for _, skill := range all {
		hasItsName := func(p *repo.Plugin) bool { return strings.EqualFold(p.Name, skill.Folder()) }
		switch {
		case skill.Dir == "":
		case skill.Plugin == nil && slices.ContainsFunc(plugins, hasItsName):
			chosen.notes = append(chosen.notes, fmt.Sprintf("./%s is left out, since a plugin has its name", skill.Dir))
		default:
			chosen.skills = append(chosen.skills, skill)
		}
	}
	return chosen, nil
}

// shared returns the contents without the skills that are only a bad link, and without the skills and plugins that their
// author would not commit, such as drafts.
func (o offer) shared(ctx context.Context) (_ *repo.Contents, notes []string, err error) {
	isIgnored := func(name string, isDir bool) bool {
		if !o.isLocalWork || name == "." || err != nil {
			return false
		}
		var ignored bool
		if ignored, err = o.ignores.Has(ctx, o.root.Name(), name, isDir); ignored {
			notes = append(notes, fmt.Sprintf("%q is left out unless it is named, since git ignores it", name))
		}
		return ignored
	}
	top := o.top()
	isBadLink := func(name string) bool {
		_, fault := top.Child(name).RealWithin(ctx, top)
		if fault != nil {
			notes = append(notes, fmt.Sprintf("%q is left out, since it is a link that leads to no file of the source", name))
		}
		return fault != nil
	}
	kept := *o.Contents
	kept.Skills = slices.Clone(o.Skills)
	kept.Repeats = slices.Clone(o.Repeats)
	kept.Plugins = slices.DeleteFunc(slices.Clone(o.Plugins), func(p *repo.Plugin) bool { return isIgnored(p.Dir, true) })
	kept.Drop(func(s repo.Skill) bool { return s.Dir != "" && (isIgnored(s.File, false) || isBadLink(s.File)) })
	return &kept, notes, cmp.Or(err, ctx.Err())
}

// lookUp takes a name for that of a plugin, then for a skill's, then for a path, a command's name, or one in a frontmatter.
func (o offer) lookUp(ctx context.Context, name string) (choice, error) {
	if i := slices.IndexFunc(o.Plugins, func(p *repo.Plugin) bool { return p.IsCalled(name) }); i >= 0 {
		return o.whole(o.Plugins[i]), nil
	}
	place := path.Clean(name)
	for _, means := range []func(repo.Skill) bool{
		func(s repo.Skill) bool {
			return s.Dir != "" && slices.Contains([]string{s.Name, s.LocalName(), s.Folder()}, name)
		},
		func(s repo.Skill) bool { return s.Dir == place || s.File == place },
		func(s repo.Skill) bool { return s.Name == name },
		func(s repo.Skill) bool { return name != "" && s.Dir != "" && o.frontmatter(ctx, s).Name == name },
	} {
		if meant := matching(o.Skills, means); len(meant) > 0 {
			return preferred(name, meant)
		}
		if copies := matching(o.Repeats, means); len(copies) > 0 {
			return choice{skills: copies[:1]}, nil
		}
	}
	if i := slices.IndexFunc(o.Plugins, func(p *repo.Plugin) bool { return p.Dir == place }); i >= 0 {
		return o.whole(o.Plugins[i]), nil
	}
	if reason := o.unusable[name]; reason != "" {
		return choice{}, errorf(ErrInvalid, "the index's entry %q cannot be used: %s", name, reason)
	}
	return choice{}, unknownName(name, o.names())
}

func (o offer) whole(p *repo.Plugin) choice {
	own := matching(o.Skills, func(s repo.Skill) bool { return s.Plugin == p && s.Dir != "" })
	return choice{plugins: []*repo.Plugin{p}, skills: own}
}

// preferred takes the first of a name's differing copies. It refuses to choose between skills that only share a
// name, as those of two plugins or two categories do.
func preferred(name string, meant []repo.Skill) (choice, error) {
	first := meant[0]
	i := slices.IndexFunc(meant, func(s repo.Skill) bool { return s.File != first.File }) // two plugins may list one folder
	if i < 0 {
		return choice{skills: meant[:1]}, nil
	}
	second := meant[i]
	wouldLoad := first.Plugin != nil || slices.Contains([]string{".claude/skills", "skills"}, path.Dir(first.Dir))
	isForAnAgent := strings.Contains("/"+second.Dir, "/.")
	areEquals := second.Plugin != nil || !wouldLoad && !isForAnAgent
	if areEquals && first.Aside == second.Aside {
		return choice{}, errorf(ErrInvalid, "%q may mean ./%s or ./%s: give the path of the one that you want", name, first.Dir, second.Dir)
	}
	note := fmt.Sprintf("%s has differing copies: ./%s is taken, and not ./%s", name, first.Dir, second.Dir)
	return choice{skills: meant[:1], notes: []string{note}}, nil
}

func matching(all []repo.Skill, keep func(repo.Skill) bool) []repo.Skill {
	return slices.DeleteFunc(slices.Clone(all), func(s repo.Skill) bool { return !keep(s) })
}

func (o offer) parse(ctx context.Context, s repo.Skill) (*skills.Skill, error) {
	top := o.top()
	data, err := top.Child(s.File).ReadFile(ctx, top, upload.MaxBytes)
	if err != nil {
		return nil, err
	}
	return skills.Parse("", data, nil)
}

// frontmatter is empty for a file that cannot be read. Packing it reports that.
func (o offer) frontmatter(ctx context.Context, s repo.Skill) skills.Frontmatter {
	parsed, err := o.parse(ctx, s)
	if err != nil {
		return skills.Frontmatter{}
	}
	return parsed.Frontmatter()
}

// names are those that lookUp is sure to know, and those of the remote entries.
func (o offer) names() []string {
	known := map[string]bool{}
	for _, skill := range o.Skills {
		known[skill.Name] = true
	}
	for _, plugin := range o.Plugins {
		known[plugin.Name] = true
	}
	for _, entry := range o.Remote {
		known[entry.Name] = true
	}
	return append(slices.Sorted(maps.Keys(known)), o.unfetched...)
}

func unknownName(name string, known []string) error {
	hint := "there are " + firstOf(known)
	if near := text.Nearest(name, known); near != "" {
		hint = fmt.Sprintf("did you mean %q?", near)
	} else if len(known) == 0 {
		hint = "there is none at all"
	}
	return errorf(ErrNotFound, "there is no skill %q: %s", name, hint)
}

// firstOf lists as many names as a message has room for.
func firstOf(names []string) string {
	const maxShown = 20
	if len(names) <= maxShown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxShown], ", "), len(names)-maxShown)
}
