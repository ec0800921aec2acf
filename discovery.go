package skills

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/process"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/text"
)

// A Scope is a kind of place where skills are found.
type Scope string

// The scopes, in the order in which they win a name.
const (
	ScopeManaged  Scope = "managed"  // set up by an administrator
	ScopePersonal Scope = "personal" // the user's own
	ScopeProject  Scope = "project"  // the working directory and its parents
	ScopeAdded    Scope = "added"    // [Loader.AddedDirs]
	ScopePlugin   Scope = "plugin"   // named plugin:skill
	ScopeBundled  Scope = "bundled"  // shipped with the host
	ScopeNested   Scope = "nested"   // below the working directory, loaded by a touch
)

// A Loader says where skills and settings are. [NewLoader] fills one in from the environment;
// the zero Loader reads nothing but its Sources. Relative paths are taken from Dir, and a
// leading ~ or $HOME stands for HomeDir.
type Loader struct {
	// Dir is the working directory: the project's skills are found from it, commands run in it and
	// paths patterns are relative to it. If it is empty there is no project.
	Dir string
	// ProjectDir is the value of ${CLAUDE_PROJECT_DIR}. The default is Dir.
	ProjectDir string
	// ProjectFS, if set, holds the project instead of the local disk. ProjectFSPath is its root as
	// the model sees it, and must contain Dir; the default is Dir.
	ProjectFS     fs.FS
	ProjectFSPath string

	// HomeDir holds the user's own folders, and ends the search for a project outside a repository.
	HomeDir string
	// PersonalDir replaces the first of Folders in HomeDir, as CLAUDE_CONFIG_DIR does.
	PersonalDir string
	// ManagedDir holds an administrator's skills and managed-settings.json.
	ManagedDir string
	// AddedDirs are further directories on disk whose skills and commands load.
	AddedDirs []string
	// PluginDirs are plugins on disk. They are trusted.
	PluginDirs []string
	// Sources are the host's own collections of skills.
	Sources []Source

	// Folders are the names of the folders that hold skills, commands and settings, such as
	// ".agents". The default is ".claude". Earlier ones win; settings and plugins come from the first.
	Folders []string
	// OpenLayout also reads what other agents do: .agents/skills after the other folders of each scope,
	// skills in up to three levels of category folders, and the policy in a skill's agents/openai.yaml.
	OpenLayout bool
	// Skip leaves out the skills and commands of these scopes. Their settings still apply.
	Skip []Scope
	// SkipInstalledPlugins leaves out the plugins in installed_plugins.json.
	SkipInstalledPlugins bool

	// Trust is asked about each project, nested and added directory, the one that holds the
	// .claude folder. If it is nil, none is trusted. A load asks once about each; Refresh and Touch
	// ask again, perhaps from several goroutines.
	Trust func(dir string) bool
	// Settings are the host's own. They beat every file but the managed ones.
	Settings Settings
	// PowerShell makes "shell: powershell" take effect. Otherwise bash runs those commands.
	PowerShell bool
	// NoBash makes PowerShell run every command and hook, as on Windows without Git Bash.
	NoBash bool
}

// A Source is a host's own collection of skills, each in <Folder>/<name>/SKILL.md.
type Source struct {
	// Name tells the source from the others: it is part of its skills' ids, and qualifies their
	// names in a clash and in [ScopePlugin]. The default comes from Path or Dir, else its position.
	Name string
	// FS holds the files. If it is nil, the folder Dir on disk does. For an untrusted source, links
	// may not leave it; a file system that has links must implement [fs.ReadLinkFS] for that to hold.
	FS  fs.FS
	Dir string
	// Folder is the folder of skills within the source, with slashes. The default is its root.
	Folder string
	// Skills are paths in the source that load in place of Folder. Each is one skill's folder or a
	// folder of skills, and "." is the root. Commands are command files or folders of them; with
	// them, Folder is scanned only if it is set.
	Skills, Commands []string
	// Plugin reads the root as a plugin in [ScopePlugin]: its manifest and its default folders, to
	// which Skills and Commands add. Its names have the prefix Name, whatever the manifest says.
	Plugin bool
	// Entry is a Plugin's entry in a marketplace.json, as JSON. What it declares counts as it does for an installed plugin.
	Entry []byte
	// Fixed keeps to the skills that were there at the load: a refresh adds none that came later.
	Fixed bool
	// Path is the root of the source as the model and commands see it, on any operating system.
	// The default is Dir; with FS, skills then have no folder that the model could open.
	Path string

	// Scope is the scope that the source joins, after that scope's folders. The default is [ScopeProject].
	Scope   Scope
	Trusted bool
	// KeepDuplicates keeps a skill whose name is taken, as Name:skill. Where only such sources
	// share a name, each of their skills is qualified and the bare name is an error that lists them.
	KeepDuplicates bool
	// Nested marks a project tree: touching a file below Path loads the nested skills above that
	// file, and the source's paths patterns are relative to Path.
	Nested bool
	// Variables fill ${NAME} in the source's skills.
	Variables map[string]Variable
}

// A Variable computes a value when a skill that mentions it is rendered.
type Variable func(ctx context.Context, in VariableInput) (string, error)

// VariableInput is what a [Variable] can draw on.
type VariableInput struct {
	Skill   *Skill
	Catalog *Catalog
	Lister  Lister // the session's, or the zero Lister outside one
}

// A ContextFS is a file system whose calls can be cancelled. Without this, a load that is
// cancelled stops between calls and closes any file it is reading.
type ContextFS interface {
	fs.FS
	// WithContext returns the same files, with calls that fail once ctx is done.
	WithContext(ctx context.Context) fs.FS
}

