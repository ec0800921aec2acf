package permission

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/readonly"
	"github.com/skills/skills/internal/tree"
)

// A file is a path with where it leads. Each comes in all its spellings, comparable: where the home
// directory is reached through a link, what is in it has two.
type file struct {
	given, target []string // target is empty where there is no telling
}

// An alias is a folder that rules start from and that is reached through a link.
type alias struct{ folder, target string }

// files judges paths for the length of one decision.
type files struct {
	*Judge
	*disk
	reach       *Reach
	gitDeadline time.Time // zero until git is first asked
}

func (j *Judge) newFiles(ctx context.Context, reach *Reach) *files {
	return &files{Judge: j, disk: newDisk(ctx, j.places, reach), reach: reach}
}

// look takes a path as [Places.join] gives it.
func (f *files) look(name string) file {
	found := file{given: f.spellings(path.Clean(name[:min(len(name), MaxPathLength)]))}
	if target, ok := f.resolve(name); ok {
		found.target = f.spellings(target)
	}
	return found
}

func (f *files) spellings(name string) []string {
	if f.aliases == nil {
		f.findAliases()
	}
	spellings := []string{f.comparable(name)}
	for _, alias := range f.aliases {
		if rel, ok := tree.Below(alias.target, spellings[0]); ok {
			spellings = append(spellings, path.Join(alias.folder, rel))
		}
	}
	return spellings
}

func (f *files) findAliases() {
	f.aliases = []alias{}
	folders := append([]string{f.Dir.Shown(), f.ProjectDir, f.Home.Shown()}, f.SkillFolders...)
	for _, list := range [][]Placed{f.rules.Deny, f.rules.Ask, f.rules.Allow} {
		for i := range list {
			if r := &list[i]; takesPath(r.Tool) {
				top, _, _ := strings.Cut(strings.TrimLeft(r.Pattern, "/"), "/")
				folders = append(folders, r.Base)
				folders = append(folders, r.Folders...)
				if strings.HasPrefix(r.Pattern, "/") {
					folders = append(folders, "/"+top) // such as /tmp on macOS
				}
			}
		}
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		if folder = tree.Slash(folder); !tree.IsAbs(folder) {
			continue
		}
		if resolved, ok := f.resolve(folder); ok && resolved != folder {
			f.aliases = append(f.aliases, alias{folder: f.comparable(folder), target: f.comparable(resolved)})
		}
	}
}

// restricting returns a rule with a pattern that matches the file as given, or where it leads.
func (l *ruleList) restricting(f file) *Placed {
	for _, name := range slices.Compact(slices.Concat(f.given, f.target)) {
		if rule := l.findPattern(strings.ToLower(name), func(p *pattern) bool { return p.matchesPath(name) }); rule != nil {
			return rule
		}
	}
	return nil
}

// mayRestrict is a quick test of a folder's path or of a file's name. If it is false for both,
// none of rules matches that file in that folder.
func (f *files) mayRestrict(rules *ruleList, part string) bool {
	anyPattern := func(*pattern) bool { return true }
	for _, spelling := range f.spellings(part) {
		if rules.findPattern(strings.ToLower(spelling), anyPattern) != nil {
			return true
		}
	}
	return false
}

// reachesInto reports whether a rule could match anything below a folder.
func (l *ruleList) reachesInto(folder file) bool {
	for _, p := range l.patterns {
		for _, s := range p.scopes {
			root := s.literalStart()
			if s.folder == "" || slices.ContainsFunc(slices.Concat(folder.given, folder.target), func(name string) bool {
				_, holds := tree.Below(name, root)
				_, within := tree.Below(root, name)
				return holds || within
			}) {
				return true
			}
		}
	}
	return false
}

// spelledOutBelow returns a rule that names a place in a folder, as Read(conf/key.pem) does for conf.
func (l *ruleList) spelledOutBelow(folder file) *Placed {
	for _, p := range l.patterns {
		for _, s := range p.scopes {
			if slices.ContainsFunc(folder.given, func(name string) bool { return strings.HasPrefix(s.literalStart(), name+"/") }) {
				return p.Placed
			}
		}
	}
	return nil
}

