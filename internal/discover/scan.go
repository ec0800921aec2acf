package discover

import (
	"cmp"
	"errors"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/parallel"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

const (
	skillFileName   = skillfile.FileName
	reservedFolder  = "synced"
	maxCommandDepth = 16
	maxReread       = 10_000 // entries in a load, since links among folders multiply
)

// A resolved path comes with where its links lead.
type resolved struct{ path, target tree.Path }

func (s resolved) child(name string) resolved {
	child := s.path.Child(name)
	if s.path == s.target {
		return resolved{child, child}
	}
	return resolved{child, s.target.Child(name)}
}

// A scanKey is a folder that has been listed, as skills or as commands.
type scanKey struct {
	target   tree.Key
	commands bool
}

// A visit is the first listing of a folder: by which path, and what the names in it start with.
type visit struct{ path, prefix string }

// A scanner reads the folders of one collection.
type scanner struct {
	*discovery
	into *Collection
	// probe looks for plugins among the skills.
	probe bool
	// anchor is the folder of skills being read.
	anchor tree.Anchor
	// above holds the folders of commands that the scan is within, and links counts those that it entered by a link.
	above []tree.Key
	links int
}

// A scanResult is what was found in one entry of a folder.
type scanResult struct {
	diagnostics diag.List
	plugin      *pluginCandidate
	file        *skillfile.File
}

func (d *discovery) newScanner(o Origin, dir tree.Path) scanner {
	o.ID = cmp.Or(o.ID, dir.String())
	return scanner{discovery: d, into: &Collection{Origin: o}}
}

func (d *discovery) skillsIn(o Origin, dir tree.Path, probe bool) *Collection {
	s := d.newScanner(o, dir)
	s.probe = probe
	s.scanSkills(dir, "")
	return s.finish()
}

func (d *discovery) commandsIn(o Origin, dir tree.Path) *Collection {
	o.Clash = FirstWins
	s := d.newScanner(o, dir)
	s.into.commands = true
	s.scanCommands(dir, "", "", 0)
	return s.finish()
}

// finish sorts the files by name. Among equals a skill comes before a command, and one whose folder
// has the name before one that only asks for it, such as a backup copy.
func (s scanner) finish() *Collection {
	weakness := func(f *skillfile.File) int {
		switch {
		case f.Command:
			return 2
		case f.Name != s.into.LocalName(f):
			return 1
		}
		return 0
	}
	byName := func(a, b *skillfile.File) int {
		if order := strings.Compare(s.into.LocalName(a), s.into.LocalName(b)); order != 0 {
			return order
		}
		return weakness(a) - weakness(b)
	}
	if !slices.IsSortedFunc(s.into.Files, byName) {
		slices.SortStableFunc(s.into.Files, byName)
	}
	return s.weather(s.into)
}

// resolve follows the links of a path, and reports one that cannot be followed. Its error is
// [fs.ErrNotExist] unless the file system failed.
func (s scanner) resolve(p tree.Path, problems *diag.List) (resolved, error) {
	target, err := p.RealWithin(s.ctx, s.into.Boundary())
	switch {
	case err == nil:
		return resolved{p, target}, nil
	case errors.Is(err, tree.ErrOutside):
		*problems = append(*problems, tree.Unread(p.String(), err, ""))
	case !tree.IsMissing(err):
		problems.Add(diag.Error, diag.CodeUnreadable, p.String(), 0, "it cannot be read: %s", diag.Reason(err))
		return resolved{}, err
	default:
		if _, err := p.Lstat(s.ctx); err == nil {
			problems.Add(diag.Warning, diag.CodeUnreadable, p.String(), 0, "the link leads nowhere").WithFix("mend or remove it")
		}
	}
	return resolved{}, fs.ErrNotExist
}

// list returns the entries of a folder, in order, the first time that it is reached. It does so again
// where that gives its files other names, since rules must hold under those too.
func (s scanner) list(p tree.Path, commands bool, prefix string) (_ resolved, _ []fs.DirEntry, again bool) {
	dir, err := s.resolve(p, &s.into.Diagnostics)
	if err != nil {
		if !tree.IsMissing(err) {
			s.into.outage = err
		} else if !commands && s.isLinkAsText(p.Parent()) {
			s.into.Diagnostics = append(s.into.Diagnostics, skillfile.LinkAsText(p.Parent().String()))
		}
		return dir, nil, false
	}
	key, this := scanKey{dir.target.Key(), commands}, visit{p.String(), s.into.Plugin.Name + ":" + prefix}
	first, again := s.scanned[key]
	switch {
	case !again:
		s.scanned[key] = this
	case first.prefix == this.prefix || s.links > 1 || slices.Contains(s.above, key.target):
		if first.path != this.path {
			s.into.Diagnostics.Add(diag.Info, diag.CodeDuplicate, p.String(), 0, "this is the same folder as %s, so it loads once, from there", first.path)
		}
		return dir, nil, true
	case s.reread > maxReread && (s.links > 0 || prefix == ""): // a folder is always listed under its real name
		s.into.Diagnostics.Add(diag.Error, diag.CodeLimit, this.path, 0, "links lead to folders again over the limit of 10,000 files, so this one loads only as %s", first.path).
			WithFix("remove some of the links")
		return dir, nil, true
	}
	entries, err := dir.target.SortedDir(s.ctx)
	if again {
		s.reread += len(entries)
	}
	switch {
	case err == nil, errors.Is(err, fs.ErrNotExist):
	case s.isLinkAsText(p):
		s.into.Diagnostics = append(s.into.Diagnostics, skillfile.LinkAsText(p.String()))
	default:
		s.into.Diagnostics.Add(diag.Error, diag.CodeUnreadable, p.String(), 0, "the folder cannot be listed: %s", diag.Reason(err))
		if !tree.IsMissing(err) {
			s.into.outage = err
		}
	}
	return dir, entries, again
}

// isLinkAsText reports a file that stands where a link to a folder should.
func (s scanner) isLinkAsText(p tree.Path) bool {
	if stamp, err := p.Stamp(s.ctx); err != nil || stamp.Size > skillfile.MaxLinkSize {
		return false
	}
	data, _ := p.ReadFile(s.ctx, s.into.Boundary(), skillfile.MaxLinkSize) // what cannot be read is no such file
	written, ok := skillfile.LinkTarget(data)
	if !ok || strings.HasPrefix(written, "../") {
		return ok
	}
	target := p.Parent().Resolve(written)
	return !target.IsZero() && !tree.IsAbs(written) && target.IsDir(s.ctx) || strings.HasPrefix(written, "/")
}

// scanSkills reads each <name>/SKILL.md of a folder. rel is the folder's place in its source.
func (s scanner) scanSkills(p tree.Path, rel string) {
	dir, entries, again := s.list(p, false, "")
	if len(entries) == 0 {
		return
	}
	s.anchor = dir.target.Anchor()
	defer s.anchor.Close()
	s.each(p, len(entries), func(i int, buffer []byte, into *scanResult) {
		name := entries[i].Name()
		folder, isDir := s.enter(dir.child(name), entries[i], &into.diagnostics)
		switch {
		case folder.path.IsZero() && s.into.Scope == ScopeManaged: // a lower scope must not take the name
			into.file = &skillfile.File{Name: norm.NFC.String(name), Rel: name, Location: dir.path.Child(name), Target: dir.target.Child(name)}
			into.file.Fail(tree.ErrBrokenLink)
		case folder.path.IsZero():
		case !isDir && strings.EqualFold(path.Ext(name), ".md"):
			if !isDocumentation(name) {
				into.diagnostics.Add(diag.Warning, diag.CodeMisplaced, folder.path.String(), 0, "a skill needs a folder of its own").
					WithFix("move this file to %s", tree.JoinShown(p.String(), "<name>/"+skillFileName))
			}
		case !isDir:
			if name[0] != '.' && s.isLinkAsText(folder.path) {
				into.diagnostics = append(into.diagnostics, skillfile.LinkAsText(folder.path.String()))
			}
		case name == reservedFolder:
			if folder.target.Child(skillFileName).Exists(s.ctx) {
				into.diagnostics.Add(diag.Warning, diag.CodeReservedName, folder.path.Child(skillFileName).String(), 0,
					"the folder name %s is reserved", reservedFolder).WithFix("rename the folder")
			}
		case s.probe && (s.anchor.Holds(s.ctx, folder.target, plugin.ManifestPath) || s.mayStillBePlugin(folder.path)) && s.foundPlugin(folder, into):
		default:
			if rel != "" {
				name = rel + "/" + name
			}
			into.file = s.readSkill(folder, fileSpec{name: entries[i].Name(), rel: name, direct: entries[i].IsDir() && !again && s.into.Scope != ScopeNested, buffer: buffer})
			if into.file == nil && into.plugin == nil && into.diagnostics == nil {
				s.reportNoSkill(folder, &into.diagnostics)
			}
		}
	})
}

func isDocumentation(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	return slices.Contains([]string{"", "README", "CLAUDE", "AGENTS", "LICENSE", "CHANGELOG", "CONTRIBUTING", "INDEX"}, stem)
}

// enter follows an entry that is a link. It returns the zero path if that fails.
func (s scanner) enter(at resolved, entry fs.DirEntry, problems *diag.List) (_ resolved, isDir bool) {
	if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) == 0 { // a junction on Windows is irregular
		return at, entry.IsDir()
	}
	at, err := s.resolve(at.path, problems)
	return at, err == nil && at.target.IsDir(s.ctx)
}

