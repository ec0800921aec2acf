package einoskills

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"

	"github.com/skills/skills"
)

// A call is one use of a tool.
type call struct {
	run             *run
	id, name, input string
	use             skills.ToolUse
}

// admit returns the call if it may run. Otherwise it returns a refusal for the model, or an error,
// which may be an interrupt.
func (r *run) admit(ctx context.Context, tc *adk.ToolContext, input string) (*call, string, error) {
	if _, err := r.open(ctx, nil); err != nil {
		return nil, "", err
	}
	c := &call{run: r, id: tc.CallID, name: r.listedName(ctx, tc.Name), input: input}
	reason, err := c.judge(ctx)
	if errors.Is(err, skills.ErrRequest) {
		reason, err = err.Error(), nil
	}
	if err = errors.Join(err, r.save(ctx)); err != nil {
		return nil, "", err
	} else if reason != "" {
		return nil, "The tool did not run: " + reason, nil
	}
	return c, "", nil
}

// listedName returns the name under which the agent lists a tool, or "" if it does not. Eino hands
// middleware the alias that the model used, and no rule would match that.
func (r *run) listedName(ctx context.Context, called string) string {
	agent := stored(ctx)
	if slices.ContainsFunc(slices.Concat(agent.ToolInfos, agent.DeferredToolInfos), func(t *schema.ToolInfo) bool { return t.Name == called }) {
		return called
	}
	for name, aliases := range r.config.ToolsConfig.ToolAliases {
		if slices.Contains(aliases.NameAliases, called) {
			return name
		}
	}
	return ""
}

// judge returns why the call may not run, or "".
func (c *call) judge(ctx context.Context) (string, error) {
	r := c.run
	if c.name == "" || c.name == stopTool {
		return "call a tool by the name that it is listed under", nil
	}
	key := strings.Join([]string{c.id, c.name, c.input}, " ")
	r.mu.Lock()
	said, resumed := r.Run.Hearings[key]
	r.mu.Unlock()
	var err error
	if !resumed {
		if said.HookResult, err = r.runHooks(ctx, skills.HookEvent{Name: "PreToolUse", Tool: c.name, ToolInput: c.inputJSON()}); err != nil {
			return "", err
		}
		r.record(key, said)
	}
	c.input = cmp.Or(string(said.UpdatedInput), c.input)
	if c.use, err = r.session.ToolUse(c.name, []byte(c.input)); err != nil {
		return "", err
	}
	rules := r.session.Permit(ctx, c.use)
	if c.name == skills.ToolSkill && rules.Decision == skills.DecisionAsk {
		rules.Decision = skills.DecisionNone // the session asks Renderer.Approve
	}
	either := func(d skills.Decision) bool { return said.Decision == d || rules.Decision == d }
	switch {
	case either(skills.DecisionDeny):
		return cmp.Or(said.Reason, "it is denied"), nil
	case said.Approved:
	case either(skills.DecisionAsk), slices.Contains(r.options.Ask, c.name) && !either(skills.DecisionAllow):
		if said.Approved, err = r.ask(ctx, Question{c.name, c.input, cmp.Or(said.Reason, "the tool needs approval")}); !said.Approved || err != nil {
			return "the user declined", err
		}
		r.record(key, said)
	}
	return "", nil
}

// A hearing is what the hooks and the user said about a call. Eino makes an interrupted call again,
// when a hook that runs once would no longer ask, and the user has no wish to be asked twice.
type hearing struct {
	skills.HookResult
	Approved bool `json:"approved"`
}

func (r *run) record(key string, said hearing) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Run.Hearings == nil {
		r.Run.Hearings = map[string]hearing{}
	}
	r.Run.Hearings[key] = said
}

// inputJSON is the input for hooks. A model may send nothing, or what is not JSON.
func (c *call) inputJSON() json.RawMessage {
	input := json.RawMessage(cmp.Or(strings.TrimSpace(c.input), "{}"))
	if !json.Valid(input) {
		input, _ = json.Marshal(c.input) // a string always encodes
	}
	return input
}

func (r *run) ask(ctx context.Context, question Question) (bool, error) {
	if r.options.Approve != nil {
		return r.options.Approve(ctx, question)
	}
	return askByInterrupt(ctx, question)
}

// askByInterrupt interrupts until the run is resumed with an answer to this very input.
func askByInterrupt(ctx context.Context, question Question) (bool, error) {
	// At the tool's own address, the tool would take this interrupt for one that it made.
	ctx = compose.AppendAddressSegment(ctx, compose.AddressSegmentTool, "approval")
	_, _, asked := tool.GetInterruptState[Question](ctx)
	if _, answered, approved := tool.GetResumeContext[bool](ctx); answered && asked.Input == question.Input {
		return approved, nil
	}
	return false, tool.StatefulInterrupt(ctx, question, question)
}

// finish follows a call that ran, and returns its failure, or one of its own.
func (c *call) finish(ctx context.Context, output string, failure error) error {
	var err error
	if _, interrupted := compose.IsInterruptRerunError(failure); !interrupted {
		err = c.report(ctx, output, failure)
	}
	if err = errors.Join(err, c.run.save(ctx)); err != nil {
		return errors.Join(failure, err)
	}
	return failure
}

// report tells the hooks of the call, and the session of the file that it touched.
func (c *call) report(ctx context.Context, output string, failure error) error {
	r := c.run
	event := skills.HookEvent{Name: "PostToolUse", Tool: c.name, ToolInput: c.inputJSON()}
	if failure != nil {
		event.Name, event.Extra = "PostToolUseFailure", map[string]any{"error": failure.Error()}
	} else {
		event.ToolResponse, _ = json.Marshal(output) // a string always encodes
	}
	said, err := r.runHooks(ctx, event)
	if err != nil || failure != nil {
		return err
	}
	if said.Decision == skills.DecisionDeny {
		r.say("A hook objects to the call of " + c.name + ": " + said.Reason)
	}
	known := cmp.Or(r.sessionOptions.HostTools[c.name].Tool, c.name)
	if c.use.Input == "" || !slices.Contains([]string{"Read", "Edit", "Write", "MultiEdit", "NotebookEdit"}, known) {
		return nil
	}
	change, err := r.session.Touch(ctx, c.use.Input)
	if change.Note != "" {
		r.tell("", added(change.Note))
	}
	return err
}
