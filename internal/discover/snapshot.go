package discover

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// A Snapshot is what was found at one time. It never changes: a touch or a refresh derives another,
// which shares the files that are as they were.
type Snapshot struct {
	Layout *Layout
	Policy *settings.Policy
	Notes  diag.List // about settings and folders

	project     project
	trusted     bool          // the working directory is
	collections []*Collection // in the order of precedence
	nested      []*Collection
	sources     map[string]sourceScan // by name
	touched     *touchLog
	active      map[string]bool // ids of the skills whose paths have matched
}

// Empty returns a snapshot of nothing.
func Empty() *Snapshot { return &Snapshot{Layout: &Layout{}, Policy: &settings.Policy{}} }

// Load reads the settings and the frontmatter of each skill.
func Load(ctx context.Context, l *Layout) (*Snapshot, error) { return discover(ctx, l, Empty()) }

// Refresh loads again, and keeps what touches had gained. It returns s itself if nothing has changed.
func (s *Snapshot) Refresh(ctx context.Context) (*Snapshot, error) { return discover(ctx, s.Layout, s) }

// Collections returns all that was found, in the order of precedence.
func (s *Snapshot) Collections() []*Collection { return slices.Concat(s.collections, s.nested) }

// Waits reports whether a file has paths that no touch has matched yet.
func (s *Snapshot) Waits(o *Origin, f *skillfile.File) bool {
	return len(f.Paths) > 0 && !s.active[o.SkillID(f)]
}

// Reach is where a trusted skill may read without a grant.
func (s *Snapshot) Reach(o *Origin, f *skillfile.File) *permission.Reach {
	l := s.Layout
	folders := []tree.Path{l.Work, f.Folder(), o.Plugin.Root}
	for _, name := range l.AddedDirs {
		folders = append(folders, l.onDisk(name))
	}
	return &permission.Reach{Folders: slices.DeleteFunc(folders, tree.Path.IsZero), Markdown: l.Personal, Git: s.trusted}
}

// A discovery is one pass over the places of a layout.
type discovery struct {
	*Layout
	ctx      context.Context
	now      time.Time
	previous map[tree.Key]*skillfile.File // files to keep if they have not changed
	project  project
	policy   *settings.Policy
	notes    diag.List
	scanned  map[scanKey]string
	plugins  []pluginCandidate // found inside skills folders

	sources, earlierSources map[string]sourceScan
}

func (s *Snapshot) newDiscovery(ctx context.Context) *discovery {
	return &discovery{Layout: s.Layout, ctx: ctx, now: time.Now(), project: s.project, policy: s.Policy, scanned: map[scanKey]string{}}
}

func discover(ctx context.Context, l *Layout, previous *Snapshot) (*Snapshot, error) {
	d := previous.newDiscovery(ctx)
	d.Layout, d.project, d.previous = l, l.project(ctx), previous.byLocation()
	d.sources, d.earlierSources = map[string]sourceScan{}, previous.sources
	var err error
	if d.policy, err = settings.Read(ctx, d.userLayers(), l.Settings, l.Managed, previous.Policy, &d.notes); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	var skills, commands []*Collection
	for _, scope := range []Scope{ScopeManaged, ScopePersonal, ScopeProject, ScopeAdded} {
		for _, folder := range d.configFolders(scope) {
			if d.permits(scope, folder.path) {
				skills = append(skills, d.skillsIn(folder.origin, folder.path.Child("skills"), true))
				commands = append(commands, d.commandsIn(folder.origin, folder.path.Child("commands")))
			}
		}
		hostSkills, hostCommands := d.hostCollections(scope)
		skills, commands = append(skills, hostSkills...), append(commands, hostCommands...)
	}
	found := &Snapshot{Layout: l, Policy: d.policy, project: d.project, active: previous.active, touched: previous.touched}
	found.trusted = !l.Work.IsZero() && l.trusts(l.Work)
	found.collections, found.sources = slices.Concat(skills, commands, d.pluginCollections()), d.sources
	for _, scope := range []Scope{ScopePlugin, ScopeBundled} {
		hosts, _ := d.hostCollections(scope)
		found.collections = append(found.collections, hosts...)
	}
	found.collections = slices.DeleteFunc(found.collections, (*Collection).isEmpty)
	touched := previous.Touched()
	found.nested = d.nestedCollections(touched, map[string]bool{})
	found.Notes = d.notes
	found.activate(found.Collections(), touched)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if found.equal(previous) {
		return previous, nil
	}
	return found, nil
}

func (s *Snapshot) byLocation() map[tree.Key]*skillfile.File {
	total := 0
	for _, c := range s.Collections() {
		total += len(c.Files)
	}
	files := make(map[tree.Key]*skillfile.File, total)
	for _, c := range s.Collections() {
		for _, f := range c.Files {
			files[f.Location.Key()] = f
		}
	}
	return files
}

func (s *Snapshot) equal(other *Snapshot) bool {
	same := func(a, b *Collection) bool {
		return a.ID == b.ID && a.trusted == b.trusted && a.boundary.String() == b.boundary.String() && a.Plugin.equal(b.Plugin) &&
			slices.Equal(a.Files, b.Files) && slices.Equal(a.Diagnostics, b.Diagnostics)
	}
	return s.Layout == other.Layout && s.trusted == other.trusted && s.project.repository == other.project.repository &&
		reflect.DeepEqual(s.Policy, other.Policy) && slices.Equal(s.Notes, other.Notes) && maps.Equal(s.active, other.active) &&
		slices.EqualFunc(s.Collections(), other.Collections(), same)
}
