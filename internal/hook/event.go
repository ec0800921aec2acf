package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
)

// An Event is what the host reports.
type Event struct {
	Name, SessionID, Dir    string
	Tool, HostTool          string // as skills know it, and as the host does
	ToolInput, ToolResponse json.RawMessage
	Prompt                  string
	StopHookActive          bool
	Extra                   map[string]any
}

// Stdin returns the JSON that a hook reads. Hooks search it with grep, so its keys come in the order
// in which Claude Code writes them, and < > & stay as they are.
func (e Event) Stdin() (string, error) {
	input := struct {
		SessionID      string          `json:"session_id"`
		Dir            string          `json:"cwd"`
		Name           string          `json:"hook_event_name"`
		Tool           string          `json:"tool_name,omitempty"`
		ToolInput      json.RawMessage `json:"tool_input,omitempty"`
		ToolResponse   json.RawMessage `json:"tool_response,omitempty"`
		Prompt         *string         `json:"prompt,omitempty"`
		StopHookActive *bool           `json:"stop_hook_active,omitempty"`
	}{SessionID: e.SessionID, Dir: e.Dir, Name: e.Name, Tool: e.Tool, ToolInput: e.ToolInput, ToolResponse: e.ToolResponse}
	if e.Prompt != "" || e.Name == userPromptSubmit {
		input.Prompt = &e.Prompt
	}
	if e.stops() {
		input.StopHookActive = &e.StopHookActive
	}
	own, err := text.JSON(input)
	if err != nil || len(e.Extra) == 0 {
		return string(own) + "\n", err
	}
	extra, err := text.JSON(e.Extra) // the last of a repeated key wins, so the host's come first
	return strings.TrimSuffix(string(extra), "}") + "," + string(own[1:]) + "\n", err
}

func (e Event) stops() bool { return e.Name == stop || e.Name == subagentStop }

// AsksPermission reports an event whose answer decides whether a tool runs.
func (e Event) AsksPermission() bool {
	return e.Tool != "" && (e.Name == PreToolUse || e.Name == PermissionRequest)
}

// subject is what a matcher is about, or "" for an event that has nothing to match.
func (e Event) subject() string {
	field := ""
	switch e.Name {
	case sessionStart, "ConfigChange":
		field = "source"
	case "Setup", "PreCompact", "PostCompact":
		field = "trigger"
	case "SessionEnd":
		field = "reason"
	case "Notification":
		field = "notification_type"
	case "SubagentStart", subagentStop:
		field = "agent_type"
	default:
		return e.Tool
	}
	return asText(e.Extra[field])
}

// Matches reports whether the hook's event and matcher fit. A matcher that cannot be read matches
// everything, so that a guard holds, and gives an error too. A subagent's own Stop hook also answers
// to SubagentStop.
func (h Hook) Matches(e Event, ofSubagent bool) (bool, error) {
	if ofSubagent && h.Event == stop && e.Name == subagentStop {
		return true, nil
	}
	subject, matcher := e.subject(), strings.TrimSpace(h.Matcher)
	if h.Event != e.Name || subject == "" || matcher == "" || matcher == "*" {
		return h.Event == e.Name, nil
	}
	subjects := []string{subject, cmp.Or(e.HostTool, subject)}
	if subject == "Agent" || subject == "Task" {
		subjects = append(subjects, "Agent", "Task")
	}
	isSeparator := func(r rune) bool { return r == '|' || r == ',' || r == ' ' }
	if !strings.ContainsFunc(matcher, func(r rune) bool {
		return !isSeparator(r) && r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}) {
		return slices.ContainsFunc(strings.FieldsFunc(matcher, isSeparator), func(name string) bool { return slices.Contains(subjects, name) }), nil
	}
	pattern, err := regexp.Compile(matcher)
	if err != nil {
		return true, fmt.Errorf("its matcher cannot be read, so it runs every time and cannot allow: %w", err)
	}
	return slices.ContainsFunc(subjects, pattern.MatchString), nil
}

// Guards reports whether a use of a tool matches the hook's "if" rule. The rule is read as a
// restriction is, so the hook also runs where a command's computed words leave that in doubt.
func (h Hook) Guards(ctx context.Context, places permission.Places, use permission.Use) bool {
	var guarded []permission.Rule
	for _, written := range permission.SplitRestrictions(h.If) {
		rule, applies, _ := permission.ReadRule(written, true)
		if !applies {
			return true
		}
		guarded = append(guarded, rule)
	}
	decide := func(ask ...permission.Rule) permission.Decision {
		rules := permission.Rules{Ask: permission.Place(ask, ""), Allow: permission.Place([]permission.Rule{{Tool: use.Tool}}, "")}
		return permission.Decide(ctx, places, rules, use).Decision
	}
	return use.Tool != "" && decide(guarded...) != decide()
}

// Covers reports whether the hook's "if" rule would grant all of a use. Only then may the hook allow it.
func (h Hook) Covers(ctx context.Context, places permission.Places, use permission.Use) bool {
	rule, _, _ := permission.ReadRule(h.If, false) // a malformed one is the zero rule, which grants nothing
	rules := permission.Rules{Allow: permission.Place([]permission.Rule{rule}, "")}
	return h.If == "" || permission.Decide(ctx, places, rules, use).Decision == permission.Allow
}
