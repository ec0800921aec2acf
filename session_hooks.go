package skills

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/permission"
)

// RunHooks runs, one after another, the command hooks that match an event. Those of the settings and
// the plugins apply from the start, a skill's from its invocation, and an agent's in its fork. None runs
// unless the host calls this. The [Runner] must honour [Command.Process], or a hook never sees the event.
// Report SubagentStart and SubagentStop to the fork's session: its own Stop hooks answer the latter.
//
// RunHooks fails only for a malformed event, or if ctx is done. A tool must not run then.
func (s *Session) RunHooks(ctx context.Context, event HookEvent) (HookResult, error) {
	name := hook.KnownEvent(event.Name)
	if name == "" {
		return HookResult{}, newError(ErrRequest, "", "%.40q is not an event: use one of %s", event.Name, strings.Join(hook.Events(), ", "))
	}
	event.Name = name
	if name == hook.UserPromptExpansion && event.CommandName == "" {
		return s.runForEachTypedSkill(ctx, event)
	}
	return s.runEvent(ctx, event)
}

// runForEachTypedSkill reports the expansion of each skill that the user's line starts with, until one is blocked.
func (s *Session) runForEachTypedSkill(ctx context.Context, event HookEvent) (HookResult, error) {
	stack, args, _ := s.ParseSlash(event.Prompt) // it is for Slash to refuse a name
	typed := convert(stack, (*Skill).Name)
	if len(typed) == 0 {
		event.CommandName, args = cutSlash(event.Prompt)
		typed = []string{event.CommandName}
	}
	event.CommandArgs = strings.TrimSpace(args)
	all := HookResult{Decision: DecisionNone}
	for i := 0; i < len(typed) && all.Decision != DecisionDeny; i++ {
		event.CommandName = typed[i]
		result, err := s.runEvent(ctx, event)
		if err != nil {
			return HookResult{}, err
		}
		all = joinHookResults(all, result)
	}
	return all, nil
}

func (s *Session) runEvent(ctx context.Context, event HookEvent) (HookResult, error) {
	return s.runForEachUse(event, func(event HookEvent) (HookResult, error) {
		now := s.snapshot()
		r := &hookRun{
			session: s,
			now:     now,
			event:   s.internalEvent(now.catalog, event),
			answer:  hook.NoAnswer(),
			done:    map[hookWork]bool{},
		}
		return r.run(ctx)
	})
}

// Close ends the async hooks of the session and its forks. It lets them finish for two seconds, or until
// ctx is done, and then stops them. It fails if the [Runner] does not stop one. A session without such
// hooks has nothing to close.
func (s *Session) Close(ctx context.Context) error {
	if !s.background.Close(ctx) {
		return newError(ErrCommand, "", "an async hook is still running, because the Runner did not stop it")
	}
	return nil
}

func (s *Session) internalEvent(c *Catalog, event HookEvent) hook.Event {
	e := hook.Event{
		SessionID:      s.ID(),
		Dir:            c.loader.Dir,
		AgentID:        event.AgentID,
		AgentType:      event.AgentType,
		Name:           event.Name,
		Source:         event.Source,
		Trigger:        event.Trigger,
		Reason:         event.Reason,
		Tool:           s.mapping(event.Tool).Tool,
		HostTool:       event.Tool,
		ToolInput:      event.ToolInput,
		ToolResponse:   event.ToolResponse,
		CommandName:    event.CommandName,
		CommandArgs:    event.CommandArgs,
		Prompt:         event.Prompt,
		LastMessage:    event.LastMessage,
		StopHookActive: event.StopHookActive,
		Extra:          event.Extra,
	}
	if e.Name == hook.SessionStart && e.Source == "" && e.Extra["source"] == nil {
		e.Source = "startup"
	}
	return e
}

// A hookRun is one event on its way through the hooks.
type hookRun struct {
	session *Session
	now     turnSnapshot
	event   hook.Event // with the tool's input as the hooks so far have left it
	use     ToolUse    // of that input

	answer hook.Answer
	result HookResult
	done   map[hookWork]bool
	async  []activeHook // they start when the others have ended
}

// A hookWork is done once for an event, however often it is declared: once in the user's and the
// project's settings, once in managed ones and once in each plugin.
type hookWork struct {
	scope          Scope
	pluginID, work string
}

func (h activeHook) work() hookWork {
	return hookWork{scope: h.owner.scope, pluginID: h.owner.pluginID, work: h.Work()}
}

func (r *hookRun) run(ctx context.Context) (HookResult, error) {
	if err := r.setInput(r.event.ToolInput); err != nil {
		return HookResult{}, err
	}
	asGiven := r.use
	for _, h := range r.session.hooksInOrder() {
		if err := r.offer(ctx, h); err != nil {
			return HookResult{}, err
		}
	}
	if err := ctx.Err(); err != nil {
		return HookResult{}, err
	}
	if r.event.AsksPermission() {
		r.applyRules(ctx)
		r.session.noteAnswer(r.now, r.event.Name, r.result.Unanswered, asGiven, r.use)
	}
	r.collectAsync()
	if err := r.startAsync(ctx); err != nil {
		return HookResult{}, err
	}
	r.result.Decision = Decision(r.answer.Decision)
	r.result.Reason = r.answer.Reason
	r.result.Context = r.answer.Context
	r.result.Stop = r.answer.Stop
	r.result.SystemMessage = r.answer.SystemMessage
	return r.result, nil
}

func (r *hookRun) setInput(input json.RawMessage) (err error) {
	r.event.ToolInput = input
	r.use, err = r.session.knownUse(r.event.HostTool, input)
	return err
}

