// Package einoskills gives skills to an agent of eino's ADK. [New] returns one middleware that lists
// the skills, answers their tools and slash commands, applies their permissions and hooks to every
// tool, and runs their forks and agents. It is package [loop] in eino's terms.
//
// # Conversations
//
// The middleware keeps nothing between runs, so one agent can serve many conversations. The state
// of each travels with its messages, under [StateKey], and in eino's checkpoints. Append the message
// of each event to the history, as eino's hosts usually do. To try a failed run again, pass the
// history as it was before that run.
package einoskills

import (
	"cmp"
	"context"
	"encoding/gob"
	"maps"
	"sync/atomic"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

// Keys in the Extra of a message.
const (
	// StateKey holds, as a string, the conversation's state: which skills are loaded and which hooks
	// apply. A host that stores messages must keep the latest one, and must not let a client change it.
	StateKey = "einoskills_state"
	// AddedKey marks a message in the user's role that the middleware added, such as the text of a
	// skill. It belongs in the history, and a user interface need not show it.
	AddedKey = "einoskills_added"
)

// Options configure the middleware. With the zero value no skill runs a command or a hook.
type Options struct {
	// Session configures each conversation's session. Its HostTools add to the names of eino's own
	// tools: read_file, write_file, edit_file, ls, glob, grep, execute, task and write_todos.
	Session skills.SessionOptions
	// Tenant, if set, chooses the catalog and the owner of each run, in place of the catalog given to
	// [New]. The host refreshes these catalogs. A run fails if its history has another owner's state.
	Tenant func(ctx context.Context) (catalog *skills.Catalog, owner string, err error)

	// Ask names the agent's tools that need the user's approval unless a skill or a hook grants the
	// call. Any other tool runs unless a rule or a hook restricts it.
	Ask []string
	// Approve asks the user. Without it, the run is interrupted with the Question as its info; resume
	// it with the data true or false.
	Approve func(ctx context.Context, question Question) (bool, error)

	// Agents are subagents of the host's own, beside those that the catalog has files for.
	Agents []loop.Agent

	// Models are those that a skill may choose, by the name that it uses, such as "opus". For any other
	// name the agent's own model answers.
	Models map[string]model.BaseChatModel
	// ModelOptions returns options for a request, such as the provider's form of the turn's effort.
	ModelOptions func(turn skills.Turn) []model.Option

	// AfterHooks sees the result of the hooks of each event before it takes effect. It can show the
	// SystemMessage, run the hooks in ForHost and change the result. It cannot lift a deny or ask rule.
	AfterHooks func(ctx context.Context, event skills.HookEvent, result *skills.HookResult) error
}

// A Question asks the user whether a tool may run.
type Question struct {
	Tool   string // the agent's name for it
	Input  string // JSON, after any change by a hook
	Reason string
}

type middleware struct {
	adk.BaseChatModelAgentMiddleware
	options Options
	config  *adk.ChatModelAgentConfig
	catalog atomic.Pointer[skills.Catalog] // as of the latest refresh
}

// New returns the middleware for the agent that config describes. Put it last in config.Handlers, so
// that it judges the input that a tool really gets. Each run refreshes the catalog. opts may be nil.
//
// A forked skill runs in a new agent made from config, so the host's own middleware guards it too.
// config is read during runs: do not change it once they have begun.
func New(catalog *skills.Catalog, config *adk.ChatModelAgentConfig, opts *Options) adk.ChatModelAgentMiddleware {
	gob.Register(Question{}) // eino writes the info of an interrupt into its checkpoint
	m := &middleware{options: *cmp.Or(opts, &Options{}), config: cmp.Or(config, &adk.ChatModelAgentConfig{})}
	m.catalog.Store(cmp.Or(catalog, &skills.Catalog{}))
	tools := map[string]skills.HostTool{
		"read_file": {Tool: "Read"}, "write_file": {Tool: "Write"}, "edit_file": {Tool: "Edit"},
		"ls": {Tool: "Glob"}, "glob": {Tool: "Glob"}, "grep": {Tool: "Grep"},
		"execute": {Tool: "Bash"}, "task": {Tool: "Agent"}, "write_todos": {Tool: "TodoWrite"},
	}
	maps.Copy(tools, m.options.Session.HostTools)
	m.options.Session.HostTools = tools
	if m.options.Session.Renderer.Approve == nil { // an invocation cannot be interrupted
		m.options.Session.Renderer.Approve = approveOnlyReading
	}
	return m
}

// approveOnlyReading answers the questions of an invocation as a renderer without Approve does.
func approveOnlyReading(_ context.Context, question skills.Approval) (bool, error) {
	if question.ReadOnly || question.Path != "" {
		return question.ReadOnly, nil
	}
	return false, &skills.Error{Code: skills.ErrDenied, Skill: question.Skill.Name(), Message: question.Reason}
}

// BeforeAgent cannot tell a new run from a resumed one, so [run.open] finds the loop later.
func (m *middleware) BeforeAgent(
	ctx context.Context, agent *adk.ChatModelAgentContext,
) (context.Context, *adk.ChatModelAgentContext, error) {
	r, err := m.newRun(ctx)
	if err != nil {
		return ctx, nil, err
	}
	next := *agent
	if next.Tools, err = r.addTools(ctx, agent.Tools); err != nil {
		return ctx, nil, err
	}
	// The runs of one agent share a graph configuration, and each writes its cancel scope there. An
	// entry here makes eino build one for this run alone.
	if len(next.ReturnDirectly) == 0 {
		next.ReturnDirectly = map[string]bool{"no tool has this name": true}
	}
	return context.WithValue(ctx, runKey{m}, r), &next, nil
}

func (m *middleware) newRun(ctx context.Context) (*run, error) {
	if parent := m.run(ctx); parent != nil {
		if fork, _ := ctx.Value(forkKey{parent}).(*run); fork != nil {
			return fork, nil
		}
		return parent.child(), nil
	}
	r := &run{middleware: m, owner: m.options.Session.Owner}
	var err error
	if m.options.Tenant != nil {
		r.catalog, r.owner, err = m.options.Tenant(ctx)
		return r, err
	}
	if r.catalog, err = m.catalog.Load().Refresh(ctx); err != nil {
		return nil, err
	}
	m.catalog.Store(r.catalog)
	return r, nil
}

type runKey struct{ of *middleware }

// run returns the innermost run of this middleware that ctx belongs to, or nil.
func (m *middleware) run(ctx context.Context) *run {
	r, _ := ctx.Value(runKey{m}).(*run)
	return r
}
