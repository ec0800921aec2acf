package discover

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// A Snapshot is what was found at one time. It never changes: a touch or a refresh derives another,
// which shares the files that are as they were.
type Snapshot struct {
	*load
	*touches
}

// A load is the part of a snapshot that no touch changes.
type load struct {
	Layout *Layout
	Policy *settings.Policy

	notes       diag.List // about settings and folders
	project     project
	trusted     bool                       // the working directory is
	collections []*Collection              // in the order of precedence
	fixed       map[string]map[string]bool // for each fixed source, the places of the files that it had at first
	pluginFiles map[tree.Key][]byte        // the manifests and records that were read

	shared *load         // what [Snapshot.With] added to, or nil
	own    []*Collection // what it added

	// latest is the last load to have ended among this one and its refreshes, which all point to it.
	latest *atomic.Pointer[load]
	began  time.Time
}

// Of returns the snapshot of a *skills.Catalog, which may be nil. It is how the other packages of this module read what a
// catalog keeps from its users. The root package sets it, since this one cannot import that.
var Of func(catalog any) *Snapshot

// Empty returns a snapshot of nothing.
func Empty() *Snapshot {
	return &Snapshot{
		load:    &load{Layout: &Layout{}, Policy: &settings.Policy{}, latest: new(atomic.Pointer[load])},
		touches: newTouches(),
	}
}

// Load reads the settings and the frontmatter of each skill.
func Load(ctx context.Context, l *Layout) (*Snapshot, error) {
	start := Empty()
	start.Layout = l
	return start.Refresh(ctx)
}

// With returns s, without its touches, plus more sources and under other values of the host. It opens
// no file of s. A refresh of the result reads only those sources, and takes the rest from the latest refresh of s.
func (s *Snapshot) With(ctx context.Context, sources []Source, host settings.Host) (*Snapshot, error) {
	l := *s.Layout
	l.Sources = slices.Concat(l.Sources, sources)
	l.sourceRoots = slices.Clone(l.sourceRoots)
	l.Settings = host
	if err := l.resolveSources(); err != nil {
		return nil, err
	}
	start := Empty()
	start.Layout = &l
	return start.reload(ctx, s.load)
}

// Refresh loads again, and keeps what touches had gained. It returns s itself if nothing has changed.
func (s *Snapshot) Refresh(ctx context.Context) (*Snapshot, error) {
	if s.shared == nil {
		return s.reload(ctx, nil)
	}
	return s.reload(ctx, cmp.Or(s.shared.latest.Load(), s.shared))
}

// Collections returns all that was found, in the order of precedence.
func (s *Snapshot) Collections() []*Collection {
	return slices.Concat(s.collections, s.gained().nested)
}

// Diagnostics returns what was noticed in the settings and the folders, but not within skill files.
func (s *Snapshot) Diagnostics() diag.List {
	all := slices.Clone(s.notes)
	for _, c := range s.Collections() {
		all = append(all, c.Diagnostics...)
	}
	return all
}

// Waits reports whether a file has paths that no touch has matched yet.
func (s *Snapshot) Waits(o *Origin, f *skillfile.File) bool {
	return len(f.Paths) > 0 && !s.gained().active[o.SkillID(f)]
}

// Workspace is where a command may read without a grant: the working directory and the added ones.
func (s *Snapshot) Workspace() *permission.Reach { return s.reach() }

// Reach is where a trusted skill may read without a grant.
func (s *Snapshot) Reach(o *Origin, f *skillfile.File) *permission.Reach {
	return s.reach(o.base, f.Folder(), o.Plugin.Root)
}

func (s *Snapshot) reach(own ...tree.Path) *permission.Reach {
	l := s.Layout
	folders := append([]tree.Path{l.Work}, own...)
	for _, name := range l.AddedDirs {
		folders = append(folders, l.OnDisk(name))
	}
	return &permission.Reach{Folders: slices.DeleteFunc(folders, tree.Path.IsZero), Markdown: l.Personal, Git: s.trusted}
}

// A discovery is one pass over the places of a layout.
type discovery struct {
	*Layout
	ctx     context.Context
	now     time.Time
	project project
	policy  *settings.Policy
	notes   diag.List
	scanned map[scanKey]visit
	reread  int             // the entries of folders that were listed again under another name
	trusted map[string]bool // the host's answers so far
	fixed   map[string]map[string]bool
	ignores map[tree.Key]pathmatch.Set // the .gitignore files that have been read

	pluginFiles map[tree.Key][]byte

	// These hold what is being refreshed.
	previous           map[tree.Key]*skillfile.File
	earlier            map[collectionKey]*Collection
	earlierPluginFiles map[tree.Key][]byte
}

