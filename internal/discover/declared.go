package discover

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// A declaration is what a manifest, a marketplace or the host lists by path.
type declaration struct {
	plugin.Manifest
	in      string // where it is written
	isEntry bool   // it adds to a plugin's own manifest

	root     tree.Path
	rootName string    // for a skill at the root, whose folder may be named for a version
	boundary tree.Path // what the paths may not leave through a link
}

// locate reports a declared path that does not exist or that leaves its root.
func (s scanner) locate(d declaration, written string) (rel string, ok bool) {
	rel, err := d.find(s.ctx, written)
	code, root := diag.CodeBadPlugin, "plugin"
	if s.into.Plugin.Name == "" {
		code, root = diag.CodeUnreadable, "source"
	}
	problems := &s.into.Diagnostics
	switch {
	case err == nil:
	case tree.IsMissing(err):
		problems.Add(diag.Error, code, d.in, 0, "the path %q does not exist", written).
			About(s.into.Plugin.Name).WithFix("correct or remove it")
	case errors.Is(err, tree.ErrOutside):
		problems.Add(diag.Error, code, d.in, 0, "the path %q is ignored", written).
			About(s.into.Plugin.Name).WithFix("it must stay inside the %s", root)
	default:
		s.into.outage = err
		problems.Add(diag.Error, diag.CodeUnreadable, d.in, 0, "the path %q cannot be read: %s", written, diag.Reason(err))
	}
	return rel, err == nil
}

func (d declaration) find(ctx context.Context, written string) (rel string, err error) {
	rel, inside := tree.Inside(written)
	if !inside {
		return rel, tree.ErrOutside
	}
	if _, err := d.root.Child(rel).RealWithin(ctx, d.boundary); err != nil {
		return rel, err
	}
	_, err = d.root.Child(rel).Stat(ctx)
	return rel, err
}

// addSkills loads paths that each name a skill's folder, its SKILL.md or a folder of skills.
func (s scanner) addSkills(d declaration) {
	for _, written := range d.Skills {
		rel, ok := s.locate(d, written)
		if ok && strings.EqualFold(path.Base(rel), skillFileName) {
			rel = path.Dir(rel)
		}
		if ok && !s.addSkill(d, rel) {
			s.scanSkills(d.root.Child(rel), rel)
		}
	}
	if len(d.Skills) == 0 {
		return
	}
	// A skill that is named here is not misplaced, though a scan may have said so.
	loaded := map[string]bool{}
	for _, f := range s.into.Files {
		loaded[f.Path()] = true
	}
	s.into.Diagnostics = slices.DeleteFunc(s.into.Diagnostics, func(d diag.Diagnostic) bool {
		return d.Code == diag.CodeMisplaced && loaded[d.Path]
	})
}

func (s scanner) addCommands(d declaration) {
	for _, command := range d.Commands {
		if command.Source == "" && command.Name != "" {
			s.addInline(d, command)
			continue
		}
		rel, ok := s.locate(d, command.Source)
		stem, isFile := commandName(path.Base(rel))
		switch {
		case !ok:
		case isFile:
			spec := fileSpec{name: cmp.Or(command.Name, stem), rel: rel, command: true, description: command.Description}
			s.add(d.root.Child(rel), func(at resolved) *skillfile.File { return s.read(at, spec) })
		case !s.isSkillAmongCommands(d.root.Child(rel)) || !s.addSkill(d, rel):
			s.scanCommands(d.root.Child(rel), rel, "", 0)
		}
	}
}

// addInline loads a command whose text stands in the manifest.
func (s scanner) addInline(d declaration, command plugin.Command) {
	if command.Content == "" {
		s.into.Diagnostics.Add(diag.Error, diag.CodeBadPlugin, d.in, 0, "the command %q is ignored", command.Name).
			About(command.Name).WithFix("give it a source or content")
		return
	}
	f := &skillfile.File{
		Name:    norm.NFC.String(command.Name),
		Rel:     plugin.ManifestPath + "#" + command.Name,
		Command: true,
		Given:   command.Description,
	}
	f.Location = d.root.Child(plugin.ManifestPath + "#" + hex.EncodeToString([]byte(command.Name))) // no file has it
	f.Target = f.Location
	f.Parse([]byte(command.Content), d.in, "")
	if old := s.previous[f.Location.Key()]; old.Equal(f) {
		f = old
	}
	s.into.Files = append(s.into.Files, f)
}

// addSkill loads a folder as one skill, and reports whether it is one.
func (s scanner) addSkill(d declaration, rel string) bool {
	name := path.Base(rel)
	if rel == "." {
		name = d.rootName
	}
	spec := fileSpec{name: name, rel: rel}
	return s.add(d.root.Child(rel), func(at resolved) *skillfile.File { return s.readSkill(at, spec) })
}

func (s scanner) add(p tree.Path, read func(resolved) *skillfile.File) bool {
	if at, err := s.resolve(p, &s.into.Diagnostics); err == nil {
		if f := read(at); f != nil {
			s.into.Files = append(s.into.Files, f)
			return true
		}
	}
	return false
}