// granting returns a rule that matches the file both as given and where it leads.
func (l *ruleList) granting(f file) *Placed {
	for _, name := range f.given {
		if rule := l.find(strings.ToLower(name), func(p *pattern) bool {
			return p.matchesPath(name) && slices.ContainsFunc(f.target, p.matchesPath)
		}); rule != nil {
			return rule
		}
	}
	return nil
}

func (p *pattern) matchesPath(name string) bool {
	for i := range p.scopes {
		if p.scopes[i].matches(name) {
			return true
		}
	}
	return false
}

func (f *files) isProtected(found file) bool {
	return slices.ContainsFunc(slices.Concat(found.given, found.target), f.protects)
}

// isWithin reports whether a file, with its links resolved, lies in one of folders.
func (f *files) isWithin(found file, folders ...tree.Path) bool {
	return len(found.target) > 0 && slices.ContainsFunc(folders, func(folder tree.Path) bool {
		resolved, ok := f.resolve(tree.Slash(folder.Shown()))
		_, below := tree.Below(f.comparable(resolved), found.target[0])
		return ok && below && folder.Shown() != ""
	})
}

// A pathUse is one of a tool that takes a path.
type pathUse struct {
	*files
	tool string
	path string // as [Places.join] gives it
	file file   // it has no spellings if the tool was given no path
}

func (j *Judge) readPath(ctx context.Context, use Use) pathUse {
	u := pathUse{files: j.newFiles(ctx, use.Reach), tool: use.Tool}
	if use.Input != "" || use.Tool == "Glob" || use.Tool == "Grep" { // which then search the working directory
		u.path = u.join(tree.Slash(u.Dir.Shown()), u.withHome(use.Input))
		u.file = u.look(u.path)
	}
	return u
}

func (u pathUse) restriction(list Decision) *Placed {
	rules := u.list(list, u.tool)
	if rules.all != nil {
		return rules.all
	}
	return rules.restricting(u.file)
}

// objection asks about a Grep of a folder that holds a restricted file. Such tools pass over what git ignores.
func (u pathUse) objection() *Verdict {
	if u.tool != "Grep" {
		return nil
	}
	searched := access{File: readonly.File{Access: readonly.Tree, SkipsIgnored: true}, path: u.path}
	for _, list := range []Decision{Deny, Ask} {
		rules := u.list(list, u.tool)
		if len(rules.patterns) == 0 {
			continue
		}
		if verdict := u.restrictedBelow(rules, searched).verdict(); verdict != nil {
			return verdict
		}
		if u.entries > maxEntries {
			return tooMuchToCheck(rules.patterns[0].Placed)
		}
	}
	return nil
}

func (u pathUse) grant() Verdict {
	rules := u.list(Allow, u.tool)
	switch {
	case len(u.file.given) == 0 && rules.all != nil:
		return granted(rules.all)
	case len(u.file.target) == 0:
		return Verdict{Decision: None, Cause: "there is no telling where the path leads"}
	case family(u.tool) == Edit && u.isProtected(u.file):
		return Verdict{Decision: None, Cause: "the path is protected"}
	}
	if rule := rules.granting(u.file); rule != nil {
		return granted(rule)
	}
	verdict := Verdict{Decision: None, Missing: Rule{family(u.tool), "/" + pathmatch.Escape(u.file.given[0])}}
	if !slices.Contains(u.file.target, u.file.given[0]) { // one pattern would have to match both
		verdict.Missing.Pattern, verdict.Cause = "", "it is a link to "+u.file.target[0]
	}
	if u.reach != nil && family(u.tool) == Read {
		isMarkdown := strings.EqualFold(path.Ext(u.file.target[0]), ".md")
		verdict.ReadOnly = u.isWithin(u.file, u.reach.Folders...) || isMarkdown && u.isWithin(u.file, u.reach.Markdown)
	}
	return verdict
}
