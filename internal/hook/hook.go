// Package hook reads declared hooks, says which match an event, fills in their commands and reads what they answer.
package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skills/skills/internal/text"
)

const defaultTimeout = 10 * time.Minute

// TypeCommand is the one type of hook that a session runs itself.
const TypeCommand = "command"

// Types lists the types of hook that exist.
func Types() []string { return []string{TypeCommand, "http", "prompt", "agent", "mcp_tool"} }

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

// Key tells the hook from the others of its skill, wherever it stands among them. Saved sessions hold it.
func (h Hook) Key() string { return digest(h.Event, h.Matcher, h.Fields) }

// Work is the same for two hooks that do the same, whatever their matchers.
func (h Hook) Work() string {
	if h.Type != TypeCommand {
		return digest(h.Fields)
	}
	return digest(h.Command, h.Args, h.Shell, h.Async)
}

func digest(values ...any) string {
	written, _ := json.Marshal(values) // these came from JSON's own types
	return text.Digest(written)[:16]
}

// Doubt says why a hook that applies will not do what its author meant. It is nil for a sound one.
func (h Hook) Doubt() error {
	if !slices.Contains(Types(), h.Type) {
		return fmt.Errorf("there is no type %.40q, so it is left to the host", h.Type)
	}
	if h.hasOptionInScript() {
		return errOptionInScript
	}
	_, err := readMatcher(h.Matcher)
	return err
}

// Decode turns a map of events, in valid JSON, into the value that [Parse] takes. An event that stands
// twice, as when a second guard was pasted in, keeps the hooks of both.
func Decode(data []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return first
	}
	declared := map[string]any{}
	for decoder.More() {
		key, _ := decoder.Token()
		var groups any
		if decoder.Decode(&groups) != nil {
			break // whoever read the file has checked it
		}
		name := fmt.Sprint(key)
		declared[name] = append(asList(declared[name]), asList(groups)...)
	}
	return declared
}

// NamedEvents returns the events that are keys of a declaration, even if they have no hook there.
func NamedEvents(value any) []string {
	var named []string
	declared, _ := value.(map[string]any)
	for name := range declared {
		named = append(named, KnownEvent(name))
	}
	return named
}

// Parse reads the value of a hooks key, in the types of encoding/json. A hook is often a guard, so one
// that is nearly right applies as it was meant. problems names those that cannot.
func Parse(value any) (hooks []Hook, problems []string) {
	declared, ok := value.(map[string]any)
	if !ok && value != nil {
		return nil, []string{"no hook applies: hooks must be valid YAML or JSON that maps each event, such as PreToolUse, to a list"}
	}
	var p parser
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		event := KnownEvent(name)
		if event == "" {
			p.report("the hooks of %.40q never run, because there is no such event", name)
			continue
		}
		for _, group := range asList(declared[name]) {
			p.readGroup(event, group)
		}
	}
	return p.hooks, p.problems
}

type parser struct {
	hooks    []Hook
	problems []string
}

func (p *parser) report(format string, args ...any) {
	p.problems = append(p.problems, fmt.Sprintf(format, args...))
}

// looksLikeRule tells Bash(rm *) from a regular expression such as Web(Fetch|Search).
var looksLikeRule = text.Pattern(`\b[A-Z][A-Za-z]*\(([a-z/~]|\./)`)

// readGroup reads one matcher with its handlers.
func (p *parser) readGroup(event string, value any) {
	group, _ := value.(map[string]any)
	matcher := strings.Join(texts(group["matcher"]), "|")
	if looksLikeRule().MatchString(matcher) {
		p.report("the matcher %.40q is compared with a tool's name alone: put a permission rule under the hook's key if", matcher)
	}
	handlers, grouped := group["hooks"]
	if !grouped {
		handlers = value // a handler that stands in the place of its group
	}
	for _, handler := range asList(handlers) {
		fields, ok := handler.(map[string]any)
		h := readHandler(event, matcher, fields)
		switch {
		case !ok:
			p.report("a hook of %s does not apply: write it as type: command and command: ...", event)
		case h.Type == TypeCommand && strings.TrimSpace(h.Command) == "":
			p.report("a hook of %s does not apply: it has no command", event)
		default:
			p.hooks = append(p.hooks, h)
		}
	}
}

func readHandler(event, matcher string, fields map[string]any) Hook {
	h := Hook{
		Event:   event,
		Matcher: matcher,
		Type:    cmp.Or(strings.ToLower(strings.TrimSpace(asText(fields["type"]))), TypeCommand),
		Command: asText(fields["command"]),
		If:      asText(fields["if"]),
		Timeout: defaultTimeout,
		Once:    isTrue(fields["once"]),
		Async:   isTrue(fields["async"]) || isTrue(fields["asyncRewake"]),
		Shell:   strings.ToLower(asText(fields["shell"])),
		Fields:  fields,
	}
	if fields["args"] != nil {
		h.Args = append([]string{}, texts(fields["args"])...) // an empty list also means that there is no shell
	}
	if seconds, err := strconv.ParseFloat(asText(fields["timeout"]), 64); err == nil && seconds > 0 {
		h.Timeout = time.Duration(min(seconds, math.MaxInt32) * float64(time.Second))
	}
	return h
}

func isTrue(value any) bool {
	on, _ := text.ParseBool(asText(value))
	return on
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
