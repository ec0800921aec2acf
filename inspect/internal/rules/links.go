package rules

import (
	"net/url"
	"path"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// deadLinks returns the dead links in the blocks of a document that lies in dir, each once.
func (r referenceCheck) deadLinks(blocks []markdown.Block, dir tree.Path) []namedPath {
	var dead []namedPath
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
			exists := place.From(dir, name).Exists(r.ctx) || r.exists(content.SkillDir, name) || r.exists("", name)
			if !exists && !isSavedTo(b.Text, target) {
				dead = append(dead, namedPath{name: name, line: line})
			}
		}
	}
	return dead
}

// savesToLink matches the end of a text such as "save the result as [report](".
var savesToLink = text.Pattern(`(?i)\b(?:create|(?:write|save|store) (?:it|them|(?:the|your) \w+) (?:to|as|into)) \[[^\]]*\]\($`)

// isSavedTo reports a link whose file the text tells the model to write.
func isSavedTo(prose, target string) bool {
	at := strings.Index(prose, "("+target)
	before, _ := lineAround(prose, at+1)
	return savesToLink().MatchString(before)
}

// checkLinks checks the links of the skill's own body.
func (r referenceCheck) checkLinks() {
	dead := r.deadLinks(r.blocks, r.own[0])
	for _, link := range dead {
		r.reported[link.name] = true
	}
	r.reportDeadLinks(dead, skills.SeverityWarning)
}

// reportDeadLinks gives one finding for each of a few links. Many have one cause, such as a folder
// that was not copied, and get one finding.
func (f *findings) reportDeadLinks(dead []namedPath, severity skills.Severity) {
	const mostApart = 5
	if len(dead) <= mostApart {
		for _, link := range dead {
			f.add(severity, CodeDeadLink, link.line, "the link to %.200q leads nowhere: add the file, or correct the path", link.name)
		}
		return
	}
	var names []string
	for _, link := range dead {
		names = append(names, link.name)
	}
	listed, _ := text.Ellipsize(strings.Join(names, ", "), 300, "…")
	f.add(severity, CodeDeadLink, dead[0].line, "%d links lead nowhere (%s): add the files, or correct the paths", len(dead), listed)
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
