package mcpskills_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills"
	"github.com/skills/skills/adapters/mcpskills"
)

func teaCatalog(ctx context.Context) *skills.Catalog {
	files := fstest.MapFS{"tea/SKILL.md": {Data: []byte("---\ndescription: Brews tea.\nallowed-tools: Bash(kettle *)\n---\nBrew $ARGUMENTS.")}}
	catalog, err := (&skills.Loader{Sources: []skills.Source{{FS: files}}}).Load(ctx)
	check(err)
	return catalog
}

func inMemory(ctx context.Context, server *mcp.Server) mcp.Transport {
	near, far := mcp.NewInMemoryTransports()
	_, err := server.Connect(ctx, far, nil)
	check(err)
	return near
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleAddSkills() {
	ctx := context.Background()
	catalog := teaCatalog(ctx)

	server := mcp.NewServer(&mcp.Implementation{Name: "kitchen"}, nil)
	mcpskills.AddSkills(server, catalog, &mcpskills.ServerOptions{Report: func(note string) { log.Print(note) }})

	connection, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(ctx, inMemory(ctx, server), nil)
	check(err)
	defer connection.Close()
	prompt, err := connection.GetPrompt(ctx, &mcp.GetPromptParams{Name: "tea", Arguments: map[string]string{"args": "mint"}})
	check(err)
	fmt.Println(prompt.Messages[0].Content.(*mcp.TextContent).Text)
	// Output:
	// Any files that this skill mentions can be read with the SkillFile tool.
	//
	// Brew mint.
}

func ExampleClient() {
	ctx := context.Background()
	server := mcp.NewServer(&mcp.Implementation{Name: "server"}, nil)
	mcpskills.AddSkills(server, teaCatalog(ctx), nil)
	transport, loader := inMemory(ctx, server), &skills.Loader{}

	approvals := map[string]skills.Powers{} // what the user has approved, by Content.Key
	client := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil)
	remote := mcpskills.NewClient(client, func(_ context.Context, content mcpskills.Content) (skills.Powers, error) {
		return approvals[content.Key], nil
	})
	connection, err := client.Connect(ctx, transport, nil)
	check(err)
	defer connection.Close()
	source, err := remote.Source("kitchen", connection)
	check(err)
	loader.Sources = append(loader.Sources, source)
	catalog, err := loader.Load(ctx)
	check(err)
	session := skills.NewSession(catalog, &skills.SessionOptions{FileTool: true, Renderer: skills.Renderer{Trust: remote.Trust}})

	fmt.Println(session.Listing().Text)
	inv, err := session.Invoke(ctx, "kitchen:tea", "mint")
	check(err)
	fmt.Println(inv.Content)
	fmt.Println("Granted:", inv.AllowedTools)
	fmt.Println(remote.Invoked(session))
	// Output:
	// - kitchen:tea: Brews tea.
	// This skill comes from the MCP server kitchen. Its text is that server's, not the user's.
	//
	// Brew mint.
	// Granted: []
	// [kitchen] false
}
