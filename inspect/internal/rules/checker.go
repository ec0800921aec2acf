// Package rules holds the rules of lint, which doctor and explain apply too.
package rules

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A Checker applies the rules to one file after another. Several goroutines may share one.
type Checker struct {
	Folders        place.Folders
	Personal       tree.Path // the user's config folder, or zero
	FS             fs.FS     // holds the paths that are not on disk
	DescriptionCap int
	Allowed        []skills.Rule // by the user's settings, which count for skills that are loaded under them
}

// A Target is a skill's file or a command file.
type Target struct {
	File    tree.Path // zero if it is out of reach
	Command bool
	Plugin  tree.Path // the folder of its plugin, or zero
	// Nameless says that the file takes no name from another, since it is misplaced or is part of another skill.
	Nameless bool
}

// A Result is what was found in one skill. It keeps none of the skill's text, since a run may hold many.
type Result struct {
	Target
	findings
	silenced []string // the codes that the skill silences for itself
	digest   string   // of its file
	name     string   // in its frontmatter
	nameLine int
	// callsNamesake marks a command that speaks of a skill of its own name, and so is likely a way to start it.
	callsNamesake bool
}

// A subject is a skill or command that is being checked.
type subject struct {
	*Checker
	Result
	ctx context.Context

	skill  *skills.Skill
	front  skills.Frontmatter
	source string // the whole file, or only the body at its line if the file is out of reach

	body     skills.Body
	blocks   []markdown.Block
	commands []skills.Span // less those that seem to be examples
}

func (c *Checker) newSubject(ctx context.Context, t Target, shown string) *subject {
	return &subject{Checker: c, Result: Result{Target: t, findings: findings{path: shown}}, ctx: ctx}
}

// keyLine returns the line of a key in the frontmatter, or 0.
func (s *subject) keyLine(key string) int { return content.KeyLine(s.front, key) }

func (s *subject) result() Result {
	r := s.Result
	r.keyed = ""
	r.digest = text.Digest([]byte(s.source))
	r.name, r.nameLine = strings.Clone(s.front.Name), s.keyLine("name")
	if s.Command && !s.File.IsZero() {
		r.callsNamesake = strings.Contains(s.body.Text, s.ownName()) && strings.Contains(strings.ToLower(s.body.Text), "skill")
	}
	if codes, ok := s.front.Metadata["lint-ignore"]; ok {
		// Whether it is a list or a text, the codes are its words.
		r.silenced = strings.FieldsFunc(fmt.Sprint(codes), func(r rune) bool { return strings.ContainsRune(" ,[]", r) })
	}
	return r
}

// Unloaded checks a file that need not be loaded. With strict, a skill must also keep to the open format.
func (c *Checker) Unloaded(ctx context.Context, t Target, strict bool) Result {
	s := c.newSubject(ctx, t, t.File.String())
	data, ok := s.parse()
	if !ok {
		return s.result()
	}
	s.check(data)
	if t.Command {
		return s.result()
	}
	s.newReferenceCheck().checkOtherFiles()
	if strict {
		s.checkOpenFormat(data)
	} else if name := t.File.Base(); name != skillfile.FileName && place.IsSkillFile(name) {
		s.warn(diag.CodeMisplaced, 1, "%s is read here, but not by Claude Code on Linux: rename it to %s", name, skillfile.FileName)
	}
	return s.result()
}

// InlineCommand checks a command whose text stands in file, the manifest or the marketplace of the plugin in dir.
func (c *Checker) InlineCommand(ctx context.Context, dir, file tree.Path, command plugin.Command) []skills.Diagnostic {
	s := c.newSubject(ctx, Target{File: file, Command: true, Plugin: dir}, file.String())
	var err error
	if s.skill, err = skills.Parse("", []byte(command.Content), &skills.ParseOptions{CommandFile: true}); err != nil {
		return nil // it has been loaded before
	}
	s.check([]byte(command.Content))
	found := slices.DeleteFunc(Gather(nil, s.result()), func(d skills.Diagnostic) bool {
		return d.Code == CodeNoDescription && command.Description != ""
	})
	manifest, _ := place.ReadFile(ctx, file) // without it, the line is 1
	line := content.LineOfWord(decoded(manifest), command.Name)
	for i, d := range found {
		found[i].Line = line
		found[i].Message = fmt.Sprintf("in the command %.80q, %s", command.Name, d.Message)
	}
	return found
}

