package skills

import (
	"context"
	"time"
)

// An EventKind says what an [Event] is about, and so which of its fields are set.
type EventKind string

// The kinds of event.
const (
	EventInvocation EventKind = "invocation" // a skill was rendered: Invocation
	EventRefusal    EventKind = "refusal"    // a skill was not, or one of the session's tools failed: Err
	EventCommand    EventKind = "command"    // a skill's command ran: Command, ExitCode, Duration, and Err if it failed
	EventPermission EventKind = "permission" // the rules judged a tool, a command or an attachment: ToolUse, Permission
	EventHook       EventKind = "hook"       // a hook ran: as for a command, with Hook and its Source, and the decision in Permission
)

// An Event is one thing that happened, for [Renderer.Observe]. Do not change what it points to.
type Event struct {
	Kind      EventKind
	SessionID string
	Skill     *Skill // nil if none is concerned, or the name was unknown

	Invocation *Invocation
	Err        error
	Command    Command
	ExitCode   int
	Duration   time.Duration
	ToolUse    ToolUse
	Permission Permission
	Hook       *Hook
}

func (r Renderer) observe(ctx context.Context, event Event) {
	if r.Observe != nil {
		event.SessionID = r.SessionID
		r.Observe(ctx, event)
	}
}

func (r Renderer) refuse(ctx context.Context, skill *Skill, err error) {
	r.observe(ctx, Event{Kind: EventRefusal, Skill: skill, Err: err})
}

func (r Renderer) report(ctx context.Context, inv *Invocation) {
	r.observe(ctx, Event{Kind: EventInvocation, Skill: inv.Skill, Invocation: inv})
	if inv.Fork != nil && inv.Fork.Definition != nil {
		for _, preloaded := range inv.Fork.Definition.Preloaded {
			r.report(ctx, preloaded)
		}
	}
}
