package discover

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// rivals knows which skills compete for a name, so that what a touch changes can be worked out from
// those alone. Names compete only if they end in the same word, which is what the maps are keyed by.
type rivals struct {
	// byWord holds every skill but the nested, and the first two nested of each name: after two, all
	// of that name are qualified and another changes nothing for them.
	byWord  map[string][]Entry
	claimed map[string]bool // the qualified names that are or could be given
	targets map[tree.Key]Entry
	// tangled marks the words for which that reasoning fails: a qualified name is wanted twice, a
	// file has two names, or a plugin's skill may fall back on the name of its folder.
	tangled map[string]bool
	arrival map[Entry]int
	active  map[*skillfile.File]bool
	plugins []*Collection // without their files: they reserve prefixes
}

func lastWord(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }

func newRivals(s *Snapshot) *rivals {
	r := &rivals{
		byWord:  map[string][]Entry{},
		claimed: map[string]bool{},
		targets: map[tree.Key]Entry{},
		tangled: map[string]bool{},
		arrival: map[Entry]int{},
		active:  map[*skillfile.File]bool{},
	}
	for _, c := range s.Collections() {
		if c.Plugin.Name != "" {
			r.plugins = append(r.plugins, &Collection{Origin: c.Origin})
		}
		for _, f := range c.Files {
			r.enter(Entry{Origin: &c.Origin, File: f})
			if len(f.Paths) > 0 && !s.Waits(&c.Origin, f) {
				r.active[f] = true
			}
		}
	}
	return r
}

// enter reports false for a link that changes nothing, because an earlier entry has its file and its name.
func (r *rivals) enter(e Entry) bool {
	name := e.Name()
	word := lastWord(name)
	r.arrival[e] = len(r.arrival)
	if first, again := r.targets[e.File.Target.Key()]; again {
		firstWins := first.Origin.Scope != ScopeNested || first.Origin.holder < e.Origin.holder
		isPlainNested := e.Origin.Scope == ScopeNested && len(e.File.Paths) == 0
		if first.Name() == name && isPlainNested && firstWins {
			return false
		}
		r.tangled[word], r.tangled[lastWord(first.Name())] = true, true
	}
	r.targets[e.File.Target.Key()] = e
	if word != lastWord(e.File.Name) {
		r.tangled[word], r.tangled[lastWord(e.File.Name)] = true, true
	}
	claims := []string{name, e.Origin.Qualified(name)}
	if e.Origin.Clash == FirstWins {
		claims = claims[:1]
	}
	for _, claim := range claims {
		if claim != word {
			r.tangled[word] = r.tangled[word] || r.claimed[claim]
			r.claimed[claim] = true
		}
	}
	equals := 0
	for _, other := range r.byWord[word] {
		if other.Origin.Scope == ScopeNested && other.File.Name == name {
			equals++
		}
	}
	if equals < 2 {
		r.byWord[word] = append(r.byWord[word], e)
	}
	return true
}

// add takes in the collections that a touch found, and the earlier and new skills whose paths it
// matched. It returns the gain, or nil if only the whole snapshots can tell.
func (r *rivals) add(l *load, found []*Collection, woken, wokenNew []Entry) *Gain {
	var added []Entry
	for _, c := range found {
		for _, f := range c.Files {
			if e := (Entry{Origin: &c.Origin, File: f}); r.enter(e) {
				added = append(added, e)
			}
		}
	}
	concerned := slices.Concat(woken, added)
	words := map[string]bool{}
	tangled := false
	for _, e := range slices.Clone(concerned) {
		if word := lastWord(e.Name()); !words[word] {
			words[word] = true
			tangled = tangled || r.tangled[word]
			concerned = append(concerned, r.byWord[word]...)
		}
	}
	before := r.excerpt(l, slices.DeleteFunc(slices.Clone(concerned), isOneOf(added)))
	for _, e := range slices.Concat(woken, wokenNew) {
		r.active[e.File] = true
	}
	if tangled {
		return nil
	}
	return &Gain{Before: before, After: r.excerpt(l, concerned)}
}

func isOneOf(entries []Entry) func(Entry) bool {
	set := map[Entry]bool{}
	for _, e := range entries {
		set[e] = true
	}
	return func(e Entry) bool { return set[e] }
}

// excerpt returns a snapshot that holds only these entries, in their order of precedence.
func (r *rivals) excerpt(l *load, entries []Entry) *Snapshot {
	part := &Snapshot{
		load:    &load{Layout: l.Layout, Policy: l.Policy, project: l.project, collections: slices.Clone(r.plugins)},
		touches: newTouches(),
	}
	slices.SortFunc(entries, r.compare)
	for _, e := range slices.Compact(entries) {
		if n := len(part.collections); n == len(r.plugins) || part.collections[n-1].ID != e.Origin.ID {
			part.collections = append(part.collections, &Collection{Origin: *e.Origin})
		}
		c := part.collections[len(part.collections)-1]
		c.Files = append(c.Files, e.File)
		if r.active[e.File] {
			part.active = part.active.with(e.Origin.SkillID(e.File))
		}
	}
	return part
}

// compare gives the order of [Snapshot.Entries].
func (r *rivals) compare(a, b Entry) int {
	holder := func(e Entry) string {
		if e.Origin.Scope != ScopeNested {
			return ""
		}
		return e.Origin.holder
	}
	return cmp.Or(strings.Compare(holder(a), holder(b)), r.arrival[a]-r.arrival[b])
}
