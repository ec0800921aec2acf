package rules

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/template"
	"github.com/skills/skills/internal/text"
)

// A namedPath is a path in the skill's text at which there is no file.
type namedPath struct {
	name         string
	offset, line int  // in the whole file
	isRead       bool // a command or an attachment takes it, whatever the text around it says
}

// checkPathsFromVariables checks paths such as ${CLAUDE_SKILL_DIR}/scripts/run.sh.
func (r referenceCheck) checkPathsFromVariables() {
	var absent []namedPath
	lines := markdown.Counter{Text: r.source, First: 1}
	references := content.References(r.source)
	for _, ref := range references[:min(len(references), maxPaths)] {
		line := lines.At(ref.Offset)
		before := strings.TrimSuffix(r.source[:ref.Offset], `"`)
		isRead := strings.HasSuffix(before, "@") || strings.HasSuffix(before, "!`cat ")
		if ref.Variable == "" || !isRead && !isShipped(ref.Rel) || isSample(r.blockAt(line)) {
			continue
		}
		if !slices.ContainsFunc(template.MentionedPaths(ref.Rel), func(name string) bool { return r.exists(ref.Variable, name) }) {
			absent = append(absent, namedPath{name: ref.Rel, offset: ref.Offset, line: line, isRead: isRead})
		}
	}
	r.reportUnlessMadeUp(absent)
}

// isShipped reports the path of a file that comes with a skill. Any other may be one that the skill writes.
func isShipped(name string) bool {
	switch path.Dir(name) {
	case "references", "assets", "templates":
		return true
	case "bin", "scripts":
		if path.Ext(name) == "" {
			return true
		}
	}
	return content.HasScriptExtension(name) || place.IsMarkdown(name)
}

var (
	// ownFile finds a path in the folders that the open format gives a skill.
	ownFile = text.Pattern("(?m)(?:^|[\\s\"'`])" + `((?:\./)?(?:scripts|references|assets)/[\w./-]*\w\.[a-z]\w*)`)
	// worksElsewhere marks a skill that has the model fetch another repository, whose paths it may then use.
	worksElsewhere = text.Pattern(`\bgit clone\b|\bclone of\b`)
)

// checkPlainPaths checks paths into scripts, references and assets that start at no variable.
func (r referenceCheck) checkPlainPaths() {
	if !slices.ContainsFunc([]string{"scripts/", "references/", "assets/"}, func(s string) bool { return strings.Contains(r.source, s) }) {
		return
	}
	var absent []namedPath
	lines := markdown.Counter{Text: r.source, First: 1}
	for _, match := range ownFile().FindAllStringSubmatchIndex(r.source, maxPaths) {
		offset := match[2]
		name := path.Clean(r.source[offset:match[3]])
		line := lines.At(offset)
		before, after := lineAround(r.source, offset)
		block := r.blockAt(line)
		if line < r.body.Line || isSample(block) || strings.Contains(before, "cd ") || r.exists("", name) {
			continue
		}
		runs := strings.Contains(before, "!`") || isCommandBlock(block)
		// A line's number comes from a report on the user's code, and a branch of a drawn tree starts at some other folder.
		isQuoted := citesLine().MatchString(after) || strings.HasSuffix(before, "── ")
		switch isOwn := r.exists(content.SkillDir, name); {
		case isOwn && runs:
			r.notInWorkingDirectory(line, name)
		case !isOwn && !isQuoted && !r.reported[name]:
			absent = append(absent, namedPath{name: name, offset: offset, line: line, isRead: runs})
		}
	}
	if len(absent) == 0 {
		return
	}
	clones := worksElsewhere().MatchString(r.source)
	describesRepository := strings.Contains(r.source, "github.com/")
	r.reportUnlessMadeUp(slices.DeleteFunc(absent, func(p namedPath) bool {
		isUpstream := clones || describesRepository && isShell(r.blockAt(p.line))
		isElsewhere := (isUpstream || r.isOnlyNamed(p)) && !r.exists(content.SkillDir, path.Dir(p.name))
		return !p.isRead && (isElsewhere || r.isOtherSkills(p) || r.isInSubproject(p.name))
	}))
}

// isOnlyNamed reports a script or an asset that the text neither lists nor tells the model to use.
// Most projects have folders of those names too.
func (r referenceCheck) isOnlyNamed(p namedPath) bool {
	before, after := lineAround(r.source, p.offset)
	isCommand := isShell(r.blockAt(p.line)) && !isComment(before)
	isUsed := isCommand || byMeansOf().MatchString(before) || creates().MatchString(before)
	return !strings.HasPrefix(p.name, "references/") && !isUsed && !listsFile().MatchString(before+after)
}

