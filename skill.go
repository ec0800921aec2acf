package skills

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/template"
	"github.com/skills/skills/internal/text"
)

// A Skill is a SKILL.md or a command file, with the trust and the settings it was loaded under.
// It never changes, and is safe for concurrent use. The zero Skill has no name and cannot be rendered.
type Skill struct {
	file    *skillfile.File
	origin  *discover.Origin
	catalog *Catalog

	name       string
	shadowedBy *Skill
	override   *settings.Setting[string]
	denied     *permission.Placed
	reserved   bool // its name has the prefix of a plugin that it is not part of
	waiting    bool // for a touch that matches its paths
}

// Frontmatter is what a skill's author declared. Whether it takes effect depends on trust:
// act on an [Invocation], not on this.
type Frontmatter struct {
	Name          string
	Description   string // empty if absent; see [Skill.Description]
	WhenToUse     string
	ArgumentHint  string
	License       string
	Compatibility string

	Arguments       []string
	AllowedTools    []Rule
	DisallowedTools []Rule
	Paths           []string

	DisableModelInvocation bool
	UserInvocable          bool

	Model      string // empty for "inherit"
	Effort     Effort
	Fork       bool // context: fork
	Agent      string
	Background bool
	Shell      Shell

	// Metadata, Hooks and Extra (the unknown keys) hold the types of encoding/json, with numbers
	// as json.Number. "stack: false" in Metadata makes the skill take any /name after it as arguments.
	Metadata map[string]any
	Hooks    any
	Extra    map[string]any

	Keys []Key // all of them, in the order written
}

// A Key is a frontmatter key as it was written.
type Key struct {
	Name  string
	Known string // its usual spelling, or empty for an unknown key
	Line  int
}

// Effort is how hard a model is asked to think. The zero value leaves it to the host.
type Effort string

// The levels of effort.
const (
	EffortLow    Effort = "low"
	EffortMedium Effort = "medium"
	EffortHigh   Effort = "high"
	EffortXHigh  Effort = "xhigh"
	EffortMax    Effort = "max"
)

// Shell is the language of a skill's commands.
type Shell string

// The shells.
const (
	ShellBash       Shell = "bash"
	ShellPowerShell Shell = "powershell"
)

// ParseOptions say what a file cannot.
type ParseOptions struct {
	Path        string // names the file in diagnostics
	Dir         string // the skill's folder, as the model sees it
	Trusted     bool   // lets it run commands and grant tools
	CommandFile bool   // read it as a command file, whose name and paths keys are ignored
}

// Parse reads a skill that needs no file. An empty name stands for the one in the frontmatter, and
// opts may be nil. Parse fails only for data that is past a limit or is not text: what else is
// wrong is in [Skill.Diagnostics].
func Parse(name string, data []byte, opts *ParseOptions) (*Skill, error) {
	opts = cmp.Or(opts, &ParseOptions{})
	f := &skillfile.File{Name: norm.NFC.String(name), Command: opts.CommandFile}
	f.Parse(data, opts.Path, opts.Dir)
	f.Name = cmp.Or(f.Name, f.Alias)
	f.Rel = f.Name
	if f.Broken != nil {
		return nil, publicError(f.Failure(), f.Name)
	}
	id := "parsed:" + text.Digest(opts.Path + "\x00" + opts.Dir + "\x00" + f.Revision())[:32]
	return &Skill{file: f, name: f.Name, origin: discover.InMemory(id, opts.Trusted), catalog: emptyCatalog()}, nil
}

func (s *Skill) orEmpty() *Skill {
	if s != nil && s.file != nil {
		return s
	}
	none := &skillfile.File{Command: true}
	none.Parse(nil, "", "")
	none.Broken = diag.Fail(diag.Request, "there is no skill: get one from a Catalog or from Parse")
	return &Skill{file: none, origin: discover.InMemory("", false), catalog: emptyCatalog()}
}

// ID identifies the skill across refreshes and processes, whatever its name. Treat it as opaque.
func (s *Skill) ID() string { return s.orEmpty().origin.SkillID(s.orEmpty().file) }

// Name is what the skill is listed as and invoked by.
func (s *Skill) Name() string { return s.orEmpty().name }

// Aliases are the other names it asks for. One that is another skill's name does not lead here.
func (s *Skill) Aliases() []string {
	s = s.orEmpty()
	var aliases []string
	s.eachAlias(func(alias string) {
		if !slices.Contains(aliases, alias) {
			aliases = append(aliases, alias)
		}
	})
	return aliases
}

// Description is the declared one or else the first line of the body.
func (s *Skill) Description() string { return s.orEmpty().file.Description }

// Path is the skill's file as the model sees it or, if the model cannot, within its source.
func (s *Skill) Path() string { return s.orEmpty().file.Path() }

// Dir is the skill's folder as the model sees it. It is empty for a command file and for a skill
// whose source has no path.
func (s *Skill) Dir() string { return s.orEmpty().file.Dir() }

// IsCommandFile reports whether the skill is a lone .md file in a commands folder.
func (s *Skill) IsCommandFile() bool { return s.orEmpty().file.Command }

// Scope says where the skill was found.
func (s *Skill) Scope() Scope { return Scope(s.orEmpty().origin.Scope) }

// Trusted reports whether the skill may run commands, grant tools, and choose a model,
// an effort, an agent and hooks.
func (s *Skill) Trusted() bool { return s.orEmpty().origin.Trusted() }

