package hook

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/toolcall"
)

// Matches reports whether the hook's event and matcher fit. A matcher that cannot be read matches
// everything, so that a guard holds, and gives an error too. A subagent's own Stop hook also answers
// to SubagentStop.
func (h Hook) Matches(e Event, ofSubagent bool) (bool, error) {
	if h.Event != e.Name {
		return ofSubagent && h.Event == stop && e.Name == subagentStop, nil
	}
	subject := e.subject()
	if subject == "" {
		return true, nil
	}
	subjects := []string{subject, cmp.Or(e.HostTool, subject)}
	if subject == "Agent" || subject == "Task" {
		subjects = append(subjects, "Agent", "Task")
	}
	matches, err := readMatcher(h.Matcher)
	return err != nil || slices.ContainsFunc(subjects, matches), err
}

// readMatcher takes a list of names as exact, and anything else as a regular expression.
func readMatcher(matcher string) (func(subject string) bool, error) {
	matcher = strings.TrimSpace(matcher)
	if matcher == "" || matcher == "*" {
		return func(string) bool { return true }, nil
	}
	names := matcherNames(matcher)
	if !slices.ContainsFunc(names, isPattern) {
		return func(subject string) bool { return slices.Contains(names, norm.NFKC.String(subject)) }, nil
	}
	pattern, err := regexp.Compile(matcher)
	if err != nil {
		return nil, fmt.Errorf("its matcher cannot be read, so it runs every time and cannot allow: %w", err)
	}
	return pattern.MatchString, nil
}

// matcherNames takes a no-break space, or a full-width letter or comma, for the plain one.
func matcherNames(matcher string) []string {
	return strings.FieldsFunc(norm.NFKC.String(matcher), func(r rune) bool { return r == '|' || r == ',' || r == ' ' })
}

// MisspeltTool returns an error if the matcher has a tool's name in another case, which only a host's own tool can match.
func (h Hook) MisspeltTool() error {
	names := matcherNames(h.Matcher)
	for _, name := range names {
		tool := toolcall.Spelling(name)
		if tool != "" && !slices.Contains(names, tool) && events[h.Event].subject == "" {
			return fmt.Errorf("names are compared exactly, so the matcher %s does not match the tool %s", name, tool)
		}
	}
	return nil
}

func isPattern(word string) bool {
	return strings.ContainsFunc(word, func(r rune) bool {
		return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// IsGuard reports whether the hook has a say in whether a tool runs.
func (h Hook) IsGuard() bool { return h.Event == PreToolUse && h.Type == TypeCommand && !h.Async }

// Guards reports whether a use of a tool matches the hook's "if" rule. The rule is read as a
// restriction is, so the hook also runs where a command's computed words leave that in doubt.
func (h Hook) Guards(ctx context.Context, places permission.Places, use permission.Use) bool {
	if h.If == "" || len(use.Input) > permission.MaxInput { // no rule is matched against so much
		return true
	}
	var guarded []permission.Rule
	for _, written := range permission.SplitRestrictions(h.If) {
		rule, applies, _ := permission.ReadRule(written, true)
		if !applies {
			return true
		}
		guarded = append(guarded, rule)
	}
	wholeTool := permission.Place([]permission.Rule{{Tool: use.Tool}}, "")
	decide := func(ask ...permission.Rule) permission.Decision {
		rules := permission.Rules{Ask: permission.Place(ask, ""), Allow: wholeTool}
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
