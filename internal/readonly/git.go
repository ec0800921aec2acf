package readonly

import (
	"slices"
	"strings"

	"github.com/skills/skills/internal/program"
)

// The options that git's commands share. Left out are those that write (--output), that run a
// program (--ext-diff, --textconv, --show-signature), and that reach outside (--no-index, -O).
const (
	gitDiffSwitches = ` abDpRsuwWz --abbrev --binary --cc --check --color --color-moved --color-words --compact-summary --cumulative
		--dirstat --exit-code --find-copies --find-copies-harder --find-renames --full-index --function-context --histogram
		--ignore-all-space --ignore-blank-lines --ignore-cr-at-eol --ignore-space-at-eol --ignore-space-change --ignore-submodules
		--irreversible-delete --minimal --name-only --name-status --no-color --no-ext-diff --no-patch --no-prefix --no-renames
		--no-textconv --numstat --patch --patch-with-stat --patience --pickaxe-all --pickaxe-regex --quiet --raw --relative --shortstat
		--stat --submodule --summary --text --unified --word-diff`
	gitDiffValues = ` GIS --diff-algorithm --diff-filter --dst-prefix --inter-hunk-context --src-prefix --stat-count --stat-width
		--word-diff-regex`
	gitLogSwitches = ` cEFgimP --abbrev-commit --all --all-match --ancestry-path --author-date-order --boundary --branches --cherry
		--cherry-mark --cherry-pick --children --date-order --decorate --extended-regexp --first-parent --fixed-strings --follow --format
		--full-diff --full-history --graph --invert-grep --left-only --left-right --max-parents --merges --min-parents --no-abbrev-commit
		--no-decorate --no-merges --no-notes --no-walk --not --notes --oneline --parents --perl-regexp --pretty --reflog
		--regexp-ignore-case --relative-date --remotes --reverse --right-only --simplify-by-decoration --source --tags --topo-order
		--use-mailmap --walk-reflogs`
	gitLogValues   = " Ln --after --author --before --committer --date --exclude --glob --grep --max-count --since --skip --until"
	gitRefSwitches = ` il --color --column --contains --ignore-case --list --merged --no-color --no-column --no-contains
		--no-merged --points-at`
)

