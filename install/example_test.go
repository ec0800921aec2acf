package install_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect"
	"github.com/skills/skills/install"
)

func ExampleInstaller() {
	ctx := context.Background()
	project, err := os.MkdirTemp("", "project")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(project)

	installer := install.ForProject(&skills.Loader{Dir: project})
	installer.Confirm = func(_ context.Context, plan *install.Plan) error {
		if plan.Audit.High() {
			return errors.New("the audit has a high finding")
		}
		return nil // or show the plan to the user, and ask
	}
	plan, err := installer.Add(ctx, "testdata/v1/vendor", "changelog")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(plan.Changes[0].Action, plan.Changes[0].Name)

	differences, err := installer.Check(ctx)
	fmt.Println(differences, err)
	// Output:
	// add changelog
	// [] <nil>
}

func ExampleFetcher_Open() {
	ctx := context.Background()
	source, err := install.Fetcher{}.Open(ctx, "testdata/v1/vendor")
	if err != nil {
		log.Fatal(err)
	}
	defer source.Close()
	audit, err := inspect.Audit(ctx, source.FS, source.Name)
	fmt.Println(len(audit.Skills), audit.High(), err)
	// Output: 2 false <nil>
}

func ExampleLoadFrom() {
	ctx := context.Background()
	var loader skills.Loader
	if _, err := install.LoadFrom(ctx, &loader, "testdata/v1/vendor", false); err != nil {
		log.Fatal(err)
	}
	catalog, err := loader.Load(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for _, skill := range catalog.Skills() {
		fmt.Println(skill.Name(), skill.Trusted())
	}
	// Output:
	// changelog false
	// kit:release false
}
