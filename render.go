package skills

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skills/skills/internal/attach"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/expand"
	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/permission"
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
	// Approve decides where the rules leave it to the user. Without it, such a command is refused, unless it
	// only reads. With it, those are asked about too, so return true for [Approval.ReadOnly] to let them run.
	Approve func(ctx context.Context, question Approval) (bool, error)
	// Trust, if set, decides what one skill may do, in place of [Skill.Trusted]. It is asked at each
	// invocation. digest is the SHA-256, in hexadecimal, of the very file that will be rendered.
	// It covers no script, so keep an approval by [Skill.Digest], which covers the whole folder.
	Trust func(ctx context.Context, skill *Skill, digest string) (Powers, error)
	// Withhold takes powers from every skill. With [PowerAttachments], no file is attached.
	Withhold Powers
	// Observe, if set, hears of all that happens. Parallel calls may call it at the same time.
	Observe func(ctx context.Context, event Event)
	// Timeout bounds each command. The default is two minutes.
	Timeout time.Duration
	// SessionID and Effort fill ${CLAUDE_SESSION_ID} and ${CLAUDE_EFFORT}, which otherwise stay as written.
	SessionID string
	Effort    Effort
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
// this turn. An untrusted skill can only restrict.
type Invocation struct {
	Skill *Skill `json:"-"`
	Name  string `json:"name"`
	Args  string `json:"args"` // trimmed
	// Content is the rendered body. Message is what goes to the model: the skill's folder, its
	// content and the text of its attachments, or a short note for a repeat.
	Content string `json:"content"`
	Message string `json:"message"`
	// Repeat says that the same content is still in the model's context. Only a [Session] sets it.
	Repeat bool `json:"repeat"`
	// Attachments are the files that the content mentions with @. Message has all but the images.
	Attachments []Attachment `json:"attachments"`
	// Variants are nested or added skills of the same name, which Message mentions.
	Variants []string `json:"variants"`
	// Diagnostics are about what a load does not read: the body, hooks, attachments and the agent.
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`

	AllowedTools    []Rule `json:"allowedTools"`
	DisallowedTools []Rule `json:"disallowedTools"`
	Model           string `json:"model"`
	Effort          Effort `json:"effort"`
	Hooks           any    `json:"hooks,omitempty"` // as in [Frontmatter]; [Session.RunHooks] runs them

	// Fork, if set, says that Message is the task for a subagent that starts without the
	// conversation. The tools, model and effort are then the subagent's; see [Session.Fork].
	Fork *Fork `json:"fork,omitempty"`
}

// MarshalJSON gives the form that skillctl prints. It adds the skill's folder as "dir", and writes
// an empty list as [].
func (inv Invocation) MarshalJSON() ([]byte, error) {
	type plain Invocation
	form := struct {
		plain
		Dir string `json:"dir"`
	}{plain: plain(inv)}
	if inv.Skill != nil {
		form.Dir = inv.Skill.Dir()
	}
	form.Attachments = append([]Attachment{}, inv.Attachments...)
	form.Variants = append([]string{}, inv.Variants...)
	form.AllowedTools = append([]Rule{}, inv.AllowedTools...)
	form.DisallowedTools = append([]Rule{}, inv.DisallowedTools...)
	return text.JSON(form)
}

// An Attachment is a file that a skill mentions with @path, or the names in a folder.
type Attachment struct {
	Path string `json:"path"` // as the model sees it or, if it cannot, within the skill's folder
	Text string `json:"text"`
	// MediaType and Data are set for an image, which the host can send along with the message.
	MediaType string `json:"mediaType,omitempty"`
	Data      []byte `json:"data,omitempty"`
}

// Render reads the skill's body, fills in its placeholders, runs its commands and attaches the files
// that it mentions. Every command is checked before the first runs. Errors are of type [*Error], or
// that of ctx, a [Variable], Approve or Trust.
func (r Renderer) Render(ctx context.Context, skill *Skill, request Request) (*Invocation, error) {
	job := &rendering{Renderer: r, ctx: ctx, skill: skill.orEmpty(), Request: request}
	if err := render(job); err != nil {
		return nil, err
	}
	r.report(ctx, job.inv)
	return job.inv, nil
}

// Plan returns what Render would run and ask, in order, and neither runs nor asks anything. It fails
// where Render would fail before it asks. Without a Runner there are no commands to plan.
func (r Renderer) Plan(ctx context.Context, skill *Skill, request Request) ([]Step, error) {
	return (&rendering{Renderer: r, ctx: ctx, skill: skill.orEmpty(), Request: request}).plan()
}

// A rendering is one invocation on its way.
type rendering struct {
	Renderer
	Request
	ctx   context.Context
	skill *Skill

	// What a session adds.
	lister     Lister
	limits     permission.Rules // set by other skills in this turn
	after      []*rendering     // those rendered with it that come first, and whose disallowed tools bind it too
	fileTool   bool             // the model has the tool that reads a skill's files
	scriptTool bool             // the model has the tool that runs a skill's scripts
	named      bool             // the user's message names the skill
	running    bool             // the session was forked for it
	inline     bool             // it is preloaded, so it forks no further

	inv         *Invocation
	hooks       []hook.Hook // those of inv, parsed
	heading     string
	scriptsNote string
	body        expand.Result
	targets     []attach.Target
	judged      []string // the labels of the targets, and of those that were refused
	steps       []Step
	preloads    []*rendering      // for the agent of a fork
	judge       *permission.Judge // of the skill's own commands and attachments; nil until it is needed
	problems    diag.List
}

func stages() []func(*rendering) error {
	return []func(*rendering) error{(*rendering).check, (*rendering).ask, (*rendering).finish}
}

// render takes all renderings through each stage before the next, so that none runs a command
// until every one has been checked.
func render(renderings ...*rendering) error {
	for _, stage := range stages() {
		for _, r := range renderings {
			if err := r.advance(stage); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *rendering) advance(stage func(*rendering) error) error {
	if err := publicError(stage(r), r.skill.name); err != nil {
		r.refuse(r.ctx, r.skill, err)
		return err
	}
	return r.advancePreloads(stage)
}

func (r *rendering) plan() ([]Step, error) {
	r.Observe = nil // nothing happens
	if err := r.advance((*rendering).check); err != nil {
		return nil, err
	}
	for _, preload := range r.preloads {
		r.steps = append(r.steps, preload.steps...)
	}
	return r.steps, nil
}

// check writes all of the content but the output of its commands, and applies the rules.
func (r *rendering) check() error {
	if err := r.checkInvocation(); err != nil {
		return err
	}
	s := r.skill
	for _, earlier := range r.after {
		if earlier.inv != nil {
			r.limits.Deny = append(slices.Clip(r.limits.Deny), s.catalog.forkEffect(earlier.inv).Denials()...)
		}
	}
	data, err := s.file.Contents(r.ctx, s.origin.Boundary(), &r.problems)
	if err != nil {
		return err
	}
	powers, err := r.describe(data)
	if err != nil {
		return err
	}
	if err := r.checkForksAgent(); err != nil {
		return err
	}
	r.heading = s.heading(r.fileTool)
	if r.scriptTool && powers&PowerCommands != 0 {
		r.scriptsNote = s.scriptsNote(r.ctx)
	}
	r.body, err = expand.Body(r.ctx, expand.Input{
		Heading:    r.heading,
		Body:       skillfile.Body(data),
		Args:       r.inv.Args,
		ByModel:    r.Caller != CallerUser,
		Names:      s.file.Fields().Arguments,
		Variable:   r.variable,
		Unset:      s.origin.Plugin.IsUnset,
		Pathless:   s.missingFolder,
		Commands:   r.commandMode(powers),
		PowerShell: s.shell(s.file.Fields().Shell) == ShellPowerShell,
		Mentions:   powers&PowerAttachments != 0,
	})
	if err != nil {
		return err
	}
	if err := r.checkCommands(); err != nil {
		return err
	}
	return r.checkAttachments()
}

func (r *rendering) commandMode(powers Powers) expand.Mode {
	switch {
	case powers&PowerCommands != 0:
		return expand.Enabled
	case r.withheld(r.skill)&PowerCommands != 0:
		return expand.Disabled
	}
	return expand.Untrusted
}

// finish runs the commands, reads the attachments and writes the message.
func (r *rendering) finish() error {
	if len(r.body.Commands) > 0 {
		r.ctx = r.skill.catalog.confined(r.ctx, r.skill.needs(r.limits))
	}
	message, err := r.body.Run(r.runCommand)
	if err != nil {
		return err
	}
	inv := r.inv
	inv.Content = message[len(r.heading):]
	if len(inv.Content) > expand.MaxContentSize {
		return expand.TooLarge()
	}
	if len(r.body.Commands) > 0 { // one may have written a file that the content mentions
		r.steps = nil
		if err := cmp.Or(r.checkAttachments(), r.ask()); err != nil {
			return err
		}
	}
	attachments, attached, err := attach.ReadAll(r.ctx, r.targets, &r.problems)
	if err != nil {
		return err
	}
	inv.Attachments = convert(attachments, func(a attach.Attachment) Attachment { return Attachment(a) })
	inv.Message = message + attached + r.scriptsNote + variantsNote(inv.Variants)
	inv.Diagnostics = publicDiagnostics(r.problems)
	return r.ctx.Err()
}

// heading goes before the content, and says where the skill's files are.
func (s *Skill) heading(fileTool bool) string {
	if s.Dir() == "" && fileTool && !s.file.Command {
		return "Any files that this skill mentions can be read with the " + ToolSkillFile + " tool.\n\n"
	}
	return folderHeading(s.Dir())
}

func folderHeading(dir string) string {
	if dir == "" {
		return ""
	}
	return "Base directory for this skill: " + text.QuoteIfControl(dir) + "\n\n"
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
	if key, ok := strings.CutPrefix(name, template.UserConfig); ok {
		value, known = s.catalog.found.UserConfig(s.origin, key)
		return value, known, nil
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
	if name == "CLAUDE_SKILL_DIR" {
		return s.Dir()
	}
	return s.catalog.found.Folder(s.origin, name)
}

// missingFolder reports whether a command needs a folder that this skill does not have on disk. The skill's
// own folder counts wherever it stands. The others count only in a path, since a command may test whether they are set.
func (s *Skill) missingFolder(name string, asPath bool) bool {
	isOwnFolder := name == "CLAUDE_SKILL_DIR" && !s.file.Command
	couldHaveIt := s.origin.Plugin.Name != "" || !strings.HasPrefix(name, "CLAUDE_PLUGIN_")
	needed := isOwnFolder || asPath && couldHaveIt
	return needed && s.folderVariable(name) == "" && s.catalog.loader.variable(s.origin.Source, name) == nil
}
