package rules

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/shell"
)

// checkCommands finds the commands that would fail before they start.
func (s *subject) checkCommands() {
	if s.front.Shell == skills.ShellBash {
		for _, command := range s.commands {
			s.checkSyntax(command.Text, content.ScriptLine(s.body, command))
		}
	}
	if len(s.commands) > 0 && !s.front.DisableModelInvocation && !s.File.IsZero() && !s.has(CodeShellSyntax) {
		s.checkGrants()
	}
}

// checkGrants plans an invocation by the model, with a digit for each argument.
func (s *subject) checkGrants() {
	catalog, err := s.loadAlone()
	if err != nil || len(catalog.Skills()) != 1 {
		return // what keeps it from loading has been reported
	}
	words := max(len(s.front.Arguments), 1)
	for _, span := range s.body.Placeholders() {
		if n, err := strconv.Atoi(strings.Trim(span.Text, "$ARGUMENTS[]")); err == nil && n < 10 {
			words = max(words, n+1)
		}
	}
	skill := catalog.Skills()[0]
	steps, err := skills.Renderer{Runner: skills.LocalShell{}}.Plan(s.ctx, skill, skills.Request{Args: strings.Repeat("1 ", words), Caller: skills.CallerModel})
	if refusal := new(skills.Error); errors.As(err, &refusal) && refusal.Code == skills.ErrUnsafe {
		s.warn(CodeShellSyntax, content.LineOf(s.source, refusal.Command), "an invocation with arguments fails: %s", refusal.Message)
	}
	steps = slices.DeleteFunc(steps, func(step skills.Step) bool { return step.Skill != skill || step.Command == "" || step.Path != "" })
	for i, step := range steps[:min(len(steps), len(s.commands))] {
		if step.NeedsApproval && !slices.Contains(catalog.Settings().Ask, step.Rule) {
			s.warn(CodeMissingGrant, s.commands[i].Line, "when the model invokes the skill, %s", step.Reason)
		}
	}
}

// loadAlone loads the skill as it would be once trusted: from a plugin, so that every variable has a
// value, and under the settings of the project that holds it.
func (s *subject) loadAlone() (*skills.Catalog, error) {
	file := place.Real(s.ctx, s.File)
	root, project := collectionOf(file), collectionOf(s.File)
	if s.Folders.IsConfig(project) {
		project = s.Folders.Owner(project)
	}
	source := skills.Source{Name: "linted", Scope: skills.ScopePlugin, Trusted: true, Dir: root.Name()}
	if rel, _ := root.Rel(file); s.Command {
		source.Commands = []string{rel}
	} else {
		source.Skills = []string{path.Dir(rel)}
	}
	loader := skills.Loader{
		Dir: project.Name(), Folders: s.Folders, Skip: []skills.Scope{skills.ScopeProject, skills.ScopeNested},
		Trust: func(string) bool { return true }, Settings: skills.Settings{Allow: s.Allowed},
	}
	if !file.IsLocal() {
		const shown = "/project"
		loader.ProjectFS, loader.ProjectFSPath, loader.Dir = s.FS, shown, path.Join(shown, project.Name())
		source.FS, _ = fs.Sub(s.FS, root.Name()) // a name in a file system is valid
		source.Dir, source.Path = "", path.Join(shown, root.Name())
	}
	loader.Sources = []skills.Source{source}
	catalog, err := loader.Load(s.ctx)
	if err != nil {
		return nil, err
	}
	// A skill with paths is hidden until a file that matches is touched.
	var touched []string
	for _, pattern := range s.front.Paths {
		touched = append(touched, strings.NewReplacer("**", "a", "*", "a", "?", "a").Replace(s.patterns.choices.ReplaceAllString(pattern, "$1"))+"/a")
	}
	return catalog.Touch(s.ctx, touched...)
}

func (f *findings) checkSyntax(script string, line int) {
	script = strings.ReplaceAll(script, "${user_config.", "${user_config:-") // bash never sees that placeholder
	var mistake syntax.ParseError
	if _, err := shell.ParseBash(script); errors.As(err, &mistake) {
		f.warn(CodeShellSyntax, line+max(int(mistake.Pos.Line()), 1)-1, "bash cannot parse the command (%s): mend it, or move it to a script", mistake.Text)
	}
}
