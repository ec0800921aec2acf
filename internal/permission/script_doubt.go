package permission

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skills/skills/internal/readonly"
	"github.com/skills/skills/internal/shell"
)

// This file is about the restrictions that do not match a script as it is written, and may still
// be meant for it.

// objection asks about a script that reaches a restricted file, and withholds every grant from one
// that names such a file or may be a restricted command.
func (u *scriptUse) objection() *Verdict {
	for _, list := range []Decision{Deny, Ask} {
		if verdict := u.reachedFile(list); verdict != nil {
			return verdict
		}
	}
	if rule := u.anyRestriction(); rule != nil && (u.incomplete || u.entries > maxEntries) {
		return tooMuchToCheck(rule)
	}
	return cmp.Or(u.mentionedFile(Deny), u.mentionedFile(Ask), u.pastOptions(Deny), u.pastOptions(Ask))
}

// anyRestriction returns a rule that could match some script, or nil.
func (u *scriptUse) anyRestriction() *Placed {
	for _, list := range []Decision{Deny, Ask} {
		for _, rules := range []*ruleList{u.fileRules(list, false), u.fileRules(list, true), u.commandRules(list)} {
			if len(rules.patterns) > 0 {
				return rules.patterns[0].Placed
			}
			if rules.allFiles != nil {
				return rules.allFiles
			}
		}
	}
	return nil
}

func withhold(rule *Placed, format string, args ...any) *Verdict {
	return &Verdict{Decision: None, Rule: *rule, Cause: rule.where() + " " + fmt.Sprintf(format, args...)}
}

// verdict asks about a use that was found to reach a restricted file, or returns nil.
func (f finding) verdict() *Verdict {
	if f.rule == nil {
		return nil
	}
	cause := fmt.Sprintf("it reaches %s, which %s restricts", f.name, f.rule.where())
	if f.unreadable {
		cause = fmt.Sprintf("%s cannot be read, and may list a file that %s restricts", f.name, f.rule.where())
	}
	return &Verdict{Decision: Ask, Rule: *f.rule, Cause: cause}
}

// reachedFile looks for a restricted file that the script comes to without naming it.
func (u *scriptUse) reachedFile(list Decision) *Verdict {
	if !u.hasFileRules(list) {
		return nil
	}
	for _, a := range u.possibleAccesses() {
		rules := u.fileRules(list, a.Writes)
		if len(rules.patterns) == 0 || a.path == "" || u.ctx.Err() != nil {
			continue
		}
		found := u.find(rules, a)
		if found.rule != nil && !a.Perhaps {
			return found.verdict()
		}
		if (found.rule != nil || found.unsure) && u.unseen == nil {
			u.unseen = withhold(cmp.Or(found.rule, rules.patterns[0].Placed), "could match a file that it reaches through %s", a.Name)
		}
	}
	return nil
}

// tooMuchToCheck asks about a use for which a limit has kept a restriction from being ruled out.
func tooMuchToCheck(rule *Placed) *Verdict {
	cause := "it has over 100,000 words or reaches over 200,000 files, too many to check against " + rule.where()
	return &Verdict{Decision: Ask, Rule: *rule, Cause: cause}
}

func (u *scriptUse) find(rules *ruleList, a access) finding {
	switch {
	case a.Lists, a.Access == readonly.Mention: // names alone are no secret, and a mention is not known to be read
		return finding{}
	case a.Access == readonly.Tracked:
		return u.restrictedTracked(rules, a)
	}
	if a.likely && !u.isMissing(a.path) {
		if rule := rules.restricting(u.look(a.path)); rule != nil {
			return finding{rule: rule, name: a.Name}
		}
	}
	if a.Access == readonly.Tree || a.Access == readonly.LinkedTree {
		return u.restrictedBelow(rules, a)
	}
	return finding{}
}

