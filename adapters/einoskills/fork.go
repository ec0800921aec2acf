package einoskills

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

// forkKey leads from a run to the one that it has prepared for a fork.
type forkKey struct{ parent *run }

// fork runs a subagent on a child loop, and returns its answer. With a nil loop it resumes the subagent
// that was interrupted at the address of ctx, whose own checkpoint has all that it needs.
func (m *middleware) fork(ctx context.Context, childLoop *loop.Loop) (string, error) {
	config := *m.config
	config.Name = "skill-fork"
	config.Description = "Runs a forked skill."
	config.OutputKey = ""
	config.Exit = nil
	if childLoop != nil && childLoop.Agent().Prompt != "" {
		config.Instruction = ""
	}
	if self := adk.ChatModelAgentMiddleware(m); !slices.Contains(config.Handlers, self) {
		config.Handlers = append(slices.Clone(config.Handlers), self)
	}
	agent, err := adk.NewChatModelAgent(ctx, &config)
	if err != nil {
		return "", fmt.Errorf("a fork needs the agent's configuration in einoskills.New: %w", err)
	}
	parent := m.run(ctx)
	child := parent.child()
	child.loop = childLoop
	// An agent tool passes interrupts up and resumes down.
	asTool := adk.NewAgentTool(ctx, subagent{agent}).(tool.InvokableTool)
	answer, err := asTool.InvokableRun(context.WithValue(ctx, forkKey{parent}, child), "{}")
	if childLoop == nil && errors.Is(err, loop.ErrMaxTurns) { // no loop is waiting to tell the model
		return loop.ErrMaxTurns.Error(), nil
	}
	return answer, err
}

// typedForkAddress gives a fork that the user typed an address, under which eino can resume it.
func typedForkAddress(ctx context.Context) context.Context {
	return compose.AppendAddressSegment(ctx, compose.AddressSegmentTool, skills.ToolSkill)
}

// resumeTypedFork resumes a fork that the user typed, and gives the model its answer.
func (r *run) resumeTypedFork(ctx context.Context) error {
	answer, err := r.fork(typedForkAddress(ctx), nil)
	if err != nil {
		return err
	}
	text := "The skill " + r.Run.Forking + " ran in a subagent, which answered:\n\n" + answer
	r.Run.Pending = append(r.Run.Pending, einoMessage(loop.Message{Text: text}))
	r.Run.Forking = ""
	return nil
}

// A subagent starts without the text that an agent tool would give it, since its loop has the task.
type subagent struct{ *adk.ChatModelAgent }

func (s subagent) Run(ctx context.Context, _ *adk.AgentInput, opts ...adk.AgentRunOption) *adk.AsyncIterator[*adk.AgentEvent] {
	return s.ChatModelAgent.Run(ctx, &adk.AgentInput{}, opts...)
}
