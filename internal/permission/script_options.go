package permission

import (
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/program"
	"github.com/skills/skills/internal/shell"
)

// pastOptions looks for a rule that matches a command once options before its verbs are left out.
// Which of them take a value is not known, so "kubectl -n x delete" may or may not be a delete.
func (u *scriptUse) pastOptions(list Decision) *Verdict {
	rules := u.commandRules(list)
	for _, c := range u.commands {
		if len(rules.patterns) == 0 || u.ctx.Err() != nil {
			break
		}
		if rule := u.ruleForOtherReading(rules, c.Words); rule != nil {
			return withhold(rule, "could match `%s` past its options", shell.Join(c.Words))
		}
	}
	return nil
}

func (u *scriptUse) ruleForOtherReading(rules *ruleList, written []shell.Word) *Placed {
	words := shell.Texts(withoutGitOptions(written))
	if len(words) < 2 {
		return nil
	}
	gitOptions := written[1 : 1+len(written)-len(words)]
	if strings.Contains(strings.ToLower(shell.Join(gitOptions)), "alias.") { // which can stand for any verb
		return rules.findByStart("git ", func(p *pattern) bool { return strings.HasPrefix(p.text, "git ") })
	}
	if !slices.ContainsFunc(words[1:], isOption) {
		return nil
	}
	if u.tool == PowerShell {
		for i, word := range words {
			words[i] = strings.ToLower(word)
		}
		words[0] = withoutAlias(words[0])
	}
	matches := func(p *pattern) bool { return matchesPastOptions(p.text, words) }
	for _, verb := range slices.Compact(slices.Sorted(slices.Values(words[1:]))) {
		if rule := rules.findByStart(words[0]+" "+verb, matches); rule != nil {
			return rule
		}
	}
	return nil
}

// isOption also reports a word such as the +nightly of cargo.
func isOption(word string) bool { return strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+") }

// matchesPastOptions reports whether a pattern matches words without the options, and their values,
// that stand before the pattern's verbs.
func matchesPastOptions(pattern string, words []string) bool {
	const maxReadings = 16
	fields := strings.Fields(strings.TrimSuffix(pattern, ":*"))
	verbs := 1
	for verbs < len(fields) && !isOption(fields[verbs]) && !strings.Contains(fields[verbs], "*") {
		verbs++
	}
	if verbs == 1 || fields[0] != words[0] {
		return false
	}
	ends := []int{1} // for each reading, where the words go on after the verbs so far
	for _, verb := range fields[1:verbs] {
		ends = pastVerb(words, ends, verb)
	}
	return len(ends) > maxReadings || slices.ContainsFunc(ends, func(end int) bool {
		return shell.Match(pattern, strings.Join(slices.Concat(fields[:verbs], words[end:]), " "))
	})
}

// pastVerb returns where words go on after verb, if only options and their values stand between one
// of starts and it.
func pastVerb(words []string, starts []int, verb string) (ends []int) {
	reached := make([]bool, len(words)+2)
	for _, start := range starts {
		reached[start] = true
	}
	for i, word := range words {
		switch {
		case !reached[i]:
		case word == verb:
			ends = append(ends, i+1)
		case isOption(word):
			reached[i+1] = true
			reached[i+2] = reached[i+2] || !strings.Contains(word, "=")
		}
	}
	return ends
}

// withoutGitOptions turns git -C web push into git push. It returns other commands as they are.
func withoutGitOptions(words []shell.Word) []shell.Word {
	if len(words) < 2 || !isOption(words[1].Text) || strings.TrimSuffix(strings.ToLower(path.Base(words[0].Text)), ".exe") != "git" {
		return words
	}
	return slices.Concat(words[:1], words[1+program.GitVerb(shell.Texts(words[1:])):])
}
