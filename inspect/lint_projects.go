package inspect

import (
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// checkPlaceInProject reports a skill that seems meant for a config folder and does not load there, and then returns false.
func (r *lintRun) checkPlaceInProject(file tree.Path) bool {
	config, steps, ok := r.folders.ConfigOf(file)
	if !ok {
		holder := file.Parent().Parent().Parent().Base()
		meant := text.Nearest(holder, r.folders)
		if meant == "" || !strings.HasPrefix(holder, ".") {
			return true
		}
		r.report(skills.SeverityWarning, diag.CodeMisplaced, file, "no skill is read from %s: rename that folder to %s", holder, meant)
		return false
	}
	const mostStepsInOpenLayout = 6 // skills, three categories, the skill's folder and its file
	inCategory := r.OpenLayout && steps[0] == "skills" && len(steps) > 2 && len(steps) <= mostStepsInOpenLayout
	_, isMaterial := place.Enclosing(r.ctx, file, len(steps)-2)
	if inCategory || isMaterial || r.folders.Skips(r.ctx, config.Child(steps[0])) {
		return true
	}
	problem, fix := place.Misplacement(r.ctx, file, config, steps)
	if problem != "" {
		r.report(skills.SeverityError, diag.CodeMisplaced, file, "%s: %s", problem, fix)
	}
	return problem == ""
}

// addConfig checks a config folder's settings and agents, and the names and links among its skills.
func (r *lintRun) addConfig(config tree.Path) {
	if !r.isNew(config) {
		return
	}
	r.checkSkillsFolder(config.Child("skills"), config.Child("skills"))
	for _, name := range []string{"settings.json", settings.LocalName} {
		if file := config.Child(name); file.Exists(r.ctx) {
			r.checkJSON(file)
		}
	}
	if config.Child("agents").IsDir(r.ctx) {
		r.addChecked(r.checker.ProjectAgents(r.ctx, config))
	}
}

func (r *lintRun) addChecked(problems []skills.Diagnostic, files int) {
	r.problems = append(r.problems, problems...)
	r.others += files
}

// addAgents checks a path that the user named in the agents folder of a project or a plugin, and reports whether it is one.
func (r *lintRun) addAgents(named tree.Path) bool {
	dirs, _ := place.Ancestors(r.ctx, named)
	i := slices.IndexFunc(dirs, func(dir tree.Path) bool { return r.isLoadedAs(dir, "agents") })
	if i < 0 {
		return false
	}
	var problems []skills.Diagnostic
	if holder := dirs[i].Parent(); r.folders.IsConfig(holder) {
		problems, _ = r.checker.ProjectAgents(r.ctx, holder)
	} else {
		problems, _ = r.checker.PluginParts(r.ctx, holder, nil)
	}
	r.addChecked(slices.DeleteFunc(problems, func(d skills.Diagnostic) bool {
		_, inside := place.Below(named.String(), d.Path)
		return !inside
	}), 1)
	return true
}
