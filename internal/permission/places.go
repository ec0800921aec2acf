package permission

import (
	"path"
	"runtime"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/tree"
)

// Places are the folders that the paths in rules and in a tool's input are relative to.
type Places struct {
	Dir        tree.Path // the working directory; zero if there is none
	RealDir    string    // with slashes: where Dir leads, if it is reached through a link
	ProjectDir string
	Home       tree.Path
	// SkillFolders are the host's own, to which no grant covers a write. One that is relative, such
	// as .agents, counts wherever it stands.
	SkillFolders []string
}

// MaxPathLength is more than a system opens. The work on a path grows with the square of its depth.
const MaxPathLength = 4096

// Absolute makes a path that the model gave absolute, clean and slash-separated. With no working
// directory, a relative one stays relative.
func (p Places) Absolute(name string) string {
	name = path.Clean(p.join(tree.Slash(p.Dir.Shown()), p.withHome(name)))
	if rel, ok := tree.Below(p.RealDir, name); ok && p.RealDir != "" {
		return tree.Abs(p.Dir.Shown(), rel)
	}
	return name
}

// withHome replaces a leading ~.
func (p Places) withHome(name string) string {
	isHome := name == "~" || strings.HasPrefix(name, "~/") || p.onWindows() && strings.HasPrefix(name, `~\`)
	if isHome && !p.Home.IsZero() {
		return tree.Slash(p.Home.Shown()) + name[1:]
	}
	return name
}

// join returns name, with slashes, as seen from dir. It leaves any ".." in, since a link may come before it.
func (p Places) join(dir, name string) string {
	if p.onWindows() {
		name = strings.ReplaceAll(strings.TrimPrefix(name, `\\?\`), `\`, "/")
		if len(name) >= 2 && name[0] == '/' && (len(name) == 2 || name[2] == '/') && hasDrive(name[1:2]+":") { // as Git Bash writes it
			name = strings.ToUpper(name[1:2]) + ":" + name[2:]
		} else if strings.HasPrefix(name, "/") && !strings.HasPrefix(name, "//") && hasDrive(dir) {
			name = dir[:2] + name
		}
	}
	if p.isAbs(name) || dir == "" {
		return tree.Slash(name)
	}
	return dir + "/" + name
}

// isAbs takes C:/a for a drive on any system, but not C:/../a, which elsewhere is the file a.
func (p Places) isAbs(name string) bool {
	return strings.HasPrefix(name, "/") || hasDrive(name) && (p.onWindows() || !strings.Contains(name, ".."))
}

func hasDrive(name string) bool {
	return len(name) >= 2 && name[1] == ':' && tree.IsAbs(name) && name[0]|0x20 >= 'a' && name[0]|0x20 <= 'z'
}

// onWindows goes by the working directory, which may be that of a sandbox on another system.
func (p Places) onWindows() bool {
	dir := p.Dir.Shown()
	return tree.IsAbs(dir) && dir[0] != '/' || dir == "" && runtime.GOOS == "windows"
}

// ignoresCase reports whether two names that differ in case mean one file.
func (p Places) ignoresCase(name string) bool {
	return hasDrive(name) || p.onWindows() || runtime.GOOS == "darwin" && (p.Dir.IsZero() || p.Dir.IsLocal())
}

// comparable returns a clean path as rules see it: C:/A is /c/a.
func (p Places) comparable(name string) string {
	if name = norm.NFC.String(tree.Slash(name)); p.ignoresCase(name) {
		name = strings.ToLower(name)
	}
	if !hasDrive(name) {
		return strings.Replace(name, "//", "/", 1) // as cleaning leaves a path on a server
	}
	elements := strings.Split(name, "/")
	for i, element := range elements {
		// Windows drops dots and spaces at the end of a name, and what follows a colon is a stream of the file.
		element, _, _ = strings.Cut(element, ":")
		elements[i] = strings.TrimRight(element, ". ")
	}
	return path.Clean("/" + strings.Join(elements, "/"))
}
