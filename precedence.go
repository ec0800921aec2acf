package skills

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/text"
)

// eachAlias calls add with each of the skill's other names, the strongest claim first.
func (s *Skill) eachAlias(add func(alias string)) {
	other := func(alias string) {
		if alias != "" && alias != s.name {
			add(alias)
		}
	}
	switch o := s.origin; {
	case o.Plugin.Name != "":
		other(o.Plugin.Name + ":" + s.file.Name)
	case o.Clash != discover.FirstWins && s.name == s.file.Name:
		other(o.Qualified(s.name))
	}
	other(s.file.Alias)
	for _, link := range s.catalog.index.links[s.file] {
		other(link)
	}
	if !text.IsTypable(s.name) || strings.ContainsAny(s.name, "<>") {
		other(text.Inline(s.name)) // as the listing shows it
		other(discover.Typable(s.name))
	}
}

func (x *index) assignNames() {
	entries, links := x.catalog.found.Entries(&x.clashes)
	x.links = links
	x.plugins = x.catalog.found.PluginNames()
	x.all = make([]Skill, len(entries))
	for i, e := range entries {
		x.all[i] = Skill{file: e.File, origin: e.Origin, catalog: x.catalog, name: e.Name()}
	}
	x.byName = make(map[string]*Skill, len(x.all))
	x.ambiguous = map[string][]*Skill{}
	x.variants = map[*Skill][]*Skill{}
	// What loses a name keeps its place in x.all, with no name or with shadowedBy set.
	equals := map[string]int{}
	for i := range x.all {
		if s := &x.all[i]; s.origin.Clash == discover.EqualsQualify {
			equals[s.name]++
		}
	}
	var toQualify, undecided, turnedOff []*Skill
	for i := range x.all {
		s := &x.all[i]
		holder := x.byName[s.name]
		switch {
		case x.takesPluginPrefix(s):
		case s.bundledOff():
			turnedOff = append(turnedOff, s)
		case s.origin.Clash == discover.EqualsQualify:
			undecided = append(undecided, s)
		case holder == nil:
			x.byName[s.name] = s
		case s.origin.Clash == discover.LaterQualify:
			toQualify = append(toQualify, s)
		case holder.origin == s.origin && s.origin.Plugin.Name != "" && x.takesFolderName(s):
		default:
			s.shadowedBy = holder
		}
	}
	for _, s := range undecided {
		if x.byName[s.name] == nil && equals[s.name] == 1 {
			x.byName[s.name] = s
		} else {
			toQualify = append(toQualify, s)
		}
	}
	for _, s := range toQualify {
		x.qualify(s)
	}
	for _, s := range turnedOff { // they stay to be explained, and take a name from no other
		if rivals := x.ambiguous[s.name]; rivals != nil {
			s.shadowedBy = rivals[0]
		} else if s.shadowedBy = x.byName[s.name]; s.shadowedBy == nil {
			x.byName[s.name] = s
		}
	}
	x.listWinners()
}

// takesFolderName keeps a plugin's skill whose frontmatter asks for the name of another.
func (x *index) takesFolderName(s *Skill) bool {
	name := s.origin.Plugin.Name + ":" + s.file.Name
	if x.byName[name] != nil {
		return false
	}
	s.name = name
	x.byName[name] = s
	return true
}

// takesPluginPrefix reports a skill whose name has the prefix of a plugin that it is not part of.
func (x *index) takesPluginPrefix(s *Skill) bool {
	prefix := x.reservedPrefix(s, s.name)
	if prefix != "" {
		s.reserved = true
		x.clashes.Add(diag.Error, diag.CodeReservedName, s.Path(), 0,
			"the name %s is not loaded because %s: belongs to a plugin", s.name, prefix).
			About(s.name).WithFix("rename its folder")
	}
	return s.reserved
}

