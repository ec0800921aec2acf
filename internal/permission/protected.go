package permission

import (
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/tree"
)

// Programs run what these hold, or take their settings from it, so a write there would outlast
// the turn for which it was granted.
var (
	protectedFolders = []string{".cargo", ".claude", ".config/git", ".devcontainer", ".git", ".husky", ".idea", ".mvn", ".vscode", ".yarn"}
	protectedFiles   = strings.Fields(`.bash_aliases .bash_login .bash_logout .bash_profile .bashrc .bazeliskrc .bazelrc .bazelversion
		.bunfig.toml .claude.json .devcontainer.json .envrc .gitconfig .gitmodules .lefthook.yaml .lefthook.yml .mcp.json .npmrc
		.pnp.cjs .pnp.loader.mjs .pnpmfile.cjs .pre-commit-config.yaml .profile .ripgreprc .yarnrc .yarnrc.yml .zlogin .zlogout
		.zprofile .zshenv .zshrc bunfig.toml gradle-wrapper.properties lefthook.yaml lefthook.yml maven-wrapper.properties
		pyrightconfig.json`)
)

// protects reports whether no grant covers a write to a comparable path. It ignores case on every
// system, since a checkout may be shared with one that does.
func (p Places) protects(name string) bool {
	name = strings.ToLower(name)
	if slices.Contains(protectedFiles, path.Base(name)) {
		return true
	}
	elements := strings.ReplaceAll("/"+name+"/", "/.claude/worktrees/", "/worktrees/")
	isBelow := func(folder string) bool { return strings.Contains(elements, "/"+folder+"/") }
	return slices.ContainsFunc(protectedFolders, isBelow) || slices.ContainsFunc(p.SkillFolders, func(folder string) bool {
		if folder = strings.ToLower(p.comparable(folder)); !tree.IsAbs(folder) {
			return isBelow(folder)
		}
		rel, below := tree.Below(folder, name)
		return below && !strings.HasPrefix(rel, "worktrees/")
	})
}
