package permission

import (
	"io/fs"
	"path"
	"slices"

	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/readonly"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A finding is the result of looking for a restricted file that a use reaches and does not name.
type finding struct {
	rule       *Placed // nil if none was found
	name       string  // the file that the rule matches
	unsure     bool    // some of the places could not be seen
	unreadable bool    // name is a list of files that cannot be read, so the rule may match one
}

// A search goes through a folder as a recursive program would.
type search struct {
	*files
	access
	rules *ruleList
	seen  map[string]bool // where the links that it has followed lead
	finding
}

// A spot is an entry of the folder that is searched.
type spot struct {
	real          string // where it is, with links resolved
	given, target string // its paths for the rules, as in [file]; for a copy, those of the new file
}

func (s spot) child(name string) spot {
	return spot{real: path.Join(s.real, name), given: path.Join(s.given, name), target: path.Join(s.target, name)}
}

// restrictedBelow looks for a file below the path of an access that one of rules matches.
func (f *files) restrictedBelow(rules *ruleList, a access) finding {
	target, ok := f.resolve(a.path)
	top := spot{real: target, given: path.Clean(a.path), target: target}
	if a.source != "" && ok {
		top.real, ok = f.resolve(a.source)
	}
	if !ok {
		return finding{unsure: true}
	}
	s := search{files: f, access: a, rules: rules, seen: map[string]bool{}}
	s.folder(top, s.ignoreFilesAbove(top.real))
	return s.finding
}

func (s *search) file(at spot) file {
	return file{given: s.spellings(at.given), target: s.spellings(at.target)}
}

// folder searches one, and reports whether to go on. A rule for ~/.ssh cannot match in a project
// elsewhere, so most rules leave most folders unread.
func (s *search) folder(at spot, ignores []ignoreFile) bool {
	if s.Access != readonly.LinkedTree && !s.rules.reachesInto(s.file(at)) {
		return true
	}
	entries, ok := s.readDir(at.real)
	if !ok {
		s.unsure = true
		return false
	}
	if len(ignores) > 0 {
		ignores = append(slices.Clip(ignores), s.ignoreFile(at.real))
	}
	for _, entry := range entries {
		if !s.entry(at.child(entry.Name()), entry, ignores) {
			return false
		}
	}
	return true
}

func (s *search) entry(at spot, entry fs.DirEntry, ignores []ignoreFile) bool {
	followed := isLink(entry) && s.Access == readonly.LinkedTree
	switch {
	case followed:
		target, ok := s.resolve(at.real)
		s.unsure = s.unsure || !ok
		if !ok || s.seen[target] {
			return true
		}
		s.seen[target] = true
		at.real = target
		if s.source == "" {
			at.target = target
		}
	case isLink(entry) && !s.Writes, s.passesOver(at.real, entry, ignores):
		return true
	}
	if !entry.IsDir() {
		if s.rule = s.rules.restricting(s.file(at)); s.rule != nil {
			s.name = at.given
			return false
		}
	}
	return !entry.IsDir() && !followed || s.folder(at, ignores)
}

func (s *search) passesOver(name string, entry fs.DirEntry, ignores []ignoreFile) bool {
	if s.Skips != nil && s.Skips(entry.Name(), entry.IsDir()) {
		return true
	}
	for _, file := range slices.Backward(ignores) {
		rel, _ := tree.Below(file.folder, name)
		if ignored, found := file.patterns.Decide(rel, entry.IsDir()); found {
			return ignored
		}
	}
	return s.SkipsHidden && entry.Name()[0] == '.' || s.SkipsIgnored && entry.Name() == ".git"
}

// An ignoreFile holds the patterns with which a folder excludes what is below it.
type ignoreFile struct {
	folder   string
	patterns pathmatch.Set
}

// ignoreFilesAbove returns those that count in a folder, outermost first. It returns none for a program
// that does not obey them, or outside a repository.
func (s *search) ignoreFilesAbove(folder string) []ignoreFile {
	if !s.SkipsIgnored {
		return nil
	}
	top, found := s.repositoryOf(folder)
	if !found {
		return nil
	}
	var ignores []ignoreFile
	for folder != top {
		folder = path.Dir(folder)
		ignores = append(ignores, s.ignoreFile(folder))
	}
	ignores = append(ignores, ignoreFile{folder: top, patterns: pathmatch.Gitignore(s.readText(top + "/.git/info/exclude"))})
	slices.Reverse(ignores)
	return ignores
}

func (s *search) ignoreFile(folder string) ignoreFile {
	file := ignoreFile{folder: folder}
	for _, name := range []string{".gitignore", ".ignore", ".rgignore"} { // to rg, the later beats the earlier
		file.patterns = append(file.patterns, pathmatch.Gitignore(s.readText(path.Join(folder, name)))...)
	}
	return file
}

// readText returns what a small file holds, or "" if it cannot be read.
func (d *disk) readText(name string) string {
	p, ok := d.locate(name)
	if !ok {
		return ""
	}
	data, _ := p.ReadFile(d.ctx, tree.Path{}, tree.MaxConfigSize)
	return string(text.Decode(data))
}
