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
	writes        bool
}

// unknown ends a word that is only known when the command runs.
const unknown = "\x00"

// accessesOf returns the files of a command, in each folder where it may run. The error says why
// its program is not read-only.
func (u *scriptUse) accessesOf(c shell.Command) (accesses []access, err error) {
	for _, dir := range c.Dirs {
		if dir != shell.UnknownDir {
			dir = u.Absolute(dir)
		}
		add := func(file readonly.File, writes bool) {
			a := access{File: file, path: u.join(dir, file.Name), writes: writes}
			a.Name = strings.TrimSuffix(a.Name, unknown)
			if strings.Contains(a.path, unknown) {
				a.path = ""
			}
			accesses = append(accesses, a)
		}
		for _, r := range c.Redirects {
			if r.Reads || r.Writes {
				for _, name := range u.expand(dir, r.Target) {
					add(readonly.File{Name: name, Access: readonly.Content}, r.Writes)
				}
			}
		}
		var words []string
		for _, word := range c.Unwrapped() {
			if len(words) > 0 && !readonly.Knows(words[0]) && u.tool != PowerShell {
				break // so that its wildcards cost nothing
			}
			words = append(words, u.expand(dir, word)...)
		}
		if len(words) == 0 {
			continue
		}
		if u.tool == PowerShell {
			words = asBash(words)
		}
		files, notReadOnly := readonly.Files(words)
		for _, file := range files {
			add(file, false)
		}
		if err == nil {
			err = notReadOnly
		}
	}
	return accesses, err
}

var homeVariable = regexp.MustCompile(`^\$(HOME|\{HOME\})(/|$)`)

// expand returns what a shell in dir makes of a word.
func (u *scriptUse) expand(dir string, word shell.Word) []string {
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

func (u *scriptUse) allAccesses() []access {
	if u.accesses == nil {
		u.accesses = []access{}
		for _, c := range u.commands {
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
		rules := u.fileRules(list, a.writes)
		if all := u.list(list, Edit).all; a.writes && all != nil { // a bare Write only takes away that tool
			return all
		} else if !a.writes && rules.all != nil {
			return rules.all
		}
		if a.path != "" && u.ctx.Err() == nil {
			if rule := rules.restricting(u.look(a.path)); rule != nil {
				return rule
			}
		}
	}
	return nil
}

// fileDoubt says how the script could come to a restricted file that it does not name, or returns "".
func (u *scriptUse) fileDoubt(list Decision) string {
	if !u.hasFileRules(list) {
		return ""
	}
	for _, a := range u.allAccesses() {
		rules := u.fileRules(list, a.writes)
		if len(rules.patterns) == 0 || a.Outline && a.path == "" && a.Access < readonly.Tree {
			continue
		}
		rule, ruledOut := rules.patterns[0].Placed, a.path != "" && len(u.look(a.path).target) > 0
		if ruledOut && (a.Access == readonly.LinkedTree || a.Access == readonly.Tree && rules.reachesInto(u.look(a.path))) {
			ruledOut = u.walk(a.path, a.Access == readonly.LinkedTree, a.Skips, func(name string) bool {
				found := rules.restricting(u.look(name))
				rule = cmp.Or(found, rule)
				return found == nil
			})
		}
		if !ruledOut {
			return fmt.Sprintf("%s in %s could match a file that it reaches through %s", rule, rule.Origin, a.Name)
		}
	}
	return ""
}

// protectedWrite names a redirect to a protected path, or returns "".
func (u *scriptUse) protectedWrite() string {
	for _, c := range u.commands {
		accesses, _ := u.accessesOf(shell.Command{Redirects: c.Redirects, Dirs: c.Dirs}) // without words there is no error
		for _, a := range accesses {
			if a.writes && (u.protects(path.Clean(a.Name)) || a.path != "" && u.isProtected(u.look(a.path))) {
				return "it redirects to " + a.Name + ", which is protected"
			}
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
		if a.Access == readonly.LinkedTree && !u.walk(a.path, true, a.Skips, isInside) {
			return fmt.Errorf("it follows the links below %s, which may lead elsewhere", a.Name)
		}
	}
	return nil
}

// globAccesses returns what a word with wildcards matches.
func (u *scriptUse) globAccesses(c shell.Command, word shell.Word) []access {
	accesses, _ := u.accessesOf(shell.Command{Redirects: []shell.Redirect{{Target: word, Reads: true}}, Dirs: c.Dirs}) // without words there is no error
	return accesses
}
