package permission

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/readonly"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/tree"
)

// An access is a file that a command reads or writes.
type access struct {
	readonly.File        // as the command names it
	path          string // as [Places.join] gives it; empty if it is only known when the command runs
	source        string // the same for the Source of a copy
	likely        bool   // the command does not name it, but a word that it computes may
}

const unknown = readonly.Unknown

// maxAccesses bounds the files that one decision keeps in memory.
const maxAccesses = 100_000

// accessesOf returns the files of a command, in each folder where it may run. The error says why
// its program is not read-only.
func (u *scriptUse) accessesOf(c shell.Command) (accesses []access, err error) {
	for _, dir := range c.Dirs {
		if dir != shell.UnknownDir {
			dir = u.Absolute(dir)
		}
		for _, r := range c.Redirects {
			if r.Reads || r.Writes {
				for _, name := range u.expand(dir, r.Target) {
					accesses = append(accesses, u.newAccess(dir, readonly.File{Name: name, Access: readonly.Content, Writes: r.Writes}))
				}
			}
		}
		var words []string
		for _, word := range c.Unwrapped() {
			if len(words) == 1 && !u.needsArguments(words[0]) {
				break // so that its wildcards cost nothing
			}
			words = append(words, u.expand(dir, word)...)
			if len(words) > maxAccesses {
				return nil, u.tooManyFiles()
			}
		}
		if len(words) == 0 {
			continue
		}
		if u.tool == PowerShell {
			words = u.asBash(words)
		}
		files, notReadOnly := readonly.Files(words)
		if len(accesses)+len(files) > maxAccesses {
			return accesses, u.tooManyFiles()
		}
		for _, file := range files {
			accesses = append(accesses, u.newAccess(dir, file))
		}
		if err == nil {
			err = notReadOnly
		}
	}
	return accesses, err
}

func (u *scriptUse) tooManyFiles() error {
	u.incomplete = true
	return errors.New("it names over 100,000 files")
}

func (u *scriptUse) needsArguments(program string) bool {
	return u.tool == PowerShell || readonly.Knows(program) || u.hasFileRules(Deny) || u.hasFileRules(Ask)
}

// newAccess finds a file of a command that runs in dir.
func (u *scriptUse) newAccess(dir string, file readonly.File) access {
	if file.Dir != "" {
		dir = u.join(dir, file.Dir)
	}
	if file.Access == readonly.Tracked && strings.Contains(dir, unknown) { // most likely it is in the same repository
		dir = u.Absolute("")
		file.Selection = readonly.Selection{}
	}
	a := access{File: file}
	if file.Source != "" {
		a.source = u.join(dir, file.Source)
		if u.isFolder(u.join(dir, file.Name)) {
			a.Name = strings.TrimSuffix(a.Name, "/") + "/" + path.Base(file.Source)
		}
		if strings.Contains(a.source, unknown) { // so there is no telling what is below it
			a.source = ""
			a.Access = readonly.Content
		}
	}
	a.path = u.join(dir, a.Name)
	if strings.Contains(a.path, unknown) {
		a.path = ""
	}
	a.Name = strings.ReplaceAll(a.Name, unknown, "")
	return a
}

var homeVariable = regexp.MustCompile(`^\$(HOME|\{HOME\})(/|$)`)

// expand returns what a shell in dir makes of a word.
func (u *scriptUse) expand(dir string, word shell.Word) []string {
	var names []string
	for _, alternative := range word.Alternatives() {
		names = append(names, u.expandWithoutBraces(dir, alternative)...)
	}
	return names
}

func (u *scriptUse) expandWithoutBraces(dir string, word shell.Word) []string {
	if len(word.Expansions) == 1 && homeVariable.MatchString(word.Text) && homeVariable.MatchString(word.Expansions[0]) {
		word.Text, word.Glob = homeVariable.ReplaceAllString(word.Text, "~$2"), homeVariable.ReplaceAllString(word.Glob, "~$2")
		word.Home, word.Expansions = true, nil
	}
	if len(word.Expansions) > 0 || word.Home && u.Home.IsZero() {
		return []string{word.Text + unknown}
	}
	if word.Home {
		word.Text = u.withHome(word.Text)
	}
	if word.Glob == "" {
		return []string{word.Text}
	}
	if word.Home {
		word.Glob = pathmatch.Escape(tree.Slash(u.Home.Shown())) + word.Glob[1:]
	}
	matches, complete := u.glob(dir, word.Glob)
	if !complete {
		return append(matches, word.Text+unknown)
	}
	if len(matches) == 0 {
		return []string{word.Text}
	}
	return matches
}

// allAccesses returns the files of all that the script may run. Past maxAccesses it leaves the rest out.
func (u *scriptUse) allAccesses() []access {
	if u.accesses != nil {
		return u.accesses
	}
	u.accesses = []access{}
	for _, c := range u.commands {
		if len(u.accesses) > maxAccesses {
			u.incomplete = true
			break
		}
		if u.ctx.Err() != nil {
			break
		}
		accesses, _ := u.accessesOf(c) // a guess is enough for a restriction
		for _, a := range accesses {
			if a.Access != readonly.Lookup {
				u.accesses = append(append(u.accesses, a), above(a)...)
			}
		}
	}
	return u.accesses
}

