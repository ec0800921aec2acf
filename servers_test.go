package skills_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/skills/skills"
)

func serversOf(t *testing.T, c *skills.Catalog) ([]skills.Server, []skills.Diagnostic) {
	t.Helper()
	servers, diagnostics, err := c.Servers(t.Context())
	check(t, err)
	return servers, diagnostics
}

func TestAServersVariables(t *testing.T) {
	t.Setenv("X_FROM", "process")
	t.Setenv("X_NESTED", "${X_FROM}")
	m := withKit(t, files{
		"kit/.claude-plugin/plugin.json": `{"name": "my.kit", "userConfig": {"token": {"sensitive": true}, "label": {}}}`,
		"kit/.mcp.json": "\uFEFF" + `{"mcpServers": {"web api": {"url": "https://a.invalid/${X_FROM}/${X_NESTED}", "oauth": {"port": 1},
			"headers": {"Key": "${user_config.token}[${user_config.label}]", "Dir": "${X_UNSET:-${CLAUDE_PLUGIN_ROOT}/d}"}}}}`,
		"home/.claude/settings.json": `{"env": {"X_FROM": "settings"}, "pluginConfigs": {"my.kit@inline": {"options": {"token": "made-up"}}}}`,
	})
	servers, diagnostics := serversOf(t, m.load())
	equal(t, diagnostics, nil)
	server := servers[0]
	equal(t, []string{server.Name, server.ToolPrefix, server.Type}, []string{"plugin:my.kit:web api", "mcp__plugin_my_kit_web_api__", "http"})
	equal(t, server.URL, "https://a.invalid/settings/${X_FROM}")
	equal(t, server.Headers, map[string]string{"Key": "made-up[]", "Dir": m.path("kit") + "/d"})
	equal(t, server.Extra, map[string]any{"oauth": map[string]any{"port": 1.0}})

	var printed strings.Builder
	fmt.Fprintf(&printed, "%v %+v %#v", servers, &server, server)
	slog.New(slog.NewJSONHandler(&printed, nil)).Info("", "server", server)
	equal(t, strings.Contains(printed.String(), "made-up"), false)
}

func TestABadServerIsLostAlone(t *testing.T) {
	m := withKit(t, files{
		"kit/.claude-plugin/plugin.json": `{"userConfig": {"big": {"default": "` + strings.Repeat("x", 4096) + `"}},
			"mcpServers": ["./more.json", "./broken.json", "../out.json", 5, {"inline": {"command": "c"}}]}`,
		"kit/more.json": `{"good": {"command": "c"}, "none": {}, "text": "made-up", "web": {"type": "sse"},
			"args": {"command": "c", "args": "made-up"}, "huge": {"command": "` + strings.Repeat("${user_config.big}", 5000) + `"}}`,
		"kit/broken.json": `{"a": made-up}`,
		"out.json":        `{"out": {"command": "c"}}`,
	})
	servers, diagnostics := serversOf(t, m.load())
	equal(t, fmt.Sprint(servers), "[plugin:kit:good plugin:kit:inline]")
	equal(t, len(diagnostics), 7)
	equal(t, strings.Contains(fmt.Sprint(diagnostics), "made-up"), false)
	contains(t, fmt.Sprint(m.load().Diagnostics()), "an item of mcpServers is ignored")
}

func TestAnUntrustedPluginHasNoServers(t *testing.T) {
	fsys := mapFS(files{".mcp.json": `{"db": {"command": "db"}}`})
	for trusted, want := range map[bool]int{true: 1, false: 0} {
		servers, _ := serversOf(t, loadSources(t, skills.Source{Name: "kit", FS: fsys, Plugin: true, Trusted: trusted}))
		equal(t, len(servers), want)
	}
}
