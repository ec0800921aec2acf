package inspect

import (
	"context"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/text"
)

// A Status is where one skill stands: a row of a /skills menu.
type Status struct {
	Skill       *skills.Skill `json:"-"`
	Name        string        `json:"name"`
	Description string        `json:"description"` // on one line, without control characters
	Path        string        `json:"path"`
	Scope       skills.Scope  `json:"scope"`
	Trusted     bool          `json:"trusted"`
	Model       bool          `json:"model"` // the model may call it now
	User        bool          `json:"user"`  // the user may type it now

	// Cost is what it adds to the listing in characters, and FullCost what it would if nothing were
	// dropped. Both are 0 for a skill that is not listed.
	Cost     int  `json:"cost"`
	FullCost int  `json:"fullCost"`
	Dropped  bool `json:"dropped"` // its description did not fit

	State     skills.Override `json:"state"`
	StatePath string          `json:"statePath"` // the settings that set State, if any do
	// Locked says that [SetOverride] cannot change State. Limit says why, or else what keeps some
	// of the states from having their effect.
	Locked bool   `json:"locked"`
	Limit  string `json:"limit"`
}

// Statuses returns every skill that has a name, hidden ones too, in listing order.
func Statuses(catalog *skills.Catalog, lister skills.Lister) []Status {
	return newSite(context.Background(), catalog).menu(catalog, lister.List(catalog))
}

func (s site) menu(catalog *skills.Catalog, listing skills.Listing) []Status {
	entries := map[string]skills.Entry{}
	for _, entry := range listing.Entries {
		entries[entry.Skill.ID()] = entry
	}
	rows := []Status{}
	trusted := s.trusts(s.roots.Top)
	for _, skill := range catalog.Skills() {
		rows = append(rows, s.status(skill, entries[skill.ID()], trusted))
	}
	return rows
}

// status takes the zero entry for a skill that is not listed. trusted is said of the local settings.
func (s site) status(skill *skills.Skill, entry skills.Entry, trusted bool) Status {
	row := Status{
		Skill:       skill,
		Name:        skill.Name(),
		Description: text.OneLine(skill.Description()),
		Path:        skill.Path(),
		Scope:       skill.Scope(),
		Trusted:     skill.Trusted(),
		Model:       skill.ModelInvocable(),
		User:        skill.UserInvocable(),
		Cost:        entry.Cost,
		FullCost:    entry.FullCost,
		Dropped:     entry.Dropped,
	}
	row.State, row.StatePath = skill.Override()
	switch {
	case row.Scope == skills.ScopePlugin:
		row.Locked, row.Limit = true, "skillOverrides does not apply to a plugin's skills"
	case s.outranksLocal(row.StatePath):
		row.Locked, row.Limit = true, "its state is fixed by "+row.StatePath
	case s.Work.IsZero() || s.fsys != nil:
		row.Locked, row.Limit = true, "there is no project on this disk to keep its state in"
	case !trusted && row.State != skills.OverrideOn && row.StatePath != s.localSettings():
		row.Locked = row.State == skills.OverrideOff
		row.Limit = "the project is not trusted, so its settings cannot loosen what " + row.StatePath + " sets"
	case !row.Model || !row.User:
		for _, r := range skill.Restrictions() {
			if r.Cause != skills.CauseOverride && r.Cause != skills.CausePaths {
				row.Limit = r.Message + ", which no state lifts"
				break
			}
		}
	}
	return row
}
