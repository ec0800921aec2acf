package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/skills/skills"
)

// Options configure a [Loop]. With the zero value the model can invoke skills, and nothing else runs.
type Options struct {
	// System is the host's own system prompt. A subagent's prompt takes its place.
	System string
	// Tools are all of the host's tools. The model can call no other.
	Tools []Tool
	// Ask asks the user whether a call, or a skill's own command, may run. Without it, the answer is no.
	// It is given one question at a time.
	Ask func(ctx context.Context, question Question) (bool, error)
	// AskAbout names those of the loop's own tools, such as Agent, that are not to be [Tool.Preapproved].
	AskAbout []string

	// Subagent runs a conversation on child, from an empty history, and returns the model's last answer.
	// With it the model gets the Agent tool. Without it, a skill that forks is refused.
	Subagent func(ctx context.Context, child *Loop) (string, error)
	// Agents are the host's own, beside those that the catalog has files for.
	Agents []Agent

	// Session configures the session below the loop. Commands and hooks need its Renderer.Runner.
	Session skills.SessionOptions
	// AfterHooks sees what the hooks of each event said, before that takes effect. It can show the
	// SystemMessage and the Failures, run the hooks in ForHost, and change the result. It cannot lift a
	// deny or ask rule. Without it, no grant covers a call that a hook in ForHost guards.
	AfterHooks func(ctx context.Context, event skills.HookEvent, result *skills.HookResult) error

	// Saved, if set, is a result of [Loop.Save], and the loop continues that conversation.
	Saved []byte
	// PerRequest is for a server that opens Saved anew for each request. Opening and closing the loop then
	// run no SessionStart or SessionEnd hook for the same conversation again, and the host refreshes the catalog.
	// To end the conversation, open it once more without PerRequest, and close it.
	PerRequest bool
}

// A Loop is one conversation. Its methods that concern tool calls, and Save, are safe for concurrent
// use. Call the others one at a time, as a conversation does.
type Loop struct {
	options Options
	session *skills.Session
	asking  *sync.Mutex // held while the user is asked; subagents share it

	mu         sync.Mutex // guards the rest
	state      state
	tools      []Tool
	ownTools   []Tool // nil when they are out of date
	skillCalls map[string]*skillCall
	summary    string // the latest, until the user's next message
	closed     bool
}

// New starts a conversation on a catalog, or continues the one in [Options.Saved]. It fails with
// [skills.ErrRequest] for options that would lose a restriction, and says which.
func New(ctx context.Context, catalog *skills.Catalog, options Options) (*Loop, error) {
	l := &Loop{options: options, asking: &sync.Mutex{}}
	l.options.Session.HostTools = hostTools(options)
	if options.Ask != nil && options.Session.Renderer.Approve == nil {
		l.options.Session.Renderer.Approve = l.approve
	}
	if options.Saved == nil {
		l.session = skills.NewSession(catalog, &l.options.Session)
		l.state.Start = sourceStartup
	} else if err := l.resume(ctx, catalog); err != nil {
		return nil, err
	}
	if caller := Caller(ctx); caller != nil && l.state.Subagent == nil && l.sharesSkillsWith(caller) {
		return nil, misuse("a new loop within a tool or a subagent would lack the caller's restrictions: " +
			"use the child that Options.Subagent is given, or loop.Caller(ctx).Fork")
	}
	if err := l.SetTools(options.Tools); err != nil {
		return nil, err
	}
	return l, nil
}

// sharesSkillsWith reports whether two loops have a skill in common, however often it was loaded.
func (l *Loop) sharesSkillsWith(other *Loop) bool {
	theirs := other.session.Catalog()
	return slices.ContainsFunc(l.session.Catalog().Skills(), func(s *skills.Skill) bool { return theirs.ByID(s.ID()) != nil })
}

// Session returns the session below the loop, for what a user interface shows: its Menu, Listing, Turn
// and Usage. Invoking a skill or beginning a turn there goes around the loop.
func (l *Loop) Session() *skills.Session { return l.session }

// Close ends the conversation. It runs the SessionEnd hooks, gives async hooks two seconds more, and
// then stops them. A subagent's loop needs no closing.
func (l *Loop) Close(ctx context.Context) error {
	l.mu.Lock()
	started := l.state.Start != sourceStartup
	ends := started && !l.closed && l.state.Subagent == nil && !l.options.PerRequest
	l.closed = true
	l.mu.Unlock()
	var err error
	if ends {
		_, err = l.runHooks(ctx, skills.HookEvent{Name: "SessionEnd", Reason: "other"})
	}
	return errors.Join(err, l.session.Close(ctx))
}

// locked runs change with the loop's state locked.
func (l *Loop) locked(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

// runHooks runs the hooks of an event. It fails if one of them stops the agent, which then stays
// stopped until the user's next message. The caller passes the result's Context on.
func (l *Loop) runHooks(ctx context.Context, event skills.HookEvent) (skills.HookResult, error) {
	if agent := l.state.Subagent; agent != nil {
		event.AgentID = agent.ID
		event.AgentType = agent.Name
	}
	result, err := l.session.RunHooks(ctx, event)
	if err != nil {
		return skills.HookResult{}, err
	}
	return l.afterHooks(ctx, event, result)
}

// afterHooks shows the host what hooks said, and stops the agent if they want that.
func (l *Loop) afterHooks(ctx context.Context, event skills.HookEvent, result skills.HookResult) (skills.HookResult, error) {
	if l.options.AfterHooks != nil {
		if err := l.options.AfterHooks(ctx, event, &result); err != nil {
			return skills.HookResult{}, err
		}
	}
	if result.Stop {
		stopped := strings.TrimSuffix("a hook stopped the agent: "+result.Reason, ": ")
		l.locked(func() { l.state.Stopped = stopped })
		return skills.HookResult{}, denial(stopped)
	}
	return result, nil
}

// report runs the hooks of an event, and adds their context to the next request.
func (l *Loop) report(ctx context.Context, event skills.HookEvent) (skills.HookResult, error) {
	result, err := l.runHooks(ctx, event)
	l.add(Message{Text: result.Context})
	return result, err
}

// halted returns why the agent may not go on now, or nil.
func (l *Loop) halted(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state.Stopped != "" {
		return denial(l.state.Stopped)
	}
	return ctx.Err()
}

// objection returns the reason of hooks that blocked or asked, and where they come from.
func objection(result skills.HookResult) string {
	reason := cmp.Or(result.Reason, "a hook gave no reason")
	for _, source := range result.By {
		if !strings.Contains(reason, source.String()) {
			reason += " (a hook of " + source.String() + ")"
		}
	}
	return reason
}

func misuse(format string, args ...any) *skills.Error {
	return &skills.Error{Code: skills.ErrRequest, Message: fmt.Sprintf(format, args...)}
}

func denial(message string) *skills.Error {
	return &skills.Error{Code: skills.ErrDenied, Message: message}
}
