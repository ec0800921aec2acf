package einoskills

import (
	"context"
	"fmt"
	"slices"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"

	"github.com/skills/skills"
)

// forkKey leads from a run to the one that it has prepared for a fork.
type forkKey struct{ parent *run }

// fork runs inv in a subagent and returns its answer. With a nil inv it resumes the subagent that was
// interrupted at the address of ctx, whose own checkpoint has all that it needs.
func (r *run) fork(ctx context.Context, inv *skills.Invocation) (string, error) {
	config, child := *r.config, r.child()
	config.Name, config.Description, config.OutputKey, config.Exit = "skill-fork", "Runs a forked skill.", "", nil
	if self := adk.ChatModelAgentMiddleware(r.middleware); !slices.Contains(config.Handlers, self) {
		config.Handlers = append(slices.Clone(config.Handlers), self)
	}
	var opening []*schema.Message
	if inv != nil {
		child.session = r.session.Fork(inv)
		if agent := inv.Fork.Definition; agent != nil {
			config.Instruction, child.Run.Prompt = "", agent.Prompt
			for _, preloaded := range agent.Preloaded {
				opening = append(opening, messageOf(preloaded))
				child.track(preloaded.Name, opening[len(opening)-1])
			}
		}
		opening = append(opening, messageOf(inv))
	}
	agent, err := adk.NewChatModelAgent(ctx, &config)
	if err != nil {
		return "", fmt.Errorf("a fork needs the agent's configuration in einoskills.New: %w", err)
	}
	// An agent tool passes interrupts up and resumes down.
	asTool := adk.NewAgentTool(ctx, subagent{agent, opening}).(tool.InvokableTool)
	return asTool.InvokableRun(context.WithValue(ctx, forkKey{r}, child), "{}")
}

// forkForUser runs, or with a nil inv resumes, a fork that the user typed, and gives the model its answer.
func (r *run) forkForUser(ctx context.Context, inv *skills.Invocation) error {
	if inv != nil {
		r.Run.Forking = inv.Name
	}
	answer, err := r.fork(compose.AppendAddressSegment(ctx, compose.AddressSegmentTool, skills.ToolSkill), inv)
	if err == nil {
		r.tell("", added("The skill "+r.Run.Forking+" ran in a subagent, which answered:\n\n"+answer))
		r.Run.Forking = ""
	}
	return err
}

// A subagent starts from messages of its own, where an agent tool would give it one text.
type subagent struct {
	*adk.ChatModelAgent
	opening []*schema.Message
}

func (s subagent) Run(ctx context.Context, _ *adk.AgentInput, opts ...adk.AgentRunOption) *adk.AsyncIterator[*adk.AgentEvent] {
	return s.ChatModelAgent.Run(ctx, &adk.AgentInput{Messages: s.opening}, opts...)
}
