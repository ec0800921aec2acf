package hook

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
)

// The events that are treated apart from the rest.
const (
	PreToolUse          = "PreToolUse"
	PermissionRequest   = "PermissionRequest"
	SessionStart        = "SessionStart"
	UserPromptExpansion = "UserPromptExpansion"
	userPromptSubmit    = "UserPromptSubmit"
	stop                = "Stop"
	subagentStop        = "SubagentStop"
)

// A contextForm says which of a hook's output is meant for the model.
type contextForm uint8

const (
	noContext   contextForm = iota // the host need not pass any on
	jsonContext                    // additionalContext
	textContext                    // that, or plain text
)

// traits are what sets an event apart.
type traits struct {
	subject     string // the field of the input that matchers are about; if empty, the tool
	context     contextForm
	neverBlocks bool
}

var events = map[string]traits{
	SessionStart:         {subject: "source", context: textContext, neverBlocks: true},
	userPromptSubmit:     {context: textContext},
	UserPromptExpansion:  {subject: "command_name", context: textContext},
	PreToolUse:           {context: jsonContext},
	"PostToolUse":        {context: jsonContext},
	"PostToolUseFailure": {context: jsonContext},
	"SubagentStart":      {subject: "agent_type", context: jsonContext, neverBlocks: true},
	subagentStop:         {subject: "agent_type"},
	stop:                 {},
	"PreCompact":         {subject: "trigger", neverBlocks: true},
	"PostCompact":        {subject: "trigger", neverBlocks: true},
	"SessionEnd":         {subject: "reason", neverBlocks: true},
	"Setup":              {subject: "trigger"},
	"Notification":       {subject: "notification_type"},
	"ConfigChange":       {subject: "source"},

	PermissionRequest: {}, "PermissionDenied": {}, "PostToolBatch": {}, "MessageDisplay": {},
	"TaskCreated": {}, "TaskCompleted": {}, "StopFailure": {}, "TeammateIdle": {},
	"InstructionsLoaded": {}, "CwdChanged": {}, "DirectoryAdded": {}, "FileChanged": {},
	"WorktreeCreate": {}, "WorktreeRemove": {}, "Elicitation": {}, "ElicitationResult": {},
}

// Events lists the events that exist, by name.
func Events() []string { return slices.Sorted(maps.Keys(events)) }

// KnownEvent returns the usual spelling of an event's name, or "" if there is no such event.
func KnownEvent(name string) string {
	if _, known := events[name]; known {
		return name
	}
	bare := strings.NewReplacer("_", "", "-", "").Replace(strings.TrimSpace(name))
	for event := range events {
		if strings.EqualFold(event, bare) {
			return event
		}
	}
	return ""
}

// An Event is what the host reports. Its JSON is what a hook reads. Hooks search that with grep, so
// the keys come in the order in which Claude Code writes them.
type Event struct {
	SessionID    string          `json:"session_id"`
	Dir          string          `json:"cwd"`
	AgentID      string          `json:"agent_id,omitempty"`
	AgentType    string          `json:"agent_type,omitempty"`
	Name         string          `json:"hook_event_name"`
	Source       string          `json:"source,omitempty"`
	Trigger      string          `json:"trigger,omitempty"`
	Reason       string          `json:"reason,omitempty"`
	Tool         string          `json:"tool_name,omitempty"` // as skills know it
	ToolInput    json.RawMessage `json:"tool_input,omitempty"`
	ToolResponse json.RawMessage `json:"tool_response,omitempty"`
	CommandName  string          `json:"command_name,omitempty"`

	// Stdin writes these for the events that they belong to, even if they are empty.
	CommandArgs    string `json:"-"`
	Prompt         string `json:"-"`
	LastMessage    string `json:"-"`
	StopHookActive bool   `json:"-"`

	HostTool string         `json:"-"` // the host's own name for Tool
	Extra    map[string]any `json:"-"` // the host's further fields
}

// Stdin returns the JSON that a hook reads.
func (e Event) Stdin() (string, error) {
	input := struct {
		Event
		CommandArgs    *string `json:"command_args,omitempty"`
		Prompt         *string `json:"prompt,omitempty"`
		LastMessage    *string `json:"last_assistant_message,omitempty"`
		StopHookActive *bool   `json:"stop_hook_active,omitempty"`
	}{Event: e}
	if e.Name == UserPromptExpansion {
		input.CommandArgs = &e.CommandArgs
	}
	if e.Prompt != "" || e.Name == userPromptSubmit {
		input.Prompt = &e.Prompt
	}
	if e.LastMessage != "" || e.stops() {
		input.LastMessage = &e.LastMessage
	}
	if e.stops() {
		input.StopHookActive = &e.StopHookActive
	}
	own, err := text.JSON(input)
	own = unescape(own)
	if err != nil || len(e.Extra) == 0 {
		return string(own) + "\n", err
	}
	extra, err := text.JSON(e.Extra) // the last of a repeated key wins, so the host's come first
	return strings.TrimSuffix(string(extra), "}") + "," + string(own[1:]) + "\n", err
}

var escapes = text.Pattern(`\\(?:u[[:xdigit:]]{4}(?:\\u[[:xdigit:]]{4})*|.)`)

// unescape writes out the characters of JSON that need no escape. A guard that greps for && or /etc must find
// them, though the host's encoder or the model wrote \u0026\u0026 or \/etc.
func unescape(data []byte) []byte {
	return escapes().ReplaceAllFunc(data, func(escape []byte) []byte {
		var characters string
		isNeeded := escape[1] != 'u' && escape[1] != '/'
		if isNeeded || json.Unmarshal([]byte(`"`+string(escape)+`"`), &characters) != nil {
			return escape
		}
		return []byte(inJSON(characters))
	})
}

// inJSON returns s as it stands between the quotes of a JSON string.
func inJSON(s string) string {
	quoted, _ := text.JSON(s) // text always encodes
	return string(quoted[1 : len(quoted)-1])
}

func (e Event) stops() bool { return e.Name == stop || e.Name == subagentStop }

// AsksPermission reports an event whose answer decides whether a tool runs.
func (e Event) AsksPermission() bool {
	return e.Tool != "" && (e.Name == PreToolUse || e.Name == PermissionRequest)
}

// CarriesContext reports an event after which every host gives the hooks' context to the model.
func (e Event) CarriesContext() bool { return events[e.Name].context != noContext }

// subject is what a matcher is about, or "" for an event that has nothing to match.
func (e Event) subject() string {
	field := events[e.Name].subject
	if field == "" {
		return e.Tool
	}
	own := map[string]string{
		"source": e.Source, "trigger": e.Trigger, "reason": e.Reason, "agent_type": e.AgentType, "command_name": e.CommandName,
	}
	return cmp.Or(own[field], asText(e.Extra[field]))
}
