package mcpskills

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/tree"
)

const scheme = "skill://"

// An offer says which skills of one catalog the extension serves, and where. It never changes.
type offer struct {
	catalog *skills.Catalog
	rules   *skills.Session // only asked about the settings' permissions
	note    func(skill *skills.Skill, format string, args ...any)

	byRoot map[string]*skills.Skill // by "name" or "prefix/name", which follows the scheme
	roots  []string                 // in order
	hidden map[string]bool          // the files and folders of the skills that are kept from the model
}

func newOffer(catalog *skills.Catalog, note func(*skills.Skill, string, ...any)) *offer {
	o := &offer{catalog: catalog, rules: skills.NewSession(catalog, nil), note: note, hidden: map[string]bool{}}
	var offered []*skills.Skill
	for _, skill := range catalog.Skills() {
		if reason := o.whyHidden(skill); reason != "" {
			note(skill, "it is not offered to the model: %s", reason)
			o.hidden[placeOf(skill)] = true
			continue
		}
		offered = append(offered, skill)
		if !skill.ModelInvocable() {
			note(skill, "the Skill tool does not list it, since the server cannot tell when its paths are touched")
		}
		if f := skill.Frontmatter(); f.Hooks != nil || len(f.DisallowedTools) > 0 {
			note(skill, "its hooks and disallowed-tools are not enforced when it is invoked as a tool or a prompt")
		}
	}
	o.byRoot = assignRoots(offered)
	o.roots = slices.Sorted(maps.Keys(o.byRoot))
	return o
}

// whyHidden is empty for a skill that a client's model may have. Paths are left for the client to match.
func (o *offer) whyHidden(skill *skills.Skill) string {
	for _, restriction := range skill.Restrictions() {
		if restriction.Model && restriction.Cause != skills.CausePaths {
			return restriction.Message
		}
	}
	// A rule about a skill's name reads no file, so there is nothing to cancel.
	p := o.rules.Permit(context.Background(), skills.ToolUse{Tool: skills.ToolSkill, Input: skill.Name()})
	if p.Decision != skills.DecisionNone {
		return "the extension cannot ask the user, as " + p.Rule.String() + " requires"
	}
	return ""
}

// placeOf returns a skill's folder or, for a command, its file.
func placeOf(skill *skills.Skill) string {
	if skill.IsCommandFile() {
		return tree.Slash(skill.Path())
	}
	return strings.TrimSuffix(tree.Slash(skill.Path()), "/"+ownFile(skill))
}

// assignRoots gives each skill a place of its own, none inside another's, that ends in a name which the
// extension allows.
func assignRoots(offered []*skills.Skill) map[string]*skills.Skill {
	notAllowed := regexp.MustCompile(`[^a-z0-9]+`)
	slug := func(name string, limit int) string {
		name = strings.Trim(notAllowed.ReplaceAllString(strings.ToLower(name), "-"), "-")
		return strings.TrimRight(name[:min(len(name), limit)], "-")
	}
	rootOf := func(name string) string {
		colon := strings.LastIndexByte(name, ':')
		if colon < 0 {
			return slug(name, maxNameLength)
		}
		return slug(name[:colon], maxNameLength) + "/" + slug(name[colon+1:], maxNameLength)
	}
	byRoot, prefixes := map[string]*skills.Skill{}, map[string]bool{}
	claim := func(root string, skill *skills.Skill) bool {
		prefix, name, prefixed := strings.Cut(root, "/")
		isEmpty := prefix == "" || (prefixed && name == "")
		isTaken := byRoot[root] != nil || byRoot[prefix] != nil || prefixes[root]
		if isEmpty || isTaken {
			return false
		}
		byRoot[root] = skill
		prefixes[prefix] = prefixed
		return true
	}
	for _, colons := range []int{0, 1} { // names that need no change choose first, those with a prefix second
		offered = slices.DeleteFunc(offered, func(skill *skills.Skill) bool {
			root := rootOf(skill.Name())
			return strings.Count(skill.Name(), ":") == colons && isRootOf(root, skill) && claim(root, skill)
		})
	}
	for _, skill := range offered {
		if claim(rootOf(skill.Name()), skill) {
			continue
		}
		root := slug(skill.Name(), maxNameLength)
		for seed := skill.Name(); !claim(root, skill); seed += "'" {
			root = withHash(slug(skill.Name(), maxNameLength-1-hashLength), seed)
		}
	}
	return byRoot
}

// isRootOf reports whether a root spells the skill's name unchanged.
func isRootOf(root string, skill *skills.Skill) bool {
	return strings.Replace(root, "/", ":", 1) == skill.Name()
}

const hashLength = 8

// withHash tells a name, which may be empty, from its equals by a hash of what is its own.
func withHash(name, own string) string {
	digest := digestOf([]byte(own))
	return strings.TrimPrefix(name+"-"+digest[len(digest)-hashLength:], "-")
}