func (x *index) reservedPrefix(s *Skill, name string) string {
	if len(x.plugins) > 0 {
		if prefix, _, qualified := strings.Cut(name, ":"); qualified && x.plugins[prefix] && prefix != s.origin.Plugin.Name {
			return prefix
		}
	}
	return ""
}

func (x *index) qualify(s *Skill) {
	bare := s.name
	s.name = s.origin.Qualified(bare)
	for i := 2; x.byName[s.name] != nil && !x.plugins[s.origin.Qualifier]; i++ {
		s.name = strings.TrimSuffix(s.origin.Qualified(""), ":") + "-" + strconv.Itoa(i) + ":" + bare
	}
	if x.takesPluginPrefix(s) {
		return
	}
	x.byName[s.name] = s
	if holder := x.byName[bare]; holder != nil {
		x.variants[holder] = append(x.variants[holder], s)
	} else {
		x.ambiguous[bare] = append(x.ambiguous[bare], s)
	}
}

func (x *index) listWinners() {
	x.winners = make([]*Skill, 0, len(x.all))
	for i := range x.all {
		if s := &x.all[i]; s.reserved {
			s.shadowedBy = x.byName[s.name]
		} else if s.shadowedBy == nil {
			x.winners = append(x.winners, s)
		}
	}
	for _, s := range x.winners {
		if !text.IsTypable(s.name) {
			x.clashes.Add(diag.Warning, diag.CodeUntypableName, s.Path(), 0,
				"a name ends at a space when it is typed, so the user must type /%s", discover.Typable(s.name)).
				WithFix("rename the folder to that")
		}
	}
}

// aliases gives each winner those that are free.
func (x *index) aliases() map[string]*Skill {
	aliases := map[string]*Skill{}
	for _, s := range x.winners {
		s.eachAlias(func(alias string) {
			if aliases[alias] == nil && !s.bundledOff() && x.ambiguous[alias] == nil && x.reservedPrefix(s, alias) == "" {
				aliases[alias] = s
			}
		})
	}
	return aliases
}

// named returns the skill with a name or, failing that, an alias.
func (c *Catalog) named(name string) *Skill {
	s := c.indexed().byName[name]
	if s == nil || s.bundledOff() {
		return cmp.Or(c.indexed().byAlias()[name], s)
	}
	return s
}

// Lookup returns the skill that a name or an alias means, with or without a leading slash.
// It fails with [ErrUnknown], whose Candidates are what may have been meant.
func (c *Catalog) Lookup(name string) (*Skill, error) {
	return c.lookup(name, func(s *Skill) bool { return s.ModelInvocable() || s.UserInvocable() })
}

// lookup suggests only skills that are offered to the caller.
func (c *Catalog) lookup(name string, offered func(*Skill) bool) (*Skill, error) {
	name = text.CleanName(name)
	if s := c.named(name); s != nil {
		return s, nil
	}
	err := newError(ErrUnknown, "", "there is no skill named %.200q", name)
	if err.Candidates = names(c.indexed().ambiguous[name], offered); len(err.Candidates) > 0 {
		err.Message = strconv.Quote(name) + " is the name of several skills: use one of " + strings.Join(err.Candidates, ", ")
		return nil, err
	}
	err.suggest(name, names(c.indexed().winners, offered))
	return nil, err
}

// suggest adds the one of the known names that may have been meant.
func (e *Error) suggest(name string, known []string) {
	qualified := ""
	if i := slices.IndexFunc(known, func(other string) bool { return strings.HasSuffix(other, ":"+name) }); i >= 0 {
		qualified = known[i]
	}
	if near := cmp.Or(qualified, text.Nearest(name, known)); near != "" {
		e.Candidates = []string{near}
		e.Message += ": did you mean " + strconv.Quote(near) + "?"
	}
}

func names(skills []*Skill, keep func(*Skill) bool) []string {
	var kept []string
	for _, s := range skills {
		if keep(s) {
			kept = append(kept, s.name)
		}
	}
	return kept
}
