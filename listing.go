package skills

import (
	"cmp"
	"math"
	"slices"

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
	// then left out, and a last line counts them. In a session with [SessionOptions.Search], that line
	// sends the model to the search tool for them.
	Fit bool

	searchTool bool // the model has the tool that finds skills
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

// list names each skill that listed accepts, and then adds descriptions by rank, each if it still fits.
func (l Lister) list(p *settings.Policy, skills []*Skill, listed func(*Skill) bool) Listing {
	form := newListingForm(l.Format)
	form.searchTool = l.searchTool
	frame := len(form.head) + len(form.foot) - len("\n") // the last entry has no line end
	listing := Listing{Entries: make([]Entry, 0, len(skills)), Budget: l.budget(p), Cost: frame, FullCost: frame}
	limit := p.DescriptionCap()
	for _, skill := range skills {
		if !listed(skill) {
			continue
		}
		entry := form.entry(skill, limit)
		listing.Cost += entry.Cost + len("\n")
		listing.FullCost += entry.FullCost + len("\n")
		listing.Entries = append(listing.Entries, entry)
	}
	if len(listing.Entries) == 0 {
		return Listing{Entries: []Entry{}, Budget: listing.Budget}
	}
	order, pinnedCost := l.rank(listing.Entries)
	if l.Fit && listing.Budget != NoBudget && listing.Cost+pinnedCost > listing.Budget {
		listing.keepWholeEntries(form, order)
	} else {
		listing.keepDescriptions(form, order)
	}
	return listing
}

// rank returns the positions of the entries: the pinned ones first, then the most used, then the rest
// in their order. pinnedCost is what the descriptions of the pinned ones cost.
func (l Lister) rank(entries []Entry) (order []int, pinnedCost int) {
	pins := map[string]bool{}
	for _, pin := range l.Pinned {
		pins[pin] = true
		pins[text.CleanName(pin)] = true
	}
	var pinned, used []int
	rest := make([]int, 0, len(entries))
	uses := map[int]int{} // by position
	for i := range entries {
		if len(pins) == 0 && len(l.Usage) == 0 { // an id takes time to compute
			rest = append(rest, i)
			continue
		}
		entry := &entries[i]
		id := entry.Skill.ID()
		if l.Usage[id] > 0 {
			uses[i] = l.Usage[id]
		}
		switch {
		case pins[id] || pins[entry.Skill.name]:
			pinned = append(pinned, i)
			pinnedCost += entry.FullCost - entry.Cost
		case uses[i] > 0:
			used = append(used, i)
		default:
			rest = append(rest, i)
		}
	}
	mostUsedFirst := func(a, b int) int { return cmp.Compare(uses[b], uses[a]) }
	slices.SortStableFunc(pinned, mostUsedFirst)
	slices.SortStableFunc(used, mostUsedFirst)
	return slices.Insert(rest, 0, append(pinned, used...)...), pinnedCost
}

// keepDescriptions keeps every name, and the descriptions that fit in the order given.
func (l *Listing) keepDescriptions(form *listingForm, order []int) {
	for _, i := range order {
		entry := &l.Entries[i]
		extra := entry.FullCost - entry.Cost
		if extra == 0 || l.Budget == NoBudget || l.Cost+extra <= l.Budget {
			l.Cost += extra
			entry.Cost = entry.FullCost
		} else {
			entry.Description = ""
			entry.Dropped = true
		}
	}
	l.Text = form.write(l.Entries, l.Cost)
}

// keepWholeEntries keeps the entries that fit, in the order given, beside a last line that counts the rest.
func (l *Listing) keepWholeEntries(form *listingForm, order []int) {
	total := len(l.Entries)
	room := l.Budget - len(form.omitted(total)) - len(form.head) - len(form.foot)
	fits := make([]bool, total)
	for _, i := range order {
		if cost := l.Entries[i].FullCost + len("\n"); cost <= room {
			room -= cost
			fits[i] = true
		}
	}
	kept := []Entry{}
	for i, entry := range l.Entries {
		if fits[i] {
			entry.Cost = entry.FullCost
			kept = append(kept, entry)
		}
	}
	l.Entries = kept
	l.Omitted = total - len(kept)
	l.Text = form.omitted(l.Omitted)
	if len(kept) > 0 {
		l.Text = form.write(kept, l.Budget) + "\n" + l.Text
	} else if len(l.Text) > l.Budget {
		l.Text = ""
	}
	l.Cost = text.Width(l.Text)
}