// NewLoader returns a Loader for the working directory dir, with the folders that Claude Code
// uses. It reads the home directory, CLAUDE_CONFIG_DIR, SLASH_COMMAND_TOOL_CHAR_BUDGET,
// CLAUDE_CODE_DISABLE_BUNDLED_SKILLS, CLAUDE_CODE_DISABLE_POLICY_SKILLS and
// CLAUDE_CODE_USE_POWERSHELL_TOOL from the environment. The project is not trusted.
func NewLoader(dir string) (*Loader, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return nil, newError(ErrRequest, "", "the working directory %s cannot be used: %s", dir, diag.Reason(err)).because(err)
	}
	if !info.IsDir() {
		return nil, newError(ErrRequest, "", "the working directory %s is not a folder", dir)
	}
	home, _ := os.UserHomeDir() // without one there are no personal skills
	l := &Loader{
		Dir:         dir,
		HomeDir:     home,
		PersonalDir: os.Getenv("CLAUDE_CONFIG_DIR"),
		ManagedDir:  "/etc/claude-code",
	}
	switch runtime.GOOS {
	case "darwin":
		l.ManagedDir = "/Library/Application Support/ClaudeCode"
	case "windows":
		l.ManagedDir = `C:\Program Files\ClaudeCode`
		l.NoBash = process.FindBash(nil) == ""
		l.PowerShell = l.NoBash
	}
	if value := os.Getenv("CLAUDE_CODE_USE_POWERSHELL_TOOL"); value != "" {
		l.PowerShell, _ = text.ParseBool(value)
	}
	l.Settings.DisableBundledSkills, _ = text.ParseBool(os.Getenv(settings.EnvDisableBundled))
	if skip, _ := text.ParseBool(os.Getenv(settings.EnvSkipManaged)); skip {
		l.Skip = append(l.Skip, ScopeManaged)
	}
	l.Settings.ListingBudget = settings.ParseBudget(os.Getenv(settings.EnvBudget))
	return l, nil
}

// Load reads the settings and each skill's frontmatter. A bad skill is a diagnostic, not an error:
// Load fails only if ctx is done, the Loader is misconfigured, or managed settings or a folder or
// source of managed skills cannot be read. Later changes to the Loader do not reach the catalog.
func (l *Loader) Load(ctx context.Context) (*Catalog, error) {
	layout, err := l.layout()
	if err != nil {
		return nil, err
	}
	return l.clone().catalog(discover.Load(ctx, layout))
}

// catalog takes over l, and fills in the defaults that the load has chosen.
func (l *Loader) catalog(found *discover.Snapshot, err error) (*Catalog, error) {
	if err != nil {
		return nil, publicError(err, "")
	}
	l.Dir, l.ProjectDir = found.Layout.Dir, found.Layout.ProjectDir
	l.Folders = found.Layout.Folders
	for i, s := range found.Layout.Sources {
		l.Sources[i].Name = s.Name
		l.Sources[i].Scope = Scope(s.Scope)
		l.Sources[i].Folder = s.Folder
	}
	return newCatalog(l, found), nil
}

func (l *Loader) layout() (*discover.Layout, error) {
	if err := l.Settings.validate(); err != nil {
		return nil, err
	}
	l = l.clone()
	layout, err := discover.NewLayout(discover.Config{
		Dir:                  l.Dir,
		ProjectDir:           l.ProjectDir,
		ProjectFS:            l.ProjectFS,
		ProjectFSPath:        l.ProjectFSPath,
		HomeDir:              l.HomeDir,
		PersonalDir:          l.PersonalDir,
		ManagedDir:           l.ManagedDir,
		AddedDirs:            l.AddedDirs,
		PluginDirs:           l.PluginDirs,
		Sources:              convert(l.Sources, Source.internal),
		Folders:              l.Folders,
		OpenLayout:           l.OpenLayout,
		Skip:                 convert(l.Skip, func(s Scope) discover.Scope { return discover.Scope(s) }),
		SkipInstalledPlugins: l.SkipInstalledPlugins,
		Trust:                l.Trust,
		Settings:             l.Settings.internal(),
	})
	return layout, publicError(err, "")
}

func (s Source) internal() discover.Source {
	return discover.Source{
		Name:           s.Name,
		FS:             s.FS,
		Dir:            s.Dir,
		Folder:         s.Folder,
		Path:           s.Path,
		Skills:         s.Skills,
		Commands:       s.Commands,
		Entry:          s.Entry,
		Scope:          discover.Scope(s.Scope),
		Trusted:        s.Trusted,
		KeepDuplicates: s.KeepDuplicates,
		Nested:         s.Nested,
		Plugin:         s.Plugin,
		Fixed:          s.Fixed,
	}
}

// variable returns what computes ${name} for the skills of a source, or nil.
func (l *Loader) variable(source, name string) Variable {
	if i := slices.IndexFunc(l.Sources, func(s Source) bool { return s.Name == source }); i >= 0 {
		return l.Sources[i].Variables[name]
	}
	return nil
}

func (l *Loader) clone() *Loader {
	c := *l
	c.AddedDirs = slices.Clone(l.AddedDirs)
	c.PluginDirs = slices.Clone(l.PluginDirs)
	c.Folders = slices.Clone(l.Folders)
	c.Skip = slices.Clone(l.Skip)
	c.Sources = convert(l.Sources, Source.clone)
	c.Settings = l.Settings.clone()
	return &c
}

func (s Source) clone() Source {
	s.Skills = slices.Clone(s.Skills)
	s.Commands = slices.Clone(s.Commands)
	s.Entry = slices.Clone(s.Entry)
	s.Variables = maps.Clone(s.Variables)
	return s
}
