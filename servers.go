package skills

import (
	"context"
	"log/slog"
	"strings"
	"unicode"

	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/text"
)

// A Server is an MCP server that a plugin declares, with its variables filled in. The library starts none.
// Its values may be secrets, so it prints and logs as its name alone.
type Server struct {
	Name   string `json:"name"` // plugin:<plugin>:<server>
	Plugin string `json:"plugin"`
	Path   string `json:"path"` // the file that declares it
	// ToolPrefix goes before the name of each of its tools, which gives the name that rules, hooks and agents use.
	ToolPrefix string `json:"toolPrefix"`
	// Type is "stdio" for a server with a Command. One with a URL has "http", "sse" or whatever else it declares.
	Type string `json:"type"`

	Command string   `json:"command"`
	Args    []string `json:"args"`
	// Env is to be added to the command's environment. The folder in CLAUDE_PLUGIN_DATA may not exist yet.
	Env map[string]string `json:"env"`

	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
	// Extra holds the other keys, such as "oauth", as they are written.
	Extra map[string]any `json:"extra,omitempty"`
}

// String returns the server's name.
func (s Server) String() string { return s.Name }

// GoString returns the server's name.
func (s Server) GoString() string { return s.Name }

// LogValue returns the server's name.
func (s Server) LogValue() slog.Value { return slog.StringValue(s.Name) }

// Servers reads the MCP servers that the enabled, trusted plugins declare, sorted by plugin and name.
// ${VAR} takes its value from the env of the settings, or else from this process's environment.
// A bad entry is left out with a diagnostic. It fails only if ctx is done.
func (c *Catalog) Servers(ctx context.Context) ([]Server, []Diagnostic, error) {
	servers, problems, err := c.orEmpty().found.Servers(ctx)
	if err != nil {
		return nil, nil, err
	}
	return convert(servers, publicServer), publicDiagnostics(problems), nil
}

func publicServer(s discover.Server) Server {
	name := text.OneLine("plugin:" + s.Plugin + ":" + s.Name)
	return Server{
		Name:       name,
		Plugin:     s.Plugin,
		Path:       s.Path,
		ToolPrefix: "mcp__" + strings.Map(inToolName, name) + "__",
		Type:       s.Type,
		Command:    s.Command,
		Args:       s.Args,
		Env:        s.Env,
		URL:        s.URL,
		Headers:    s.Headers,
		Extra:      s.Extra,
	}
}

// inToolName replaces a character that providers refuse in the name of a tool.
func inToolName(r rune) rune {
	if r == '-' || r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		return r
	}
	return '_'
}
