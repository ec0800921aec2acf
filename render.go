package skills

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/expand"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/template"
	"github.com/skills/skills/internal/text"
)

const maxArgumentsSize = 1 << 20

// A Renderer turns a skill and its arguments into the message for the model.
// The zero Renderer runs no commands.
type Renderer struct {
	// Runner runs the skill's commands. Without one, each is replaced by a note that says so.
	Runner Runner
	// Approve decides where the rules leave it to the user. Without it, the answer is no.
	Approve func(ctx context.Context, question Approval) (bool, error)
	// Timeout bounds each command. The default is two minutes.
	Timeout time.Duration
	// SessionID and Effort fill ${CLAUDE_SESSION_ID} and ${CLAUDE_EFFORT}, which otherwise stay as written.
	SessionID string
	Effort    Effort
}

// An Approval asks whether a skill may run a command or, if Command is empty, whether the model
// may invoke the skill.
type Approval struct {
	Skill   *Skill
	Command string
	// Rule is the ask rule that matched or, if none did, a rule that would grant the command.
	Rule Rule
}

// A Caller is who invokes a skill.
type Caller string

// The callers. The zero Caller is taken as the model, which may do less.
const (
	CallerModel Caller = "model"
	CallerUser  Caller = "user"
)

// A Request is one use of a skill.
type Request struct {
	Args   string // as typed
	Caller Caller
}

// An Invocation is a rendered skill: a message for the model, and what the host is to change for
// this turn. For an untrusted skill there is nothing to change.
type Invocation struct {
	Skill *Skill
	Name  string
	Args  string // trimmed
	// Content is the rendered body. Message is what goes to the model: the skill's folder and its
	// content, or a short note for a repeat.
	Content string
	Message string
	// Repeat says that the same content is still in the model's context. Only a [Session] sets it.
	Repeat bool
	// Variants are nested or added skills of the same name, which Message mentions.
	Variants []string
	// Diagnostics are about the body, which a load does not read to its end.
	Diagnostics []Diagnostic

	AllowedTools    []Rule
	DisallowedTools []Rule
	Model           string
	Effort          Effort
	Hooks           any // as in [Frontmatter]; running them is up to the host

	// Fork, if set, says that Message is the task for a subagent that starts without the
	// conversation. The tools, model and effort are then the subagent's; see [Session.Fork].
	Fork *Fork
}

// A Fork says how to start the subagent for a skill with "context: fork".
type Fork struct {
	Agent      string `json:"agent"`      // the type of agent
	Background bool   `json:"background"` // the conversation need not wait for it
}

// Render reads the skill's body, fills in its placeholders and runs its commands. Every command is
// checked before the first runs. Errors are of type [*Error], or that of ctx, a [Variable] or Approve.
func (r Renderer) Render(ctx context.Context, skill *Skill, request Request) (*Invocation, error) {
	if skill == nil {
		return nil, newError(ErrRequest, "", "there is no skill to render")
	}
	invocations, err := renderAll(&rendering{Renderer: r, ctx: ctx, skill: skill, Request: request})
	if err != nil {
		return nil, err
	}
	return invocations[0], nil
}

func renderAll(renderings ...*rendering) ([]*Invocation, error) {
	invocations := make([]*Invocation, len(renderings))
	for _, step := range []func(*rendering) error{(*rendering).fill, (*rendering).authorize, (*rendering).finish} {
		for i, r := range renderings {
			if err := step(r); err != nil {
				return nil, err
			}
			invocations[i] = r.inv
		}
	}
	return invocations, nil
}

// A rendering is one call of Render.
type rendering struct {
	Renderer
	Request
	ctx   context.Context
	skill *Skill

	// What a session adds.
	lister     Lister
	disallowed []permission.Placed // by other skills in this turn
	files      bool                // the model has the tool that reads a skill's files

	inv        *Invocation
	headLength int // of the message, before the content
	body       expand.Result
}

// fill writes all of the message but the output of its commands.
func (r *rendering) fill() error {
	if err := r.admit(); err != nil {
		return err
	}
	r.inv = r.newInvocation()
	var problems diag.List
	data, err := r.skill.file.Contents(r.ctx, r.skill.origin.Boundary(), &problems)
	r.inv.Diagnostics = publicDiagnostics(problems)
	if err != nil {
		return publicError(err, r.skill.name)
	}
	s := r.skill
	in := expand.Input{Heading: r.heading(), Body: string(frontmatter.Split(data).Body), Args: r.inv.Args, Names: s.file.Fields().Arguments, Variable: r.variable}
	if !r.commandsDisabled() {
		for command := range template.Commands(in.Body) {
			if !s.Trusted() {
				return r.commandError(ErrUntrusted, command.Script, "it runs %s, but %s is not trusted: the user can read the skill and then trust its directory", expand.Quote(command.Script), s.Path())
			}
			break
		}
		if in.Shell = shell.Bash; r.shell() == ShellPowerShell {
			in.Shell = shell.PowerShell
		}
	}
	r.headLength = len(in.Heading)
	r.body, err = expand.Body(r.ctx, in)
	return publicError(err, s.name)
}