// possibleAccesses returns the files of the script, and what its computed file names may well turn out to be.
func (u *scriptUse) possibleAccesses() []access {
	possible := slices.Clip(u.allAccesses())
	reach := map[bool]readonly.Access{} // the furthest of the computed reads, and of the writes
	for _, a := range u.allAccesses() {
		if a.path != "" || a.Access == readonly.Tracked {
			continue
		}
		if !a.Outline && a.Access != readonly.Mention {
			reach[a.Writes] = max(reach[a.Writes], a.Access)
		}
		if folder := computedFolder.FindString(a.Name); folder != "" {
			a.Name = "./" + a.Name[len(folder):]
			possible = append(possible, u.likelyAccess(a.File))
		}
	}
	var listings []access
	for _, a := range possible {
		if a.Lists {
			listings = append(listings, a)
		}
	}
	for _, writes := range []bool{false, true} {
		if access, computed := reach[writes]; computed {
			possible = append(possible, u.passedOn(listings, readonly.File{Access: access, Writes: writes})...)
		}
	}
	return possible
}

// computedFolder finds the start of a path that is likely to stand for the working directory.
var computedFolder = regexp.MustCompile(`^\$(PWD\b|\{PWD\}|\(pwd\)|\(git rev-parse --show-toplevel\)|\{\w+:?-\.\}|\w+/|\{\w+\}/)`)

func (u *scriptUse) likelyAccess(file readonly.File) access {
	a := u.newAccess(u.Absolute(""), file)
	a.likely = true
	return a
}

// passedOn returns the files that may get to a command which opens a computed name in the given way:
// those that the script lists, as in find . | xargs cat, and the words that it gives to variables.
func (u *scriptUse) passedOn(listings []access, way readonly.File) []access {
	var passed []access
	for _, a := range listings {
		a.Lists = false
		a.Writes = way.Writes
		a.Access = max(a.Access, readonly.Tree)
		passed = append(passed, a)
	}
	for _, word := range u.script.Assigned {
		for _, way.Name = range u.expand(u.Absolute(""), word) {
			if way.Name != "" {
				passed = append(passed, u.likelyAccess(way))
			}
		}
	}
	return passed
}

// mentionedFile looks for a restricted file among the words of a program whose files are not known.
func (u *scriptUse) mentionedFile(list Decision) *Verdict {
	rules := u.fileRules(list, false)
	if len(rules.patterns) == 0 {
		return nil
	}
	seen := map[[2]string]bool{}
	for _, a := range u.possibleAccesses() {
		key := [2]string{a.Name, a.path}
		if a.Access != readonly.Mention || a.path == "" || seen[key] || u.ctx.Err() != nil {
			continue
		}
		seen[key] = true
		// In "kubectl get secrets" and in a commit's message, a rule may match what is no file.
		looksLikePath := strings.ContainsAny(a.Name, "./") && !strings.ContainsAny(a.Name, " \n") && !strings.Contains(a.Name, "://")
		if rule := rules.restricting(u.look(a.path)); rule != nil && (looksLikePath || !u.isMissing(a.path)) {
			return withhold(rule, "restricts %s, which the program may read", a.Name)
		}
	}
	return nil
}

// doubt says how a restriction could turn out to match once the script runs, or returns nil.
func (u *scriptUse) doubt(list Decision) *Verdict {
	rules := u.commandRules(list)
	for _, c := range u.commands {
		start, computed := shell.KnownStart(withoutGitOptions(c.Words))
		if !computed || u.ctx.Err() != nil {
			continue
		}
		for _, form := range u.forms(start) {
			if rule := rules.findByStart(form, func(p *pattern) bool { return shell.MayMatch(p.text, form) }); rule != nil {
				return withhold(rule, "could match once the words of `%s` are known", shell.Join(c.Words))
			}
		}
	}
	return u.computedFile(list)
}

// computedFile looks for a file whose name or place is only known when the script runs.
func (u *scriptUse) computedFile(list Decision) *Verdict {
	if !u.hasFileRules(list) {
		return nil
	}
	for _, a := range u.allAccesses() {
		rules := u.fileRules(list, a.Writes)
		if len(rules.patterns) == 0 || a.Access == readonly.Mention || a.Outline && a.path == "" && a.Access < readonly.Tree {
			continue
		}
		if a.path == "" || len(u.look(a.path).target) == 0 {
			return withhold(rules.patterns[0].Placed, "could match a file that it reaches through %s", a.Name)
		}
	}
	return nil
}
