package rules

import (
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/template"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

const (
	// anyArgument stands for each argument in a plan. Digits are safe wherever an argument may be,
	// and these are not likely to stand in a command by themselves.
	anyArgument = "730419"
	// pluginData stands for the folder of a plugin's data, which only an installed plugin has.
	pluginData = "/plugin-data"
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

func (f *findings) checkSyntax(script string, line int) {
	script = strings.ReplaceAll(script, "${user_config.", "${user_config:-") // bash never sees that placeholder
	var mistake syntax.ParseError
	if _, err := shell.ParseBash(script); errors.As(err, &mistake) {
		line += max(int(mistake.Pos.Line()), 1) - 1
		f.warn(CodeShellSyntax, line, "bash cannot parse the command (%s): mend it, or move it to a script", mistake.Text)
	}
}

// checkGrants finds the commands that are refused when the model invokes the skill. A plan names one
// missing rule for each command, so it plans again with those rules until it has all that are needed.
func (s *subject) checkGrants() {
	const mostRounds = 16
	commands := s.body.Commands()
	needed := make([][]skills.Rule, len(commands))
	refusals := make([]string, len(commands)) // why each was refused in the last round
	var added []skills.Rule
	for range mostRounds {
		steps := s.plan(added)
		before := len(added)
		for i, step := range steps[:min(len(steps), len(commands))] {
			refusals[i] = ""
			if !step.NeedsApproval {
				continue
			}
			refusals[i] = step.Reason
			rule := skills.Rule{Tool: step.Rule.Tool, Pattern: strings.ReplaceAll(step.Rule.Pattern, anyArgument, "*")}
			if rule.Tool != "" && !slices.Contains(added[:before], rule) {
				needed[i] = append(needed[i], rule)
				added = append(added, rule)
			}
		}
		if len(added) == before {
			break
		}
	}
	for i, command := range commands {
		switch {
		case !slices.Contains(s.commands, command): // it is an example
		case refusals[i] != "":
			s.warn(CodeMissingGrant, command.Line, "when the model invokes the skill, %q is refused, and no rule with a pattern "+
				"can grant it: move it into a script, and grant that", shorten(command.Text))
		case len(needed[i]) > 0:
			s.warn(CodeMissingGrant, command.Line, "when the model invokes the skill, %q is not granted: add %s to allowed-tools",
				shorten(command.Text), s.asWritten(needed[i], command.Text))
		}
	}
}

// plan returns a step for each command of an invocation by the model, with more rules than the skill has.
func (s *subject) plan(more []skills.Rule) []skills.Step {
	catalog, skill := s.loadAlone(more)
	if skill == nil {
		return nil // what keeps it from loading has been reported
	}
	words := max(len(s.front.Arguments), 1)
	for _, span := range s.body.Placeholders() {
		if n, err := strconv.Atoi(strings.Trim(span.Text, "$ARGUMENTS[]")); err == nil && n < 10 {
			words = max(words, n+1)
		}
	}
	request := skills.Request{Args: strings.Repeat(anyArgument+" ", words), Caller: skills.CallerModel}
	steps, err := skills.Renderer{Runner: skills.LocalShell{}}.Plan(s.ctx, skill, request)
	var refusal *skills.Error
	if errors.As(err, &refusal) && refusal.Code == skills.ErrUnsafe {
		s.warn(CodeShellSyntax, content.LineOf(s.source, refusal.Command), "an invocation with arguments fails: %s", refusal.Message)
	}
	steps = slices.DeleteFunc(steps, func(step skills.Step) bool {
		return step.Skill != skill || step.Command == "" || step.Path != ""
	})
	for i, step := range steps {
		if slices.Contains(catalog.Settings().Ask, step.Rule) { // the project wants to be asked
			steps[i].NeedsApproval = false
		}
	}
	return steps
}

// asWritten words rules for the frontmatter, with the folders that the command names by their variables.
func (s *subject) asWritten(needed []skills.Rule, command string) string {
	root, project := s.planFolders()
	folders := []struct{ variable, value string }{ // the innermost first
		{content.SkillDir, shownInLoad(place.Real(s.ctx, s.File).Parent())},
		{content.PluginRoot, shownInLoad(root)},
		{projectDir, shownInLoad(project)},
		{pluginDataDir, pluginData},
	}
	var withPath, alone []string // pairs to replace. One folder may hold another, so the path after it decides
	for _, folder := range folders {
		variable := "${" + folder.variable + "}"
		value := tree.Slash(folder.value)
		for _, after := range strings.Split(command, variable)[1:] {
			after = strings.TrimPrefix(after, `"`)
			if rest := after[:content.WordEnd(after, "$;|&")]; rest != "" {
				withPath = append(withPath, value+rest, variable+rest)
			}
			alone = append(alone, value, variable)
		}
	}
	var written []string
	for _, rule := range needed {
		written = append(written, rule.String())
	}
	return strings.NewReplacer(append(withPath, alone...)...).Replace(strings.Join(written, ", "))
}

// planFolders returns the folder that the skill is loaded from, and the project that it works in.
func (s *subject) planFolders() (root, project tree.Path) {
	file := place.Real(s.ctx, s.File)
	root = collectionOf(file)
	if !s.Plugin.IsZero() && place.Real(s.ctx, s.Plugin).Contains(file) {
		root = place.Real(s.ctx, s.Plugin)
	}
	project = collectionOf(s.File)
	if s.Folders.IsConfig(project) {
		project = s.Folders.Owner(project)
	}
	return root, project
}

// alternatives matches {a,b} in a pattern of paths.
var alternatives = text.Pattern(`\{([^{},]*)[^{}]*\}`)

// loadAlone loads the skill as it would be once trusted: from a plugin, so that every variable has a
// value, and under the settings of the project that holds it. The skill is nil if it does not load.
func (s *subject) loadAlone(allowed []skills.Rule) (*skills.Catalog, *skills.Skill) {
	root, project := s.planFolders()
	source := SourceAt(root, s.FS)
	source.Name, source.Scope = "linted", skills.ScopePlugin
	source.Plugin = strings.Contains(s.body.Text, template.UserConfig) // the manifest declares the options
	source.Variables = map[string]skills.Variable{
		pluginDataDir: func(context.Context, skills.VariableInput) (string, error) { return pluginData, nil },
	}
	rel, _ := root.Rel(place.Real(s.ctx, s.File))
	if s.Command {
		source.Commands = []string{rel}
	} else {
		source.Skills = []string{path.Dir(rel)}
	}
	loader := s.trustingLoader(project)
	loader.Sources = []skills.Source{source}
	loader.Skip = []skills.Scope{skills.ScopeProject, skills.ScopeNested}
	loader.Settings.Allow = slices.Concat(s.Allowed, allowed)
	catalog, err := loader.Load(s.ctx)
	if err != nil {
		return nil, nil
	}
	// A skill with paths is hidden until a file that matches is touched.
	var touched []string
	for _, written := range s.front.Paths {
		first := alternatives().ReplaceAllString(written, "$1")
		touched = append(touched, strings.NewReplacer("**", "a", "*", "a", "?", "a").Replace(first)+"/a")
	}
	if catalog, err = catalog.Touch(s.ctx, touched...); err != nil {
		return nil, nil
	}
	for _, skill := range catalog.Skills() {
		if at, _ := Locate(root, skill.Path()); at == root.Child(rel) {
			return catalog, skill
		}
	}
	return nil, nil
}
