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
	// MaxOutputSize is how much of each stream is worth keeping, in bytes. JSON cannot be read in part.
	MaxOutputSize   = 4 << 20
	maxOutputLength = 10_000 // of each text in an answer, in characters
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

// NoAnswer is that of a hook which said nothing.
func NoAnswer() Answer { return Answer{Decision: permission.None} }

func (a Answer) restricts() bool {
	return a.Decision == permission.Deny || a.Decision == permission.Ask
}

// Read interprets how the hook ended. An error blocks nothing, though the answer beside it may.
func (h Hook) Read(e Event, exitCode int, stdout, stderr string) (Answer, error) {
	wasCut := len(stdout) >= MaxOutputSize
	stdout = strings.TrimSpace(string(text.Decode([]byte(stdout))))
	complaint := bounded(cmp.Or(strings.TrimSpace(stderr), stdout)) // a runner may have merged the two
	mayBlock := !h.Async && !events[e.Name].neverBlocks
	switch {
	case exitCode == blockingStatus && mayBlock:
		return Answer{Decision: permission.Deny, Reason: complaint}, nil
	case exitCode == blockingStatus && isTrue(h.Fields["asyncRewake"]): // its way to address the model
		return Answer{Decision: permission.None, Context: complaint}, nil
	case exitCode != 0:
		message := fmt.Sprintf("it failed with exit status %d: %s", exitCode, complaint)
		return NoAnswer(), errors.New(strings.TrimSuffix(message, ": "))
	}
	answer, err := readOutput(e, stdout)
	if misplaced, _ := readOutput(e, strings.TrimSpace(stderr)); misplaced.restricts() && !answer.restricts() && mayBlock {
		err = errors.New("it printed its decision on standard error, where it does not count")
	}
	if wasCut {
		err = errors.New("it printed more than the limit of 4 MiB, so a decision at the end would be lost")
	}
	if !mayBlock {
		answer.Decision = permission.None
	}
	return answer, err
}

// readOutput reads what a hook that succeeded has printed.
func readOutput(e Event, stdout string) (Answer, error) {
	if isObject(stdout) {
		return readJSON(e, stdout)
	}
	// Other lines stand beside the JSON, if there is any. A restriction counts all the same.
	takesText := events[e.Name].context == textContext
	answer := NoAnswer()
	var lost error
	for _, object := range objectsIn(stdout) {
		standsApart := strings.HasPrefix(stdout, object) || strings.HasSuffix(stdout, "\n"+object)
		if takesText && !standsApart {
			continue // an example in a text for the model
		}
		said, _ := readJSON(e, object) // it may be anything, such as a line of a log
		if said.restricts() {
			answer.Add(said)
		}
		if said.Decision == permission.Allow || said.UpdatedInput != nil || said.Context != "" {
			lost = errors.New("it printed other text beside its JSON, so only a block or an ask counts")
		}
	}
	switch {
	case answer.restricts():
		return answer, nil
	case isMeantAsJSON(stdout):
		_, err := readJSON(e, stdout) // to say what is wrong with it
		return answer, err
	case takesText:
		answer.Context = bounded(stdout)
		return answer, nil
	}
	return answer, lost
}

func isObject(output string) bool {
	return strings.HasPrefix(output, "{") && json.Valid([]byte(output))
}

// isMeantAsJSON tells a broken object from a text such as "{team} rules".
func isMeantAsJSON(output string) bool {
	rest, opens := strings.CutPrefix(output, "{")
	startsWithKey := strings.IndexAny(strings.TrimSpace(rest), `"'`) == 0
	return opens && (startsWithKey || strings.HasSuffix(rest, "}"))
}

var objectStart = text.Pattern(`\{\s*"`)

// objectsIn returns the JSON objects that stand anywhere in output, as after a progress note or between
// colour codes. It reads each part of the output about once.
func objectsIn(output string) []string {
	var objects []string
	for {
		start := objectStart().FindStringIndex(output)
		if start == nil {
			return objects
		}
		output = output[start[0]:]
		var object json.RawMessage
		err := json.NewDecoder(strings.NewReader(output)).Decode(&object)
		if err != nil {
			output = output[afterFault(output, err):]
			continue
		}
		objects = append(objects, string(object))
		output = output[len(object):]
	}
}

// afterFault returns where to look on in output, which starts with a broken object. The next object may
// have been taken for a part of this one, so that is the line of the fault, unless it is the first.
func afterFault(output string, err error) int {
	fault := len(output) // it never ends
	var syntax *json.SyntaxError
	if errors.As(err, &syntax) {
		fault = int(syntax.Offset) - 1
	}
	if line := strings.LastIndexByte(output[:fault], '\n'); line >= 0 {
		return line
	}
	return fault
}

// printedJSON is what a hook may print.
type printedJSON struct {
	Decision, Reason, StopReason, SystemMessage string
	Continue                                    any
	// These two belong in HookSpecificOutput, and count here only if they restrict.
	PermissionDecision, PermissionDecisionReason string

	HookSpecificOutput struct {
		HookEventName                                                   string
		PermissionDecision, PermissionDecisionReason, AdditionalContext string
		UpdatedInput                                                    json.RawMessage
		Decision                                                        struct{ Behavior, Message string } // for PermissionRequest
	}
}

func readJSON(e Event, stdout string) (Answer, error) {
	var out printedJSON
	err := json.Unmarshal([]byte(stdout), &out) // a field of the wrong type costs only itself
	if err != nil {
		err = fmt.Errorf("its output is not the JSON that a hook may print: %w", err)
	}
	specific := out.HookSpecificOutput
	isForEvent := specific.HookEventName == "" || KnownEvent(specific.HookEventName) == e.Name
	reason := cmp.Or(specific.PermissionDecisionReason, specific.Decision.Message, out.PermissionDecisionReason, out.Reason, out.StopReason)
	answer := Answer{
		Decision:      permission.None,
		Reason:        bounded(reason),
		Stop:          out.Continue == false,
		SystemMessage: bounded(out.SystemMessage),
	}
	take := func(word string, mayAllow bool) {
		decision, known := decisions[strings.ToLower(word)]
		switch {
		case !known:
			err = fmt.Errorf("%.40q is not a decision: print allow, ask, deny or block", word)
		case decision == permission.Allow && !mayAllow:
		case decision != permission.Deny && !e.AsksPermission():
		case strength(decision) > strength(answer.Decision):
			answer.Decision = decision
		}
	}
	take(out.Decision, true)
	take(out.PermissionDecision, false)
	take(specific.PermissionDecision, isForEvent)
	take(specific.Decision.Behavior, isForEvent)
	if answer.Stop && !e.stops() { // a host that looks at the decision alone must not go on
		answer.Decision = permission.Deny
	}
	if isForEvent {
		answer.Context = bounded(specific.AdditionalContext)
	}
	if bytes.HasPrefix(specific.UpdatedInput, []byte("{")) && e.AsksPermission() {
		answer.UpdatedInput = specific.UpdatedInput
	}
	return answer, err
}

// decisions holds the words that a hook may decide with.
var decisions = map[string]permission.Decision{
	"":        permission.None,
	"allow":   permission.Allow,
	"approve": permission.Allow,
	"ask":     permission.Ask,
	"deny":    permission.Deny,
	"block":   permission.Deny,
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
	a.Context = join(a.Context, other.Context)
	a.SystemMessage = join(a.SystemMessage, other.SystemMessage)
	a.Stop = a.Stop || other.Stop
}