var (
	citesLine = text.Pattern(`^[\w./-]+:\d`)
	// creates matches the end of a sentence's part that makes a file, before the path of that file.
	creates = text.Pattern(`(?i)(?:` +
		`\b(?:creat(?:e|es|ing)|generat(?:e|es|ing)|scaffold\w*|writes?|saves?|add|touch|produces?|outputs?|emits?)\b` +
		`(?:[ :]+[\w'-]+){0,3}` + // create a new file
		`|\b(?:write|written|sav\w+|stor\w+|output|export\w*|cop(?:y|ied)|put|place)\b[^.]*` +
		` (?:to|as|in|into|at|under)` + // save the result as
		`|(?:^|\s)(?:>>?|-o|--out\w*|tee)` + // in a shell
		`|创建|生成|新建|保存到` +
		`)[ :=]*\W{0,2}$`)
	// byMeansOf matches the end of a text whose next path is something to use, as in "run" or "create it with".
	byMeansOf = text.Pattern(`(?i)\b(?:with|using|via|by|from|see|per|use|read|load|open|follow|refer` +
		`|run|running|execute|call|python3?|bash|sh|node)(?: \w+){0,2}[ :]*\W{0,4}$`)
	// mayBeAbsent marks a sentence whose file is imagined, optional, or the user's.
	mayBeAbsent = text.Pattern(`(?i)\bwould be\b|\bif (?:it exists|present|available)\b|\bif \S+ exists\b` +
		`|\bin (?:the user's|your|their) (?:project|repo)|を作成|を生成`)
	// aboutSkills matches the names of the files that a text on writing skills and plugins speaks of.
	aboutSkills = text.Pattern(`[^/\w](?:SKILL\.md|(?:[\w.-]+/)?(?:plugin|hooks)\.json)`)
	// listsFile matches an item of a list that says what a file is.
	listsFile = text.Pattern(`^\s*[-*] \W*[\w./-]+\W*(?::| [-–—]) \w`)
	// namesOwner matches the end of a text such as "see the pdf-tools skill's".
	namesOwner = text.Pattern("(?:\\w-\\w+|[`*]) skill's \\W?$")
	skillName  = text.Pattern(`[a-z][a-z0-9-]{2,}`)
)

// reportUnlessMadeUp reports the absent files that the skill needs. It does not need one that it has the
// model create, or that it gives only as an example.
func (r referenceCheck) reportUnlessMadeUp(absent []namedPath) {
	if len(absent) == 0 {
		return
	}
	const mentionsOfAGuide = 5
	isGuide := len(aboutSkills().FindAllStringIndex(r.source, mentionsOfAGuide)) == mentionsOfAGuide
	created := map[string]bool{}
	for _, p := range absent {
		before, _ := lineAround(r.source, p.offset)
		created[p.name] = created[p.name] || creates().MatchString(before) && !byMeansOf().MatchString(before)
	}
	for _, p := range absent {
		before, after := lineAround(r.source, p.offset)
		isMadeUp := created[p.name] || isGuide || givesExample().MatchString(before) || mayBeAbsent().MatchString(before+after)
		if p.isRead || !isMadeUp {
			r.missing(p.line, p.name)
		}
	}
}

// isOtherSkills reports a path that is a file of another skill, which the words around it name.
func (r referenceCheck) isOtherSkills(p namedPath) bool {
	if before, _ := lineAround(r.source, p.offset); namesOwner().MatchString(before) {
		return true
	}
	const reach = 200
	around := r.source[max(p.offset-reach, 0):min(p.offset+reach, len(r.source))]
	return slices.ContainsFunc(skillName().FindAllString(around, -1), func(name string) bool {
		return r.exists(content.SkillDir, path.Join("..", name, p.name))
	})
}

// isInSubproject reports a path that a project's skill may mean from a folder at the top of that project.
func (r referenceCheck) isInSubproject(name string) bool {
	if !r.inProject() {
		return false
	}
	config, _, _ := r.Folders.ConfigOf(r.File)
	project := r.Folders.Owner(config)
	entries, _ := project.SortedDir(r.ctx) // a folder that cannot be listed shows none
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.IsDir() && project.Child(entry.Name()).Child(name).Exists(r.ctx)
	})
}
