package permission

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/tree"
)

// FileRules say of one file after another what [Decide] would say of a command that names it. A sandbox
// cannot stop to ask, so an ask rule counts as a deny rule here.
type FileRules struct {
	files       *files
	read, write []*ruleList // those that have a pattern
	noReads     bool
	noWrites    bool
}

// NewFileRules returns the rules about files among rules. The result is not safe for concurrent use.
func NewFileRules(ctx context.Context, places Places, rules Rules) *FileRules {
	judge := NewJudge(places, rules)
	f := &FileRules{files: judge.newFiles(ctx, nil)}
	for _, decision := range []Decision{Deny, Ask} {
		if list := judge.list(decision, Read); len(list.patterns) > 0 {
			f.read = append(f.read, list)
		}
		if list := judge.list(decision, write); len(list.patterns) > 0 {
			f.write = append(f.write, list)
		}
		f.noReads = f.noReads || judge.list(decision, Read).allFiles != nil
		f.noWrites = f.noWrites || judge.list(decision, Edit).all != nil
	}
	return f
}

// ForbidRead reports whether a rule with a pattern restricts reading an absolute path. It follows no link.
func (f *FileRules) ForbidRead(name string) bool { return f.matches(f.read, name) }

// ForbidWrite reports whether a rule with a pattern restricts writing to an absolute path.
func (f *FileRules) ForbidWrite(name string) bool { return f.matches(f.write, name) }

// MayForbidRead is a quick test of a folder's path or of a file's name. If it is false for both,
// so is ForbidRead for that file in that folder.
func (f *FileRules) MayForbidRead(part string) bool {
	return slices.ContainsFunc(f.read, func(list *ruleList) bool { return f.files.mayRestrict(list, part) })
}

// ForbidAllReads reports whether a rule restricts Read as a whole.
func (f *FileRules) ForbidAllReads() bool { return f.noReads }

// ForbidAllWrites reports whether a rule restricts Edit as a whole.
func (f *FileRules) ForbidAllWrites() bool { return f.noWrites }

// Protect reports whether an absolute path is one to which no grant covers a write.
func (f *FileRules) Protect(name string) bool {
	return f.files.isProtected(file{given: f.files.spellings(name)})
}

func (f *FileRules) matches(lists []*ruleList, name string) bool {
	if len(lists) == 0 {
		return false
	}
	found := file{given: f.files.spellings(name)}
	return slices.ContainsFunc(lists, func(list *ruleList) bool { return list.restricting(found) != nil })
}

// Roots returns the files and folders that the rules spell out: /etc for Read(//etc/*.conf).
// It leaves out the root of the file system, where a rule such as Read(*.pem) starts.
func (f *FileRules) Roots() []string {
	var roots []string
	for _, list := range slices.Concat(f.read, f.write) {
		for _, p := range list.patterns {
			for _, s := range p.scopes {
				if root := s.literalStart(); root != "/" && path.IsAbs(root) {
					roots = append(roots, root)
				}
			}
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// ForbiddenStores returns the folders in which git keeps the content of files that may not be read.
// It looks at the index of each repository that holds one of the folders.
func (f *FileRules) ForbiddenStores(folders []string) []string {
	if len(f.read) == 0 {
		return nil
	}
	var stores []string
	seen := map[string]bool{}
	for _, folder := range folders {
		top, found := f.files.repositoryOf(folder)
		if !found || seen[top] {
			continue
		}
		seen[top] = true
		tracksOne := func(list *ruleList) bool {
			return list.reachesInto(f.files.look(top)) && len(f.files.matchIndex(list, top)) > 0
		}
		if slices.ContainsFunc(f.read, tracksOne) {
			gitDir := f.files.gitDirOf(top)
			common := f.files.join(gitDir, strings.TrimSpace(f.files.readText(gitDir+"/commondir"))) // worktrees share it
			stores = append(stores, common+"/objects", common+"/lfs")
		}
	}
	return stores
}

// ReadsNothingRestricted reports a command that the rules can see through, and in which they find
// nothing restricted, as in git status.
func ReadsNothingRestricted(ctx context.Context, places Places, rules Rules, use Use) bool {
	use.Reach = &Reach{Folders: []tree.Path{places.Dir}, Git: true}
	return Decide(ctx, places, Rules{Deny: rules.Deny, Ask: rules.Ask}, use).ReadOnly
}

// Unasked returns the ask rules about files that a use does not meet. The user has answered for the
// others before the use goes ahead.
func Unasked(ctx context.Context, places Places, ask []Placed, use Use) []Placed {
	unasked := slices.DeleteFunc(slices.Clone(ask), func(r Placed) bool {
		return !r.names(Read, Ask) && !r.names(write, Ask)
	})
	for len(unasked) > 0 {
		verdict := Decide(ctx, places, Rules{Ask: unasked}, use)
		met := slices.IndexFunc(unasked, func(r Placed) bool { return r.Rule == verdict.Rule.Rule })
		if verdict.Decision != Ask || met < 0 {
			break
		}
		unasked = slices.Delete(unasked, met, met+1)
	}
	return unasked
}
