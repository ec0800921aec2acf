package rules

import (
	"context"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// ProjectAgents checks the agents of a config folder, and says how many there are.
func (c *Checker) ProjectAgents(ctx context.Context, config tree.Path) (found []skills.Diagnostic, files int) {
	project := c.Folders.Owner(config)
	loader := c.trustingLoader(project)
	loader.Folders = []string{c.Folders.NameOf(config)}
	catalog, err := loader.Load(ctx)
	if err != nil {
		return nil, 0 // ctx is done, which the caller reports
	}
	agents, problems, _ := catalog.Agents(ctx)
	return checkAgents(ctx, config.Child("agents"), agents, problems, map[string]tree.Path{projectDir: project})
}

// PluginParts checks the agents and servers of the plugin in dir, and says how many there are.
// entry is the plugin's in a marketplace, if it has one.
func (c *Checker) PluginParts(ctx context.Context, dir tree.Path, entry []byte) (found []skills.Diagnostic, parts int) {
	source := SourceAt(dir, c.FS)
	source.Name, source.Scope = "plugin", skills.ScopePlugin
	source.Plugin, source.Entry = true, entry
	catalog, err := (&skills.Loader{Sources: []skills.Source{source}}).Load(ctx)
	if err != nil {
		return nil, 0 // ctx is done, which the caller reports
	}
	agents, problems, _ := catalog.Agents(ctx)
	servers, serverProblems, _ := catalog.Servers(ctx)
	// The manifest's own check has reported the paths in it, each at its line.
	problems = slices.DeleteFunc(problems, func(d skills.Diagnostic) bool { return d.Code == diag.CodeBadPlugin })
	for i, d := range serverProblems {
		if d.Severity == skills.SeverityError {
			serverProblems[i].Severity = skills.SeverityWarning // as in a manifest: the rest of the plugin works
		}
	}
	for _, server := range servers {
		serverProblems = append(serverProblems, checkServer(ctx, dir, server)...)
	}
	found, parts = checkAgents(ctx, dir, agents, append(problems, serverProblems...), nil)
	return found, parts + len(servers)
}

// checkServer finds a script of the plugin in dir that cannot run as the server starts it.
func checkServer(ctx context.Context, dir tree.Path, server skills.Server) []skills.Diagnostic {
	script, isOwn := Locate(dir, server.Command)
	if !isOwn {
		return nil
	}
	f := findings{path: server.Path}
	rel, _ := dir.Rel(script)
	f.checkRunnable(ctx, call{rel: rel, direct: true}, script, 0)
	return f.list
}

// checkAgents keeps to the agents and the problems below dir. folders are for the agents' hooks, and nil in a plugin.
func checkAgents(
	ctx context.Context, dir tree.Path, agents []skills.Agent, problems []skills.Diagnostic, folders map[string]tree.Path,
) (found []skills.Diagnostic, files int) {
	for _, d := range problems {
		if file, ok := Locate(dir, d.Path); ok {
			d.Path = file.String()
			if d.Code == diag.CodeLeftToHost { // it is no mistake of the author's
				d.Severity = skills.SeverityInfo
			}
			found = append(found, d)
		}
	}
	for _, agent := range agents {
		if file, ok := Locate(dir, agent.Path); ok {
			found = append(found, checkAgent(ctx, file, folders)...)
			files++
		}
	}
	return found, files
}

func checkAgent(ctx context.Context, file tree.Path, folders map[string]tree.Path) []skills.Diagnostic {
	data, _ := place.ReadFile(ctx, file) // the catalog has just read it
	owner := ""
	if folders == nil {
		owner = "plugin"
	}
	agent, err := skillfile.ParseAgent(file.String(), data, owner)
	if err != nil {
		return nil
	}
	source := decoded(data)
	f := findings{path: file.String(), keyed: string(frontmatter.Split([]byte(source)).Front)}
	f.keyed = source[:strings.Index(source, f.keyed)+len(f.keyed)]
	f.checkText(source, instructions)
	if strings.HasSuffix(file.Base(), ".agent.md") { // it is written for Copilot, which has its own tools and models
		return f.list
	}
	for _, rule := range slices.Concat(agent.Tools, agent.DisallowedTools) {
		f.checkTool(rule.Tool, f.lineFrom(1, "ools:"))
	}
	f.checkModel(agent.Model, f.lineFrom(1, "model:"))
	f.hooksIn(ctx, f.lineFrom(1, "hooks:"), folders).check(agent.Hooks)
	return f.list
}
