// Command quickstart lists the sample skills beside it and renders one. It reads no other folder.
package main

import (
	"context"
	"embed"
	"fmt"
	"log"

	"github.com/skills/skills"
)

//go:embed skills
var samples embed.FS

func main() {
	if err := show(context.Background(), skills.LocalShell{}); err != nil {
		log.Fatal(err)
	}
}

func show(ctx context.Context, runner skills.Runner) error {
	loader := skills.Loader{Sources: []skills.Source{{FS: samples, Folder: "skills", Trusted: true}}}
	catalog, err := loader.Load(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("What the model sees at each turn:\n\n%s\n\n", skills.Lister{}.List(catalog).Text)

	skill, err := catalog.Lookup("review-pr")
	if err != nil {
		return err
	}
	inv, err := skills.Renderer{Runner: runner}.Render(ctx, skill, skills.Request{Args: "456 thorough", Caller: skills.CallerUser})
	if err != nil {
		return err
	}
	fmt.Printf("What it gets for /review-pr 456 thorough:\n\n%s\nGranted for this turn: %v\n", inv.Message, inv.AllowedTools)
	return nil
}
