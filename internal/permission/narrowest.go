package permission

import (
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/program"
	"github.com/skills/skills/internal/shell"
)

// narrowest returns the rule to suggest for a command: one that grants it with other arguments too,
// but not all else that its program can do. It is zero if no pattern can grant the command.
func (u *scriptUse) narrowest(c shell.Command) Rule {
	words := c.Unwrapped()
	if len(words) == 0 || fileRedirect(c) != nil {
		return Rule{}
	}
	n, open := namingWords(shell.Texts(words)), " *"
	if n == 0 || needsExactRule(words) {
		n, open = len(words), ""
	}
	texts := shell.Texts(slices.Concat(c.Assignments, words[:n]))
	for i, text := range texts {
		texts[i] = strings.ReplaceAll(text, "*", `\*`)
		if i < len(c.Assignments) && strings.Contains(text, " ") {
			texts[i] = `"` + texts[i] + `"`
		}
	}
	return Rule{Tool: u.tool, Pattern: strings.Join(texts, " ") + open}
}

// namingWords returns how many words say what a command does, or 0 if it takes them all.
func namingWords(words []string) int {
	const (
		// These do what their next word says: it is a verb of their own, or a script.
		withVerb = `. apt apt-get brew bundle bunx cargo composer conda docker dotnet gem git go gradle helm just kubectl launchctl
			mvn npm npx pip pip3 pipx pnpm podman poetry rustup source svn systemctl terraform uvx yarn`
		withTwoVerbs = "aws gh glab"
		// After one of these, the next word says whether the command reads or changes something.
		groups = `auth bisect branch buildx cache compose config container context env exec image lfs mod network notes pip plugin
			reflog remote repo rollout run secret sparse-checkout stash state submodule system tag tool volume workspace worktree`
		// With one more word or option, these change what they would otherwise show.
		showOrChange = "gh api,git branch,git config,git symbolic-ref,git tag,glab api"
	)
	among := func(list, word string) bool { return slices.Contains(strings.Fields(list), word) }
	name := path.Base(words[0])
	kind := program.Named(name).Kind
	n := 1
	switch {
	case kind == program.Wrapper, kind == program.Remote, among("awk eval gawk sed", name):
		return 0
	case len(words) > 1 && slices.Contains(strings.Split(showOrChange, ","), name+" "+words[1]):
		return 0
	case among("az gcloud", name): // whose groups nest to any depth
		n = slices.IndexFunc(append(slices.Clip(words), "-"), isOption)
		if n < 3 {
			return 0
		}
	case among(withTwoVerbs, name):
		n = 3
	case among(withVerb, name), kind != program.Other:
		n = 2
	}
	for n > 1 && n <= len(words) && among(groups, words[n-1]) {
		n++
	}
	if n > len(words) || slices.ContainsFunc(words[1:n], isOption) {
		return 0
	}
	return n
}
