package mcpskills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/search"
)

// ServerOptions configure [AddSkills]. With the zero value, no command runs.
type ServerOptions struct {
	// Session configures the tools and the prompts. Each request gets a session of its own, and
	// FileTool is always on. Without Search, the search tool is added once the listing is too long for
	// a client to show whole. Name the server's own prompts in HostCommands, so that no skill replaces one.
	Session skills.SessionOptions
	// Report, if set, hears of each skill or file that is left out, altered or not enforced, and of the
	// errors whose text is kept from clients. A note is one line. Parallel requests may call it at once.
	Report func(note string)
}

// AddSkills makes a server offer a catalog: through the skills extension, through the Skill and
// SkillFile tools, and as one prompt for each skill that the user may invoke. The catalog is
// refreshed as requests come. Call it once, before any client connects. opts may be nil.
func AddSkills(to *mcp.Server, catalog *skills.Catalog, opts *ServerOptions) {
	s := &server{mcp: to, options: *cmp.Or(opts, &ServerOptions{}), refreshing: make(chan struct{}, 1)}
	s.options.Session.FileTool = true
	s.offersSearch = s.options.Session.Search != nil
	if !s.offersSearch {
		s.options.Session.Search = new(search.Index).Search
	}
	s.publish(context.Background(), catalog)
	// These fail only for the name of a standard method.
	_ = mcp.AddReceivingCustomMethod(to, methodList, s.listSkills)
	_ = mcp.AddReceivingCustomMethod(to, methodGet, s.getSkill)
	files := &mcp.ResourceTemplate{Name: "skill-file", URITemplate: scheme + "{+path}", Description: "A file of a skill."}
	to.AddResourceTemplate(files, s.readResource)
	to.AddReceivingMiddleware(s.intercept)
}

// A server holds nothing that a client has said or done.
type server struct {
	mcp     *mcp.Server
	options ServerOptions
	noted   sync.Map // the notes that have been reported

	refreshing   chan struct{} // held through a refresh, and guards the rest
	offer        *offer
	prompts      []string
	offersSearch bool // the host asked for the search tool, or a listing has needed it
}

func (s *server) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if slices.Contains([]string{"tools/list", "prompts/list", "prompts/get"}, method) {
			_, _ = s.refresh(ctx) // a failure is reported, and must not cost the host its own tools
		}
		result, err := next(ctx, method, request)
		// The SDK takes extensions only in the options of a server that is yet to be made.
		switch result := result.(type) {
		case *mcp.InitializeResult:
			if result != nil {
				result.Capabilities.AddExtension(extensionID, nil)
			}
		case *mcp.DiscoverResult:
			if result != nil {
				result.Capabilities.AddExtension(extensionID, nil)
			}
		}
		if err == nil && (method == "tools/list" || method == "prompts/list") {
			if err := checkSize(method, result); err != nil {
				return nil, s.forClient(err)
			}
		}
		return result, err
	}
}

// refresh returns what is offered now, or an error for the client.
func (s *server) refresh(ctx context.Context) (*offer, error) {
	select {
	case s.refreshing <- struct{}{}:
		defer func() { <-s.refreshing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	catalog, err := s.offer.catalog.Refresh(ctx)
	if err != nil {
		return nil, s.forClient(err)
	}
	if catalog != s.offer.catalog {
		s.publish(ctx, catalog)
	}
	return s.offer, nil
}

// publish registers a catalog's tools and prompts, of which the SDK notifies the clients.
func (s *server) publish(ctx context.Context, catalog *skills.Catalog) {
	s.offer = newOffer(catalog, s.note)
	s.noteUnserved(ctx, catalog)
	session := s.newSession(s.offer)
	for _, tool := range session.Tools() { // the Skill tool comes first
		if tool.Name == skills.ToolSkill {
			var complete bool
			tool.Description, complete = describeSkillTool(tool.Description, session)
			s.offersSearch = s.offersSearch || !complete
		}
		if tool.Name != skills.ToolSkillSearch || s.offersSearch {
			s.mcp.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema}, s.callTool)
		}
	}
	stale := s.prompts
	s.prompts = nil
	for _, item := range session.Menu() {
		s.mcp.AddPrompt(promptFor(item), s.getPrompt)
		s.prompts = append(s.prompts, item.Name)
	}
	s.mcp.RemovePrompts(slices.DeleteFunc(stale, func(name string) bool {
		_, kept := slices.BinarySearch(s.prompts, name) // the menu is sorted
		return kept
	})...)
}

// noteUnserved reports what a catalog holds beside its skills: a harness would run it, and a server cannot.
func (s *server) noteUnserved(ctx context.Context, catalog *skills.Catalog) {
	if s.options.Report == nil {
		return // agents and servers are read only when they are asked for
	}
	for _, hook := range catalog.Hooks() {
		s.reportOnce(fmt.Sprintf("%s: its hooks are not run for the client's own tools or events", hook.Source))
	}
	ctx = context.WithoutCancel(ctx) // the catalog is published once, however the request ends
	agents, _, err := catalog.Agents(ctx)
	if err != nil {
		s.reportOnce(err.Error())
	}
	for _, agent := range agents {
		s.reportOnce(agent.Name + ": the agent is not offered to clients, except through a skill that forks to it")
	}
	servers, _, err := catalog.Servers(ctx)
	if err != nil {
		s.reportOnce(err.Error())
	}
	for _, server := range servers {
		s.reportOnce(server.Name + ": the MCP server is not started, so skills that call its tools need it in the client")
	}
}

// newSession serves one request. So no answer is a repeat, and what one client invoked opens nothing to another.
func (s *server) newSession(o *offer) *skills.Session {
	return skills.NewSession(o.catalog, &s.options.Session)
}

// note reports a fact about a skill, unless it has before.
func (s *server) note(skill *skills.Skill, format string, args ...any) {
	s.reportOnce(skill.Name() + ": " + fmt.Sprintf(format, args...))
}

func (s *server) reportOnce(note string) {
	if _, before := s.noted.LoadOrStore(note, true); !before {
		s.report(note)
	}
}

func (s *server) report(note string) {
	if s.options.Report != nil {
		s.options.Report(text.OneLine(note))
	}
}

// forClient reports an error in full, and returns it without what a runner or a file system said.
func (s *server) forClient(err error) error {
	s.report(err.Error())
	known := &skills.Error{Message: "the server could not answer"}
	errors.As(err, &known)
	if slices.Contains([]skills.ErrorCode{skills.ErrUnknown, skills.ErrHidden, skills.ErrRequest, skills.ErrUnsafe}, known.Code) {
		return invalidParams("%s", known.Message)
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: known.Message}
}

func invalidParams(format string, args ...any) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf(format, args...)}
}
