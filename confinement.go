package skills

import (
	"context"
	"slices"

	"github.com/skills/skills/internal/confine"
	"github.com/skills/skills/internal/permission"
)

// commandNeeds say what some commands must reach, beside the working and added directories, and what
// restricts them beside the settings. An empty path is passed over.
type commandNeeds struct {
	read   []string // a skill's folder or a plugin
	write  []string // a plugin's data, or the file for a hook's variables; it must exist when the command runs
	limits permission.Rules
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

// confined returns the context in which a [Runner] gets those commands. It tells package sandbox what to
// show and to hide, which is worked out once for all the commands that share the context.
func (c *Catalog) confined(ctx context.Context, needs commandNeeds) context.Context {
	return confine.With(ctx, func() *confine.Scope {
		layout, policy := c.found.Layout, c.found.Policy
		folders := []string{layout.Dir, layout.ProjectDir}
		for _, name := range layout.AddedDirs {
			folders = append(folders, layout.OnDisk(name).Shown())
		}
		return &confine.Scope{
			Places: layout.Places(),
			Rules:  permission.Rules{Deny: slices.Concat(policy.Deny, needs.limits.Deny), Ask: policy.Ask},
			Read:   append(folders, needs.read...),
			Bins:   c.found.PluginBins(),
			Own:    needs.write,
		}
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