// above returns the other files that a name from the top of the repository may mean.
func above(a access) (others []access) {
	dir, joined := strings.CutSuffix(a.path, "/"+a.Name)
	for ; a.FromTop && joined && path.Dir(dir) != dir; dir = path.Dir(dir) {
		a.path = path.Join(path.Dir(dir), a.Name)
		others = append(others, a)
	}
	return others
}

// fileRules returns the rules of a list that restrict an access.
func (u *scriptUse) fileRules(list Decision, writes bool) *ruleList {
	if writes {
		return u.list(list, write)
	}
	return u.list(list, Read)
}

func (u *scriptUse) hasFileRules(list Decision) bool {
	return !u.fileRules(list, false).isEmpty() || !u.fileRules(list, true).isEmpty()
}

// fileRestriction returns a Read or Edit rule that matches a file of the script.
func (u *scriptUse) fileRestriction(list Decision) *Placed {
	if !u.hasFileRules(list) {
		return nil
	}
	for _, a := range u.allAccesses() {
		if a.Access == readonly.Mention || a.Access == readonly.Tracked { // neither is known to name its file
			continue
		}
		rules := u.fileRules(list, a.Writes)
		all := rules.allFiles
		if a.Writes {
			all = u.list(list, Edit).allFiles // a bare Write only takes away that tool
		}
		if all != nil {
			return all
		}
		if a.path != "" && u.ctx.Err() == nil {
			if rule := rules.restricting(u.look(a.path)); rule != nil {
				return rule
			}
		}
	}
	return nil
}

// protectedWrite withholds the grant from a script that writes to a protected path, or returns nil.
func (u *scriptUse) protectedWrite() *Verdict {
	for _, a := range u.allAccesses() {
		if !a.Writes || a.Access == readonly.Tracked {
			continue
		}
		name := a.Name
		if !u.protects(path.Clean(name)) && (a.path == "" || !u.isProtected(u.look(a.path))) {
			name = u.protectedEntry(a)
		}
		if name != "" {
			return &Verdict{Decision: None, Cause: "it writes to " + name + ", which is protected"}
		}
	}
	if u.entries > maxEntries || u.incomplete {
		return &Verdict{Decision: None, Cause: "it names or reaches too many files to rule out a protected one"}
	}
	return nil
}

// protectedEntry names a protected entry of a folder that is written as a whole, or returns "". It
// looks no deeper, or no grant would cover the removal of a folder of packages.
func (u *scriptUse) protectedEntry(a access) string {
	if a.path == "" || a.Access < readonly.Tree {
		return ""
	}
	entries, _ := u.readDir(cmp.Or(a.source, a.path))
	for _, entry := range entries {
		passedOver := a.Skips != nil && a.Skips(entry.Name(), false)
		if !passedOver && u.protects(u.comparable(path.Join(a.path, entry.Name()))) {
			return path.Join(a.Name, entry.Name())
		}
	}
	return ""
}

// checkReadOnly says why a command does more than read within the skill's reach, or returns nil.
func (u *scriptUse) checkReadOnly(c shell.Command) error {
	if err := readonly.CheckForm(c); err != nil {
		return err
	}
	words := c.Unwrapped()
	isGit := len(words) > 0 && words[0].Text == "git"
	if u.tool == PowerShell && (!isGit || !isSimplePowerShell(c.Words)) {
		return errors.New("in PowerShell only git with plain words counts as read-only")
	}
	accesses, err := u.accessesOf(c)
	if err != nil {
		return err
	}
	if isGit && !u.reach.Git {
		return errors.New("git is read-only only in a trusted project")
	}
	for _, word := range words {
		if word.Glob != "" { // even for echo, it lists a folder
			accesses = append(accesses, u.globAccesses(c, word)...)
		}
	}
	for _, a := range accesses {
		isInside := func(name string) bool { return u.isWithin(u.look(name), u.reach.Folders...) }
		if a.path == "" || !isInside(a.path) {
			return fmt.Errorf("%s is not known to lie in the working directory, an added directory or the skill's folder", a.Name)
		}
		if a.Access == readonly.LinkedTree && !u.walk(a.path, a.Skips, isInside) {
			return fmt.Errorf("it follows the links below %s, which may lead elsewhere", a.Name)
		}
	}
	return nil
}

// globAccesses returns what a word with wildcards matches.
func (u *scriptUse) globAccesses(c shell.Command, word shell.Word) []access {
	read := shell.Command{Redirects: []shell.Redirect{{Target: word, Reads: true}}, Dirs: c.Dirs}
	accesses, _ := u.accessesOf(read) // without words there is no error
	return accesses
}
