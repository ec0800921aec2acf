package loop

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/skills/skills"
)

// A Question asks the user whether something may run.
type Question struct {
	// Tool is the host's name for the tool. For a skill's own command, script or attachment it is
	// Skill, and Input has the fields skill and command.
	Tool   string
	Input  string // JSON, after any change by a hook
	Reason string
}

// An Admitted is a call that may run now. Run it at once with its Input, which a hook may have changed,
// and then call [Admitted.Finish].
type Admitted struct {
	Call

	loop    *Loop
	tool    Tool
	own     bool   // the tool is the loop's
	key     string // of its answers
	batchID string
	uses    []skills.ToolUse
}

// answers are what the hooks and the user have said about a call. A framework that pauses makes the call
// again, when a hook that runs once would no longer ask, and the user has no wish to be asked twice.
type answers struct {
	Decision     skills.Decision `json:"decision"`
	Reason       string          `json:"reason,omitempty"`
	UpdatedInput json.RawMessage `json:"updatedInput,omitempty"`
	Unanswered   bool            `json:"unanswered,omitempty"`
	Approved     bool            `json:"approved,omitempty"`
}

// Admit is the first half of [Loop.Calls], for a framework that runs the tools by itself. It puts one call
// to the hooks, the rules and the user. A [*Refusal] is the call's result, for the model.
//
// batch holds all the calls of the model's reply. If one of them invokes a skill, the others wait for it,
// and are refused if it does not run. So start them together, or start the calls of Skill first.
//
// To pause while the user is asked, return an error from [Options.Ask], save the loop, and admit the same
// call again later. Its hooks do not run twice.
func (l *Loop) Admit(ctx context.Context, call Call, batch []Call) (*Admitted, error) {
	l.locked(func() { l.state.Replied = true })
	a := &Admitted{Call: call, loop: l, key: call.key(), batchID: batchID(call, batch)}
	applies := l.appliesSkill(call)
	if applies {
		l.skillCall(a.batchID).begin()
	}
	err := a.admit(ctx, batch)
	var refusal *Refusal
	switch {
	case err == nil:
		return a, nil
	case errors.As(err, &refusal):
		a.forget()
	case applies: // it may be made again, so the skill is not settled
		l.skillCall(a.batchID).end()
	}
	return nil, err
}

func (a *Admitted) admit(ctx context.Context, batch []Call) error {
	l := a.loop
	if err := l.halted(ctx); err != nil {
		return err
	}
	if err := a.findTool(ctx); err != nil {
		return err
	}
	said, err := a.askHooks(ctx, batch)
	if err != nil {
		return refuseBadInput(err)
	}
	if said.UpdatedInput != nil {
		a.Input = said.UpdatedInput
	}
	if a.uses, err = l.session.ToolUses(a.Name, a.Input); err != nil {
		return refuseBadInput(err)
	}
	decision, reason := a.decide(said, l.session.Decide(ctx, a.uses...))
	if decision == skills.DecisionDeny {
		return refuse(denial(reason))
	}
	if decision == skills.DecisionAsk && !said.Approved {
		if err := a.askUser(ctx, reason); err != nil {
			return err
		}
		said.Approved = true
		a.remember(said)
	}
	return l.halted(ctx) // a hook of a parallel call may have stopped the agent meanwhile
}

func (a *Admitted) findTool(ctx context.Context) error {
	tools, err := a.loop.allTools(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == a.Name })
	if i < 0 {
		unknown := misuse("there is no tool named %.80q", a.Name)
		unknown.Detail = "if the host offers it, add it to Options.Tools"
		return refuse(unknown)
	}
	a.tool = tools[i]
	a.loop.locked(func() { a.own = i >= len(a.loop.tools) })
	return nil
}

// askHooks runs the PreToolUse hooks, unless they have answered for this call before.
func (a *Admitted) askHooks(ctx context.Context, batch []Call) (answers, error) {
	l := a.loop
	var said answers
	var asked bool
	l.locked(func() { said, asked = l.state.Answers[a.key] })
	if asked {
		return said, nil
	}
	if err := l.awaitSkills(ctx, a.Call, batch); err != nil {
		return said, err
	}
	result, err := l.report(ctx, a.event("PreToolUse"))
	if err != nil {
		return said, err
	}
	nobodyRanThem := len(result.ForHost) > 0 && l.options.AfterHooks == nil
	said = answers{
		Decision:     result.Decision,
		Reason:       objection(result),
		UpdatedInput: result.UpdatedInput,
		Unanswered:   result.Unanswered || nobodyRanThem,
	}
	a.remember(said)
	return said, nil
}