// gitOptions returns those of a command, with a command of its own after a space.
func gitOptions(command string) (known options, ok bool) {
	switch command {
	case "status":
		return options{switches: `bsvz --ahead-behind --branch --column --ignore-submodules --ignored --long --no-ahead-behind --no-column
			--no-renames --null --porcelain --renames --short --show-stash --untracked-files --verbose`, attached: "u"}, true
	case "diff":
		return options{switches: "--cached --merge-base --staged" + gitDiffSwitches, attached: "BCMU", values: gitDiffValues}, true
	case "log", "show", "stash list":
		return options{switches: gitLogSwitches + gitDiffSwitches, attached: "BCMU",
			values: gitLogValues + gitDiffValues, count: true}, true
	case "rev-list":
		return options{switches: "--count --objects --quiet --timestamp" + gitLogSwitches, values: gitLogValues, count: true}, true
	case "shortlog":
		return options{switches: "ens --email --group --numbered --summary" + gitLogSwitches, attached: "w", values: gitLogValues,
			count: true}, true
	case "grep":
		return options{switches: `acEFGhHiIlLnopPqvwWz --all-match --and --break --cached --color --column --count --extended-regexp
			--files-with-matches --files-without-match --fixed-strings --full-name --function-context --heading --ignore-case
			--invert-match --line-number --name-only --no-color --not --null --only-matching --or --perl-regexp --quiet --show-function
			--text --untracked --word-regexp`,
			values: "ABCem --after-context --before-context --context --max-count --max-depth", count: true}, true
	case "blame":
		return options{switches: `bceflnpstw --abbrev --first-parent --incremental --line-porcelain --porcelain --root --show-email
			--show-name --show-number --show-stats`, attached: "CM", values: "L --date --ignore-rev --since"}, true
	case "describe":
		return options{switches: "--abbrev --all --always --broken --contains --dirty --exact-match --first-parent --long --tags",
			values: "--candidates --exclude --match"}, true
	case "rev-parse":
		return options{switches: `q --abbrev-ref --absolute-git-dir --all --branches --git-common-dir --git-dir --git-path
			--is-bare-repository --is-inside-git-dir --is-inside-work-tree --is-shallow-repository --path-format --quiet
			--remotes --short --show-cdup
			--show-prefix --show-superproject-working-tree --show-toplevel --symbolic --symbolic-full-name --tags --verify`}, true
	case "merge-base":
		return options{switches: "a --all --fork-point --independent --is-ancestor --octopus"}, true
	case "ls-files":
		return options{switches: `cdikmostuvz --abbrev --cached --deduplicate --deleted --directory --eol --error-unmatch --exclude-standard
			--full-name --ignored --killed --modified --no-empty-directory --others --recurse-submodules --stage --unmerged`,
			values: "x --exclude --format"}, true
	case "branch":
		return options{switches: "arv --abbrev --all --no-abbrev --remotes --show-current --verbose" + gitRefSwitches,
			values: "--format --sort"}, true
	case "tag":
		return options{switches: gitRefSwitches, attached: "n", values: "--format --sort"}, true
	case "config":
		return options{switches: `z --bool --get --get-all --global --int --local --name-only --null --path --show-origin
			--show-scope --system --worktree`, values: "--default --type"}, true
	case "remote":
		return options{switches: "v --verbose"}, true
	case "remote get-url":
		return options{switches: "--all --push"}, true
	case "worktree list":
		return options{switches: "vz --porcelain --verbose"}, true
	}
	return options{}, false
}

func git(c *call, args []string) {
	verb := program.GitVerb(args)
	folder := "."
	for i, arg := range args[:verb] {
		if !has("-P --literal-pathspecs --no-optional-locks --no-pager --no-replace-objects --version", arg) {
			c.refuseWord(arg)
		}
		if arg == "-C" && i+1 < verb {
			folder = within(folder, args[i+1:i+2])[0]
		}
	}
	if verb == len(args) {
		return
	}
	command, args := args[verb], args[verb+1:]
	if len(args) > 0 && has("remote stash worktree", command) && !strings.HasPrefix(args[0], "-") {
		command, args = command+" "+args[0], args[1:]
	}
	c.name += " " + command
	known, ok := gitOptions(command)
	if !ok {
		c.refuse("%s is not read-only", c.name)
		known = options{lenient: true}
	}
	c.parse(known, args)
	c.checkGitWords(command, args)
	c.gitFiles(command, args)
	for i := range c.files {
		c.files[i].Dir = folder
	}
}

// checkGitWords refuses the operands and values that make a command do more than read.
func (c *call) checkGitWords(command string, args []string) {
	for _, o := range c.given {
		// Git reads some commands' options in two passes, of which one may take this for an option.
		if strings.HasPrefix(o.value, "--") && slices.Contains(args, o.value) {
			c.refuseWord(o.value)
			break
		}
	}
	switch command {
	case "branch", "tag", "remote":
		// With these options an operand is a pattern or a commit. Without, it names what to create.
		if len(c.operands) > 0 && !c.gave("l --contains --list --merged --no-contains --no-merged --points-at") {
			c.refuseWord(c.operands[0])
		}
	case "config":
		// Git takes no option after the key, so "config key --get" would set it.
		if !c.gave("--get --get-all") || c.optionAfterOperand || len(c.operands) != 1 {
			c.refuse("git config is read-only only with --get before one key")
			return
		}
		if section, _, _ := strings.Cut(strings.ToLower(c.operands[0]), "."); !has("branch core init user", section) {
			c.refuse("the section %s of git's configuration may hold a secret", section)
		}
	}
}