// concerns reports whether a hook is to run for an event, whose tool has this input.
func (s *Session) concerns(ctx context.Context, c *Catalog, h activeHook, e hook.Event, input string) bool {
	if matches, _ := h.Matches(e, h.ofSubagent); !matches || !s.applies(c, h) {
		return false
	}
	return h.If == "" || h.Guards(ctx, c.found.Layout.Places(), c.use(e.Tool, input))
}

// offer runs one hook if the event concerns it. It fails only for malformed JSON in the event.
func (r *hookRun) offer(ctx context.Context, h activeHook) (err error) {
	if !r.session.concerns(ctx, r.now.catalog, h, r.event, r.use.Input) {
		return nil
	}
	if isStanding := h.owner.id == ""; isStanding {
		if r.done[h.work()] {
			return nil
		}
		r.done[h.work()] = true
	}
	h.Do(ctx, func() (passed bool) {
		switch {
		case h.Type != hook.TypeCommand:
			r.result.ForHost = append(r.result.ForHost, publicHook(h.Hook, h.owner.source))
		case h.Async:
			r.async = append(r.async, h)
		default:
			passed, err = r.waitFor(ctx, h)
			return passed
		}
		return true
	})
	return err
}

// waitFor runs a command hook and takes in its answer. It reports whether the hook let the event pass.
func (r *hookRun) waitFor(ctx context.Context, h activeHook) (passed bool, err error) {
	call, err := r.newCall(h)
	if err != nil {
		return false, err
	}
	said := call.run(ctx)
	if said.Failure != nil {
		r.result.Failures = append(r.result.Failures, said.Failure)
		r.result.Unanswered = r.event.AsksPermission()
	}
	if _, doubt := h.Matches(r.event, h.ofSubagent); doubt != nil {
		r.result.Failures = append(r.result.Failures, call.failure(doubt))
	}
	r.add(said.Answer, h.owner.source)
	if said.UpdatedInput != nil { // later hooks and the rules judge what will really run
		r.result.UpdatedInput = said.UpdatedInput
		err = r.setInput(said.UpdatedInput)
	}
	return said.Failure == nil && said.Decision != permission.Deny, err
}

// add takes in an answer, and keeps track of whose the decision is.
func (r *hookRun) add(said hook.Answer, by ...HookSource) {
	before := r.answer.Decision
	r.answer.Add(said)
	if r.answer.Decision != before {
		r.result.By = nil
	}
	for _, source := range by {
		decides := said.Decision == r.answer.Decision && said.Decision != permission.None
		if decides && !slices.Contains(r.result.By, source) {
			r.result.By = append(r.result.By, source)
		}
	}
}

// applyRules adds the deny and ask rules to what the hooks said of a tool. A hook's allow counts as a grant
// of the whole tool, and so stops where any grant does.
func (r *hookRun) applyRules(ctx context.Context) {
	var grant []permission.Placed
	if r.answer.Decision == permission.Allow && !r.result.Unanswered {
		grant = permission.Place([]permission.Rule{{Tool: r.event.Tool}}, "a hook")
	}
	verdict := r.session.judgeToolUse(ctx, r.now, grant, r.use)
	asks := verdict.Decision == permission.Ask && r.event.Tool != ToolSkill // invoking a skill asks by itself
	switch {
	case verdict.Decision == permission.Deny || asks:
		r.add(hook.Answer{Decision: verdict.Decision, Reason: "it is restricted because " + verdict.Reason()})
		r.session.options.Renderer.observe(ctx, Event{Kind: EventPermission, ToolUse: r.use, Permission: publicPermission(verdict)})
	case verdict.Decision != permission.Allow && r.answer.Decision == permission.Allow:
		r.answer.Decision = permission.None
		r.result.By = nil
	}
}

// collectAsync adds what earlier async hooks said, if this event will bring it to the model.
func (r *hookRun) collectAsync() {
	if !r.event.CarriesContext() || r.answer.Decision == permission.Deny {
		return
	}
	for _, said := range r.session.background.Collect() {
		r.add(hook.Answer{Decision: permission.None, Context: said.Context, SystemMessage: said.SystemMessage})
		if said.Failure != nil {
			r.result.Failures = append(r.result.Failures, said.Failure)
		}
	}
}

func (r *hookRun) startAsync(ctx context.Context) error {
	for _, h := range r.async {
		call, err := r.newCall(h)
		if err != nil {
			return err
		}
		if err := r.session.background.Start(ctx, call.run); err != nil {
			r.result.Failures = append(r.result.Failures, call.failure(err))
		}
	}
	return nil
}

// noteAnswer remembers for this turn whether the guards of a call gave no answer, since the host will go on to
// [Session.Permit]. began is the session as it was before the hooks ran.
func (s *Session) noteAnswer(began turnSnapshot, event string, unanswered bool, uses ...ToolUse) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, use := range uses {
		tool := s.mapping(use.Tool).Tool
		isRetry := event == hook.PreToolUse && began.turn.IsUnanswered(tool, use.Input)
		if unanswered || isRetry {
			s.turn.SetUnanswered(tool, use.Input, unanswered)
		}
	}
}

// grantsFor returns the grants of the turn's skills, or none for a use whose guard has not said yes:
// it has just failed, or it cannot run at all.
func (s *Session) grantsFor(ctx context.Context, now turnSnapshot, use ToolUse) []permission.Placed {
	grants := now.turn.Grants()
	e := hook.Event{Name: hook.PreToolUse, Tool: s.mapping(use.Tool).Tool, HostTool: use.Tool}
	if len(grants) == 0 || now.turn.IsUnanswered(e.Tool, use.Input) {
		return nil
	}
	for _, h := range s.hooksInOrder() {
		cannotRun := h.absent || s.options.Renderer.Runner == nil
		if cannotRun && h.IsGuard() && s.concerns(ctx, now.catalog, h, e, use.Input) {
			return nil
		}
	}
	return grants
}
