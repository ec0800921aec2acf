package skills

import (
	"cmp"
	"crypto/sha256"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/tree"
)

// A Skill is a SKILL.md or a command file, with the trust and the settings it was loaded under.
// It never changes, and is safe for concurrent use.
type Skill struct {
	file    *file
	origin  *origin
	catalog *Catalog

	name       string
	shadowedBy *Skill
	variants   []*Skill // qualified skills that share its name
	override   *placed[Override]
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
	f := &file{name: norm.NFC.String(name), command: opts.CommandFile, memory: &memoryFile{path: opts.Path, dir: opts.Dir}}
	if len(data) > tree.MaxConfigSize {
		f.fail(tree.ErrTooLarge)
	} else {
		sum := sha256.Sum256(data)
		f.sum, f.memory.data = &sum, slices.Clone(data)
		f.parse(data, true)
	}
	f.name = cmp.Or(f.name, f.alias)
	f.rel = f.name
	skill := &Skill{file: f, name: f.name, origin: &origin{id: "parsed", scope: ScopeProject, trusted: opts.Trusted}, catalog: emptyCatalog()}
	if f.broken != nil {
		return nil, skill.brokenError()
	}
	return skill, nil
}

// ID identifies the skill across refreshes and processes, whatever its name. Treat it as opaque.
func (s *Skill) ID() string { return s.origin.id + "/" + s.file.rel }

// Name is what the skill is listed as and invoked by.
func (s *Skill) Name() string { return s.name }

// Aliases are the other names it asks for. One that is another skill's name does not lead here.
func (s *Skill) Aliases() []string {
	var aliases []string
	s.eachAlias(func(alias string) {
		if !slices.Contains(aliases, alias) {
			aliases = append(aliases, alias)
		}
	})
	return aliases
}

// Description is the declared one or else the first line of the body.
func (s *Skill) Description() string { return s.file.description }

// Path is the skill's file as the model sees it or, if the model cannot, within its source.
func (s *Skill) Path() string { return s.file.path() }

// Dir is the skill's folder as the model sees it. It is empty for a command file and for a skill
// whose source has no path.
func (s *Skill) Dir() string { return s.file.dir() }

// IsCommandFile reports whether the skill is a lone .md file in a commands folder.
func (s *Skill) IsCommandFile() bool { return s.file.command }

// Scope says where the skill was found.
func (s *Skill) Scope() Scope { return s.origin.scope }

// Trusted reports whether the skill may run commands, grant and remove tools, and choose a model,
// an effort, an agent and hooks.
func (s *Skill) Trusted() bool { return s.origin.trusted }

// Revision differs between two loads if the file does. Use it with the ID as a key in a cache.
func (s *Skill) Revision() string { return s.file.revision() }

// ShadowedBy returns the skill that has this one's name, or nil if this one does.
func (s *Skill) ShadowedBy() *Skill { return s.shadowedBy }

// Diagnostics returns what was noticed in the skill's file.
func (s *Skill) Diagnostics() []Diagnostic { return publicDiagnostics(s.file.allDiagnostics()) }

// Frontmatter returns a copy of what the author declared, with defaults filled in.
func (s *Skill) Frontmatter() Frontmatter { return s.file.read(forHost).fields }
