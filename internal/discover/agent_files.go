package discover

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

const (
	agentsFolder    = "agents"
	maxAgentEntries = 10_000
)

var errTooManyAgents = errors.New("it is over the limit of 16 levels or 10,000 entries in an agents folder")

// An agentSearch reads agent files, in the order in which they win a name.
type agentSearch struct {
	*Snapshot
	ctx      context.Context
	keep     func(*Agent) bool // so that the prompts of all files are never held at once
	reserved map[string]bool   // the prefixes of plugins
	found    []*Agent
	problems diag.List // about folders and declared paths
}

func (s *Snapshot) newAgentSearch(ctx context.Context, keep func(*Agent) bool) *agentSearch {
	return &agentSearch{Snapshot: s, ctx: ctx, keep: keep, reserved: s.PluginNames()}
}

// An agentWalk reads the agents of one origin.
type agentWalk struct {
	*agentSearch
	origin  *Origin
	seen    map[tree.Key]bool // links may lead in circles, and a path may be declared again
	entries int
	faulty  []*Agent
}

// walk runs read for one origin. What is at fault there comes last, so that a note does not hide an agent of its name.
func (s *agentSearch) walk(o *Origin, read func(*agentWalk)) {
	w := &agentWalk{agentSearch: s, origin: o, seen: map[tree.Key]bool{}}
	read(w)
	s.found = append(s.found, w.faulty...)
}

func (s *agentSearch) readConfigFolders() {
	d := s.newDiscovery(s.ctx)
	pluginsOnly := s.Policy.PluginAgentsOnly
	for _, scope := range []Scope{ScopeManaged, ScopeProject, ScopeAdded, ScopePersonal} {
		for _, folder := range d.configFolders(scope) {
			dir := folder.path.Child(agentsFolder)
			switch {
			case folder.skillsOnly || !d.mayBeDir(dir):
			case !folder.origin.Trusted():
				s.skip(dir, "their directory is not trusted").Untrusted = true
			case pluginsOnly.Value && scope != ScopeManaged:
				s.skip(dir, "strictPluginOnlyCustomization in "+pluginsOnly.Path+" allows only managed and plugin ones")
			default:
				s.walk(&folder.origin, func(w *agentWalk) { w.readFolder(dir, nil) })
			}
		}
	}
}

func (s *agentSearch) skip(dir tree.Path, reason string) *diag.Diagnostic {
	return s.problems.Add(diag.Info, diag.CodeSkipped, dir.String(), 0, "the agents here are not used, because %s", reason)
}

func (s *agentSearch) readPlugins(wanted func(name string) bool) {
	for _, o := range s.Plugins() {
		if o.Trusted() && wanted(o.Plugin.Name) {
			s.walk(o, (*agentWalk).readPlugin)
		}
	}
}

// readPlugin reads the agents folder unless the manifest replaces it, and then the declared paths.
func (w *agentWalk) readPlugin() {
	p := w.origin.Plugin
	if len(p.declarations) == 0 || p.declarations[0].Agents == nil {
		w.readFolder(p.Root.Child(agentsFolder), nil)
	}
	inFolder := len(w.found)
	scanner := w.pluginScanner(w.ctx, w.origin)
	for _, d := range p.declarations {
		for _, written := range d.Agents {
			rel, ok := scanner.locate(d, written)
			switch stem, isFile := commandName(path.Base(rel)); {
			case ok && isFile:
				w.readFile(p.Root.Child(rel), nil)
			case ok:
				w.readFolder(p.Root.Child(rel), nil)
			case isFile:
				w.failDeclared(stem, written)
			}
		}
	}
	for _, a := range w.found[inFolder:] { // a declared path adds no folder to a name
		a.Name = p.Name + ":" + a.local
	}
	w.problems = append(w.problems, scanner.into.Diagnostics...)
	if outage := scanner.into.outage; outage != nil {
		w.failFolder(p.Root, outage)
	}
}

