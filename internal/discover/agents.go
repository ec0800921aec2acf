package discover

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// An Agent is a file in an agents folder under its full name, or one of the built-in agents.
type Agent struct {
	skillfile.Agent
	Origin *Origin

	local string // its name without its plugin and its folders
	// fault says why the file is no usable agent. It then goes by its stem. A folder that cannot
	// be listed has a fault and no name.
	fault error
}

// IsBuiltin reports an agent that has no file, and whose prompt is the host's.
func (a *Agent) IsBuiltin() bool { return a.Path == "" }

// Agents reads the agent files of the trusted folders and plugins, and returns the one that has each name.
// They come sorted by name and without their prompts.
func (s *Snapshot) Agents(ctx context.Context) ([]*Agent, diag.List, error) {
	search := s.newAgentSearch(ctx, func(a *Agent) bool {
		a.Prompt = ""
		return true
	})
	search.readPlugins(func(string) bool { return true })
	search.readConfigFolders()
	var agents []*Agent
	problems := search.problems
	holders := map[string]*Agent{}
	for _, a := range search.found {
		problems = append(problems, a.Problems...)
		switch holder := holders[a.Name]; {
		case holder == nil:
			holders[a.Name] = a
			if a.fault == nil {
				agents = append(agents, a)
			}
		case a.fault == nil:
			problems.Add(diag.Info, diag.CodeDuplicate, a.Path, 0, "the agent %s is taken from %s instead", a.Name, holder.Path).
				About(a.Name).WithFix("remove or rename one of the two")
		}
	}
	slices.SortFunc(agents, func(a, b *Agent) int { return strings.Compare(a.Name, b.Name) })
	return agents, problems, ctx.Err()
}

// Agent reads the agent that a name means, or returns nil if there is none. asker is the plugin whose
// skill gives the name, if any: that plugin's own agents answer without their prefix and their folders.
//
// It fails if the file that is named after the agent is no usable agent, or a folder that may hold it
// cannot be listed. A fork would otherwise run without the limits that its agent sets.
func (s *Snapshot) Agent(ctx context.Context, name, asker string) (*Agent, error) {
	name = text.CleanName(name)
	loose := text.LooseName(name)
	search := s.newAgentSearch(ctx, func(a *Agent) bool { return strings.HasSuffix(loose, text.LooseName(a.local)) })
	search.readPlugins(func(plugin string) bool {
		return plugin == asker || strings.HasPrefix(loose, text.LooseName(plugin)+":")
	})
	search.readConfigFolders()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for _, builtin := range skillfile.BuiltinAgents() {
		search.found = append(search.found, &Agent{Agent: skillfile.BuiltinAgent(builtin), Origin: &Origin{Scope: ScopeBundled}})
	}
	matches := matchAgents(search.found, name, asker)
	if len(matches) > 1 {
		return nil, diag.Fail(diag.Unknown, "%q may mean the agent %s or %s: write one of them", name, matches[0].Name, matches[1].Name)
	}
	for _, a := range search.found {
		switch {
		case a.Name != "" && !slices.Contains(matches, a):
		case a.fault != nil:
			return nil, a.failure(name)
		default:
			return a, s.fillPrompt(a)
		}
	}
	return nil, nil
}

// matchAgents returns the agents that fit a name best, each with a name of its own. An exact fit beats a loose one.
func matchAgents(agents []*Agent, name, asker string) []*Agent {
	exact := func(name string) string { return name }
	for _, form := range []func(string) string{exact, text.LooseName} {
		wanted := form(name)
		local := strings.TrimPrefix(wanted, form(asker)+":")
		isOwn := func(a *Agent) bool { return asker != "" && a.Origin.Plugin.Name == asker }
		for _, fits := range []func(*Agent) bool{
			func(a *Agent) bool { return isOwn(a) && form(a.Name) == form(asker)+":"+local },
			func(a *Agent) bool { return isOwn(a) && form(a.local) == local },
			func(a *Agent) bool { return a.Name != "" && form(a.Name) == wanted },
		} {
			if matches := firstOfEachName(agents, fits); len(matches) > 0 {
				return matches
			}
		}
	}
	return nil
}

func firstOfEachName(agents []*Agent, fits func(*Agent) bool) []*Agent {
	var matches []*Agent
	for _, a := range agents {
		if fits(a) && !slices.ContainsFunc(matches, func(earlier *Agent) bool { return earlier.Name == a.Name }) {
			matches = append(matches, a)
		}
	}
	return matches
}

func (a *Agent) failure(name string) error {
	if errors.Is(a.fault, skillfile.ErrNotAgent) {
		return diag.Fail(diag.Unreadable, "the agent %s cannot be used, because %s is %v", name, a.Path, a.fault).Because(a.fault)
	}
	failure := diag.Fail(diag.Unreadable, "the agent %s may be defined in %s, which cannot be read", name, a.Path).Because(a.fault)
	failure.Detail = diag.Reason(a.fault)
	if isPastLimit(a.fault) {
		failure.Kind = diag.Limit
	}
	return failure
}

func isPastLimit(err error) bool {
	return errors.Is(err, tree.ErrTooLarge) || errors.Is(err, frontmatter.ErrTooLarge) || errors.Is(err, errTooManyAgents)
}

// fillPrompt gives the prompt of a plugin's agent that plugin's folders and options.
func (s *Snapshot) fillPrompt(a *Agent) (err error) {
	if a.Origin.Plugin.Name == "" {
		return nil
	}
	a.Prompt, err = plugin.Fill(a.Prompt, func(v plugin.Variable) (string, bool) {
		if v.HasDefault {
			return "", false
		}
		if key, ok := v.OptionKey(); ok {
			return s.UserConfig(a.Origin, key)
		}
		folder := s.Folder(a.Origin, v.Name)
		return folder, folder != ""
	})
	return err
}
