package skills

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/skills/skills/internal/confine"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/tree"
)

// commandNeeds say what some commands must reach, beside the working and added directories, and what
// restricts them beside the settings. An empty path is passed over.
type commandNeeds struct {
	read    []string // a skill's folder or a plugin
	scripts []string // those of a hook that lie elsewhere
	write   []string // a plugin's data, or the file for a hook's variables; it must exist when the command runs
	limits  permission.Rules
}

// needs returns what the skill's commands and scripts must reach.
func (s *Skill) needs(limits permission.Rules) commandNeeds {
	plugin := s.origin.Plugin
	return commandNeeds{
		read:   []string{s.Dir(), plugin.Root.Shown()},
		write:  []string{plugin.Data},
		limits: limits,
	}
}

// needs returns what the hook must reach. The personal and managed folders are not in the sandbox, so a hook
// that is declared there gets their folder of hooks, and one of their settings also the scripts that it names.
func (c *hookCall) needs() commandNeeds {
	needs := commandNeeds{read: []string{c.owner.skill.Dir(), c.plugin.Root.Shown()}, write: []string{c.plugin.Data}}
	layout, source := c.catalog.found.Layout, c.owner.source
	for _, folder := range []tree.Path{layout.Personal, layout.Managed} {
		file, below := tree.Below(tree.Slash(folder.Shown()), tree.Slash(source.Path))
		if !below || folder.IsZero() || c.plugin.Name != "" {
			continue
		}
		needs.scripts = append(needs.scripts, folder.Child("hooks").Shown())
		isOwnSettings := file == "settings.json" || c.owner.scope == ScopeManaged // and not those of a project below it
		if source.Kind == HookOfSettings && isOwnSettings {
			for _, script := range c.Scripts(c.values.Hidden()) {
				needs.scripts = append(needs.scripts, layout.Places().Absolute(script))
			}
		}
	}
	return needs
}

// confined returns the context in which a [Runner] gets those commands. It tells package sandbox what to
// show and to hide, which is worked out once for all the commands that share the context.
func (c *Catalog) confined(ctx context.Context, needs commandNeeds) context.Context {
	return confine.With(ctx, func() *confine.Scope {
		layout, policy := c.found.Layout, c.found.Policy
		scope := &confine.Scope{
			Places:   layout.Places(),
			Rules:    permission.Rules{Deny: slices.Concat(policy.Deny, needs.limits.Deny), Ask: policy.Ask},
			Work:     []string{layout.Dir, layout.ProjectDir},
			Read:     slices.Clone(needs.read),
			Programs: needs.scripts,
			Own:      needs.write,
		}
		for _, name := range layout.AddedDirs {
			scope.Work = append(scope.Work, layout.OnDisk(name).Shown())
		}
		for _, bin := range c.found.PluginBins() { // such a program may use any file of its plugin
			scope.Read = append(scope.Read, filepath.Dir(bin))
		}
		if !layout.Work.IsZero() && layout.Work.IsLocal() {
			// At the top of a linked worktree, git needs what is in any other project's own folder.
			if roots := layout.Roots(ctx); !roots.Main.IsZero() && roots.Top.Key() == layout.Work.Key() {
				scope.Work = append(scope.Work, roots.Main.Child(".git").Shown())
			}
		}
		return scope
	})
}

// judged marks the context of a command that the rules were asked about in these words.
func judged(ctx context.Context, shell Shell, command string) context.Context {
	use := permission.Use{Tool: permission.Bash, Input: command}
	if shell == ShellPowerShell {
		use.Tool = permission.PowerShell
	}
	return confine.Judged(ctx, use)
}
