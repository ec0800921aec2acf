package inspect

import (
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/internal/text"
)

// ownPath matches a path that starts at the skill's folder or the plugin's.
var ownPath = text.Pattern(`\$\{?(` + content.SkillDir + `|` + content.PluginRoot + `)\}?"?((?:/[\w.-]+)*)`)

// followTasks follows a command such as "npm start" or "make check" into the file that defines the task.
// Unless the command names a folder of the skill or the plugin, the task is one of the user's project.
func (a *auditor) followTasks(actor, command string) {
	words := taskWords(command)
	isManager := func(word string) bool { return slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, word) }
	for _, folder := range a.foldersNamed(command) {
		if slices.ContainsFunc(words, isManager) {
			a.packageScripts(actor, path.Join(folder, "package.json"), words)
		}
		if slices.Contains(words, "make") {
			a.makeTargets(actor, path.Join(folder, "Makefile"), words)
		}
	}
}

func taskWords(command string) []string {
	return strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()'\"", r) })
}

// foldersNamed returns the folders that a command's paths start at, lead to or lead into.
func (a *auditor) foldersNamed(command string) []string {
	var folders []string
	for _, match := range ownPath().FindAllStringSubmatch(command, -1) {
		start := a.pluginDir
		if match[1] == content.SkillDir {
			start = a.dir
		}
		folders = append(folders, start, path.Join(start, match[2]), path.Join(start, path.Dir(match[2])))
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

func (a *auditor) packageScripts(actor, file string, words []string) {
	d := a.readJSONAt(file)
	keys, _ := d.value.(map[string]any)
	scripts, _ := keys["scripts"].(map[string]any)
	words = slices.Clone(words)
	for i := 0; i < len(words); i++ { // one script may call for another
		for _, name := range []string{"pre" + words[i], words[i], "post" + words[i]} {
			if code := content.StringAt(scripts, name); code != "" {
				delete(scripts, name)
				a.unseen(actor, d.file, content.LineOf(d.text, code), code, "")
				words = append(words, taskWords(code)...)
			}
		}
	}
}

// A makeRule is one rule of a Makefile.
type makeRule struct {
	needs  []string
	recipe string // as a script
	line   int    // of the recipe
	done   bool
}

// makeTargets audits the targets among words or, if there is none, the first of the file.
func (a *auditor) makeTargets(actor, file string, words []string) {
	if !a.isFile(file) {
		return
	}
	rules, first := parseMakefile(a.textOf(file) + "\n")
	wanted := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return rules[word] == nil })
	if len(wanted) == 0 {
		wanted = []string{first}
	}
	for i := 0; i < len(wanted); i++ {
		for _, rule := range rules[wanted[i]] {
			if !rule.done {
				rule.done = true
				a.unseen(actor, file, rule.line, rule.recipe, "")
				wanted = append(wanted, rule.needs...)
			}
		}
		delete(rules, wanted[i])
	}
}

var (
	// ruleText matches the targets of a rule, their prerequisites and their recipe.
	ruleText = text.Pattern(`(?m)^([\w./-][\w./ -]*)::?([^=\n]*)\n((?:\t.*\n|#.*\n|\n)*)`)
	// recipeMarks matches what make takes off a line before a shell gets it.
	recipeMarks = text.Pattern(`(?m)^\t[@+-]*`)
)

// parseMakefile returns the rules of each target, and the target that make takes by default.
func parseMakefile(source string) (rules map[string][]*makeRule, first string) {
	rules = map[string][]*makeRule{}
	line, counted := 1, 0
	for _, at := range ruleText().FindAllStringSubmatchIndex(source, -1) {
		targets, needs, recipe := source[at[2]:at[3]], source[at[4]:at[5]], source[at[6]:at[7]]
		line += strings.Count(source[counted:at[6]], "\n")
		counted = at[6]
		recipe = strings.ReplaceAll(recipeMarks().ReplaceAllString(recipe, ""), "$$", "$")
		rule := &makeRule{needs: strings.Fields(needs), recipe: recipe, line: line}
		for name := range strings.FieldsSeq(targets) {
			rules[name] = append(rules[name], rule)
			if first == "" && name[0] != '.' {
				first = name
			}
		}
	}
	return rules, first
}
