package permission

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skills/skills/internal/gitindex"
	"github.com/skills/skills/internal/readonly"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/tree"
)

// repositoryOf returns the top of the working tree that holds a folder whose links are resolved.
func (d *disk) repositoryOf(folder string) (top string, found bool) {
	for {
		if p, ok := d.locate(path.Join(folder, ".git")); ok && p.Exists(d.ctx) {
			return folder, true
		}
		if path.Dir(folder) == folder {
			return "", false
		}
		folder = path.Dir(folder)
	}
}

// trackedKey stands for the files of a repository that a list of rules restricts.
type trackedKey struct {
	top   string
	rules *ruleList
}

// restrictedTracked returns a tracked file that one of rules matches, among those that an access selects.
func (f *files) restrictedTracked(rules *ruleList, a access) finding {
	folder, ok := f.resolve(a.path)
	top, found := f.repositoryOf(folder)
	if !ok || !found {
		return finding{unsure: !ok}
	}
	if !rules.reachesInto(f.look(top)) {
		return finding{}
	}
	key := trackedKey{top: top, rules: rules}
	restricted, known := f.tracked[key]
	if !known {
		restricted = f.matchIndex(rules, top)
		if f.ctx.Err() == nil {
			f.tracked[key] = restricted
		}
	}
	specs := f.pathspecs(a.Selection, top, folder)
	for _, file := range restricted {
		if file.unsure || file.unreadable || specs.selects(file.name) {
			return file
		}
	}
	return f.restrictedInCommits(rules, a.Commits, specs, top, folder)
}

// gitTime bounds how long one decision waits for git to go through commits.
const gitTime = 5 * time.Second

// restrictedInCommits returns a file that one of rules matches, and that a command in folder would show from commits.
func (f *files) restrictedInCommits(rules *ruleList, commits readonly.Commits, specs pathspecs, top, folder string) finding {
	dir, ok := f.locate(folder)
	if !ok || !dir.IsLocal() {
		return finding{}
	}
	if f.gitDeadline.IsZero() {
		f.gitDeadline = time.Now().Add(gitTime)
	}
	ctx, cancel := context.WithDeadline(f.ctx, f.gitDeadline)
	defer cancel()
	var removed, changed []string
	var removedErr, changedErr error
	if len(commits.Revisions) > 0 {
		removed, removedErr = gitindex.Removed(ctx, dir.Name(), commits.Revisions)
		removed = slices.DeleteFunc(removed, func(name string) bool { return !specs.selects(path.Join(top, name)) })
	}
	if len(commits.Log) > 0 {
		changed, changedErr = gitindex.Changed(ctx, dir.Name(), commits.Log)
	}
	if found := f.matchNames(rules, top, slices.Concat(removed, changed)); len(found) > 0 {
		return found[0]
	}
	return finding{unsure: removedErr != nil || changedErr != nil}
}

// gitDirOf returns the folder that holds the index of a working tree.
func (f *files) gitDirOf(top string) string {
	gitDir := top + "/.git"
	if pointer, ok := strings.CutPrefix(f.readText(gitDir), "gitdir:"); ok { // a linked worktree, or a submodule
		gitDir, _ = f.resolve(f.join(top, strings.TrimSpace(pointer)))
	}
	return gitDir
}

// matchIndex returns the files in a repository's index that one of rules matches.
func (f *files) matchIndex(rules *ruleList, top string) []finding {
	gitDir := f.gitDirOf(top)
	p, ok := f.locate(gitDir)
	if !ok {
		return []finding{{unsure: true}}
	}
	names, err := gitindex.Names(f.ctx, p)
	if err != nil {
		return []finding{{rule: rules.patterns[0].Placed, name: gitDir + "/index", unreadable: true}}
	}
	return f.matchNames(rules, top, names)
}

// matchNames returns those of a repository's files that one of rules matches.
func (f *files) matchNames(rules *ruleList, top string, names []string) []finding {
	var found []finding
	mayRestrictFolder := map[string]bool{}
	for _, name := range names {
		folder, base := path.Split(name)
		if _, known := mayRestrictFolder[folder]; !known {
			mayRestrictFolder[folder] = f.mayRestrict(rules, path.Join(top, folder))
		}
		isFolder := base == "" // a sparse index leaves out the files below it
		if !isFolder && !mayRestrictFolder[folder] && !f.mayRestrict(rules, base) {
			continue // as nearly every file does
		}
		name = path.Join(top, name)
		entry := file{given: f.spellings(name)}
		rule := rules.restricting(entry)
		if rule == nil && isFolder {
			rule = rules.spelledOutBelow(entry)
		}
		if rule != nil {
			found = append(found, finding{rule: rule, name: name})
		}
		if f.ctx.Err() != nil {
			break
		}
	}
	return found
}

// pathspecs are those of a git command, made absolute.
type pathspecs struct{ include, exclude []string }

// pathspecs reads those of a command that runs in folder. One that it cannot read selects everything.
func (f *files) pathspecs(selection readonly.Selection, top, folder string) pathspecs {
	written := slices.Clone(selection.Pathspecs)
	for _, word := range selection.Words {
		isPattern := strings.HasPrefix(word, ":") || strings.ContainsAny(word, "*?[")
		if !strings.Contains(word, unknown) && (isPattern || !f.isMissing(f.join(folder, word))) {
			written = append(written, word)
		}
	}
	var specs pathspecs
	for _, spec := range written {
		excluded, isExcluded := readonly.ExcludedPath(spec)
		switch {
		case isExcluded:
			specs.exclude = append(specs.exclude, path.Clean(f.join(folder, excluded)))
		case strings.HasPrefix(spec, ":") || strings.ContainsAny(spec, unknown+`?[\`) || f.isAbs(spec):
			specs.include = append(specs.include, top)
		default:
			specs.include = append(specs.include, path.Join(folder, spec))
		}
	}
	if len(specs.include) == 0 && selection.Here {
		specs.include = []string{folder}
	}
	return specs
}

func (p pathspecs) selects(name string) bool {
	matches := func(spec string) bool {
		_, below := tree.Below(spec, name)
		return below || shell.Glob(spec, name)
	}
	return (len(p.include) == 0 || slices.ContainsFunc(p.include, matches)) && !slices.ContainsFunc(p.exclude, matches)
}
