package skills

import (
	"strconv"
	"strings"

	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/text"
)

// A listingForm is the fixed text of a [Format].
type listingForm struct {
	xml, searchTool                     bool
	head, foot                          string
	beforeName, afterName               string
	beforeDescription, afterDescription string
}

func newListingForm(format Format) *listingForm {
	if format != FormatXML {
		return &listingForm{beforeName: "- ", beforeDescription: ": "}
	}
	return &listingForm{
		xml:               true,
		head:              "<available_skills>\n",
		foot:              "\n</available_skills>",
		beforeName:        "<skill><name>",
		afterName:         "</name>",
		beforeDescription: "<description>",
		afterDescription:  "</description>",
	}
}

func (f *listingForm) escape(s string) string {
	if f.xml {
		s = strings.ReplaceAll(s, "&", "&amp;")
	}
	return text.Inline(s)
}

// end returns what closes a skill's entry.
func (f *listingForm) end(skill *Skill) string {
	switch {
	case !f.xml:
		return ""
	case skill.file.Location.Shown() == "":
		return "</skill>"
	}
	return "<location>" + f.escape(skill.file.Path()) + "</location></skill>"
}

// omitted returns the last line of a listing that leaves skills out.
func (f *listingForm) omitted(count int) string {
	line := "Not listed: " + strconv.Itoa(count) + " more."
	if f.searchTool {
		line += " Call the " + ToolSkillSearch + " tool to find a skill for your task."
	}
	return line
}

// entry returns a skill's entry with its description, cut to limit. Its Cost is still that of the name alone.
func (f *listingForm) entry(skill *Skill, limit int) Entry {
	file := skill.file
	e := Entry{Skill: skill, Name: f.escape(skill.name)}
	e.Cost = len(f.beforeName) + text.Width(e.Name) + len(f.afterName) + text.Width(f.end(skill))
	e.FullCost = e.Cost
	if skill.overridden(OverrideNameOnly) {
		return e
	}
	if f.xml {
		// Escaping comes after the cut, which would otherwise leave half an entity.
		e.Description, e.Truncated = text.Ellipsize(file.PlainSummary(), limit, "…")
		e.Description = f.escape(e.Description)
	} else {
		e.Description, e.Truncated = text.Ellipsize(file.Summary, limit, "…")
	}
	if provenance := skill.provenance(); provenance != "" {
		e.Description = strings.TrimPrefix(e.Description+" "+f.escape(provenance), " ")
	}
	width := file.Width
	if e.Description != file.Summary {
		width = text.Width(e.Description)
	}
	if e.Description != "" {
		e.FullCost += len(f.beforeDescription) + width + len(f.afterDescription)
	}
	return e
}

// write returns the text of entries, which takes about size bytes.
func (f *listingForm) write(entries []Entry, size int) string {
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
		b.WriteString(f.end(e.Skill))
	}
	b.WriteString(f.foot)
	return b.String()
}

// provenance tells the model which of several skills of one name this is.
func (s *Skill) provenance() string {
	o := s.origin
	switch {
	case s.Scope() == ScopeNested:
		return "(for work on files under " + o.Qualifier + "/)"
	case s.Scope() != ScopeAdded || o.Plugin.Name != "":
		return ""
	case o.Clash != discover.FirstWins && s.name != s.file.Name: // a clash has renamed it
		return "(from the added directory " + o.Qualifier + ")"
	}
	return ""
}
