// Package discover finds skills. A [Config] says where to look, and a [Snapshot] is what was there:
// the settings, and the files of each folder, plugin and source in the order of precedence. Which
// name means which skill is the root package's to settle.
package discover

import (
	"io/fs"
	"slices"

	"github.com/skills/skills/internal/settings"
)

// A Scope is a kind of place where skills are found. Its text is that of the root package's Scope.
type Scope string

// The scopes, in the order in which they win a name.
const (
	ScopeManaged  Scope = "managed"
	ScopePersonal Scope = "personal"
	ScopeProject  Scope = "project"
	ScopeAdded    Scope = "added"
	ScopePlugin   Scope = "plugin"
	ScopeBundled  Scope = "bundled"
	ScopeNested   Scope = "nested"
)

// folderScopes are those that have config folders of their own, in order.
func folderScopes() []Scope { return []Scope{ScopeManaged, ScopePersonal, ScopeProject, ScopeAdded} }

// sourceScopes are those that a source can join, in order.
func sourceScopes() []Scope {
	return append(folderScopes(), ScopePlugin, ScopeBundled)
}

func (s Scope) takesSources() bool { return slices.Contains(sourceScopes(), s) }

// A Config says where skills and settings are. The root package documents its public twin, Loader.
type Config struct {
	Dir, ProjectDir string
	ProjectFS       fs.FS
	ProjectFSPath   string

	HomeDir, PersonalDir, ManagedDir string
	AddedDirs, PluginDirs            []string
	Sources                          []Source

	Folders              []string
	Skip                 []Scope
	SkipInstalledPlugins bool
	OpenLayout           bool

	Trust    func(dir string) bool
	Settings settings.Host
}

// A Source is a host's own collection of skills. The root package documents its public twin.
type Source struct {
	Name              string
	FS                fs.FS
	Dir, Folder, Path string
	Skills, Commands  []string
	Entry             []byte

	Scope                                          Scope
	Trusted, KeepDuplicates, Nested, Plugin, Fixed bool
}