// reportNoSkill points at a file that was probably meant to be a skill.
func (s scanner) reportNoSkill(folder resolved, problems *diag.List) {
	entries, _ := folder.target.SortedDir(s.ctx) // readSkill has reported a folder that cannot be read
	for _, entry := range entries {
		switch name := strings.ToLower(entry.Name()); {
		case entry.IsDir():
			if deep, found := folder.path.Child(entry.Name()).AnyCase(s.ctx, skillFileName); found {
				problems.Add(diag.Warning, diag.CodeMisplaced, deep.String(), 0, "the skill is one level too deep").
					WithFix("move its folder to %s", folder.path.Parent().Child(entry.Name()))
			}
		case strings.EqualFold(name, skillFileName):
			problems.Add(diag.Warning, diag.CodeUnreadable, folder.path.Child(entry.Name()).String(), 0, "the file came or went while it was being read").
				WithFix("refresh the skills")
		case strings.HasPrefix(name, "skill."), name == "skill", name == "skills.md", name == strings.ToLower(folder.path.Base())+".md":
			problems.Add(diag.Warning, diag.CodeMisplaced, folder.path.Child(entry.Name()).String(), 0, "only %s is read", skillFileName).WithFix("rename this file")
		}
	}
}

// scanCommands reads the .md files in and below a folder, whose names start with prefix.
func (s scanner) scanCommands(p tree.Path, rel, prefix string, depth int) {
	if depth > maxCommandDepth {
		s.into.Diagnostics.Add(diag.Error, diag.CodeLimit, p.String(), 0, "the folder is over the limit of %d levels of command folders", maxCommandDepth).
			WithFix("move it up")
		return
	}
	dir, entries, _ := s.list(p, true, prefix)
	if len(entries) == 0 {
		return
	}
	s.above = append(slices.Clip(s.above), dir.target.Key())
	isGroup := make([]bool, len(entries))
	s.each(p, len(entries), func(i int, buffer []byte, into *scanResult) {
		name := entries[i].Name()
		r := fileSpec{name: prefix + name, rel: path.Join(rel, name), buffer: buffer}
		if stem, ok := commandName(name); ok && !entries[i].IsDir() {
			r.name, r.command = prefix+stem, true
			into.file = s.read(dir.child(name), r)
		} else if folder, isDir := s.enter(dir.child(name), entries[i], &into.diagnostics); isDir && name != ".git" {
			if s.isSkillAmongCommands(folder.target) {
				into.file = s.readSkill(folder, r)
			}
			isGroup[i] = into.file == nil
		} else if !isDir && name[0] != '.' && entries[i].Type().IsRegular() && s.isLinkAsText(folder.path) {
			into.diagnostics = append(into.diagnostics, skillfile.LinkAsText(folder.path.String()))
		}
	})
	for _, isFolder := range []bool{true, false} { // a folder before any link to it
		if !isFolder {
			s.links++
		}
		for i, entry := range entries {
			if isGroup[i] && entry.IsDir() == isFolder {
				s.scanCommands(p.Child(entry.Name()), path.Join(rel, entry.Name()), prefix+entry.Name()+":", depth+1)
			}
		}
	}
}

