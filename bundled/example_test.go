package bundled_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skills/skills"
	"github.com/skills/skills/bundled"
)

func ExampleSource() {
	var loader skills.Loader // or one from skills.NewLoader
	loader.Sources = append(loader.Sources, bundled.Source())
	catalog, err := loader.Load(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range skills.NewSession(catalog, nil).Menu() {
		if entry.UserOnly {
			fmt.Println(entry.Name, "(user only)")
		} else {
			fmt.Println(entry.Name)
		}
	}
	// Output:
	// batch
	// claude-api
	// code-review
	// debug
	// doctor (user only)
	// fewer-permission-prompts
	// loop
	// run
	// run-skill-generator
	// verify (user only)
}
