// Package listing writes the list of skills that a model sees, within a budget of characters.
package listing

import (
	"cmp"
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
}

// An Entry is one item as it is shown.
type Entry struct {
	Item               int // its position among the items
	Name, Description  string
	Cost, FullCost     int
	Dropped, Truncated bool

	end string // closes the entry
}

// Write lists every name, and then adds descriptions by rank, each if it still fits.
func Write(items []Item, o Options) Listing {
	if len(items) == 0 {
		return Listing{}
	}
	f := newForm(o.XML)
	frame := len(f.head) + len(f.foot) - len("\n")
	l := Listing{Entries: make([]Entry, len(items)), Cost: frame, FullCost: frame}
	pinnedCost := 0
	for i := range items {
		e := &l.Entries[i]
		*e = f.entry(&items[i], o.DescriptionCap)
		e.Item, l.Cost, l.FullCost = i, l.Cost+e.Cost+len("\n"), l.FullCost+e.FullCost+len("\n")
		if items[i].Pinned {
			pinnedCost += e.FullCost - e.Cost
		}
	}
	if o.Fit && o.Budget >= 0 && l.Cost+pinnedCost > o.Budget {
		return l.fit(f, rank(items), o.Budget)
	}
	for _, i := range rank(items) {
		e := &l.Entries[i]
		if extra := e.FullCost - e.Cost; extra == 0 || o.Budget < 0 || l.Cost+extra <= o.Budget {
			l.Cost, e.Cost = l.Cost+extra, e.FullCost
		} else {
			e.Description, e.Dropped = "", true
		}
	}
	l.Text = f.write(l.Entries, l.Cost)
	return l
}

// rank returns the positions of items: the pinned ones first, then the most used, then in their order.
func rank(items []Item) []int {
	var pinned, used, rest []int
	for i := range items {
		switch {
		case items[i].Pinned:
			pinned = append(pinned, i)
		case items[i].Uses > 0:
			used = append(used, i)
		default:
			rest = append(rest, i)
		}
	}
	mostUsed := func(a, b int) int { return cmp.Or(cmp.Compare(items[b].Uses, items[a].Uses), a-b) }
	slices.SortFunc(pinned, mostUsed)
	slices.SortFunc(used, mostUsed)
	return slices.Concat(pinned, used, rest)
}

// fit keeps whole entries, in the order given, while they fit beside the line that counts the rest.
func (l Listing) fit(f *form, order []int, budget int) Listing {
	lastLine := func(omitted int) string {
		return "Not listed: " + strconv.Itoa(omitted) + " more. Call the SkillSearch tool to find a skill for your task."
	}
	total := len(l.Entries)
	room := budget - len(lastLine(total)) - len(f.head) - len(f.foot)
	var kept []Entry
	for _, i := range order {
		if e := l.Entries[i]; e.FullCost+len("\n") <= room {
			e.Cost, room = e.FullCost, room-e.FullCost-len("\n")
			kept = append(kept, e)
		}
	}
	slices.SortFunc(kept, func(a, b Entry) int { return a.Item - b.Item })
	l.Entries, l.Text = kept, lastLine(total-len(kept))
	if len(kept) > 0 {
		l.Text = f.write(kept, budget) + "\n" + l.Text
	} else if len(l.Text) > budget {
		l.Text = ""
	}
	l.Cost = text.Width(l.Text)
	return l
}