// isSkillAmongCommands tells a skill's folder from a group of commands, one of which may be called skill.md.
func (s scanner) isSkillAmongCommands(folder tree.Path) bool {
	entries, _ := folder.ReadDir(s.ctx) // the scan of the group reports one that cannot be listed
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == skillFileName }) {
		return true
	}
	return slices.ContainsFunc(entries, isSkillFile) && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if !entry.IsDir() || slices.Contains([]string{"references", "scripts", "assets"}, entry.Name()) {
			return !isSkillFile(entry) && seemsCommand(entry)
		}
		below, _ := folder.Child(entry.Name()).ReadDir(s.ctx)
		return slices.ContainsFunc(below, seemsCommand)
	})
}

func isSkillFile(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), skillFileName) }

// seemsCommand tells changelog.md from CHANGELOG.md.
func seemsCommand(entry fs.DirEntry) bool {
	stem, isMarkdown := commandName(entry.Name())
	return isMarkdown && !strings.EqualFold(stem, "readme") && (!isDocumentation(stem) || stem != strings.ToUpper(stem))
}

// commandName leaves out the ._ files that macOS writes beside others.
func commandName(fileName string) (string, bool) {
	extension := path.Ext(fileName)
	stem := strings.TrimSuffix(fileName, extension)
	return stem, strings.EqualFold(extension, ".md") && stem != "" && !strings.HasPrefix(stem, "._")
}

