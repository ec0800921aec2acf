package skills

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/toolcall"
)

// ToolOther is the [HostTool.Tool] of a tool that is none of Claude Code's. Rules and hooks know it by its own name.
const ToolOther = "other"

// A HostTool says which of Claude Code's tools one of the host's own is. Rules and hooks are written for those.
type HostTool struct {
	// Tool is a name such as Read or Bash, or [ToolOther].
	Tool string
	// Field is the field of the JSON input that holds the path, the command or the URL. The default is Claude Code's.
	// It is short for one entry of Fields, and is enough where the host's other names are Claude Code's.
	Field string
	// Fields gives Claude Code's name for each field that the host names otherwise, as in {"text": "content"},
	// or "" for one that rules and hooks need not know. Several fields may hold a path, as in
	// {"from": "file_path", "to": "file_path"}. Write [] after a field that is a list of whole commands
	// or paths, as in {"steps[]": "command"}.
	Fields map[string]string
}

func (t HostTool) mapping(name string) toolcall.Mapping {
	m := toolcall.Mapping{Name: name, Tool: t.Tool, Fields: t.Fields}
	if t.Tool == "" || t.Tool == ToolOther {
		m.Tool = name
	}
	if t.Field != "" {
		m.Fields = map[string]string{t.Field: toolcall.Field(m.Tool)}
		maps.Copy(m.Fields, t.Fields)
	}
	return m
}

// Check fails with [ErrRequest] if a call of the host's tool could pass a rule or a hook unseen: Tool is
// missing or misspelt, or the JSON Schema of the tool's input has a text that is not accounted for.
func (t HostTool) Check(name string, inputSchema []byte) error {
	m := t.mapping(name)
	known := toolcall.Spelling(m.Tool)
	switch {
	case t.Tool == ToolOther, known == m.Tool, strings.HasPrefix(m.Tool, "mcp__"):
		return publicError(m.Check(inputSchema), "")
	case known != "":
		return newError(ErrRequest, "", "the tool %s: rules and hooks know no %q: map it to %q", name, m.Tool, known)
	}
	return newError(ErrRequest, "", "the tool %s: rules and hooks know no %q: map it to the tool of Claude Code's that does "+
		"the same, such as Read, Edit or Bash, or to skills.ToolOther if none does", name, m.Tool)
}

func (s *Session) mapping(name string) toolcall.Mapping {
	return s.options.HostTools[name].mapping(name)
}

// ToolUses takes from a call's JSON input each path, command or URL that rules are about. It fails with
// [ErrRequest] for input that a tool might read otherwise than the rules do, which the host should not run.
func (s *Session) ToolUses(tool string, input []byte) ([]ToolUse, error) {
	m := s.mapping(tool)
	uses, err := m.Uses(input)
	if err != nil {
		return nil, publicError(err, "")
	}
	if toolcall.NeedsField(m.Tool) && slices.ContainsFunc(uses, func(use toolcall.Use) bool { return use.Subject == "" }) {
		return nil, newError(ErrRequest, "", "the input of %s has no %q", tool, m.SubjectField())
	}
	return convert(uses, func(use toolcall.Use) ToolUse { return ToolUse{Tool: tool, Input: use.Subject} }), nil
}

// ToolUse is [Session.ToolUses] for a tool that takes one path, command or URL. It fails for a call with more.
func (s *Session) ToolUse(tool string, input []byte) (ToolUse, error) {
	uses, err := s.ToolUses(tool, input)
	if err != nil {
		return ToolUse{}, err
	}
	if len(uses) > 1 {
		return ToolUse{}, newError(ErrRequest, "", "the call of %s has %d paths or commands: use ToolUses", tool, len(uses))
	}
	return uses[0], nil
}

// strictness orders the decisions on the uses of one call, of which the strictest counts.
func (d Decision) strictness() int {
	return slices.Index([]Decision{DecisionAllow, DecisionNone, DecisionAsk, DecisionDeny}, d)
}