func (s *Snapshot) newDiscovery(ctx context.Context) *discovery {
	return &discovery{
		Layout:  s.Layout,
		ctx:     ctx,
		now:     time.Now(),
		project: s.project,
		policy:  s.Policy,
		scanned: map[scanKey]visit{},
		trusted: map[string]bool{},
		ignores: map[tree.Key]pathmatch.Set{},
	}
}

// reload reads all of the layout or, if shared is set, only the sources that shared lacks.
func (s *Snapshot) reload(ctx context.Context, shared *load) (*Snapshot, error) {
	d := s.newDiscovery(ctx)
	d.remember(s)
	next := &load{Layout: s.Layout, fixed: d.fixed, pluginFiles: d.pluginFiles, shared: shared, latest: s.latest, began: d.now}
	if shared == nil {
		if err := d.readAll(next); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	} else {
		d.readOwn(next)
	}
	next.Policy = d.policy
	next.project = d.project
	next.notes = d.notes
	slices.SortStableFunc(next.collections, func(a, b *Collection) int { return a.rank() - b.rank() })
	if err := cmp.Or(ctx.Err(), requireManaged(next.collections)); err != nil {
		return nil, err
	}
	next.collections = slices.DeleteFunc(next.collections, (*Collection).isEmpty)
	found := &Snapshot{load: next, touches: d.retouch(s, next)}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !s.began.IsZero() && found.equal(s) {
		found = s
	}
	if latest := s.latest.Load(); latest == nil || !d.now.Before(latest.began) { // a slow refresh does not undo a later one
		s.latest.CompareAndSwap(latest, found.load)
	}
	return found, nil
}

// remember takes note of what can be kept if it has not changed.
func (d *discovery) remember(s *Snapshot) {
	collections := s.Collections()
	if s.shared != nil {
		collections = slices.Concat(s.own, s.gained().nested)
	}
	total := 0
	for _, c := range collections {
		total += len(c.Files)
	}
	d.previous = make(map[tree.Key]*skillfile.File, total)
	d.earlier = map[collectionKey]*Collection{}
	d.fixed = map[string]map[string]bool{}
	maps.Copy(d.fixed, s.fixed)
	d.pluginFiles = map[tree.Key][]byte{}
	d.earlierPluginFiles = s.pluginFiles
	for _, c := range collections {
		if !c.isEmpty() {
			d.earlier[c.key()] = c
		}
		for _, f := range c.Files {
			d.previous[f.Location.Key()] = f
		}
	}
}

func (d *discovery) readAll(into *load) (err error) {
	if p := d.Layout.project(d.ctx); !p.doubtful || d.project.dirs == nil {
		d.project = p
	}
	if d.policy, err = settings.Read(d.ctx, d.userLayers(), d.Settings, d.Managed, d.policy, &d.notes); err != nil {
		return err
	}
	into.trusted = !d.Work.IsZero() && d.trusts(d.Work)
	for _, scope := range folderScopes() {
		into.collections = slices.Concat(into.collections, d.folderCollections(scope), d.hostCollections(0, scope))
	}
	plugins := d.pluginCollections(into.collections)
	into.collections = slices.Concat(into.collections, plugins, d.hostCollections(0, ScopePlugin), d.hostCollections(0, ScopeBundled))
	return nil
}

func (d *discovery) readOwn(into *load) {
	shared := into.shared
	d.project = shared.project
	d.policy = shared.Policy
	d.notes = slices.Clone(shared.notes)
	into.trusted = shared.trusted
	if !reflect.DeepEqual(d.Settings, shared.Layout.Settings) {
		d.policy = shared.Policy.WithHost(d.Settings)
	}
	for _, scope := range sourceScopes() {
		into.own = append(into.own, d.hostCollections(len(shared.Layout.Sources), scope)...)
	}
	into.collections = slices.Concat(shared.collections, into.own)
}

func (s *Snapshot) equal(other *Snapshot) bool {
	sameProject := s.trusted == other.trusted && s.project.repository == other.project.repository
	return sameProject && s.active == other.active &&
		reflect.DeepEqual(s.Policy, other.Policy) &&
		slices.Equal(s.notes, other.notes) &&
		slices.EqualFunc(s.Collections(), other.Collections(), (*Collection).equal)
}
