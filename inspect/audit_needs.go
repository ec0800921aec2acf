package inspect

import (
	"iter"
	"path"
	"strings"
	"unicode"

	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/tree"
)

// needs finds the files outside the skill's folder, and the other skills, that its text names.
func (a *auditor) needs(whole string) {
	seen := map[string]bool{}
	for _, ref := range content.References(whole) {
		base := path.Dir(a.Path)
		if ref.Variable == content.PluginRoot {
			base = a.pluginDir
		}
		name := path.Join(base, ref.Rel)
		_, isBelow := tree.Below(a.dir, name)
		isOwn := isBelow && a.dir != "" || a.dir == "."
		if isOwn || strings.HasPrefix(name, "..") || seen[name] {
			continue
		}
		isFile := a.isFile(name)
		if ref.Variable == "" && !isFile {
			continue // a path in the user's project
		}
		seen[name] = true
		a.NeedsFiles = append(a.NeedsFiles, name)
		if isFile && !place.IsSkillFile(path.Base(name)) {
			a.file(name)
		}
		if other := a.qualified(path.Base(path.Dir(name))); other != "" && place.IsSkillFile(path.Base(name)) {
			a.NeedsSkills = append(a.NeedsSkills, other)
		}
	}
	for name := range calledNames(whole) {
		if other := a.qualified(name); other != "" {
			a.NeedsSkills = append(a.NeedsSkills, other)
		}
	}
}

// calledNames yields what a text may mean as the name of a skill: /name, `plugin:name`, or the `name` skill.
func calledNames(whole string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := 0; at < len(whole); at++ {
			mark := whole[at]
			if mark != '/' && mark != '`' && mark != '*' {
				continue
			}
			if startsWord := at == 0 || strings.IndexByte(" \t\n`*\"'(", whole[at-1]) >= 0; !startsWord {
				continue
			}
			rest := whole[at+1:]
			after := strings.TrimLeftFunc(rest, func(r rune) bool {
				return r == '-' || r == '_' || r == ':' || unicode.IsLetter(r) || unicode.IsDigit(r)
			})
			name := strings.TrimSuffix(rest[:len(rest)-len(after)], ":")
			isCalledSkill := name != "" && strings.HasPrefix(strings.TrimLeft(after, "`*"), " skill")
			isCall := mark == '/' || strings.Contains(name, ":") || isCalledSkill
			if isCall && !strings.HasPrefix(after, "/") && !yield(name) {
				return
			}
		}
	}
}

// qualified returns the full name of another skill that this one calls name, or "".
func (a *auditor) qualified(name string) string {
	if prefix, _, ok := strings.Cut(a.Name, ":"); ok && name != "" && a.names[prefix+":"+name] {
		name = prefix + ":" + name
	}
	if !a.names[name] || name == a.Name {
		return ""
	}
	return name
}
