// Package hook reads the hooks of a frontmatter, says which match an event, and reads what they answer.
package hook

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/skills/skills/internal/text"
)

const defaultTimeout = 10 * time.Minute

// TypeCommand is the one type of hook that a session runs itself.
const TypeCommand = "command"

// The events that this package treats apart from the rest.
const (
	PreToolUse        = "PreToolUse"
	PermissionRequest = "PermissionRequest"
	userPromptSubmit  = "UserPromptSubmit"
	sessionStart      = "SessionStart"
	stop              = "Stop"
	subagentStop      = "SubagentStop"
)

// Events lists the events that exist.
func Events() []string {
	return []string{
		sessionStart, "Setup", userPromptSubmit, "UserPromptExpansion", PreToolUse, PermissionRequest, "PermissionDenied",
		"PostToolUse", "PostToolUseFailure", "PostToolBatch", "Notification", "MessageDisplay", "SubagentStart", subagentStop,
		"TaskCreated", "TaskCompleted", stop, "StopFailure", "TeammateIdle", "InstructionsLoaded", "ConfigChange", "CwdChanged",
		"DirectoryAdded", "FileChanged", "WorktreeCreate", "WorktreeRemove", "PreCompact", "PostCompact", "Elicitation",
		"ElicitationResult", "SessionEnd",
	}
}

// KnownEvent returns the usual spelling of an event's name, or "" if there is no such event.
func KnownEvent(name string) string {
	bare := strings.NewReplacer("_", "", "-", "").Replace(strings.TrimSpace(name))
	for _, event := range Events() {
		if strings.EqualFold(event, bare) {
			return event
		}
	}
	return ""
}

// A Hook is one handler of one event. The root package documents its public twin.
type Hook struct {
	Event, Matcher, Type, Command string
	Args                          []string
	If                            string
	Timeout                       time.Duration
	Once, Async                   bool
	Shell                         string
	Fields                        map[string]any
}

// Key tells the hook from the others of its skill, wherever it stands among them.
func (h Hook) Key() string {
	written, _ := json.Marshal([]any{h.Event, h.Matcher, h.Fields}) // these came from JSON's own types
	sum := sha256.Sum256(written)
	return hex.EncodeToString(sum[:8])
}

// looksLikeRule tells Bash(rm *) from a regular expression such as Web(Fetch|Search).
var looksLikeRule = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[A-Z]\w*\(([a-z/~]|\./)`) })

// Parse reads the value of a frontmatter's hooks key, in the types of encoding/json. A hook is often
// a guard, so one that is nearly right applies as it was meant. problems names those that cannot.
func Parse(value any) (hooks []Hook, problems []string) {
	events, ok := value.(map[string]any)
	if !ok && value != nil {
		return nil, []string{"no hook applies: hooks must be valid YAML that maps each event, such as PreToolUse, to a list"}
	}
	for _, name := range slices.Sorted(maps.Keys(events)) {
		event := KnownEvent(name)
		if event == "" {
			problems = append(problems, fmt.Sprintf("the hooks of %.40q never run, because there is no such event", name))
			continue
		}
		for _, item := range asList(events[name]) {
			group, _ := item.(map[string]any)
			if matcher := strings.Join(texts(group["matcher"]), "|"); looksLikeRule().MatchString(matcher) {
				problems = append(problems, fmt.Sprintf("the matcher %.40q is compared with a tool's name alone: put a permission rule under the hook's key if", matcher))
			}
			handlers, grouped := group["hooks"]
			if !grouped {
				handlers = item // a handler that stands in the place of its group
			}
			for _, handler := range asList(handlers) {
				if h, problem := read(event, group["matcher"], handler); problem != "" {
					problems = append(problems, "a hook of "+event+" does not apply: "+problem)
				} else {
					hooks = append(hooks, h)
				}
			}
		}
	}
	return hooks, problems
}

func read(event string, matcher, handler any) (h Hook, problem string) {
	fields, ok := handler.(map[string]any)
	if !ok {
		return h, "write it as type: command and command: ..."
	}
	h = Hook{
		Event: event, Matcher: strings.Join(texts(matcher), "|"), Type: cmp.Or(strings.ToLower(asText(fields["type"])), TypeCommand),
		Command: asText(fields["command"]), If: asText(fields["if"]), Timeout: defaultTimeout, Shell: strings.ToLower(asText(fields["shell"])), Fields: fields,
	}
	if fields["args"] != nil {
		h.Args = append([]string{}, texts(fields["args"])...) // an empty list also means that there is no shell
	}
	h.Once, _ = text.ParseBool(asText(fields["once"]))
	if seconds, err := strconv.ParseFloat(asText(fields["timeout"]), 64); err == nil && seconds > 0 {
		h.Timeout = time.Duration(min(seconds, math.MaxInt32) * float64(time.Second))
	}
	if h.Type == TypeCommand && strings.TrimSpace(h.Command) == "" {
		return h, "it has no command"
	}
	return h, ""
}

func asList(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

func asText(value any) string {
	switch value.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(value)
	}
	return ""
}

func texts(value any) []string {
	var list []string
	for _, item := range asList(value) {
		list = append(list, asText(item))
	}
	return list
}
