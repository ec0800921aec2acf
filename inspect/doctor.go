package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/text"
)

// A Report is the state of a catalog and of its listing. Costs are in characters.
type Report struct {
	Budget      int                 `json:"budget"`      // or skills.NoBudget
	Cost        int                 `json:"cost"`        // of the listing as the model gets it
	FullCost    int                 `json:"fullCost"`    // with no description dropped
	Dropped     []string            `json:"dropped"`     // the skills whose descriptions did not fit
	Diagnostics []skills.Diagnostic `json:"diagnostics"` // the worst first
}

// Doctor reports on a catalog as lister would list it.
func Doctor(catalog *skills.Catalog, lister skills.Lister) *Report {
	listing := lister.List(catalog)
	r := &Report{Budget: listing.Budget, Cost: listing.Cost, FullCost: listing.FullCost, Dropped: listing.Dropped(), Diagnostics: catalog.Diagnostics()}
	slices.SortStableFunc(r.Diagnostics, bySeverity)
	return r
}

// String returns the report for a terminal or a model.
func (r *Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "The listing costs %d of %d characters.\n", r.Cost, r.Budget)
	if len(r.Dropped) > 0 {
		fmt.Fprintf(&b, "Listed without a description: %s\n", text.OneLine(strings.Join(r.Dropped, ", ")))
	}
	for _, d := range r.Diagnostics {
		fmt.Fprintln(&b, d)
	}
	return b.String()
}
