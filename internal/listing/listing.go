// Package listing writes the list of skills that a model sees, within a budget of characters.
package listing

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
)

// An Item is a skill to list.
type Item struct {
	Name       string
	File       *skillfile.File
	Provenance string // follows the description, to tell skills of one name apart
	NameOnly   bool
	Pinned     bool
	Uses       int
}

// Options say how to write a listing.
type Options struct {
	XML            bool
	Fit            bool // leave skills out rather than pass the budget
	Budget         int  // negative for none
	DescriptionCap int
}

// A Listing is the text, and an account of it. The root package documents its public twin.
type Listing struct {
	Text           string
	Entries        []Entry
	Cost, FullCost int
	Omitted        int
}

// An Entry is one item as it is shown. There are thousands, and the root copies each, so it is small.
type Entry struct {
	Name, Description  string
	Item               int32 // its position among the items
	Cost, FullCost     int32
	Dropped, Truncated bool
}

// Write lists every name, and then adds descriptions by rank, each if it still fits. item returns
// each of n items, or nil for one that is not to be listed; it may reuse what it returns.
func Write(n int, item func(i int) *Item, o Options) Listing {
	f := newForm(o.XML, item)
	frame := len(f.head) + len(f.foot) - len("\n")
	l := Listing{Entries: make([]Entry, 0, n), Cost: frame, FullCost: frame}
	var first []preference
	pinnedCost := 0
	for i := range n {
		it := item(i)
		if it == nil {
			continue
		}
		e := f.entry(it, o.DescriptionCap)
		if it.Pinned || it.Uses > 0 {
			first = append(first, preference{len(l.Entries), it.Pinned, it.Uses})
		}
		if it.Pinned {
			pinnedCost += int(e.FullCost - e.Cost)
		}
		e.Item, l.Cost, l.FullCost = int32(i), l.Cost+int(e.Cost)+len("\n"), l.FullCost+int(e.FullCost)+len("\n")
		l.Entries = append(l.Entries, e)
	}
	switch order := rank(first, len(l.Entries)); {
	case len(l.Entries) == 0:
		return Listing{}
	case o.Fit && o.Budget >= 0 && l.Cost+pinnedCost > o.Budget:
		return l.fit(f, order, o.Budget)
	default:
		return l.describe(f, order, o.Budget)
	}
}

// describe keeps the descriptions that fit, in the order given.
func (l Listing) describe(f *form, order iter.Seq[int], budget int) Listing {
	for i := range order {
		e := &l.Entries[i]
		if extra := int(e.FullCost - e.Cost); extra == 0 || budget < 0 || l.Cost+extra <= budget {
			l.Cost, e.Cost = l.Cost+extra, e.FullCost
		} else {
			e.Description, e.Dropped = "", true
		}
	}
	l.Text = f.write(l.Entries, l.Cost)
	return l
}

// A preference says why an entry goes in before the rest.
type preference struct {
	entry  int
	pinned bool
	uses   int
}

// rank yields the positions of n entries: the pinned ones first, then the most used, then the rest in their order.
func rank(first []preference, n int) iter.Seq[int] {
	slices.SortStableFunc(first, func(a, b preference) int {
		switch {
		case a.pinned == b.pinned:
			return cmp.Compare(b.uses, a.uses)
		case a.pinned:
			return -1
		}
		return 1
	})
	return func(yield func(int) bool) {
		taken := make([]bool, n)
		for _, p := range first {
			if taken[p.entry] = true; !yield(p.entry) {
				return
			}
		}
		for i := range n {
			if !taken[i] && !yield(i) {
				return
			}
		}
	}
}

// fit keeps whole entries, in the order given, while they fit beside the line that counts the rest.
func (l Listing) fit(f *form, order iter.Seq[int], budget int) Listing {
	lastLine := func(omitted int) string {
		return "Not listed: " + strconv.Itoa(omitted) + " more. Call the SkillSearch tool to find a skill for your task."
	}
	total := len(l.Entries)
	room := budget - len(lastLine(total)) - len(f.head) - len(f.foot)
	var kept []Entry
	for i := range order {
		if e := l.Entries[i]; int(e.FullCost)+len("\n") <= room {
			e.Cost, room = e.FullCost, room-int(e.FullCost)-len("\n")
			kept = append(kept, e)
		}
	}
	slices.SortFunc(kept, func(a, b Entry) int { return cmp.Compare(a.Item, b.Item) })
	l.Entries, l.Omitted, l.Text = kept, total-len(kept), lastLine(total-len(kept))
	if len(kept) > 0 {
		l.Text = f.write(kept, budget) + "\n" + l.Text
	} else if len(l.Text) > budget {
		l.Text = ""
	}
	l.Cost = text.Width(l.Text)
	return l
}