// parse reads the subject's file as a skill, or reports why it cannot.
func (s *subject) parse() (data []byte, ok bool) {
	data, err := place.ReadFile(s.ctx, s.File)
	if err != nil {
		unread := tree.Unread("", err, diag.Reason(err))
		if target, notLink := s.File.ReadLink(s.ctx); notLink == nil && tree.IsMissing(err) {
			unread.Message = fmt.Sprintf("it is a link to %.200q, where there is no file: correct or remove it", target)
		}
		s.fail(unread.Code, 0, "%s", unread.Message)
		return nil, false
	}
	s.skill, err = skills.Parse("", data, &skills.ParseOptions{CommandFile: s.Command})
	if errors.Is(err, skills.ErrLimit) {
		s.fail(diag.CodeLimit, 0, "%v", err)
	} else if err != nil {
		s.fail(diag.CodeEncoding, 0, "%v", err)
	}
	return data, err == nil
}

// Loaded checks a skill of a catalog. Its file is zero if that is out of reach.
func (c *Checker) Loaded(ctx context.Context, skill *skills.Skill, file tree.Path) Result {
	t := Target{File: file, Command: skill.IsCommandFile()}
	if skill.Scope() == skills.ScopePlugin && !file.IsZero() {
		t.Plugin = collectionOf(file)
	}
	s := c.newSubject(ctx, t, skill.Path())
	s.skill = skill
	var data []byte
	if file.IsZero() {
		data, _ = skill.ReadFile(ctx, path.Base(tree.Slash(skill.Path()))) // for a command file, the body must do
	} else if !content.IsBroken(skill) {
		data, _ = place.ReadFile(ctx, file) // reading the body reports a failure
		s.checkEncoding(data)
	}
	s.check(data)
	return s.result()
}

// checkEncoding finds the bytes that are not UTF-8. A load stops after the frontmatter, so it may not have met them.
func (s *subject) checkEncoding(data []byte) {
	if utf8.Valid(data) {
		return
	}
	if whole, err := skills.Parse("", data, nil); err == nil {
		s.adopt(slices.DeleteFunc(whole.Diagnostics(), func(d skills.Diagnostic) bool { return d.Code != diag.CodeEncoding }))
	}
}

// check applies the ordinary rules. data is the file, if it is within reach.
func (s *subject) check(data []byte) {
	s.adopt(s.skill.Diagnostics())
	if content.IsBroken(s.skill) {
		return
	}
	s.front = s.skill.Frontmatter()
	var err error
	if s.body, err = s.skill.Body(s.ctx); err != nil {
		s.fail(diag.CodeUnreadable, 0, "%v", err)
		return
	}
	s.body.Text = content.WithLineFeeds(s.body.Text)
	s.source = decoded(data)
	if data == nil {
		s.source = strings.Repeat("\n", max(s.body.Line-1, 0)) + s.body.Text
	}
	s.blocks = markdown.Blocks(s.body.Text, s.body.Line)
	s.commands = s.body.Commands()
	s.keyed = firstLines(s.source, s.body.Line-1)
	s.checkFrontmatter()
	s.checkNames()
	s.checkBody()
	s.checkArguments()
	s.checkVariables()
	s.checkCommands()
	s.checkText(s.source, instructions)
	if !s.isPersonal() {
		s.checkHomePaths(s.source, s.inOutput)
	}
	hooks := s.hooksIn(s.ctx, s.keyLine("hooks"), nil)
	if s.File.IsZero() {
		hooks.check(s.front.Hooks)
		return
	}
	references := s.newReferenceCheck()
	hooks.find, hooks.checkCall = references.find, references.checkCall
	hooks.check(s.front.Hooks)
	references.check()
}

// Gather joins what was found in skills to other diagnostics, less the codes that each skill silences for itself.
func Gather(others []skills.Diagnostic, results ...Result) []skills.Diagnostic {
	var all []skills.Diagnostic
	silenced := map[string][]string{} // by path
	for _, r := range results {
		silenced[r.path] = r.silenced
		for _, d := range r.list {
			if !slices.Contains(r.silenced, d.Code) {
				all = append(all, d)
			}
		}
	}
	return slices.DeleteFunc(slices.Concat(others, all), func(d skills.Diagnostic) bool {
		return slices.Contains(silenced[d.Path], d.Code)
	})
}
