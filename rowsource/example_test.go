package rowsource_test

import (
	"context"
	"fmt"

	"github.com/skills/skills"
	"github.com/skills/skills/rowsource"
)

func ExampleTable() {
	table := rowsource.Table{
		List: func(context.Context) ([]rowsource.Row, error) {
			// SELECT name, revision FROM skills
			return []rowsource.Row{{Name: "invoice", Revision: "7"}}, nil
		},
		Read: func(_ context.Context, row rowsource.Row, file string) ([]byte, error) {
			// SELECT content FROM files WHERE skill = $1 AND path = $2
			fmt.Println("fetching", row.Name, file)
			return []byte("---\ndescription: Writes an invoice.\n---\nAsk for the amount."), nil
		},
	}
	ctx := context.Background()
	catalog, err := (&skills.Loader{Sources: []skills.Source{table.Source("acme")}}).Load(ctx)
	if err != nil {
		panic(err)
	}
	if catalog, err = catalog.Refresh(ctx); err != nil { // no revision has changed, so this fetches nothing
		panic(err)
	}
	fmt.Println(skills.Lister{}.List(catalog).Text)
	// Output:
	// fetching invoice SKILL.md
	// - invoice: Writes an invoice.
}
