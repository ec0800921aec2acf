package skills_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/skills/skills"
)

func Example_plugin() {
	ctx := context.Background()
	kit := fstest.MapFS{
		"agents/reviewer.md": {Data: []byte("---\ndescription: Reviews a change\ntools: Read, Grep\n---\nBe exact.")},
		".mcp.json":          {Data: []byte(`{"db": {"command": "${CLAUDE_PLUGIN_ROOT}/db"}}`)},
	}
	loader := skills.Loader{Sources: []skills.Source{{Name: "kit", FS: kit, Path: "/opt/kit", Plugin: true, Trusted: true}}}
	catalog, err := loader.Load(ctx)
	if err != nil {
		log.Fatal(err)
	}
	session := skills.NewSession(catalog, nil)
	agents, err := session.Agents(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(agents[0].Name+":", agents[0].Description)

	inv, err := session.InvokeAgent(ctx, "kit:reviewer", "Review main.go")
	if err != nil {
		log.Fatal(err)
	}
	child := session.Fork(inv)
	fmt.Println(inv.Fork.Definition.Prompt, child.Turn().OnlyTools)

	servers, _, err := catalog.Servers(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(servers[0].Command, servers[0].ToolPrefix)
	// Output:
	// kit:reviewer: Reviews a change
	// Be exact. [Read Grep]
	// /opt/kit/db mcp__plugin_kit_db__
}
