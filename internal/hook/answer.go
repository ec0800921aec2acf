package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
)

const (
	maxOutputLength = 10_000
	blockingStatus  = 2
)

// An Answer is what the hooks of one event said.
type Answer struct {
	Decision      permission.Decision
	Reason        string
	Context       string
	UpdatedInput  json.RawMessage
	Stop          bool
	SystemMessage string
}

// Read interprets how a hook ended. An error blocks nothing, though the answer beside it may.
func Read(e Event, exitCode int, stdout, stderr string) (Answer, error) {
	answer := Answer{Decision: permission.None}
	stdout = strings.TrimSpace(strings.TrimPrefix(stdout, "\uFEFF"))
	complaint := bounded(cmp.Or(strings.TrimSpace(stderr), stdout)) // a runner may have merged the two
	switch {
	case exitCode == blockingStatus:
		return Answer{Decision: permission.Deny, Reason: complaint}, nil
	case exitCode != 0:
		return answer, errors.New(strings.TrimSuffix(fmt.Sprintf("it failed with exit status %d: %s", exitCode, complaint), ": "))
	case strings.HasPrefix(stdout, "{"):
		return readJSON(e, stdout)
	case e.Name == userPromptSubmit || e.Name == sessionStart:
		answer.Context = bounded(stdout)
	}
	return answer, nil
}

func readJSON(e Event, stdout string) (Answer, error) {
	var out struct {
		Decision, Reason, StopReason, SystemMessage string
		Continue                                    any
		HookSpecificOutput                          struct {
			PermissionDecision, PermissionDecisionReason, AdditionalContext string
			UpdatedInput                                                    json.RawMessage
			Decision                                                        struct{ Behavior, Message string } // for PermissionRequest
		}
	}
	err := json.Unmarshal([]byte(stdout), &out) // a field of the wrong type costs only itself
	if err != nil {
		err = fmt.Errorf("its output is not the JSON that a hook may print: %w", err)
	}
	specific := out.HookSpecificOutput
	answer := Answer{
		Decision: permission.None, Reason: bounded(cmp.Or(specific.PermissionDecisionReason, specific.Decision.Message, out.Reason, out.StopReason)),
		Context: bounded(specific.AdditionalContext), Stop: out.Continue == false, SystemMessage: bounded(out.SystemMessage),
	}
	for _, word := range []string{out.Decision, specific.PermissionDecision, specific.Decision.Behavior} {
		decision := permission.None
		switch strings.ToLower(word) {
		case "":
		case "block", "deny":
			decision = permission.Deny
		case "ask":
			decision = permission.Ask
		case "allow", "approve":
			decision = permission.Allow
		default:
			err = fmt.Errorf("%.40q is not a decision: print allow, ask, deny or block", word)
		}
		if strength(decision) > strength(answer.Decision) && (decision == permission.Deny || e.AsksPermission()) {
			answer.Decision = decision
		}
	}
	if answer.Stop && !e.stops() { // a host that looks at the decision alone must not go on
		answer.Decision = permission.Deny
	}
	if bytes.HasPrefix(specific.UpdatedInput, []byte("{")) && e.AsksPermission() {
		answer.UpdatedInput = specific.UpdatedInput
	}
	return answer, err
}

func bounded(output string) string {
	short, _ := text.Ellipsize(output, maxOutputLength, "\n[cut at 10,000 characters]")
	return strings.ToValidUTF8(short, "\uFFFD")
}

func strength(d permission.Decision) int {
	return slices.Index([]permission.Decision{permission.None, permission.Allow, permission.Ask, permission.Deny}, d)
}

// Add takes in the answer of one more hook. Deny beats ask, which beats allow.
func (a *Answer) Add(other Answer) {
	join := func(first, second string) string { return strings.Trim(first+"\n"+second, "\n") }
	switch order := strength(other.Decision) - strength(a.Decision); {
	case order > 0:
		a.Decision, a.Reason = other.Decision, other.Reason
	case order == 0:
		a.Reason = join(a.Reason, other.Reason)
	}
	a.Context, a.SystemMessage, a.Stop = join(a.Context, other.Context), join(a.SystemMessage, other.SystemMessage), a.Stop || other.Stop
}
