package rules

import (
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/tree"
)

// checkLinks reports to f the dead links in the blocks of a document that lies in dir.
func (r referenceCheck) checkLinks(f *findings, blocks []markdown.Block, dir tree.Path) {
	dead := map[string][]namedPath{} // by folder
	seen := map[string]bool{}
	for _, b := range blocks {
		if b.Fenced {
			continue
		}
		for line, target := range b.Links() {
			name := linkedFile(target)
			isUsers := strings.HasPrefix(name, ".github/") && !r.inProject() // a published skill has no such folder
			if name == "" || seen[name] || isUsers {
				continue
			}
			seen[name] = true
			if !place.From(dir, name).Exists(r.ctx) && !r.exists(content.SkillDir, name) && !r.exists("", name) {
				dead[path.Dir(name)] = append(dead[path.Dir(name)], namedPath{name: name, line: line})
				r.reported[name] = true
			}
		}
	}
	const mostOfOneFolder = 5
	for _, folder := range slices.Sorted(maps.Keys(dead)) {
		links := dead[folder]
		if len(links) > mostOfOneFolder && !place.From(dir, folder).Exists(r.ctx) {
			f.warn(CodeDeadLink, links[0].line, "the link to %.200q and %d more lead nowhere: add the folder %.200q, or correct the paths",
				links[0].name, len(links)-1, folder)
			continue
		}
		for _, link := range links {
			f.warn(CodeDeadLink, link.line, "the link to %.200q leads nowhere: add the file, or correct the path", link.name)
		}
	}
}

// linkedFile returns the relative path that a link's target names, or "" if it names none.
func linkedFile(target string) string {
	name := strings.TrimPrefix(target, "${CLAUDE_SKILL_DIR}/")
	if end := strings.IndexAny(name, "#?"); end >= 0 {
		name = name[:end]
	}
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	name = strings.NewReplacer(`\_`, "_", `\-`, "-").Replace(name)
	isElsewhere := strings.Contains(name, ":") || strings.IndexAny(name, "/~") == 0 || strings.HasPrefix(name, "www.")
	// Prose about links has (url), (path/to/file) or (<name>.md) where a target would stand.
	isStandIn := strings.ContainsAny(name, "${}*|…") || strings.Contains(name, "...") || strings.Contains(name, "path/to")
	startsAtFolder := strings.HasPrefix(name, ".") || strings.HasSuffix(name, "/")
	if isElsewhere || isStandIn || path.Ext(name) == "" && !startsAtFolder {
		return ""
	}
	return path.Clean(name)
}
