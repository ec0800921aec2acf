package hosted_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path"
	"path/filepath"

	"github.com/skills/skills/hosted"
)

func ExampleNewBundle() {
	b, err := hosted.NewBundle([]hosted.File{
		{Path: "report/SKILL.md", Data: []byte("---\ndescription: Writes the weekly report.\n---\nRun scripts/sum.sh.\n")},
		{Path: "report/scripts/sum.sh", Data: []byte("#!/bin/sh\n"), Executable: true},
	})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(b.Name()+":", b.Description())

	_, err = hosted.NewBundle(append(b.Files(), hosted.File{Path: "../notes.md"}))
	fmt.Println(errors.Is(err, hosted.ErrInvalid), err)
	// Output:
	// report: Writes the weekly report.
	// true "../notes.md": the path leaves the skill's folder through ".."
}

func ExampleWorkspace() {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "workspace"))
	defer os.RemoveAll(dir)

	workspace := must(hosted.OpenWorkspace(ctx, dir))
	skill := must(workspace.Create(ctx, report("Writes the weekly report."), nil))
	must(workspace.AddVersion(ctx, skill.ID, report("Writes the weekly report, with charts.")))

	for opts := (&hosted.ListOptions{Limit: 1}); ; {
		page := must(workspace.Versions(ctx, skill.ID, opts))
		for _, version := range page.Items {
			fmt.Println(version.Description)
		}
		if opts.Page = page.Next; opts.Page == "" {
			break
		}
	}
	// Output:
	// Writes the weekly report, with charts.
	// Writes the weekly report.
}

func ExampleWorkspace_CopyFrom() {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "workspaces"))
	defer os.RemoveAll(dir)
	source := must(hosted.OpenWorkspace(ctx, filepath.Join(dir, "old")))
	skill := must(source.Create(ctx, report("Writes the weekly report."), nil))

	// Any workspace will do, such as one in PostgreSQL.
	target := must(hosted.OpenWorkspace(ctx, filepath.Join(dir, "new")))
	fmt.Println("copied:", must(target.CopyFrom(ctx, source)))
	fmt.Println("copied again:", must(target.CopyFrom(ctx, source)))
	fmt.Println(must(target.Skill(ctx, skill.ID)).Title)
	// Output:
	// copied: 1
	// copied again: 0
	// report
}

func ExampleParseDefinition() {
	def := must(hosted.ParseDefinition([]byte(`
agents:
  - name: analyst
    skills:
      - {type: anthropic, skill_id: xlsx}
resources:
  - type: github_repository
    url: https://github.com/example/app
    checkout: {type: branch, name: main}
    authorization_token: secret
`)))
	repo := def.Repositories[0]
	fmt.Println(def.Agents[0].Skills[0].SkillID, repo.Branch, repo.Token)
	// Output: xlsx main [redacted]
}

func ExampleMounter() {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "host"))
	defer os.RemoveAll(dir)
	workspace := must(hosted.OpenWorkspace(ctx, filepath.Join(dir, "workspace")))
	uploaded := must(workspace.Create(ctx, report("Writes the weekly report."), nil))

	mounter := hosted.Mounter{Root: filepath.Join(dir, "session"), Workspace: workspace}
	mount := must(mounter.Mount(ctx, &hosted.Definition{Agents: []hosted.Agent{{
		Name:   "analyst",
		Skills: []hosted.Attachment{{Type: hosted.Custom, SkillID: uploaded.ID}},
	}}}))

	// The catalog is an ordinary one, for a Lister, a Renderer or a Session.
	skill := must(mount.Agents[0].Catalog.Lookup("report"))
	fmt.Println(skill.Description())
	fmt.Println(skill.Path() == path.Join("/skills", uploaded.LatestVersionID, "report/SKILL.md"))
	// Output:
	// Writes the weekly report.
	// true
}

func report(description string) *hosted.Bundle {
	text := "---\nname: report\ndescription: " + description + "\n---\nSum up the week.\n"
	return must(hosted.NewBundle([]hosted.File{{Path: "SKILL.md", Data: []byte(text)}}))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}
