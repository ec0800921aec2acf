package discover

import (
	"cmp"
	"errors"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/parallel"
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
		return resolved{path: child, target: child}
	}
	return resolved{path: child, target: s.target.Child(name)}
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
	return s.keepThroughOutage(s.into)
}

// resolve follows the links of a path, and reports one that cannot be followed. Its error is
// [fs.ErrNotExist] unless the file system failed.
func (s scanner) resolve(p tree.Path, problems *diag.List) (resolved, error) {
	target, err := p.RealWithin(s.ctx, s.into.Boundary())
	switch {
	case err == nil:
		return resolved{path: p, target: target}, nil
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
	key := scanKey{target: dir.target.Key(), commands: commands}
	this := visit{path: p.String(), prefix: s.into.Plugin.Name + ":" + prefix}
	first, again := s.scanned[key]
	switch {
	case !again:
		s.scanned[key] = this
	case first.prefix == this.prefix || s.links > 1 || slices.Contains(s.above, key.target):
		if first.path != this.path {
			s.into.Diagnostics.Add(diag.Info, diag.CodeDuplicate, p.String(), 0,
				"this is the same folder as %s, so it loads once, from there", first.path)
		}
		return dir, nil, true
	case s.reread > maxReread && (s.links > 0 || prefix == ""): // a folder is always listed under its real name
		s.into.Diagnostics.Add(diag.Error, diag.CodeLimit, this.path, 0,
			"links lead to folders again over the limit of 10,000 files, so this one loads only as %s", first.path).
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
	namesFolder := !target.IsZero() && !tree.IsAbs(written) && target.IsDir(s.ctx)
	return namesFolder || strings.HasPrefix(written, "/")
}

// A fileSpec says what a file is to be loaded as.
type fileSpec struct {
	name, rel, description string
	command                bool
	direct                 bool
	policy                 *skillfile.Policy
	buffer                 []byte
}

// readSkill returns nil if the folder has no SKILL.md.
func (s scanner) readSkill(folder resolved, r fileSpec) *skillfile.File {
	if s.OpenLayout {
		r.policy = skillfile.ReadPolicy(s.ctx, folder.path, s.into.Boundary())
	}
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
	file := folder.path.Child(skillFileName)
	return brokenFile(resolved{path: file, target: file}, r, err)
}

// brokenFile keeps a name for a skill that cannot be read.
func brokenFile(at resolved, r fileSpec, cause error) *skillfile.File {
	f := &skillfile.File{Name: norm.NFC.String(r.name), Rel: r.rel, Location: at.path, Target: at.target}
	f.Fail(cause)
	return f
}

// describes reports whether f was loaded as r asks.
func (r fileSpec) describes(f *skillfile.File) bool {
	samePlace := f.Name == r.name && f.Rel == r.rel && f.Command == r.command
	return samePlace && f.Given == r.description && f.Policy.Equal(r.policy)
}

// read returns nil if there is nothing at the path, and a broken file if what is there cannot be read.
func (s scanner) read(at resolved, r fileSpec) *skillfile.File {
	r.name = norm.NFC.String(r.name)
	old := s.previous[at.path.Key()]
	if old != nil && !r.describes(old) {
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
	f := &skillfile.File{
		Name:     r.name,
		Rel:      r.rel,
		Command:  r.command,
		Given:    r.description,
		Policy:   r.policy,
		Direct:   r.direct,
		Location: at.path,
		Target:   at.target,
	}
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
