// Command consumer stores a skill in the database at the URL in its first argument, mounts it in the folder in its
// second, and renders it. The script .ci/consumer builds it outside this repository, against a release.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/skills/skills"
	"github.com/skills/skills/adapters/pgstore"
	"github.com/skills/skills/hosted"
)

const greet = "---\nname: greet\ndescription: Greets someone.\n---\nHello, $0."

func main() {
	ctx := context.Background()
	pool := must(pgxpool.New(ctx, os.Args[1]))
	defer pool.Close()
	workspace := hosted.NewWorkspace(must(pgstore.Open(ctx, pool, "consumer")))
	bundle := must(hosted.NewBundle([]hosted.File{{Path: "SKILL.md", Data: []byte(greet)}}))
	uploaded := must(workspace.Create(ctx, bundle, nil))

	agent := hosted.Agent{Name: "greeter", Skills: []hosted.Attachment{{Type: hosted.Custom, SkillID: uploaded.ID}}}
	mounter := hosted.Mounter{Root: os.Args[2], Workspace: workspace}
	mount := must(mounter.Mount(ctx, &hosted.Definition{Agents: []hosted.Agent{agent}}))
	fmt.Println(must(skills.NewSession(mount.Agents[0].Catalog, nil).Invoke(ctx, "greet", "world")).Content)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}