// Decide is [Session.Permit] for all the uses of one call, with permissions.allow counted among the grants.
// One restricted use restricts the call, and it is allowed only if every use is. Use Permit in its place only
// if the host applies permissions.allow by itself.
func (s *Session) Decide(ctx context.Context, uses ...ToolUse) Permission {
	now := s.snapshot()
	strictest := Permission{Decision: DecisionNone}
	for i, use := range uses {
		allow := append(s.grantsFor(ctx, now, use), now.catalog.found.Policy.Allow...)
		answer := publicPermission(s.judgeWithDoubts(ctx, now, allow, use))
		s.options.Renderer.observe(ctx, Event{Kind: EventPermission, ToolUse: use, Permission: answer})
		addsDoubt := answer.Decision == strictest.Decision && strictest.Rule == Rule{} && answer.Rule != Rule{}
		if i == 0 || answer.Decision.strictness() > strictest.Decision.strictness() || addsDoubt {
			strictest = answer
		}
	}
	return strictest
}

// judgeWithDoubts also names a restriction that may apply to a command which nothing grants. The rules look for
// one only before they grant, but a host may run such a command unasked.
func (s *Session) judgeWithDoubts(ctx context.Context, now turnSnapshot, allow []permission.Placed, use ToolUse) permission.Verdict {
	verdict := s.judgeToolUse(ctx, now, allow, use)
	tool := s.mapping(use.Tool).Tool
	if verdict.Decision != permission.None || toolcall.Field(tool) != "command" {
		return verdict
	}
	ifGranted := s.judgeToolUse(ctx, now, permission.Place([]permission.Rule{{Tool: tool}}, ""), use)
	if ifGranted.Decision == permission.None && ifGranted.Rule.Tool != "" {
		return ifGranted
	}
	return verdict
}

// Removes is [Turn.Removes] with the deny rules of the settings too: every use of the tool is forbidden
// now, so the model need not be offered it.
func (s *Session) Removes(tool string) bool {
	now := s.snapshot()
	known := s.mapping(tool).Tool
	removes := func(r permission.Placed) bool { return r.Removes(known) || r.Removes(tool) }
	limits := now.turn.Limits("")
	return slices.ContainsFunc(now.catalog.found.Policy.Deny, removes) ||
		slices.ContainsFunc(limits.Deny, removes) ||
		slices.ContainsFunc(limits.Toolsets, func(set permission.Toolset) bool { return !set.Offers(known) })
}

// knownUse is [Session.ToolUse] for input in Claude Code's form. A hook's event may leave the input out.
func (s *Session) knownUse(tool string, input []byte) (ToolUse, error) {
	uses, err := toolcall.Mapping{Name: tool, Tool: s.mapping(tool).Tool}.Uses(input)
	if err != nil {
		return ToolUse{}, publicError(err, "")
	}
	return ToolUse{Tool: tool, Input: uses[0].Subject}, nil
}

// runForEachUse gives run the event once for each path or command of its call, with the input in
// Claude Code's form. It joins the results, and turns a changed input back into the host's form.
func (s *Session) runForEachUse(event HookEvent, run func(HookEvent) (HookResult, error)) (HookResult, error) {
	m := s.mapping(event.Tool)
	input := event.ToolInput
	uses, err := m.Uses(input)
	var all HookResult
	for i := 0; err == nil && i < len(uses); i++ {
		event.ToolInput = uses[i].Input
		result, runErr := run(event)
		if runErr != nil {
			return HookResult{}, runErr
		}
		if result.UpdatedInput != nil {
			input = m.Replace(input, uses[i], result.UpdatedInput)
			result.UpdatedInput = input
			uses, err = m.Uses(input)
		}
		if i > 0 {
			result = joinHookResults(all, result)
		}
		all = result
	}
	if err != nil {
		return HookResult{}, publicError(err, "")
	}
	return all, nil
}

// joinHookResults returns what the hooks said of two uses of one call.
func joinHookResults(first, second HookResult) HookResult {
	lines := func(a, b string) string {
		if a == "" || b == "" || a == b {
			return cmp.Or(a, b)
		}
		return a + "\n" + b
	}
	joined := first // which gives the decision, and its reason
	if second.Decision.strictness() > first.Decision.strictness() {
		joined = second
	}
	joined.Context = lines(first.Context, second.Context)
	joined.SystemMessage = lines(first.SystemMessage, second.SystemMessage)
	joined.Stop = first.Stop || second.Stop
	joined.Unanswered = first.Unanswered || second.Unanswered
	joined.ForHost = slices.Concat(first.ForHost, second.ForHost)
	joined.Failures = slices.Concat(first.Failures, second.Failures)
	joined.UpdatedInput = first.UpdatedInput
	if second.UpdatedInput != nil {
		joined.UpdatedInput = second.UpdatedInput
	}
	return joined
}