func (r *rendering) finish() error {
	message, err := r.body.Run(r.runCommand)
	if err != nil {
		return err
	}
	r.inv.Content, r.inv.Message = message[r.headLength:], message+variantsNote(r.inv.Variants)
	if len(r.inv.Content) > expand.MaxContentSize {
		return publicError(expand.TooLarge(), r.skill.name)
	}
	return nil
}

func (r *rendering) admit() error {
	s := r.skill
	if r.Caller != "" && r.Caller != CallerModel && r.Caller != CallerUser {
		return newError(ErrRequest, s.name, "%q is not a caller", r.Caller)
	}
	if len(r.Args) > maxArgumentsSize {
		return newError(ErrLimit, s.name, "the arguments are over the limit of 1 MiB")
	}
	if err := s.admit(r.Caller); err != nil || r.Caller == CallerUser {
		return err
	}
	switch verdict := s.judge(permission.Rules{Deny: r.disallowed, Ask: s.catalog.found.Policy.Ask}); verdict.Decision {
	case permission.Deny:
		return newError(ErrDenied, s.name, "the model cannot invoke it in this turn: %s has %s", verdict.Rule.Origin, verdict.Rule)
	case permission.Ask:
		return r.approve(Approval{Skill: s, Rule: Rule(verdict.Rule.Rule)}, "the rule "+verdict.Rule.String()+" in "+verdict.Rule.Origin+" asks for the user's approval")
	}
	return nil
}

func (r *rendering) approve(question Approval, need string) error {
	refusal := newError(ErrDenied, r.skill.name, "%s", need)
	refusal.Command = question.Command
	if r.Approve == nil {
		return refusal
	}
	approved, err := r.Approve(r.ctx, question)
	if err != nil || approved {
		return err
	}
	refusal.Message = "the user did not approve " + cmp.Or(expand.Quote(question.Command), "it")
	return refusal
}

func (r *rendering) newInvocation() *Invocation {
	s, fields := r.skill, r.skill.file.Fields()
	inv := &Invocation{Skill: s, Name: s.name, Args: strings.TrimSpace(r.Args), Variants: names(s.variants, func(v *Skill) bool {
		return v.ModelInvocable() || r.Caller == CallerUser && v.UserInvocable()
	})}
	if fields.Fork {
		inv.Fork = &Fork{Agent: skillfile.DefaultAgent, Background: fields.Background}
	}
	if !s.Trusted() {
		return inv
	}
	inv.AllowedTools, inv.DisallowedTools = s.fillRules(fields.AllowedTools), s.fillRules(fields.DisallowedTools)
	inv.Model, inv.Effort = fields.Model, Effort(fields.Effort)
	if fields.Fork {
		inv.Fork.Agent = fields.Agent
	}
	if fields.HasHooks {
		inv.Hooks = s.Frontmatter().Hooks
	}
	return inv
}

func (r *rendering) heading() string {
	f := r.skill.file
	dir := f.Dir()
	if dir == "" && r.files && !f.Command {
		return "Any files that this skill mentions can be read with the " + ToolSkillFile + " tool.\n\n"
	}
	return folderHeading(dir)
}

func folderHeading(dir string) string {
	if dir == "" {
		return ""
	}
	return "Base directory for this skill: " + asOneLine(dir) + "\n\n"
}

// asOneLine quotes a path that would otherwise add lines of its own to a message.
func asOneLine(path string) string {
	if strings.ContainsFunc(path, unicode.IsControl) {
		return strconv.Quote(path)
	}
	return path
}

func variantsNote(variants []string) string {
	if len(variants) == 0 {
		return ""
	}
	return "\n\nOther skills of this name belong to particular directories: " + text.Inline(strings.Join(variants, ", ")) +
		". For files in one of those directories, invoke that skill too and prefer its instructions."
}

func (r *rendering) variable(name string) (value string, known bool, err error) {
	s := r.skill
	switch name {
	case "CLAUDE_SESSION_ID":
		value = r.SessionID
	case "CLAUDE_EFFORT":
		value = string(cmp.Or(r.inv.Effort, r.Effort))
	default:
		value = s.folderVariable(name)
	}
	compute := s.catalog.loader.variable(s.origin.Source, name)
	if value != "" || compute == nil {
		return value, value != "", nil
	}
	if value, err = compute(r.ctx, VariableInput{Skill: s, Catalog: s.catalog, Lister: r.lister}); err != nil {
		return "", false, fmt.Errorf("skill %s: ${%s}: %w", s.name, name, err)
	}
	return value, true, nil
}

// folderVariable returns "" for a name that is not one, or that has no value for this skill.
func (s *Skill) folderVariable(name string) string {
	switch name {
	case "CLAUDE_SKILL_DIR":
		return s.Dir()
	case "CLAUDE_PROJECT_DIR":
		return s.catalog.loader.ProjectDir
	case "CLAUDE_PLUGIN_ROOT":
		return s.origin.Plugin.Root.Shown()
	case "CLAUDE_PLUGIN_DATA":
		return s.origin.Plugin.Data
	}
	return ""
}
