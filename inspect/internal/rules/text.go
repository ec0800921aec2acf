package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/invisible"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/conflict"
	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A textKind says who reads a file, and so how much an oddity in it matters.
type textKind uint8

const (
	instructions textKind = iota // a skill, a command or an agent
	document                     // Markdown that comes with a skill
	code                         // a script or a settings file
	testData                     // a test, which makes up keys, paths and odd characters on purpose
)

// checkText finds what no published text should hold.
func (f *findings) checkText(source string, kind textKind) {
	if line := conflict.Line(f.path, []byte(source)); line > 0 && kind != testData {
		f.fail(CodeConflict, line, "%s", conflict.Message)
	}
	f.checkInvisible(source, kind)
	for offset, what := range secrets(source) { // the message must not copy it into a log
		severity := skills.SeverityWarning
		// A document is full of sample requests, so there only a token with its issuer's mark is likely to be real.
		if kind == testData || kind == document && (what == unmarkedSecret || what == privateKey) {
			severity = skills.SeverityInfo
		}
		f.add(severity, CodeSecret, 1+strings.Count(source[:offset], "\n"),
			"this looks like %s: revoke it, and read the new one from the environment", what)
	}
}

func (f *findings) checkInvisible(source string, kind textKind) {
	if kind == code || kind == testData {
		source = strings.ReplaceAll(source, "\x1b", "") // scripts colour their output
	}
	switch found := invisible.Find(source); {
	case found.Count == 0:
	case kind == instructions || found.Hides || found.Obeyed && kind != testData:
		f.warn(CodeInvisible, found.Line, "%s: remove them", found)
	case kind == document:
		f.note(CodeInvisible, found.Line, "%s: remove them, unless they are meant", found)
	}
}

var (
	// homePath matches a path into a person's home directory, and captures the person's name.
	homePath = text.Pattern("(?:^|[\\s\"'`(=@]|file://)" +
		`((?:(?:/mnt)?(?:/[a-z])?/Users/|/home/|[A-Za-z]:(?:\\{1,2}|/)Users(?:\\{1,2}|/))([\pL\d][\pL\d._-]*))[/\\]`)
	// nobodysName matches a stand-in for a name, and the accounts of containers and build machines.
	nobodysName = text.Pattern(`(?i)^(?:.|x+|me|you|foo|dev|test|demo|(?:my|your|some)?[_-]?(?:user|name|user_?name|one)\d*|example` +
		`|shared|public|default|admin|app|appuser|agent|claude|deploy|ec2-user|git|jenkins|jovyan|linuxbrew|node` +
		`|nonroot|runner|sandbox|ubuntu|vagrant|vscode)$`)
)

// checkHomePaths finds the first path that exists only on its author's machine. skips is asked about a path's line.
func (f *findings) checkHomePaths(source string, skips func(line int, before string) bool) {
	if !strings.Contains(source, "Users") && !strings.Contains(source, "/home/") {
		return
	}
	lines := markdown.Counter{Text: source, First: 1}
	for _, match := range homePath().FindAllStringSubmatchIndex(source, maxPaths) {
		home, name := source[match[2]:match[3]], source[match[4]:match[5]]
		before, _ := lineAround(source, match[2])
		line := lines.At(match[2])
		if !nobodysName().MatchString(name) && !givesExample().MatchString(before) && !skips(line, before) {
			f.warn(CodeHomePath, line, "%s is one person's home directory: start the path at ~, or at a variable such as ${%s}",
				home, content.SkillDir)
			return
		}
	}
}

// inComment is for [findings.checkHomePaths] in a script.
func inComment(_ int, before string) bool {
	return isComment(before) || strings.HasPrefix(strings.TrimSpace(before), "*")
}

// inOutput is for [findings.checkHomePaths] in a body. A fence that is not shell shows some output or some other file.
func (s *subject) inOutput(line int, before string) bool {
	b := s.blockAt(line)
	switch {
	case !b.Fenced:
		return false
	case b.Language == "": // a path early in the line is a command's, as after cd
		return len(strings.Fields(before)) > 2
	}
	return isComment(before) || !isShell(b) && !isCommandBlock(b)
}

// checkOtherFiles checks the documents, scripts and settings that would be published with a skill.
func (r referenceCheck) checkOtherFiles() {
	folder := r.File.Parent()
	withDeadLinks := 0 // how many documents
	isOtherSkill := func(dir tree.Path) bool { return place.HasSkillFile(r.ctx, dir) }
	for file, entry := range r.Folders.FilesBelow(r.ctx, folder, isOtherSkill) {
		name := entry.Name()
		isText := place.IsMarkdown(name) || content.HasScriptExtension(name) || isSettingsFile(name)
		if !isText || !entry.Type().IsRegular() || place.IsSkillFile(name) {
			continue
		}
		data, _ := place.ReadFile(r.ctx, file) // a skill works without a file that it never reads
		source := decoded(data)
		rel, _ := folder.Rel(file)
		other := findings{path: file.String()}
		switch {
		case testWord().MatchString(rel) && !r.isReference(rel):
			other.checkText(source, testData)
		case place.IsMarkdown(name):
			other.checkText(source, document)
			if r.isReference(rel) {
				other.reportDeadLinks(r.deadLinks(markdown.Blocks(source, 1), file.Parent()), linkSeverity(withDeadLinks))
			}
			if other.has(CodeDeadLink) {
				withDeadLinks++
			}
		default:
			other.checkText(source, code)
			if content.HasScriptExtension(name) && !r.isPersonal() {
				other.checkHomePaths(source, inComment)
			}
		}
		r.list = append(r.list, other.list...)
	}
}

// linkSeverity is that of a document's dead links, when some earlier documents of the skill have had any.
// A manual that was copied in from elsewhere has them on every page, and a few warnings say that as well as hundreds.
func linkSeverity(earlier int) skills.Severity {
	const mostDocuments = 3
	if earlier < mostDocuments {
		return skills.SeverityWarning
	}
	return skills.SeverityInfo
}

// makesOutput matches the path of a document whose links are meant for where a copy of it will lie.
var makesOutput = text.Pattern(`(?i)template|example|sample|^assets/`)

// isReference reports a document of the skill that the model is meant to read.
func (r referenceCheck) isReference(rel string) bool {
	isOffered := strings.HasPrefix(rel, "reference") || strings.Contains(r.source, rel)
	return place.IsMarkdown(rel) && isOffered && !makesOutput().MatchString(rel)
}

func isSettingsFile(name string) bool {
	extensions := []string{".env", ".json", ".yaml", ".yml", ".toml", ".ini", ".txt", ".pem"}
	return strings.HasPrefix(name, ".env") || slices.Contains(extensions, path.Ext(name))
}
