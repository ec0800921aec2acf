package inspect

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/settings"
)

const (
	fractionSetting = "skillListingBudgetFraction"
	budgetVariable  = "SLASH_COMMAND_TOOL_CHAR_BUDGET"
)

// A Fit is the one change of settings that makes every description fit in the listing.
type Fit struct {
	// Setting is skillListingBudgetFraction, to be set in the file Path. Where no file would take
	// effect it is the environment variable SLASH_COMMAND_TOOL_CHAR_BUDGET, or Lister.Budget if the
	// host has fixed that, and Path is empty.
	Setting string  `json:"setting"`
	Value   float64 `json:"value"`
	Path    string  `json:"path"`
	Message string  `json:"message"` // the same as advice, with why it is this setting
}

// fit returns nil if the listing fits as it is.
func (s site) fit(catalog *skills.Catalog, lister skills.Lister, listing skills.Listing) *Fit {
	if listing.Budget == skills.NoBudget || listing.FullCost <= listing.Budget {
		return nil
	}
	characters := (listing.FullCost + 99) / 100 * 100
	variable := func(why string) *Fit {
		message := fmt.Sprintf("set %s=%d in the environment (%s)", budgetVariable, characters, why)
		return &Fit{Setting: budgetVariable, Value: float64(characters), Message: message}
	}
	if lister.Budget != 0 {
		message := fmt.Sprintf("have the host raise its fixed budget to %d characters (it outranks every setting)", characters)
		return &Fit{Setting: "Lister.Budget", Value: float64(characters), Message: message}
	}
	if catalog.Settings().ListingBudget != 0 {
		return variable("it is set now, and outranks " + fractionSetting)
	}
	const steps = 1000 // a fraction of three decimals
	whole := lister.List(bareCatalog(skills.Settings{ListingBudgetFraction: 1})).Budget
	fraction := math.Ceil(float64(listing.FullCost)*steps/float64(max(whole, 1))) / steps
	file, note := s.localSettings(), ""
	switch {
	case fraction > 1:
		return variable("that is more than the whole context, so turn skills off instead")
	case s.Settings.BudgetFraction != 0 || s.managesFraction():
		return variable("the host or managed settings fix " + fractionSetting)
	case s.trusts(s.roots.Top):
	case s.trusts(s.Work):
		file = s.settingsIn(s.Work.Child(s.folders[0]))
	case s.Personal.IsZero():
		return variable("no settings file of yours is trusted")
	default:
		file = s.settingsIn(s.Personal)
		if !s.Work.IsZero() {
			note = " (the project is not trusted, so its own settings cannot change the budget)"
		}
	}
	breaksFile := func(d skills.Diagnostic) bool { return d.Severity == skills.SeverityError && d.Path == file }
	if slices.ContainsFunc(catalog.Diagnostics(), breaksFile) {
		note += ", and mend the error in that file"
	}
	message := fmt.Sprintf("set %q: %s in %s%s", fractionSetting, strconv.FormatFloat(fraction, 'f', -1, 64), file, note)
	return &Fit{Setting: fractionSetting, Value: fraction, Path: file, Message: message}
}

// managesFraction reports whether managed settings replace a fraction of the host's that nobody would write.
func (s site) managesFraction() bool {
	const probe = math.SmallestNonzeroFloat64
	return s.found.Policy.WithHost(settings.Host{BudgetFraction: probe}).BudgetFraction() != probe
}
