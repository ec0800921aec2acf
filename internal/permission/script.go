package permission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/readonly"
	"github.com/skills/skills/internal/shell"
)

// A scriptUse is one of a tool that takes a command.
type scriptUse struct {
	*files
	tool, also  string // a PowerShell command in a skill answers to Bash rules too
	script      *shell.Script
	commands    []shell.Command // all that it runs or may run
	getsContent bool            // one of them is a cmdlet that can read the files which another lists
	accesses    []access        // nil until they are needed
	incomplete  bool            // it has more words, or names more files, than have been looked at
	unseen      *Verdict        // set if it reaches into a place that cannot be looked at
}

func (j *Judge) readScript(ctx context.Context, use Use) *scriptUse {
	u := &scriptUse{files: j.newFiles(ctx, use.Reach), tool: use.Tool, also: Bash, script: use.Script}
	if use.Script == nil {
		parse := shell.Bash
		if use.Tool == PowerShell {
			parse = shell.PowerShell
			u.also = PowerShell
		}
		script, _ := parse([]shell.Segment{{Text: use.Input}}) // one that is past a limit is opaque
		u.script = &script
	}
	u.incomplete = u.script.Incomplete
	u.commands = slices.Concat(u.script.Commands, u.script.Indirect)
	u.getsContent = u.tool == PowerShell && slices.ContainsFunc(u.commands, getsContent)
	return u
}

func (u *scriptUse) commandRules(list Decision) *ruleList { return u.listOfBoth(list, u.tool, u.also) }

// forms returns the texts under which rules know a command.
func (u *scriptUse) forms(command string) []string {
	if u.tool != PowerShell {
		return []string{command}
	}
	command = strings.ToLower(command)
	return slices.Compact([]string{command, withoutAlias(command)})
}

// findCommand returns a rule that matches a command, of those that accept lets through.
func (u *scriptUse) findCommand(rules *ruleList, command string, accept func(*pattern) bool) *Placed {
	for _, form := range u.forms(command) {
		if rule := rules.find(form, func(p *pattern) bool { return shell.Match(p.text, form) && accept(p) }); rule != nil {
			return rule
		}
	}
	return nil
}

func (u *scriptUse) restriction(list Decision) *Placed {
	rules := u.commandRules(list)
	if rules.all != nil {
		return rules.all
	}
	seen := map[string]bool{}
	for _, c := range u.commands {
		if rules.isEmpty() || u.ctx.Err() != nil {
			break
		}
		words := shell.Join(c.Words)
		assigned := strings.TrimSpace(shell.Join(c.Assignments) + " " + words)
		for _, command := range []string{words, assigned, shell.Join(withoutGitOptions(c.Words))} {
			if seen[command] || command == "" {
				continue
			}
			seen[command] = true
			if rule := u.findCommand(rules, command, func(*pattern) bool { return true }); rule != nil {
				return rule
			}
		}
	}
	return u.fileRestriction(list)
}

func (u *scriptUse) grant() Verdict {
	verdict := u.grantParts()
	if verdict.Decision == Allow || verdict.ReadOnly {
		if withheld := cmp.Or(u.protectedWrite(), u.doubt(Deny), u.doubt(Ask), u.unseen); withheld != nil {
			return *withheld
		}
	}
	return verdict
}

// grantParts needs each command granted or, in a skill, read-only.
func (u *scriptUse) grantParts() Verdict {
	rules := u.commandRules(Allow)
	switch {
	case rules.all != nil:
		return granted(rules.all)
	case u.script.Opaque != "":
		return Verdict{Decision: None, Cause: u.script.Opaque}
	}
	var first *Placed
	var reader *shell.Command // the first that is only read-only
	for i, c := range u.script.Commands {
		if u.ctx.Err() != nil {
			return Verdict{Decision: None}
		}
		if rule := u.grantCommand(rules, c); rule != nil {
			first = cmp.Or(first, rule)
			continue
		}
		if len(c.Words) == 0 && fileRedirect(c) == nil && first != nil && reader == nil {
			continue // a here-document for the commands before it, which are all granted
		}
		if u.reach == nil {
			return Verdict{Decision: None}
		}
		if err := u.checkReadOnly(c); err != nil {
			return u.refusal(c, err)
		}
		reader = cmp.Or(reader, &u.script.Commands[i])
	}
	switch {
	case reader != nil:
		return Verdict{Decision: None, ReadOnly: true, Missing: u.narrowest(*reader)}
	case first == nil: // there is no command in it
		return Verdict{Decision: None, ReadOnly: u.reach != nil}
	}
	return granted(first)
}

