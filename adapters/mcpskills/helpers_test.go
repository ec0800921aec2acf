package mcpskills_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills"
	"github.com/skills/skills/adapters/mcpskills"
)

type files = map[string]string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func isInvalidParams(t testing.TB, err error) {
	t.Helper()
	if refusal := new(jsonrpc.Error); !errors.As(err, &refusal) || refusal.Code != jsonrpc.CodeInvalidParams {
		t.Errorf("got %v, want invalid params", err)
	}
}

func write(t testing.TB, dir string, all files) string {
	t.Helper()
	for name, content := range all {
		name = filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(content), 0o644))
	}
	return dir
}

// skillText takes more frontmatter as whole lines.
func skillText(name, more, body string) string {
	return "---\nname: " + name + "\ndescription: About " + name + ".\n" + more + "---\n" + body + "\n"
}

func newServer() *mcp.Server { return mcp.NewServer(&mcp.Implementation{Name: "server"}, nil) }
func newClient() *mcp.Client { return mcp.NewClient(&mcp.Implementation{Name: "client"}, nil) }

func connect(t testing.TB, client *mcp.Client, server *mcp.Server) *mcp.ClientSession {
	t.Helper()
	near, far := mcp.NewInMemoryTransports()
	_, err := server.Connect(t.Context(), far, nil)
	must(t, err)
	session, err := client.Connect(t.Context(), near, nil)
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// A served is a folder of trusted skills behind a server, with one client.
type served struct {
	t       testing.TB
	dir     string
	server  *mcp.Server
	session *mcp.ClientSession

	mu    sync.Mutex
	notes []string
}

func serve(t testing.TB, all files, loader skills.Loader, options skills.SessionOptions) *served {
	t.Helper()
	s := &served{t: t, dir: write(t, t.TempDir(), all), server: newServer()}
	loader.Sources = append(loader.Sources, skills.Source{Dir: s.dir, Trusted: true})
	catalog, err := loader.Load(t.Context())
	must(t, err)
	mcpskills.AddSkills(s.server, catalog, &mcpskills.ServerOptions{Session: options, Report: func(note string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.notes = append(s.notes, note)
	}})
	client := newClient()
	must(t, mcp.AddSendingCustomMethod[*params, *answer](client, "skills/list"))
	must(t, mcp.AddSendingCustomMethod[*params, *answer](client, "skills/get"))
	s.session = connect(t, client, s.server)
	return s
}

func (s *served) reported() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.notes, "\n")
}

// The extension's messages, written apart from the package's own.
type (
	params struct {
		mcp.ParamsBase
		URI    string `json:"uri,omitempty"`
		Cursor string `json:"cursor,omitempty"`
	}
	answer struct {
		mcp.ResultBase
		Skills     []entry `json:"skills"`
		Skill      entry   `json:"skill"`
		NextCursor string  `json:"nextCursor,omitempty"`
	}
	entry struct {
		URI         string         `json:"uri"`
		Frontmatter map[string]any `json:"frontmatter"`
		Resources   any            `json:"resources"`
	}
)

func (s *served) ask(method string, p params) (*answer, error) {
	return mcp.CallCustomMethod[*params, *answer](s.t.Context(), s.session, method, &p)
}

// listed returns the URI of each file in the first page of the list.
func (s *served) listed() (uris []string) {
	s.t.Helper()
	page, err := s.ask("skills/list", params{})
	must(s.t, err)
	for _, e := range page.Skills {
		for _, file := range e.Resources.([]any) {
			uris = append(uris, file.(map[string]any)["uri"].(string))
		}
	}
	return uris
}

func (s *served) read(uri string) (string, error) {
	result, err := s.session.ReadResource(s.t.Context(), &mcp.ReadResourceParams{URI: uri})
	if err != nil {
		return "", err
	}
	return result.Contents[0].Text + string(result.Contents[0].Blob), nil
}

func (s *served) call(tool string, input map[string]string) (text string, failed bool) {
	s.t.Helper()
	result, err := s.session.CallTool(s.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: input})
	must(s.t, err)
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

func (s *served) prompt(name string, args map[string]string) (string, error) {
	result, err := s.session.GetPrompt(s.t.Context(), &mcp.GetPromptParams{Name: name, Arguments: args})
	if err != nil {
		return "", err
	}
	return result.Messages[0].Content.(*mcp.TextContent).Text, nil
}

func (s *served) prompts() (names []string) {
	s.t.Helper()
	for prompt, err := range s.session.Prompts(s.t.Context(), nil) {
		must(s.t, err)
		names = append(names, prompt.Name)
	}
	return names
}

// tools returns all that the model is told of them.
func (s *served) tools() (descriptions string) {
	s.t.Helper()
	for tool, err := range s.session.Tools(s.t.Context(), nil) {
		must(s.t, err)
		descriptions += tool.Name + ": " + tool.Description + "\n"
	}
	return descriptions
}

func runner(output string, err error) skills.Renderer {
	return skills.Renderer{Runner: skills.RunnerFunc(func(context.Context, skills.Command) (skills.CommandResult, error) {
		return skills.CommandResult{Output: output}, err
	})}
}
