package inspect

import (
	"iter"
	"path"
	"strings"
	"unicode"

	"github.com/skills/skills/internal/tree"
)

// needs finds the files outside the skill's folder, and the other skills, that its text names.
func (a *auditor) needs(content string, names map[string]bool) {
	seen := map[string]bool{}
	for _, ref := range fileReferences(content) {
		base := path.Dir(a.Path)
		if ref.variable == pluginRootVariable {
			base = a.pluginDir
		}
		name := path.Join(base, ref.rel)
		if _, inside := tree.Below(a.dir, name); inside && a.dir != "" || a.dir == "." || strings.HasPrefix(name, "..") || seen[name] {
			continue
		}
		isFile := a.isFile(name)
		if ref.variable == "" && !isFile {
			continue // a path in the user's project
		}
		seen[name] = true
		if a.NeedsFiles = append(a.NeedsFiles, name); isFile && !isSkillFile(path.Base(name)) {
			a.file(name)
		}
		if other := a.qualified(path.Base(path.Dir(name)), names); other != "" && isSkillFile(path.Base(name)) {
			a.NeedsSkills = append(a.NeedsSkills, other)
		}
	}
	for name := range calledNames(content) {
		if other := a.qualified(name, names); other != "" {
			a.NeedsSkills = append(a.NeedsSkills, other)
		}
	}
}

// calledNames yields what a text may mean as the name of a skill: /name, `plugin:name`, or the `name` skill.
func calledNames(content string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := 0; at < len(content); at++ {
			mark := content[at]
			if mark != '/' && mark != '`' && mark != '*' || at > 0 && strings.IndexByte(" \t\n`*\"'(", content[at-1]) < 0 {
				continue
			}
			rest := content[at+1:]
			after := strings.TrimLeftFunc(rest, func(r rune) bool {
				return r == '-' || r == '_' || r == ':' || unicode.IsLetter(r) || unicode.IsDigit(r)
			})
			name := strings.TrimSuffix(rest[:len(rest)-len(after)], ":")
			isCall := mark == '/' || strings.Contains(name, ":") || name != "" && strings.HasPrefix(strings.TrimLeft(after, "`*"), " skill")
			if isCall && !strings.HasPrefix(after, "/") && !yield(name) {
				return
			}
		}
	}
}

// qualified returns the full name of another skill that this one calls name, or "".
func (a *auditor) qualified(name string, names map[string]bool) string {
	if prefix, _, ok := strings.Cut(a.Name, ":"); ok && name != "" && names[prefix+":"+name] {
		name = prefix + ":" + name
	}
	if !names[name] || name == a.Name {
		return ""
	}
	return name
}