// readFolder reads the Markdown files at any depth of dir. folders lead from the agents folder to dir.
func (w *agentWalk) readFolder(dir tree.Path, folders []string) {
	target, err := dir.Real(w.ctx)
	if err == nil && w.seen[target.Key()] {
		return
	}
	w.seen[target.Key()] = true
	entries, err := dir.SortedDir(w.ctx)
	w.entries += len(entries)
	if len(folders) > maxCommandDepth || w.entries > maxAgentEntries {
		err = errTooManyAgents
	}
	if err != nil {
		if !tree.IsMissing(err) {
			w.failFolder(dir, err)
		}
		return
	}
	for _, entry := range entries {
		child := dir.Child(entry.Name())
		if _, isMarkdown := commandName(entry.Name()); isMarkdown && !entry.IsDir() {
			w.readFile(child, folders)
		} else if entry.Name() != ".git" && w.entries <= maxAgentEntries && child.IsDir(w.ctx) {
			w.readFolder(child, append(slices.Clip(folders), entry.Name()))
		}
	}
}

func (w *agentWalk) failFolder(dir tree.Path, err error) {
	a := &Agent{Origin: w.origin, fault: err}
	a.Path = dir.String()
	a.Problems.Add(diag.Error, diag.CodeUnreadable, a.Path, 0, "its agents cannot be read: %s", diag.Reason(err))
	w.faulty = append(w.faulty, a)
}

// failDeclared keeps the name of a declared file that cannot be had. The diagnostic of its path says why.
func (w *agentWalk) failDeclared(stem, written string) {
	a := &Agent{Origin: w.origin, local: stem, fault: fmt.Errorf("%w: it is missing, or outside its plugin", skillfile.ErrNotAgent)}
	a.Name = w.origin.Plugin.Name + ":" + stem
	a.Path = written
	w.faulty = append(w.faulty, a)
}

func (w *agentWalk) readFile(file tree.Path, folders []string) {
	if w.seen[file.Key()] {
		return
	}
	w.seen[file.Key()] = true
	a := w.parse(file)
	plugin := w.origin.Plugin.Name
	stem, _ := commandName(file.Base())
	if a.Name == "" {
		a.Name = text.CleanName(text.OneLine(stem))
	}
	a.local = a.Name
	if plugin != "" {
		a.local = strings.TrimPrefix(a.Name, plugin+":")
		a.Name = text.CleanName(text.OneLine(strings.Join(slices.Concat([]string{plugin}, folders, []string{a.local}), ":")))
	}
	prefix, _, qualified := strings.Cut(a.Name, ":")
	switch {
	case plugin == "" && qualified && w.reserved[prefix]:
		w.problems.Add(diag.Error, diag.CodeReservedName, a.Path, 0,
			"the agent %s is not used because %s: belongs to a plugin", a.Name, prefix).WithFix("give it another name")
	case !w.keep(a):
	case a.fault != nil:
		w.faulty = append(w.faulty, a)
	default:
		w.found = append(w.found, a)
	}
}

// parse returns an agent with a fault if the file is none.
func (w *agentWalk) parse(file tree.Path) *Agent {
	a := &Agent{Origin: w.origin}
	data, err := file.ReadFile(w.ctx, tree.Path{}, tree.MaxConfigSize)
	if err == nil {
		a.Agent, err = skillfile.ParseAgent(file.String(), data, w.origin.Plugin.Name)
	}
	a.Path = file.String()
	a.fault = err
	switch {
	case err == nil:
	case !errors.Is(err, skillfile.ErrNotAgent):
		a.Problems = diag.List{tree.Unread(a.Path, err, diag.Reason(err))}
	case !isDocumentation(file.Base()):
		a.Problems.Add(diag.Warning, diag.CodeBadAgent, a.Path, 0, "the file is %v", err).
			WithFix("start it with a frontmatter that has a name and a description, or move it out of the agents folder")
	}
	return a
}
