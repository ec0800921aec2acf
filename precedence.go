package skills

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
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
		other(qualified(o, s.name))
	}
	other(s.file.Alias)
	if !text.IsTypable(s.name) || strings.ContainsAny(s.name, "<>") {
		other(text.Inline(s.name)) // as the listing shows it
		other(typable(s.name))
	}
}

func typable(name string) string { return strings.ReplaceAll(text.OneLine(name), " ", "-") }

func qualified(o *discover.Origin, name string) string {
	return norm.NFC.String(typable(o.Qualifier)) + ":" + name
}

// A namer settles which name means which skill.
type namer struct {
	*Catalog
	plugins map[string]bool
}

func (c *Catalog) assignNames() {
	n := namer{c, map[string]bool{}}
	n.collect()
	c.byName, c.ambiguous = make(map[string]*Skill, len(c.all)), map[string][]*Skill{}
	// What loses a name keeps its place in c.all, with no name or with shadowedBy set.
	equals := map[string]int{}
	for i := range c.all {
		if s := &c.all[i]; s.origin.Clash == discover.EqualsQualify {
			equals[s.name]++
		}
	}
	var toQualify, undecided, turnedOff []*Skill
	for i := range c.all {
		s := &c.all[i]
		holder := c.byName[s.name]
		switch {
		case n.trespasses(s):
		case s.bundledOff():
			turnedOff = append(turnedOff, s)
		case s.origin.Clash == discover.EqualsQualify:
			undecided = append(undecided, s)
		case holder == nil:
			c.byName[s.name] = s
		case s.origin.Clash == discover.LaterQualify:
			toQualify = append(toQualify, s)
		case holder.origin == s.origin && s.origin.Plugin.Name != "" && n.takesFolderName(s):
		default:
			s.shadowedBy = holder
		}
	}
	for _, s := range undecided {
		if c.byName[s.name] == nil && equals[s.name] == 1 {
			c.byName[s.name] = s
		} else {
			toQualify = append(toQualify, s)
		}
	}
	for _, s := range toQualify {
		n.qualify(s)
	}
	for _, s := range turnedOff { // they stay to be explained, and take a name from no other
		if rivals := c.ambiguous[s.name]; rivals != nil {
			s.shadowedBy = rivals[0]
		} else if s.shadowedBy = c.byName[s.name]; s.shadowedBy == nil {
			c.byName[s.name] = s
		}
	}
	n.finish()
}

// takesFolderName keeps a plugin's skill whose frontmatter asks for the name of another.
func (n namer) takesFolderName(s *Skill) bool {
	name := s.origin.Plugin.Name + ":" + s.file.Name
	if n.byName[name] != nil {
		return false
	}
	s.name, n.byName[name] = name, s
	return true
}

// collect makes a skill of each file, once however many links lead to it.
func (n namer) collect() {
	sources, total := n.found.Collections(), 0
	for _, s := range sources {
		total += len(s.Files)
		if s.Plugin.Name != "" {
			n.plugins[s.Plugin.Name] = true
		}
	}
	n.all = make([]Skill, 0, total)
	const notYet = -1
	reached := map[tree.Key]int{}
	for _, s := range sources {
		for _, f := range s.Files {
			if !f.Direct {
				reached[f.Target.Key()] = notYet
			}
		}
	}
	for _, s := range sources {
		for _, f := range s.Files {
			skill := Skill{file: f, origin: &s.Origin, catalog: n.Catalog, name: s.LocalName(f)}
			if s.Plugin.Name != "" {
				skill.name = s.Plugin.Name + ":" + skill.name
			}
			switch i, shared := reached[f.Target.Key()]; {
			case shared && i == notYet:
				reached[f.Target.Key()] = len(n.all)
				fallthrough
			case !shared:
				n.all = append(n.all, skill)
			case n.all[i].name != skill.name:
				n.clashes.Add(diag.Info, diag.CodeDuplicate, f.Path(), 0, "this is the same file as %s, so it loads once, as %s", n.all[i].Path(), n.all[i].name)
			}
		}
	}
}

// trespasses reports a skill whose name has the prefix of a plugin that it is not part of.
func (n namer) trespasses(s *Skill) bool {
	prefix := n.reservedPrefix(s, s.name)
	if prefix != "" {
		s.reserved = true
		n.clashes.Add(diag.Error, diag.CodeReservedName, s.Path(), 0, "the name %s is not loaded because %s: belongs to a plugin: rename its folder", s.name, prefix)
	}
	return s.reserved
}

func (n namer) reservedPrefix(s *Skill, name string) string {
	if len(n.plugins) > 0 {
		if prefix, _, qualified := strings.Cut(name, ":"); qualified && n.plugins[prefix] && prefix != s.origin.Plugin.Name {
			return prefix
		}
	}
	return ""
}

func (n namer) qualify(s *Skill) {
	bare := s.name
	s.name = qualified(s.origin, bare)
	for i := 2; n.byName[s.name] != nil && !n.plugins[s.origin.Qualifier]; i++ {
		s.name = strings.TrimSuffix(qualified(s.origin, ""), ":") + "-" + strconv.Itoa(i) + ":" + bare
	}
	if n.trespasses(s) {
		return
	}
	n.byName[s.name] = s
	if holder := n.byName[bare]; holder != nil {
		holder.variants = append(holder.variants, s)
	} else {
		n.ambiguous[bare] = append(n.ambiguous[bare], s)
	}
}

// finish lists the winners.
func (n namer) finish() {
	n.winners = make([]*Skill, 0, len(n.all))
	for i := range n.all {
		if s := &n.all[i]; s.reserved {
			s.shadowedBy = n.byName[s.name]
		} else if s.shadowedBy == nil {
			n.winners = append(n.winners, s)
		}
	}
	n.byAlias = sync.OnceValue(n.aliases)
	for _, s := range n.winners {
		if !text.IsTypable(s.name) {
			n.clashes.Add(diag.Warning, diag.CodeUntypableName, s.Path(), 0,
				"a name ends at a space when it is typed, so the user must type /%s: rename the folder to that", typable(s.name))
		}
	}
}

// aliases gives each winner those that are free.
func (n namer) aliases() map[string]*Skill {
	aliases := map[string]*Skill{}
	for _, s := range n.winners {
		s.eachAlias(func(alias string) {
			if aliases[alias] == nil && !s.bundledOff() && n.ambiguous[alias] == nil && n.reservedPrefix(s, alias) == "" {
				aliases[alias] = s
			}
		})
	}
	return aliases
}

// named returns the skill with a name or, failing that, an alias.
func (c *Catalog) named(name string) *Skill {
	s := c.byName[name]
	if s == nil || s.bundledOff() {
		return cmp.Or(c.byAlias()[name], s)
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
	if err.Candidates = names(c.ambiguous[name], offered); len(err.Candidates) > 0 {
		err.Message = strconv.Quote(name) + " is the name of several skills: use one of " + strings.Join(err.Candidates, ", ")
		return nil, err
	}
	known := names(c.winners, offered)
	qualified := ""
	if i := slices.IndexFunc(known, func(other string) bool { return strings.HasSuffix(other, ":"+name) }); i >= 0 {
		qualified = known[i]
	}
	if near := cmp.Or(qualified, text.Nearest(name, known)); near != "" {
		err.Candidates, err.Message = []string{near}, err.Message+": did you mean "+strconv.Quote(near)+"?"
	}
	return nil, err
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
