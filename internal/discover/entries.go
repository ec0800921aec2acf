package discover

import (
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// An Entry is a file that becomes a skill.
type Entry struct {
	Origin *Origin
	File   *skillfile.File
}

// Name is the name that the entry asks for.
func (e Entry) Name() string {
	if e.Origin.Plugin.Name == "" {
		return e.File.Name
	}
	return e.Origin.Plugin.Name + ":" + e.Origin.LocalName(e.File)
}

// hasRealName reports whether no link stands between the entry's name and its file.
func (e Entry) hasRealName() bool {
	at, target := e.File.Location, e.File.Target
	if !e.File.Command {
		at, target = at.Parent(), target.Parent()
	}
	for range strings.Count(e.File.Name, ":") { // the folders of a command are part of its name
		if at.Base() != target.Base() {
			return false
		}
		at, target = at.Parent(), target.Parent()
	}
	return at.Base() == target.Base()
}

// Entries returns each file once, however many links lead to it, in the order of precedence. Within
// one collection it goes by its real name. The other names that lead to it are in links.
func (s *Snapshot) Entries(notes *diag.List) (entries []Entry, links map[*skillfile.File][]string) {
	const notYet = -1
	collections := s.Collections()
	total := 0
	reached := map[tree.Key]int{} // for a file that links may lead to, its index in entries
	for _, c := range collections {
		total += len(c.Files)
		for _, f := range c.Files {
			if !f.Direct {
				reached[f.Target.Key()] = notYet
			}
		}
	}
	entries = make([]Entry, 0, total)
	links = map[*skillfile.File][]string{}
	var repeated []Entry
	for _, c := range collections {
		for _, f := range c.Files {
			entry := Entry{Origin: &c.Origin, File: f}
			i, shared := reached[f.Target.Key()]
			if shared && i != notYet {
				if first := entries[i]; first.Origin != entry.Origin || first.hasRealName() || !entry.hasRealName() {
					repeated = append(repeated, entry)
					continue
				}
				repeated = append(repeated, entries[i])
				entries[i] = Entry{}
			}
			if shared {
				reached[f.Target.Key()] = len(entries)
			}
			entries = append(entries, entry)
		}
	}
	for _, other := range repeated {
		kept := entries[reached[other.File.Target.Key()]]
		name := other.Name()
		if name != kept.Name() {
			links[kept.File] = append(links[kept.File], name)
			notes.Add(diag.Info, diag.CodeDuplicate, other.File.Path(), 0,
				"this is the same file as %s, so it loads once, as %s", kept.File.Path(), kept.Name()).About(name)
		}
	}
	if len(repeated) > 0 {
		entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.File == nil })
	}
	return entries, links
}

// PluginNames returns the prefixes that plugins have reserved.
func (s *Snapshot) PluginNames() map[string]bool {
	names := map[string]bool{}
	for _, c := range s.collections {
		if c.Plugin.Name != "" {
			names[c.Plugin.Name] = true
		}
	}
	return names
}
