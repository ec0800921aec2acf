package skills

import (
	"encoding/json"
	"time"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/text"
)

// A Hook is one handler of one event, from a skill, an agent, a plugin or a settings file.
type Hook struct {
	Event   string        `json:"event"`
	Matcher string        `json:"matcher,omitempty"`
	Type    string        `json:"type"` // a session runs "command"; the host runs any other, such as "prompt"
	Command string        `json:"command,omitempty"`
	Args    []string      `json:"args,omitempty"` // if not nil, Command is a program, and there is no shell
	If      string        `json:"if,omitempty"`   // a permission rule that the tool's use must match
	Timeout time.Duration `json:"-"`
	Once    bool          `json:"once,omitempty"`
	Async   bool          `json:"async,omitempty"` // it is not waited for, and cannot block
	Shell   string        `json:"shell,omitempty"`
	Source  HookSource    `json:"source"`
	// Fields are all of its keys as written, such as the prompt or the url of another type.
	Fields map[string]any `json:"fields"`
}

// A HookKind is a kind of place that declares hooks.
type HookKind string

// The kinds of place that declare hooks.
const (
	HookOfSettings HookKind = "settings"
	HookOfPlugin   HookKind = "plugin"
	HookOfSkill    HookKind = "skill"
	HookOfAgent    HookKind = "agent"
)

// A HookSource says where a hook is declared.
type HookSource struct {
	Kind HookKind `json:"kind"`
	Name string   `json:"name,omitempty"` // of the plugin, the skill or the agent
	Path string   `json:"path,omitempty"` // the file, if there is one
}

// String returns words for a message, such as "the plugin kit".
func (s HookSource) String() string {
	if s.Kind == HookOfSettings {
		return "the settings in " + text.QuoteIfControl(s.Path)
	}
	return "the " + string(s.Kind) + " " + text.Inline(s.Name)
}

func publicHook(h hook.Hook, source HookSource) Hook {
	return Hook{
		Event:   h.Event,
		Matcher: h.Matcher,
		Type:    h.Type,
		Command: h.Command,
		Args:    h.Args,
		If:      h.If,
		Timeout: h.Timeout,
		Once:    h.Once,
		Async:   h.Async,
		Shell:   h.Shell,
		Source:  source,
		Fields:  h.Fields,
	}
}

// Hooks returns the hooks that the skill declares, whether or not it is trusted to have them.
func (s *Skill) Hooks() []Hook {
	hooks := s.declaredHooks(new(diag.List)) // an invocation reports those that are malformed
	return convert(hooks, func(h hook.Hook) Hook { return publicHook(h, s.hookOwner().source) })
}

// Hooks returns the hooks that apply from the start of a session: those of the settings, and those of the
// enabled and trusted plugins. [Catalog.Diagnostics] names the ones that are malformed or turned off.
func (c *Catalog) Hooks() []Hook {
	hooks, _ := c.orEmpty().standingHooks()
	return convert(hooks, func(h activeHook) Hook { return publicHook(h.Hook, h.owner.source) })
}

// A HookEvent is something that happened in the host, as [Session.RunHooks] tells it to hooks.
type HookEvent struct {
	Name string // PreToolUse, PostToolUse, UserPromptSubmit, Stop and so on

	// For the events about a tool.
	Tool                    string // as in [ToolUse]
	ToolInput, ToolResponse json.RawMessage

	// Prompt is the user's line, for UserPromptSubmit and UserPromptExpansion.
	Prompt string
	// CommandName and CommandArgs are the skill's full name and its arguments, for UserPromptExpansion.
	// If the name is empty, both are taken from Prompt, and the hooks run for each skill that it stacks.
	CommandName, CommandArgs string

	Source  string // for SessionStart: startup, which is the default, resume, clear or compact
	Trigger string // for PreCompact and PostCompact: manual or auto
	Reason  string // for SessionEnd

	// AgentID and AgentType name the subagent, for SubagentStart, SubagentStop and the events inside one.
	AgentID, AgentType string

	// For Stop and SubagentStop.
	StopHookActive bool   // the model is going on because a Stop hook blocked
	LastMessage    string // the model's last words

	Extra map[string]any // further fields for the hook's input
}

// A HookResult is what the hooks of one event said together.
type HookResult struct {
	// Decision is [DecisionDeny] if a hook blocked: the tool must not run, the message must not be
	// sent or, for Stop, the model must go on. Before a tool, the deny and ask rules count too.
	Decision Decision `json:"decision"`
	Reason   string   `json:"reason"`
	// By says whose hooks made the decision. It is empty if there is none, or if a rule alone made it.
	By      []HookSource `json:"by,omitempty"`
	Context string       `json:"context"` // to add to the conversation, for the model
	// UpdatedInput, if set, replaces the tool's input.
	UpdatedInput json.RawMessage `json:"updatedInput,omitempty"`
	// Stop says that the agent is to stop altogether, and SystemMessage is for the user.
	Stop          bool   `json:"stop"`
	SystemMessage string `json:"systemMessage"`
	// ForHost are the hooks that match and that only the host can run.
	ForHost []Hook `json:"forHost,omitempty"`
	// Failures are those of hooks that hung, failed or printed broken JSON. They block nothing.
	// Those of async hooks come with a later event, as their Context does.
	Failures []error `json:"-"`
	// Unanswered says that a hook which guards this use of a tool failed or could not run. It has not
	// said yes, so no skill's grant may answer for the call, and [Session.Permit] counts none.
	Unanswered bool `json:"unanswered,omitempty"`
}
