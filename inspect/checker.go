package inspect

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A checker applies the rules to one skill after another.
type checker struct {
	site
	descriptionCap int
	allowed        []skills.Rule // by the user's settings, which count for skills that are loaded under them
	patterns       bodyPatterns
}

func newChecker(s site, catalog *skills.Catalog) *checker {
	return &checker{site: s, descriptionCap: catalog.Settings().MaxDescriptionChars, patterns: newBodyPatterns()}
}

// A subject is a skill or command that is being checked, with what was found.
type subject struct {
	*checker
	findings
	target // its file is zero if that is out of reach

	skill  *skills.Skill
	front  skills.Frontmatter
	source string // the whole file, or only the body at its line if the file is out of reach

	body     skills.Body
	blocks   []block
	commands []skills.Span
}

// file checks a file that need not be loaded.
func (c *checker) unloaded(t target, strict bool) *subject {
	s := &subject{checker: c, findings: findings{path: t.file.String()}, target: t}
	data, err := readFile(c.ctx, t.file)
	if err != nil {
		unread := tree.Unread("", err, diag.Reason(err))
		s.add(skills.SeverityError, unread.Code, 0, "%s", unread.Message)
		return s
	}
	if s.skill, err = skills.Parse("", data, &skills.ParseOptions{CommandFile: t.command}); err != nil {
		code := diag.CodeEncoding
		if errors.Is(err, skills.ErrLimit) {
			code = diag.CodeLimit
		}
		s.add(skills.SeverityError, code, 0, "%v", err)
		return s
	}
	s.check(data)
	if !t.command {
		s.checkOtherFiles()
		if strict {
			s.checkOpenFormat(data)
		} else if name := t.file.Base(); name != skillfile.FileName && isSkillFile(name) {
			s.warn(diag.CodeMisplaced, 1, "%s is read here, but not by Claude Code on Linux: rename it to %s", name, skillfile.FileName)
		}
	}
	return s
}

// loaded checks a skill of the catalog.
func (c *checker) loaded(skill *skills.Skill) *subject {
	s := &subject{checker: c, findings: findings{path: skill.Path()}, skill: skill}
	s.target = target{file: c.locate(skill.Path()), command: skill.IsCommandFile(), inPlugin: skill.Scope() == skills.ScopePlugin}
	var data []byte
	if s.file.IsZero() {
		data, _ = skill.ReadFile(c.ctx, path.Base(tree.Slash(skill.Path()))) // for a command file, the body must do
	} else if !isBroken(skill) {
		data, _ = readFile(c.ctx, s.file) // reading the body reports a failure
		// A load stops after the frontmatter, so it may not have met the bytes that are not UTF-8.
		if !utf8.Valid(data) {
			if whole, err := skills.Parse("", data, nil); err == nil {
				s.adopt(slices.DeleteFunc(whole.Diagnostics(), func(d skills.Diagnostic) bool { return d.Code != diag.CodeEncoding }))
			}
		}
	}
	s.check(data)
	return s
}

// check applies the ordinary rules. data is the file, if it is within reach.
func (s *subject) check(data []byte) {
	if s.adopt(s.skill.Diagnostics()); isBroken(s.skill) {
		return
	}
	s.front = s.skill.Frontmatter()
	var err error
	if s.body, err = s.skill.Body(s.ctx); err != nil {
		s.add(skills.SeverityError, diag.CodeUnreadable, 0, "%v", err)
		return
	}
	s.body.Text = withLineFeeds(s.body.Text)
	if s.source = withLineFeeds(string(text.Decode(data))); data == nil {
		s.source = strings.Repeat("\n", max(s.body.Line-1, 0)) + s.body.Text
	}
	s.blocks, s.commands = splitBlocks(s.body.Text, s.body.Line), s.body.Commands()
	s.checkFrontmatter()
	s.checkNames()
	s.checkBody()
	s.checkVariables()
	s.checkCommands()
	s.checkText(s.source)
	if !s.file.IsZero() {
		s.checkReferences()
	}
}

func isBroken(skill *skills.Skill) bool {
	return !skill.UserInvocable() && slices.ContainsFunc(skill.Restrictions(), func(r skills.Restriction) bool { return r.Cause == skills.CauseBroken })
}

// gather joins what was found in skills to other diagnostics, less the codes that each skill silences for itself.
func gather(others []skills.Diagnostic, subjects []*subject) []skills.Diagnostic {
	type key struct{ path, code string }
	all, silenced := slices.Clone(others), map[key]bool{}
	for _, s := range subjects {
		// Whether it is a list or a text, the codes are its words.
		codes := strings.FieldsFunc(fmt.Sprint(s.front.Metadata["lint-ignore"]), func(r rune) bool { return strings.ContainsRune(" ,[]", r) })
		for _, code := range codes {
			silenced[key{s.path, code}] = true
		}
		all = append(all, slices.DeleteFunc(s.list, func(d skills.Diagnostic) bool { return slices.Contains(codes, d.Code) })...)
	}
	return slices.DeleteFunc(all, func(d skills.Diagnostic) bool { return silenced[key{d.Path, d.Code}] })
}

// checkDuplicateNames finds the files of one collection that ask for the same name. Copies of one text count as one.
func checkDuplicateNames(subjects []*subject) {
	type key struct{ collection, name string }
	holders := map[key]*subject{}
	claim := func(s *subject, name string, line int) {
		k := key{collectionOf(s.file).String(), norm.NFC.String(name)}
		switch first := holders[k]; {
		case first == nil:
			holders[k] = s
		case first != s && first.source != s.source:
			s.warn(codeDuplicateName, line, "the name %s is also that of %s, and can mean only one of them: rename one", name, first.path)
		}
	}
	// As in a load, a skill beats a command, and a folder's name beats one in a frontmatter.
	for _, command := range []bool{false, true} {
		for _, s := range subjects {
			if s.command == command && s.ownName() != "" {
				claim(s, s.ownName(), 1)
			}
		}
	}
	for _, s := range subjects {
		if s.front.Name != "" && s.front.Name != s.ownName() {
			claim(s, s.front.Name, keyLine(s.front, "name"))
		}
	}
}

// ownName is the name that the file has by where it lies, or "" for a command in a subfolder.
func (s *subject) ownName() string {
	switch {
	case !s.command:
		return s.file.Parent().Base()
	case s.file.Parent().Base() == "commands":
		return stem(s.file.Base())
	}
	return ""
}

// collectionOf returns the folder whose skills and commands would be loaded or installed together with a file.
func collectionOf(file tree.Path) tree.Path {
	for dir := file.Parent(); dir.Parent() != dir; dir = dir.Parent() {
		if isSkillsLike(dir.Base()) {
			return dir.Parent()
		}
	}
	return file.Parent().Parent()
}
