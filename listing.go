package skills

import (
	"cmp"
	"math"

	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/listing"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/text"
)

const (
	defaultContextTokens = 200_000
	defaultCharsPerToken = 4
)

// NoBudget is the [Lister.Budget] that keeps every description.
const NoBudget = -1

// A Format is the form of a listing.
type Format string

// The formats.
const (
	FormatLines Format = "lines" // "- name: description", as Claude Code has it
	FormatXML   Format = "xml"   // <available_skills>, with the location of each
)

// Usage counts invocations by [Skill.ID]. A host can keep it between sessions.
type Usage map[string]int

// A Lister writes what the model is told about the skills it may call. The zero Lister gives what
// Claude Code gives for a context of 200,000 tokens. The same input gives the same bytes.
type Lister struct {
	// ContextTokens is the size of the model's context, of which the listing takes 1% unless the
	// settings say otherwise. The default is 200,000.
	ContextTokens int
	// CharsPerToken turns tokens into characters. The default is 4.
	CharsPerToken float64
	// Budget, if not zero, is the budget in characters whatever the context and the settings.
	Budget int
	// Format is [FormatLines] by default.
	Format Format
	// Pinned holds the names or ids of skills whose descriptions go in first. Then come the most
	// used, then the rest in listing order, each if it still fits.
	Pinned []string
	Usage  Usage
	// Fit keeps the listing within its budget even where the names alone would pass it. Skills are
	// then left out, and a last line sends the model to the tool of [SessionOptions.Search] for them.
	Fit bool
}

// A Listing is the text for the model, and an account of it. Costs are in characters, a wide East
// Asian one counting as two.
type Listing struct {
	Text     string
	Entries  []Entry
	Budget   int // or NoBudget
	Cost     int // of Text: above Budget only if the names alone are, and never with [Lister.Fit]
	FullCost int // what Text would cost with no description dropped
	Omitted  int // how many skills [Lister.Fit] left out
}

// An Entry is one skill in a [Listing].
type Entry struct {
	Skill       *Skill
	Name        string // as shown
	Description string // as shown: empty if dropped, or left out by [OverrideNameOnly]
	Cost        int    // of the entry as shown, without its line end
	FullCost    int    // with its description
	Dropped     bool   // the description did not fit in the budget
	Truncated   bool   // the description is longer than the cap
}

// Dropped returns the names of the entries whose descriptions did not fit.
func (l Listing) Dropped() []string {
	var dropped []string
	for _, entry := range l.Entries {
		if entry.Dropped {
			dropped = append(dropped, entry.Name)
		}
	}
	return dropped
}

// List lists the skills of a catalog that the model may call. It reads no file.
func (l Lister) List(c *Catalog) Listing {
	c = c.orEmpty()
	return l.list(c.found.Policy, c.indexed().winners, (*Skill).ModelInvocable)
}

func (l Lister) charsPerToken() float64 {
	if l.CharsPerToken > 0 {
		return l.CharsPerToken
	}
	return defaultCharsPerToken
}

func (l Lister) budget(p *settings.Policy) int {
	if fixed := cmp.Or(l.Budget, p.Budget); fixed != 0 {
		return max(fixed, NoBudget)
	}
	const slack = 1e-6 // 200,000 × 4 × 0.009 falls just short of 7,200 in binary
	characters := float64(cmp.Or(max(l.ContextTokens, 0), defaultContextTokens)) * l.charsPerToken() * p.BudgetFraction()
	return int(min(characters+slack, math.MaxInt32))
}

func (l Lister) list(p *settings.Policy, skills []*Skill, listed func(*Skill) bool) Listing {
	pinned := map[string]bool{}
	for _, pin := range l.Pinned {
		pinned[pin], pinned[text.CleanName(pin)] = true, true
	}
	var item listing.Item
	options := listing.Options{XML: l.Format == FormatXML, Fit: l.Fit, Budget: l.budget(p), DescriptionCap: p.DescriptionCap()}
	written := listing.Write(len(skills), func(i int) *listing.Item {
		s := skills[i]
		if !listed(s) {
			return nil
		}
		item = listing.Item{Name: s.name, File: s.file, Provenance: s.provenance(), NameOnly: s.overridden(OverrideNameOnly)}
		if len(pinned) > 0 || len(l.Usage) > 0 {
			id := s.ID()
			item.Pinned, item.Uses = pinned[id] || pinned[s.name], max(l.Usage[id], 0)
		}
		return &item
	}, options)
	entries := make([]Entry, len(written.Entries))
	for i, e := range written.Entries {
		entries[i] = Entry{skills[e.Item], e.Name, e.Description, int(e.Cost), int(e.FullCost), e.Dropped, e.Truncated}
	}
	return Listing{written.Text, entries, options.Budget, written.Cost, written.FullCost, written.Omitted}
}

// provenance tells the model which of several skills of one name this is.
func (s *Skill) provenance() string {
	switch o := s.origin; {
	case s.Scope() == ScopeNested:
		return "(for work on files under " + o.Qualifier + "/)"
	case o.Clash != discover.FirstWins && o.Plugin.Name == "" && s.name != s.file.Name && s.Scope() == ScopeAdded:
		return "(from the added directory " + o.Qualifier + ")"
	}
	return ""
}