// Revision differs between two loads if the file does. Use it with the ID as a key in a cache.
func (s *Skill) Revision() string { return s.orEmpty().file.Revision() }

// ShadowedBy returns the skill that has this one's name, or nil if this one does.
func (s *Skill) ShadowedBy() *Skill { return s.orEmpty().shadowedBy }

// Diagnostics returns what was noticed in the skill's file.
func (s *Skill) Diagnostics() []Diagnostic { return publicDiagnostics(s.orEmpty().file.Diagnostics()) }

// Frontmatter returns a copy of what the author declared, with defaults filled in.
func (s *Skill) Frontmatter() Frontmatter {
	s = s.orEmpty()
	f := s.file.AllFields()
	return Frontmatter{
		Name:                   f.Name,
		Description:            f.Description,
		WhenToUse:              f.WhenToUse,
		ArgumentHint:           f.ArgumentHint,
		License:                f.License,
		Compatibility:          f.Compatibility,
		Arguments:              f.Arguments,
		AllowedTools:           publicRules(f.AllowedTools),
		DisallowedTools:        publicRules(f.DisallowedTools),
		Paths:                  f.Paths,
		DisableModelInvocation: f.DisableModelInvocation,
		UserInvocable:          f.UserInvocable,
		Model:                  f.Model,
		Effort:                 Effort(f.Effort),
		Fork:                   f.Fork,
		Agent:                  f.Agent,
		Background:             f.Background,
		Shell:                  Shell(f.Shell),
		Metadata:               f.Metadata,
		Hooks:                  f.Hooks,
		Extra:                  f.Extra,
		Keys:                   convert(f.Keys, func(k skillfile.Key) Key { return Key(k) }),
	}
}

// JoinArguments returns the text that gives each of the skill's named arguments its value. It fails
// with [ErrRequest] for a name that the skill does not declare.
func (s *Skill) JoinArguments(byName map[string]string) (string, error) {
	s = s.orEmpty()
	declared := s.file.Fields().Arguments
	var words []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		i := slices.Index(declared, name)
		if i < 0 {
			return "", newError(ErrRequest, s.name, "it has no argument %.40q, only %v", name, declared)
		}
		words = append(words, make([]string, max(0, i+1-len(words)))...)
		words[i] = byName[name]
	}
	return shell.JoinWords(words), nil
}

// A Body is the text of a skill after its frontmatter, before anything is filled in.
type Body struct {
	Text string
	Line int // of the file, where Text starts

	arguments []string
}

// A Span is a placeholder or a command in a [Body].
type Span struct {
	Text   string // a placeholder as written, or a command without its marks
	Offset int    // in the body's Text
	Line   int    // of the file
}

// Body reads the skill's body. It fails with [ErrChanged] if the file is not the one that was loaded.
func (s *Skill) Body(ctx context.Context) (Body, error) {
	s = s.orEmpty()
	data, err := s.file.Contents(ctx, s.origin.Boundary(), new(diag.List))
	if err != nil {
		return Body{}, publicError(err, s.name)
	}
	body := frontmatter.Split(data).Body
	return Body{Text: string(body), Line: text.LineAt(data, len(data)-len(body)), arguments: s.file.Fields().Arguments}, nil
}

// Commands returns what an invocation would run, so that a user can read it before trusting the skill.
func (b Body) Commands() []Span {
	var spans []Span
	for command := range template.Commands(b.Text) {
		spans = append(spans, Span{Text: command.Script, Offset: command.Start})
	}
	return b.numbered(spans)
}

// Placeholders returns the places that arguments would fill.
func (b Body) Placeholders() []Span {
	var spans []Span
	for piece := range template.Pieces(b.Text, template.NewNames(b.arguments)) {
		if piece.Kind != template.Text && piece.Kind != template.Variable {
			spans = append(spans, Span{Text: piece.Text, Offset: piece.Offset})
		}
	}
	return b.numbered(spans)
}

// numbered gives spans, which are in order, their lines.
func (b Body) numbered(spans []Span) []Span {
	newline := string(text.Newline([]byte(b.Text)))
	line := b.Line
	counted := 0
	for i, span := range spans {
		line += strings.Count(b.Text[counted:span.Offset], newline)
		counted = span.Offset
		spans[i].Line = line
	}
	return spans
}

// Files lists the files in the skill's folder, with slashes, in order. It leaves out .git, links to
// folders and links that lead outside, and fails with [ErrLimit] past 10,000 entries.
func (s *Skill) Files(ctx context.Context) ([]string, error) { return s.FilesExcept(ctx, nil) }

// FilesExcept is [Skill.Files] without the files and folders that skip picks, such as node_modules.
// Those do not count toward the limit, and such a folder is not read.
func (s *Skill) FilesExcept(ctx context.Context, skip func(name string, entry fs.DirEntry) bool) ([]string, error) {
	s = s.orEmpty()
	names, err := s.file.Files(ctx, s.origin.Boundary(), skip)
	return names, publicError(err, s.name)
}

// ReadFile reads a file of at most 32 MiB in the skill's folder. The name is relative to that
// folder, or absolute as the model sees it. Neither it nor a link may lead outside.
func (s *Skill) ReadFile(ctx context.Context, name string) ([]byte, error) {
	s = s.orEmpty()
	data, err := s.file.ReadFile(ctx, s.origin.Boundary(), name)
	return data, publicError(err, s.name)
}