// decide joins the word of the hooks and that of the rules. A restriction from either beats a grant.
func (a *Admitted) decide(hooks answers, rules skills.Permission) (skills.Decision, string) {
	granted := hooks.Decision == skills.DecisionAllow || rules.Decision == skills.DecisionAllow
	switch {
	case hooks.Decision == skills.DecisionDeny:
		return skills.DecisionDeny, hooks.Reason
	case rules.Err != nil:
		return skills.DecisionDeny, rules.Err.Error()
	case rules.Decision == skills.DecisionDeny:
		return skills.DecisionDeny, "it is denied by " + strings.TrimPrefix(rules.Rule.String()+" in "+rules.Origin, " in ")
	case hooks.Decision == skills.DecisionAsk:
		return skills.DecisionAsk, hooks.Reason
	case rules.Decision == skills.DecisionAsk && a.Name != skills.ToolSkill: // an invocation asks by itself
		return skills.DecisionAsk, rules.Reason
	case rules.Decision == skills.DecisionNone && rules.Rule != skills.Rule{}: // a restriction may apply
		return skills.DecisionAsk, rules.Reason
	case a.tool.Preapproved, granted && !hooks.Unanswered:
		return skills.DecisionAllow, ""
	case granted:
		return skills.DecisionAsk, "a hook that guards the tool gave no answer"
	}
	return skills.DecisionAsk, cmp.Or(rules.Reason, "no rule or skill grants it")
}

func (a *Admitted) askUser(ctx context.Context, reason string) error {
	if a.loop.options.Ask == nil {
		return refuse(denial("it needs the user's approval, and nobody can be asked: " + reason))
	}
	approved, err := a.loop.ask(ctx, Question{Tool: a.Name, Input: string(a.Input), Reason: reason})
	if err == nil && !approved {
		return refuse(denial("the user declined"))
	}
	return err
}

func (l *Loop) ask(ctx context.Context, question Question) (bool, error) {
	l.asking.Lock()
	defer l.asking.Unlock()
	if err := ctx.Err(); err != nil {
		return false, err
	}
	return l.options.Ask(ctx, question)
}

// approve puts the question of an invocation to the user.
func (l *Loop) approve(ctx context.Context, approval skills.Approval) (bool, error) {
	if approval.ReadOnly {
		return true, nil
	}
	input := encode(map[string]string{"skill": approval.Skill.Name(), "command": approval.Command})
	return l.ask(ctx, Question{Tool: skills.ToolSkill, Input: string(input), Reason: approval.Reason})
}

// refuseBadInput turns an error about the model's input into a refusal, so that the model can correct it.
func refuseBadInput(err error) error {
	var bad *skills.Error
	if errors.As(err, &bad) && (bad.Code == skills.ErrRequest || bad.Code == skills.ErrLimit) {
		return refuse(bad)
	}
	return err
}

func (a *Admitted) remember(said answers) {
	l := a.loop
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state.Answers == nil {
		l.state.Answers = map[string]answers{}
	}
	l.state.Answers[a.key] = said
}

// forget ends a call. An approval is for one call, though the next may have the same id and input.
func (a *Admitted) forget() {
	a.loop.locked(func() { delete(a.loop.state.Answers, a.key) })
	if a.Name == skills.ToolSkill {
		a.loop.settle(a.batchID)
	}
}

// event returns an event about the call. A model may send no input, or what is not JSON.
func (a *Admitted) event(name string) skills.HookEvent {
	event := skills.HookEvent{Name: name, Tool: a.Name, ToolInput: a.Input, Extra: map[string]any{"tool_use_id": a.ID}}
	if len(bytes.TrimSpace(a.Input)) == 0 {
		event.ToolInput = json.RawMessage("{}")
	} else if !json.Valid(a.Input) {
		event.ToolInput = encode(string(a.Input))
	}
	return event
}

// Run runs the call with [Tool.Run], or answers it if the tool is one of the loop's own.
// A framework may run a tool of the host's in its own way instead.
func (a *Admitted) Run(ctx context.Context) (string, error) {
	if a.tool.Run == nil {
		return "", misuse("the tool %s has no Run", a.Name)
	}
	if a.loop.appliesSkill(a.Call) {
		defer a.loop.settle(a.batchID)
	}
	return a.tool.Run(context.WithValue(ctx, callerKey{}, a.loop), a.Call)
}

// Finish reports the output or the failure of a call that ran. It runs the hooks that follow a tool, and
// reveals the skills that belong to a file which the call has read or written.
func (a *Admitted) Finish(ctx context.Context, output string, failure error) error {
	l := a.loop
	a.forget()
	if failure != nil {
		event := a.event("PostToolUseFailure")
		event.Extra["error"] = failure.Error()
		_, err := l.report(ctx, event)
		return err
	}
	event := a.event("PostToolUse")
	event.ToolResponse = encode(output)
	result, err := l.report(ctx, event)
	if err != nil {
		return err
	}
	if result.Decision == skills.DecisionDeny {
		l.add(Message{Text: "A hook objects to the call of " + a.Name + ": " + objection(result)})
	}
	switch cmp.Or(l.options.Session.HostTools[a.Name].Tool, a.Name) {
	case "Read", "Edit", "Write", "MultiEdit", "NotebookEdit":
		return a.touch(ctx)
	}
	return nil
}

func (a *Admitted) touch(ctx context.Context) error {
	var paths []string
	for _, use := range a.uses {
		paths = append(paths, use.Input)
	}
	change, err := a.loop.session.Touch(ctx, paths...)
	a.loop.add(Message{Text: change.Note, Lasting: true})
	return err
}

// encode returns JSON that keeps <, > and &, which people read and hooks search for.
// It is for texts, which always encode.
func encode(texts any) json.RawMessage {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(texts)
	return bytes.TrimSpace(data.Bytes())
}
