package rules

import (
	"io/fs"
	"net/url"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/flow"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// checkReferences looks for the files that the skill names.
func (s *subject) checkReferences() {
	r := referenceCheck{subject: s, reported: map[string]bool{}}
	// A link may lead to the folder or the file, and a path is then meant from where it really lies.
	for _, folder := range []tree.Path{s.File.Parent(), place.Real(s.ctx, s.File).Parent()} {
		r.own = append(r.own, folder)
		dirs, inRepository := place.Ancestors(s.ctx, folder)
		for i, dir := range dirs {
			isRoot := inRepository && i == len(dirs)-1 || i > 0 && (place.IsSkillsLike(dirs[i-1].Base()) || s.Folders.IsConfig(dirs[i-1]))
			if isRoot || place.IsPlugin(s.ctx, dir) {
				r.roots = append(r.roots, dir)
			}
		}
	}
	r.links()
	r.fromVariables()
	r.attachments()
	r.scripts()
	if !s.Command {
		r.ownFolders()
	}
}

// A referenceCheck reports each missing file once.
type referenceCheck struct {
	*subject
	own      []tree.Path // the skill's folder
	roots    []tree.Path // of its plugin, project and repository, from where a model reads a path too
	reported map[string]bool
}

func (r referenceCheck) inAny(dirs []tree.Path, name string) bool {
	return slices.ContainsFunc(dirs, func(dir tree.Path) bool { return place.ExistsFrom(r.ctx, dir, name) })
}

// isNew reports whether this is the first look at a name.
func (r referenceCheck) isNew(name string) bool {
	name = path.Clean(name)
	seen := r.reported[name]
	r.reported[name] = true
	return !seen
}

func (r referenceCheck) missing(line int, name string) {
	fix := "add the file, or correct the path"
	if dir := path.Dir(name); fs.ValidPath(dir) {
		entries, _ := r.own[0].Child(dir).SortedDir(r.ctx) // without the folder there is nothing to suggest
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if near := text.Nearest(path.Base(name), names); near != "" {
			fix = "write " + path.Join(dir, near)
		}
	}
	r.warn(CodeMissingFile, line, "there is no file %.200q: %s", name, fix)
}

func (r referenceCheck) links() {
	for _, b := range r.blocks {
		if b.Fenced {
			continue
		}
		for line, target := range b.Links() {
			if name := linkedFile(target); name != "" && r.isNew(name) && !r.inAny(r.own, name) && !r.inAny(r.roots, name) {
				r.warn(CodeDeadLink, line, "the link to %.200q leads nowhere: add the file, or correct the path", name)
			}
		}
	}
}

// fromVariables checks paths such as ${CLAUDE_SKILL_DIR}/scripts/run.sh, in hooks too.
func (r referenceCheck) fromVariables() {
	line, counted := 1, 0
	for _, ref := range content.References(r.source) {
		line, counted = line+strings.Count(r.source[counted:ref.Offset], "\n"), ref.Offset
		// Any other file may be one that the skill writes.
		isInput := content.HasScriptExtension(ref.Rel) || place.IsMarkdown(ref.Rel) || strings.HasSuffix(r.source[:ref.Offset], "@") ||
			slices.Contains([]string{"bin", "scripts", "references", "assets", "templates"}, path.Dir(ref.Rel)) ||
			isRunOrRead(r.source[:ref.Offset])
		if ref.Variable == "" || !isInput || r.isSample(line) || !r.isNew(ref.Rel) {
			continue
		}
		if !r.inAny(r.own, ref.Rel) && (ref.Variable == content.SkillDir || !r.inAny(r.roots, ref.Rel)) {
			r.missing(line, ref.Rel)
		}
	}
}

// isRunOrRead reports whether the path that follows some text is a command's program, or what it prints.
func isRunOrRead(before string) bool {
	before = strings.TrimSuffix(before, `"`)
	return slices.ContainsFunc([]string{"!`", "!`cat ", "!`bash ", "!`sh ", "command: "}, func(start string) bool { return strings.HasSuffix(before, start) })
}

// inProject reports a skill whose working directory is here. One that is published names the files of its user's project.
func (r referenceCheck) inProject() bool {
	_, _, inConfig := r.Folders.ConfigOf(r.File)
	return inConfig && (r.Personal.IsZero() || !r.Personal.Contains(r.File))
}

// scripts checks the scripts that commands and hooks run from the working directory.
func (r referenceCheck) scripts() {
	check := func(command string, line int) {
		words := strings.Fields(strings.NewReplacer(`"`, "", "${CLAUDE_PROJECT_DIR}/", "", "$CLAUDE_PROJECT_DIR/", "").Replace(command))
		if len(words) > 1 && flow.RunsAnything(words[0]+" *") { // a shell or an interpreter
			words = words[1:]
		}
		if len(words) == 0 || !content.HasScriptExtension(words[0]) || tree.IsAbs(words[0]) || strings.ContainsAny(words[0], "$~*'=") {
			return
		}
		switch name := path.Clean(words[0]); {
		case r.inAny(r.roots, name):
		case r.inAny(r.own, name) && !r.Command:
			if r.isNew(name) {
				r.warn(CodeMissingFile, line, "a command runs in the working directory, where there is no %s: write ${%s}/%[1]s", name, content.SkillDir)
			}
		case (r.inProject() || strings.HasPrefix(name, "scripts/") && !r.Command) && r.isNew(name):
			r.missing(line, name)
		}
	}
	for _, command := range r.commands {
		check(command.Text, command.Line)
	}
	content.EachAction(r.front.Hooks, "", func(_ string, action map[string]any) {
		check(content.StringAt(action, "command"), content.LineOf(r.source, content.StringAt(action, "command")))
	})
}

func (r referenceCheck) attachments() {
	for _, mention := range content.FileMentions(r.body) {
		name := mention.Text
		if tree.IsAbs(name) || strings.ContainsAny(name, "~$*{<") || r.blockAt(mention.Line).Fenced || r.inAny(r.roots, name) || !r.isNew(name) {
			continue
		}
		if r.inAny(r.own, name) && !r.Command {
			r.warn(CodeMissingFile, mention.Line, "@%s is looked for in the working directory, not beside the skill: write @${%s}/%s", name, content.SkillDir, path.Clean(name))
		} else if r.inProject() || place.IsMarkdown(name) && !r.Command && name != strings.ToUpper(place.Stem(name))+".md" {
			r.missing(mention.Line, name)
		}
	}
}

// ownFolders checks plain paths into scripts, references and assets.
func (r referenceCheck) ownFolders() {
	number := r.body.Line - 1
	for line := range strings.Lines(r.body.Text) {
		number++
		if !strings.Contains(line, "scripts/") && !strings.Contains(line, "references/") && !strings.Contains(line, "assets/") || r.isSample(number) {
			continue
		}
		runs := strings.Contains(line, "!`") || strings.HasPrefix(r.blockAt(number).Language, "!")
		changesDir := strings.Contains(line, "cd ")
		isExample := strings.Contains(line, "e.g.") || strings.Contains(strings.ToLower(line), "example")
		for _, match := range r.patterns.ownFile.FindAllStringSubmatch(line, -1) {
			switch name := path.Clean(match[1]); {
			case changesDir || !runs && isExample || !r.isNew(name) || r.inAny(r.roots, name):
			case !r.inAny(r.own, name):
				r.missing(number, name)
			case runs:
				r.warn(CodeMissingFile, number, "a command runs in the working directory, where there is no %s: write ${%s}/%[1]s", name, content.SkillDir)
			}
		}
	}
}

// blockAt returns the block of the body that holds a line of the file. For the frontmatter it is empty.
func (s *subject) blockAt(line int) markdown.Block {
	if i := sort.Search(len(s.blocks), func(i int) bool { return s.blocks[i].Line > line }); i > 0 {
		return s.blocks[i-1]
	}
	return markdown.Block{}
}

// isSample reports a line in a fence that shows some other file, such as another skill or its settings.
func (s *subject) isSample(line int) bool {
	b := s.blockAt(line)
	return b.IsMarkdown() || slices.Contains([]string{"json", "jsonc", "yaml", "yml"}, b.Language)
}

// linkedFile returns the relative path that a link's target names, or "" if it names none.
func linkedFile(target string) string {
	name := strings.TrimPrefix(target, "${CLAUDE_SKILL_DIR}/")
	if end := strings.IndexAny(name, "#?"); end >= 0 {
		name = name[:end]
	}
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	name = strings.NewReplacer(`\_`, "_", `\-`, "-").Replace(name)
	isElsewhere := strings.Contains(name, ":") || strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~") || strings.HasPrefix(name, "www.")
	// Prose about links has (url), (path/to/file) or (<name>.md) where a target would stand.
	isStandIn := strings.ContainsAny(name, "${}*|…") || strings.Contains(name, "...") || strings.Contains(name, "path/to") ||
		path.Ext(name) == "" && !strings.Contains(name, "/")
	if isElsewhere || isStandIn {
		return ""
	}
	return name
}
