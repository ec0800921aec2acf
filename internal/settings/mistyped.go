package settings

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
)

// A value of the wrong type restricts as it seems to be meant, and never loosens.

func (n node) shown() string {
	short, _ := text.Ellipsize(text.OneLine(string(n.raw)), 60, "…")
	return short
}

func (f *file) reject(n node, want string) *diag.Diagnostic {
	return f.notes.Add(diag.Error, diag.CodeBadSettings, f.path, n.line, "%q is ignored: it is %s but must be %s", n.key, n.shown(), want)
}

func (f *file) readAs(n node, meaning, want string) *diag.Diagnostic {
	return f.notes.Add(diag.Warning, diag.CodeBadSettings, f.path, n.line, "%q is %s, which counts as %s", n.key, n.shown(), meaning).
		WithFix("write %s", want)
}

func restrictingKeys() []string {
	return []string{
		"permissions", "hooks", overridesKey, "disableSkillShellExecution", "disableBundledSkills", "disableAllHooks",
		"strictPluginOnlyCustomization", "allowManagedHooksOnly", "allowManagedPermissionRulesOnly",
		"blockedMarketplaces", "strictKnownMarketplaces",
	}
}

// nearKey returns the known key of which that of n may be a misspelling, or "".
func nearKey(n node, known ...string) string {
	return text.Nearest(strings.NewReplacer("_", "", "-", "").Replace(n.key), known)
}

func (f *file) ignore(n node) *diag.Diagnostic {
	return f.notes.Add(diag.Warning, diag.CodeBadSettings, f.path, n.line, "%q is ignored", n.key)
}

// restrictingMembers is members that also takes, from a list of objects, those that restrict.
func (f *file) restrictingMembers(n node, restricts func(node) bool) []node {
	var members []node
	items, _ := n.children('[')
	for _, item := range items {
		inner, _ := item.children('{')
		members = append(members, slices.DeleteFunc(inner, func(member node) bool { return !restricts(member) })...)
	}
	if len(members) == 0 {
		return f.members(n)
	}
	f.readAs(n, "the restrictions in it", "one object, not a list")
	return members
}

// texts returns the texts at any depth of a value. In an object, a key that is set to true is one too.
func (n node) texts() []written {
	const maxDepth = 4
	var all []written
	var collect func(n node, depth int)
	collect = func(n node, depth int) {
		children, _ := n.children('[')
		members, isObject := n.children('{')
		value, _ := scalar(n.raw)
		switch {
		case isObject:
			children = members
		case strings.HasPrefix(value, "[") && json.Valid([]byte(value)): // a list that was quoted once more
			children = []node{{raw: []byte(value), line: n.line}}
		case n.raw[0] == '"':
			all = append(all, written{value, n.line})
		case value == "true" && depth > 0 && n.key != "":
			all = append(all, written{n.key, n.line})
		}
		for _, child := range children {
			if depth < maxDepth {
				collect(child, depth+1)
			}
		}
	}
	collect(n, 0)
	return all
}

// flag reads true or false. Any other value counts as the strict one, unless it plainly means the other.
func (f *file) flag(n node, strict bool) *bool {
	const want = "true or false, without quotes"
	var value bool
	if json.Unmarshal(n.raw, &value) == nil {
		return &value
	}
	word, _ := scalar(n.raw)
	if value, ok := text.ParseBool(word); ok && value != strict {
		f.reject(n, want)
		return nil
	}
	f.readAs(n, strconv.FormatBool(strict), want)
	return &strict
}

// restrictions reads a list of deny or ask rules.
func (f *file) restrictions(n node) []written {
	const want = "a list with one rule in each text"
	var rules []written
	texts := n.texts()
	for _, t := range texts {
		for _, rule := range permission.SplitRestrictions(t.Value) {
			rules = append(rules, written{rule, t.Line})
		}
	}
	var list []string
	switch {
	case json.Unmarshal(n.raw, &list) == nil && len(list) == len(texts) && len(rules) == len(texts):
	case len(rules) == 0:
		f.reject(n, want)
	default:
		f.readAs(n, "a list of the rules in it", want)
	}
	return rules
}

// restrictingState returns the state that a mistyped override means, or "" if it means no restriction.
func restrictingState(n node) string {
	word, _ := OptionText(n.raw)
	if texts := n.texts(); len(texts) == 1 { // as in {"state": "off"}
		word = texts[0].Value
	}
	word = strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.TrimSpace(word)))
	switch on, isBool := text.ParseBool(word); {
	case isBool && !on:
		return "off"
	case word == "user-only": // as the menu words it
		return "user-invocable-only"
	case strictness(word) > 0:
		return word
	}
	return ""
}

func (f *file) pluginsOnly(n node) *bool {
	if n.raw[0] != '[' {
		word, _ := scalar(n.raw)
		if !slices.Contains([]string{"agents", "hooks", "mcp"}, word) {
			return f.flag(n, true)
		}
		f.reject(n, "true, false or a list")
	} else if json.Unmarshal(n.raw, new([]string)) != nil {
		return f.flag(n, true)
	}
	return n.mentions("skill")
}

// mentions gives true for a list that has the word, and otherwise nil.
func (n node) mentions(word string) *bool {
	listed := slices.ContainsFunc(n.texts(), func(t written) bool { return strings.Contains(strings.ToLower(t.Value), word) })
	if !listed {
		return nil // another file's list still holds
	}
	return &listed
}

func (f *file) listsFolderPlugins(n node) bool {
	var list []struct{ Source string }
	if json.Unmarshal(n.raw, &list) != nil {
		f.readAs(n, "a list of the sources in it", `a list such as [{"source": "`+FolderMarketplace+`"}]`)
		return slices.ContainsFunc(n.texts(), func(t written) bool { return strings.EqualFold(t.Value, FolderMarketplace) })
	}
	return slices.ContainsFunc(list, func(entry struct{ Source string }) bool {
		return strings.EqualFold(entry.Source, FolderMarketplace)
	})
}
