package listing

import (
	"strings"

	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
)

// A form is the fixed text of a format, with the items to put in it.
type form struct {
	item                                func(i int) *Item
	xml                                 bool
	head, foot                          string
	beforeName, afterName               string
	beforeDescription, afterDescription string
}

func newForm(xml bool, item func(int) *Item) *form {
	if xml {
		return &form{item, true, "<available_skills>\n", "\n</available_skills>", "<skill><name>", "</name>", "<description>", "</description>"}
	}
	return &form{item: item, beforeName: "- ", beforeDescription: ": "}
}

func (f *form) escape(s string) string {
	if f.xml {
		s = strings.ReplaceAll(s, "&", "&amp;")
	}
	return text.Inline(s)
}

func (f *form) end(file *skillfile.File) string {
	switch {
	case !f.xml:
		return ""
	case file.Location.Shown() == "":
		return "</skill>"
	}
	return "<location>" + f.escape(file.Path()) + "</location></skill>"
}

// entry returns an item's entry with its description, at the cost of one without.
func (f *form) entry(item *Item, limit int) Entry {
	file := item.File
	e := Entry{Name: f.escape(item.Name)}
	e.Cost = int32(len(f.beforeName) + text.Width(e.Name) + len(f.afterName) + text.Width(f.end(file)))
	e.FullCost = e.Cost
	if item.NameOnly {
		return e
	}
	if f.xml {
		// Escaping comes after the cut, which would otherwise leave half an entity.
		e.Description, e.Truncated = text.Ellipsize(file.PlainSummary(), limit, "…")
		e.Description = f.escape(e.Description)
	} else {
		e.Description, e.Truncated = text.Ellipsize(file.Summary, limit, "…")
	}
	if item.Provenance != "" {
		e.Description = strings.TrimPrefix(e.Description+" "+f.escape(item.Provenance), " ")
	}
	width := file.Width
	if e.Description != file.Summary {
		width = text.Width(e.Description)
	}
	if e.Description != "" {
		e.FullCost += int32(len(f.beforeDescription) + width + len(f.afterDescription))
	}
	return e
}

func (f *form) write(entries []Entry, size int) string {
	var b strings.Builder
	b.Grow(size)
	b.WriteString(f.head)
	for i := range entries {
		e := &entries[i]
		if i > 0 {
			b.WriteByte('\n')
		}
		b.WriteString(f.beforeName)
		b.WriteString(e.Name)
		b.WriteString(f.afterName)
		if e.Description != "" {
			b.WriteString(f.beforeDescription)
			b.WriteString(e.Description)
			b.WriteString(f.afterDescription)
		}
		if f.xml {
			b.WriteString(f.end(f.item(int(e.Item)).File))
		}
	}
	b.WriteString(f.foot)
	return b.String()
}
