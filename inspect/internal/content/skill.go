package content

import (
	"path"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/template"
)

// FileMentions returns the paths after @ that an invocation would attach if they were there.
func FileMentions(body skills.Body) []skills.Span {
	var spans []skills.Span
	lines := markdown.Counter{Text: body.Text, First: body.Line}
	for mention := range template.Mentions(body.Text) {
		if name, _, _ := strings.Cut(body.Text[mention.Start:mention.End], "#L"); looksLikeFile(name) {
			spans = append(spans, skills.Span{Text: name, Offset: mention.Start, Line: lines.At(mention.Start)})
		}
	}
	return spans
}

// looksLikeFile tells a path from the package names, decorators and handles that also follow an @.
func looksLikeFile(name string) bool {
	if name == "" || strings.ContainsAny(name, `("'@`) {
		return false
	}
	ext := strings.ToLower(path.Ext(name))
	isPath := strings.ContainsAny(name[:1], "~/.$") || strings.Contains(name, "/") && ext != ""
	common := []string{".md", ".txt", ".json", ".yaml", ".yml", ".toml", ".xml", ".csv", ".html", ".go", ".mod", ".png", ".pem"}
	return isPath || HasScriptExtension(name) || slices.Contains(common, ext)
}

// KeyLine returns the line of the entry that counts for a known key, or 0 if there is none.
func KeyLine(front skills.Frontmatter, known string) int {
	for _, key := range slices.Backward(front.Keys) {
		if key.Known == known {
			return key.Line
		}
	}
	return 0
}

// ScriptLine is the line where a command's script starts, which for a block is below its fence.
func ScriptLine(body skills.Body, command skills.Span) int {
	before, _, _ := strings.Cut(body.Text[command.Offset:], command.Text)
	return command.Line + strings.Count(before, "\n")
}

// IsBroken reports a skill whose file cannot be read or is past a limit.
func IsBroken(skill *skills.Skill) bool {
	isBreak := func(r skills.Restriction) bool { return r.Cause == skills.CauseBroken }
	return !skill.UserInvocable() && slices.ContainsFunc(skill.Restrictions(), isBreak)
}
