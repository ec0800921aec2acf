package discover

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// Agent reads the definition of an agent, or returns nil if the name is the host's own.
// The first that a trusted folder has wins.
func (s *Snapshot) Agent(ctx context.Context, name string) (*skillfile.Agent, error) {
	search := agentSearch{ctx: ctx, name: text.CleanName(name), seen: map[tree.Key]bool{}}
	var folders []tree.Path
	if plugin, local, qualified := strings.Cut(search.name, ":"); qualified {
		search.name = local
		for _, c := range s.Collections() {
			if c.Plugin.Name == plugin && c.Trusted() && !c.Plugin.Root.IsZero() {
				folders = append(folders, c.Plugin.Root)
			}
		}
	} else {
		d := s.newDiscovery(ctx)
		for _, scope := range []Scope{ScopeManaged, ScopeProject, ScopeAdded, ScopePersonal} {
			for _, folder := range d.configFolders(scope) {
				if folder.origin.Trusted() && (scope == ScopeManaged || !s.Policy.PluginAgentsOnly.Value) {
					folders = append(folders, folder.path)
				}
			}
		}
	}
	for _, folder := range folders {
		if agent, err := search.in(folder.Child("agents"), 0); agent != nil || err != nil {
			return agent, err
		}
	}
	return nil, ctx.Err()
}

type agentSearch struct {
	ctx  context.Context
	name string
	seen map[tree.Key]bool // links may lead in circles
}

func (s agentSearch) in(dir tree.Path, depth int) (*skillfile.Agent, error) {
	target, _ := dir.Real(s.ctx) // listing it fails too, if this does
	if s.seen[target.Key()] || depth > maxCommandDepth {
		return nil, nil
	}
	s.seen[target.Key()] = true
	entries, err := dir.SortedDir(s.ctx)
	if err != nil && !tree.IsMissing(err) {
		return nil, s.unreadable(dir, err)
	}
	for _, entry := range entries {
		var agent *skillfile.Agent
		p := dir.Child(entry.Name())
		if stem, isMarkdown := commandName(entry.Name()); isMarkdown && !entry.IsDir() {
			agent, err = s.read(p, stem)
		} else if entry.Name() != ".git" && p.IsDir(s.ctx) {
			agent, err = s.in(p, depth+1)
		}
		if agent != nil || err != nil {
			return agent, err
		}
	}
	return nil, nil
}

// read returns nil for another agent's file.
func (s agentSearch) read(p tree.Path, stem string) (*skillfile.Agent, error) {
	var agent *skillfile.Agent
	data, err := p.ReadFile(s.ctx, tree.Path{}, tree.MaxConfigSize)
	if err == nil {
		agent, err = skillfile.ReadAgent(p.String(), data)
	}
	switch stem = text.CleanName(stem); {
	case err != nil && stem == s.name:
		return nil, s.unreadable(p, err)
	case err == nil && agent.Name == s.name:
		return agent, nil
	}
	return nil, nil
}

// unreadable fails the fork, which would otherwise run without the limits that its agent sets.
func (s agentSearch) unreadable(p tree.Path, err error) error {
	failure := diag.Fail(diag.Unreadable, "its agent %s may be defined in %s, which cannot be read", s.name, p).Because(err)
	if failure.Detail = diag.Reason(err); errors.Is(err, tree.ErrTooLarge) || errors.Is(err, frontmatter.ErrTooLarge) {
		failure.Kind = diag.Limit
	}
	return cmp.Or[error](s.ctx.Err(), failure)
}
