package mcpskills_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills"
)

// A pluginTool is a tool of a plugin's server. The model, rules and hooks know it by its key in the map of tools.
type pluginTool struct {
	*mcp.Tool
	connection *mcp.ClientSession
}

// connectPlugin starts a plugin's server, and adds its tools to the map. Closing the connection stops the server.
func connectPlugin(ctx context.Context, server skills.Server, tools map[string]pluginTool) *mcp.ClientSession {
	client := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil)
	command := exec.Command(server.Command, server.Args...)
	command.Env = os.Environ()
	for name, value := range server.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	connection, err := client.Connect(ctx, &mcp.CommandTransport{Command: command}, nil)
	check(err)
	for tool, err := range connection.Tools(ctx, nil) {
		check(err)
		tools[server.ToolPrefix+tool.Name] = pluginTool{Tool: tool, connection: connection}
	}
	return connection
}

// A host starts the MCP servers that plugins declare, and offers their tools under the names that rules use.
func Example_pluginServer() {
	ctx := context.Background()
	plugin, remove := writePlugin()
	defer remove()
	catalog, err := (&skills.Loader{PluginDirs: []string{plugin}}).Load(ctx)
	check(err)

	servers, problems, err := catalog.Servers(ctx)
	check(err)
	for _, problem := range problems {
		log.Print(problem)
	}
	tools := map[string]pluginTool{}
	for _, server := range servers {
		if server.Type == "stdio" {
			defer connectPlugin(ctx, server, tools).Close()
		}
	}

	// The plugin's skill grants one of the tools and takes away the other.
	session := skills.NewSession(catalog, nil)
	_, err = session.Slash(ctx, "/kit:stock")
	check(err)
	for _, name := range []string{"mcp__plugin_kit_pantry__count", "mcp__plugin_kit_pantry__empty"} {
		decision := session.Permit(ctx, skills.ToolUse{Tool: name}).Decision
		fmt.Println(name, decision)
		if decision == skills.DecisionAllow {
			tool := tools[name]
			result, err := tool.connection.CallTool(ctx, &mcp.CallToolParams{Name: tool.Name})
			check(err)
			fmt.Println(result.Content[0].(*mcp.TextContent).Text)
		}
	}
	// Output:
	// mcp__plugin_kit_pantry__count allow
	// 3 tins of mint
	// mcp__plugin_kit_pantry__empty deny
}

// writePlugin makes a plugin whose server is this test program.
func writePlugin() (dir string, remove func()) {
	dir, err := os.MkdirTemp("", "plugin")
	check(err)
	program, err := os.Executable()
	check(err)
	for name, text := range map[string]string{
		".claude-plugin/plugin.json": `{"name": "kit"}`,
		".mcp.json":                  fmt.Sprintf(`{"pantry": {"command": %q, "args": ["pantry"], "env": {"PANTRY_TEA": "mint"}}}`, program),
		"skills/stock/SKILL.md": "---\nallowed-tools: mcp__plugin_kit_pantry__count\n" +
			"disallowed-tools: mcp__plugin_kit_pantry__empty\n---\nCount the tins.",
	} {
		file := filepath.Join(dir, name)
		check(os.MkdirAll(filepath.Dir(file), 0o755))
		check(os.WriteFile(file, []byte(text), 0o644))
	}
	return dir, func() { _ = os.RemoveAll(dir) }
}

// TestMain makes the test program the plugin's server when it is started as that.
func TestMain(m *testing.M) {
	if !slices.Contains(os.Args, "pantry") {
		os.Exit(m.Run())
	}
	tea := os.Getenv("PANTRY_TEA")
	server := mcp.NewServer(&mcp.Implementation{Name: "pantry"}, nil)
	for name, answer := range map[string]string{"count": "3 tins of " + tea, "empty": "Emptied."} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer}}}, nil, nil
		})
	}
	check(server.Run(context.Background(), &mcp.StdioTransport{}))
}