// checkOnlyReads says why a script does more than read, whatever is granted, or returns nil.
func (j *Judge) checkOnlyReads(ctx context.Context, use Use) error {
	use.Reach = cmp.Or(use.Reach, j.rules.Workspace, &Reach{})
	u := j.readScript(ctx, use)
	if u.script.Opaque != "" {
		return errors.New(u.script.Opaque)
	}
	for _, c := range u.script.Commands {
		if err := cmp.Or(ctx.Err(), u.checkReadOnly(c)); err != nil {
			return err
		}
	}
	return nil
}

func (u *scriptUse) refusal(c shell.Command, notReadOnly error) Verdict {
	verdict := Verdict{Decision: None, Cause: notReadOnly.Error(), Missing: u.narrowest(c)}
	if r := fileRedirect(c); r != nil {
		verdict.Cause = fmt.Sprintf("it has the redirect %s %s", r.Operator, r.Target.Text)
	}
	return verdict
}

func fileRedirect(c shell.Command) *shell.Redirect {
	if i := slices.IndexFunc(c.Redirects, func(r shell.Redirect) bool { return r.Reads || r.Writes }); i >= 0 {
		return &c.Redirects[i]
	}
	return nil
}

// grantCommand returns a rule with a pattern that grants c, as it is or without its wrappers.
func (u *scriptUse) grantCommand(rules *ruleList, c shell.Command) *Placed {
	if fileRedirect(c) != nil || rules.isEmpty() || len(c.Words) == 0 {
		return nil
	}
	unwrapped := c.Unwrapped()
	exact := needsExactRule(unwrapped)
	for _, words := range [][]shell.Word{c.Words, unwrapped} {
		command := shell.Join(slices.Concat(c.Assignments, words))
		if rule := u.findCommand(rules, command, func(p *pattern) bool {
			return (!exact || !hasWildcard(p.text)) && spellsOut(p.text, c.Assignments, words)
		}); rule != nil {
			return rule
		}
	}
	return nil
}

func hasWildcard(pattern string) bool {
	return strings.Contains(strings.ReplaceAll(pattern, `\*`, ""), "*")
}

// spellsOut reports whether a pattern names each of the assignments before a command. A wildcard
// may stand for a value, but never for one more assignment.
func spellsOut(pattern string, assignments, words []shell.Word) bool {
	if len(assignments) == 0 && !strings.Contains(pattern, "=") {
		return true
	}
	fields := shell.Words(pattern)
	for _, assignment := range assignments {
		name, _, _ := strings.Cut(assignment.Text, "=")
		if len(fields) == 0 || !strings.HasPrefix(fields[0], name+"=") || !shell.Glob(fields[0], assignment.Text) {
			return false
		}
		fields = fields[1:]
	}
	if len(assignments) == 0 { // a quoted X=1 is the name of a program, not the assignment that the rule means
		return !strings.Contains(fields[0], "=") || strings.Contains(fields[0], "/")
	}
	return shell.Match(strings.Join(fields, " "), shell.Join(words))
}

// needsExactRule reports a command that runs or changes whatever its words say, so that a wildcard
// for it would grant anything.
func needsExactRule(words []shell.Word) bool {
	switch path.Base(words[0].Text) {
	case "flock", "ionice", "setsid", "watch":
		return true
	case "find":
		return slices.ContainsFunc(words[1:], mayBeFindAction)
	}
	// A wrapper with an option that is not known may be hiding one of those.
	return shell.IsWrapper(words[0].Text) && slices.ContainsFunc(words[1:], func(word shell.Word) bool {
		return slices.Contains(strings.Fields(readonly.FindActions+" flock ionice setsid watch"), word.Text)
	})
}

func mayBeFindAction(word shell.Word) bool {
	if slices.ContainsFunc(word.Expansions, func(expansion string) bool { return !readonly.IsOrdinaryVariable(expansion) }) {
		return true
	}
	return slices.ContainsFunc(strings.Fields(readonly.FindActions), func(action string) bool {
		matched, _ := path.Match(word.Glob, action) // a file may have that name
		return matched || word.Text == action
	})
}