// A fileSpec says what a file is to be loaded as.
type fileSpec struct {
	name, rel, description string
	command                bool
	direct                 bool
	buffer                 []byte
}

// readSkill returns nil if the folder has no SKILL.md.
func (s scanner) readSkill(folder resolved, r fileSpec) *skillfile.File {
	if f := s.read(folder.child(skillFileName), r); f != nil {
		return f
	}
	entries, err := folder.target.SortedDir(s.ctx)
	if i := slices.IndexFunc(entries, isSkillFile); i >= 0 {
		return s.read(folder.child(entries[i].Name()), r)
	}
	if err == nil || !inTransit(folder.target, err) {
		return nil
	}
	f := &skillfile.File{Name: norm.NFC.String(r.name), Rel: r.rel, Location: folder.path.Child(skillFileName), Target: folder.path.Child(skillFileName)}
	f.Fail(err)
	return f
}

// read returns nil if there is nothing at the path, and a broken file if what is there cannot be read.
func (s scanner) read(at resolved, r fileSpec) *skillfile.File {
	r.name = norm.NFC.String(r.name)
	old := s.previous[at.path.Key()]
	if old != nil && (old.Name != r.name || old.Rel != r.rel || old.Command != r.command || old.Given != r.description) {
		old = nil
	}
	if old.IsCurrent(s.ctx, at.target) {
		return old
	}
	open, err := s.anchor.Open(s.ctx, at.target)
	if errors.Is(err, tree.ErrLink) {
		r.direct = false
		if at.target, err = at.path.RealWithin(s.ctx, s.into.Boundary()); err == nil {
			if old.IsCurrent(s.ctx, at.target) {
				return old
			}
			open, err = at.target.OpenFollowing(s.ctx)
		}
	} else if err != nil && tree.IsMissing(err) {
		return nil
	}
	f := &skillfile.File{Name: r.name, Rel: r.rel, Command: r.command, Given: r.description, Direct: r.direct, Location: at.path, Target: at.target}
	if err != nil {
		f.Target = at.path
		f.Fail(err)
	} else {
		f.Load(&open, r.buffer, s.now, old)
		open.Close()
	}
	if old.Equal(f) {
		return old
	}
	return f
}

// each calls find for the n entries of dir in parallel, and keeps what they find in that order.
func (s scanner) each(dir tree.Path, n int, find func(i int, buffer []byte, into *scanResult)) {
	pool := parallel.Pool{Batch: 16}
	if !dir.IsLocal() {
		pool = parallel.Pool{Workers: 8} // they wait rather than compute
	}
	results := make([]scanResult, n)
	pool.Run(s.ctx, n, func(share iter.Seq[int]) {
		buffer := make([]byte, skillfile.HeadSize*min(1+n/64, 32)) // among many files, some must be read whole
		for i := range share {
			find(i, buffer, &results[i])
		}
	})
	s.into.Files = slices.Grow(s.into.Files, n)
	for _, found := range results {
		s.into.Diagnostics = append(s.into.Diagnostics, found.diagnostics...)
		if found.file != nil {
			s.into.Files = append(s.into.Files, found.file)
		}
		if found.plugin != nil {
			s.into.plugins = append(s.into.plugins, *found.plugin)
		}
	}
}
