package skills

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skills/skills/internal/discover"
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
	listing := Listing{Budget: l.budget(p), Entries: make([]Entry, 0, len(skills))}
	form := l.Format.form()
	for _, s := range skills {
		if listed(s) {
			entry := form.entry(s, p.DescriptionCap())
			listing.Entries = append(listing.Entries, entry)
			listing.Cost += entry.Cost + len("\n")
			listing.FullCost += entry.FullCost + len("\n")
		}
	}
	if len(listing.Entries) == 0 {
		return listing
	}
	frame := len(form.head) + len(form.foot) - len("\n")
	listing.Cost, listing.FullCost = listing.Cost+frame, listing.FullCost+frame
	order, pinned := l.rank(listing.Entries)
	needed := listing.Cost
	for _, i := range order[:pinned] {
		needed += listing.Entries[i].FullCost - listing.Entries[i].Cost
	}
	if l.Fit && listing.Budget != NoBudget && needed > listing.Budget {
		return form.fit(listing, order)
	}
	for _, i := range order {
		entry := &listing.Entries[i]
		if extra := entry.FullCost - entry.Cost; extra == 0 || listing.Budget == NoBudget || listing.Cost+extra <= listing.Budget {
			listing.Cost, entry.Cost = listing.Cost+extra, entry.FullCost
		} else {
			entry.Description, entry.Dropped = "", true
		}
	}
	listing.Text = form.write(listing.Entries, listing.Cost)
	return listing
}

// rank returns the positions of entries in the order in which their descriptions go in, and how many are pinned.
func (l Lister) rank(entries []Entry) (order []int, pins int) {
	order = make([]int, len(entries))
	for i := range order {
		order[i] = i
	}
	if len(l.Pinned) == 0 && len(l.Usage) == 0 {
		return order, 0
	}
	pinned := map[string]bool{}
	for _, pin := range l.Pinned {
		pinned[pin], pinned[text.CleanName(pin)] = true, true
	}
	uses := make([]int, len(entries))
	var first, rest []int
	for i, entry := range entries {
		id := entry.Skill.ID()
		if uses[i] = max(l.Usage[id], 0); pinned[id] || pinned[entry.Skill.name] {
			first = append(first, i)
		} else {
			rest = append(rest, i)
		}
	}
	mostUsed := func(a, b int) int { return cmp.Or(cmp.Compare(uses[b], uses[a]), a-b) }
	slices.SortFunc(first, mostUsed)
	slices.SortFunc(rest, mostUsed)
	return append(first, rest...), len(first)
}

// fit keeps whole entries, in the order given, while they fit beside the line that counts the rest.
func (f *form) fit(listing Listing, order []int) Listing {
	rest := func(n int) string {
		return "Not listed: " + strconv.Itoa(n) + " more. Call the " + ToolSkillSearch + " tool to find a skill for your task."
	}
	all := listing.Entries
	room := listing.Budget - len(rest(len(all))) - len(f.head) - len(f.foot)
	order = slices.DeleteFunc(order, func(i int) bool {
		fits := all[i].FullCost < room
		if fits {
			all[i].Cost, room = all[i].FullCost, room-all[i].FullCost-len("\n")
		}
		return !fits
	})
	slices.Sort(order)
	listing.Entries, listing.Omitted = convert(order, func(i int) Entry { return all[i] }), len(all)-len(order)
	if len(order) > 0 {
		listing.Text = f.write(listing.Entries, listing.Budget) + "\n"
	}
	if listing.Text += rest(listing.Omitted); len(order) == 0 && len(listing.Text) > listing.Budget {
		listing.Text = ""
	}
	listing.Cost = text.Width(listing.Text)
	return listing
}

// A form is the fixed text of a format.
type form struct {
	xml                                 bool
	head, foot                          string
	beforeName, afterName               string
	beforeDescription, afterDescription string
}

func (f Format) form() *form {
	if f == FormatXML {
		return &form{true, "<available_skills>\n", "\n</available_skills>", "<skill><name>", "</name>", "<description>", "</description>"}
	}
	return &form{beforeName: "- ", beforeDescription: ": "}
}

func (f *form) escape(s string) string {
	if f.xml {
		s = strings.ReplaceAll(s, "&", "&amp;")
	}
	return text.Inline(s)
}

// end closes an entry.
func (f *form) end(s *Skill) string {
	if !f.xml {
		return ""
	}
	if s.file.Location.Shown() == "" {
		return "</skill>"
	}
	return "<location>" + f.escape(s.Path()) + "</location></skill>"
}

// entry returns a skill's entry with its description, at the cost of one without.
func (f *form) entry(s *Skill, limit int) Entry {
	entry := Entry{Skill: s, Name: f.escape(s.name)}
	entry.Cost = len(f.beforeName) + text.Width(entry.Name) + len(f.afterName) + text.Width(f.end(s))
	entry.FullCost = entry.Cost
	if s.overridden(OverrideNameOnly) {
		return entry
	}
	if f.xml {
		// Escaping comes after the cut, which would otherwise leave half an entity.
		entry.Description, entry.Truncated = text.Ellipsize(s.file.PlainSummary(), limit, "…")
		entry.Description = f.escape(entry.Description)
	} else {
		entry.Description, entry.Truncated = text.Ellipsize(s.file.Summary, limit, "…")
	}
	if origin := s.provenance(); origin != "" {
		entry.Description = strings.TrimPrefix(entry.Description+" "+f.escape(origin), " ")
	}
	width := s.file.Width
	if entry.Description != s.file.Summary {
		width = text.Width(entry.Description)
	}
	if entry.Description != "" {
		entry.FullCost += len(f.beforeDescription) + width + len(f.afterDescription)
	}
	return entry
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

func (f *form) write(entries []Entry, size int) string {
	var b strings.Builder
	b.Grow(size)
	b.WriteString(f.head)
	for i := range entries {
		entry := &entries[i]
		if i > 0 {
			b.WriteByte('\n')
		}
		b.WriteString(f.beforeName)
		b.WriteString(entry.Name)
		b.WriteString(f.afterName)
		if entry.Description != "" {
			b.WriteString(f.beforeDescription)
			b.WriteString(entry.Description)
			b.WriteString(f.afterDescription)
		}
		b.WriteString(f.end(entry.Skill))
	}
	b.WriteString(f.foot)
	return b.String()
}
