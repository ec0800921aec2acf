package skills

import (
	"encoding/json"
	"time"

	"github.com/skills/skills/internal/hook"
)

// A Hook is one handler under the hooks key of a frontmatter.
type Hook struct {
	Event   string        `json:"event"`
	Matcher string        `json:"matcher,omitempty"`
	Type    string        `json:"type"` // a session runs "command"; the host runs any other, such as "prompt"
	Command string        `json:"command,omitempty"`
	Args    []string      `json:"args,omitempty"` // if not nil, Command is a program, and there is no shell
	If      string        `json:"if,omitempty"`   // a permission rule that the tool's use must match
	Timeout time.Duration `json:"-"`
	Once    bool          `json:"once,omitempty"`
	Shell   string        `json:"shell,omitempty"`
	// Fields are all of its keys as written, such as the prompt or the url of another type.
	Fields map[string]any `json:"fields"`
}

// Hooks returns the hooks that the skill declares, whether or not it is trusted to have them.
func (s *Skill) Hooks() []Hook {
	hooks, _ := hook.Parse(s.Frontmatter().Hooks) // an invocation reports those that are malformed
	return convert(hooks, func(h hook.Hook) Hook { return Hook(h) })
}

// A HookEvent is something that happened in the host, as [Session.RunHooks] tells it to hooks.
type HookEvent struct {
	Name string // PreToolUse, PostToolUse, UserPromptSubmit, Stop and so on

	Tool                    string // as in [ToolUse]
	ToolInput, ToolResponse json.RawMessage
	Prompt                  string
	StopHookActive          bool           // the model is going on because a Stop hook blocked
	Extra                   map[string]any // further fields for the hook's input
}

// A HookResult is what the hooks of one event said together.
type HookResult struct {
	// Decision is [DecisionDeny] if a hook blocked: the tool must not run, the message must not be
	// sent or, for Stop, the model must go on. Before a tool, the deny and ask rules count too.
	Decision Decision `json:"decision"`
	Reason   string   `json:"reason"`
	Context  string   `json:"context"` // to add to the conversation, for the model
	// UpdatedInput, if set, replaces the tool's input.
	UpdatedInput json.RawMessage `json:"updatedInput,omitempty"`
	// Stop says that the agent is to stop altogether, and SystemMessage is for the user.
	Stop          bool   `json:"stop"`
	SystemMessage string `json:"systemMessage"`
	// ForHost are the hooks that match and that only the host can run.
	ForHost []Hook `json:"forHost,omitempty"`
	// Failures are those of hooks that hung, failed or printed broken JSON. They block nothing.
	Failures []error `json:"-"`
}
