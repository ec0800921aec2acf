package tree

import (
	"io/fs"
	"path"
	"strings"
)

// A shown path may belong to a sandbox on another system, so its own form, not this program's
// system, says which separator it has.

func isWindows(shown string) bool {
	return len(shown) >= 2 && shown[1] == ':' && (len(shown) == 2 || shown[2] == '\\' || shown[2] == '/') ||
		strings.HasPrefix(shown, `\\`)
}

// Slash returns a shown path with forward slashes.
func Slash(shown string) string {
	if isWindows(shown) {
		return strings.ReplaceAll(shown, `\`, "/")
	}
	return shown
}

// JoinShown appends a clean relative path with slashes to a shown folder.
func JoinShown(dir, rel string) string {
	switch {
	case rel == ".":
		return dir
	case isWindows(dir) && strings.Contains(dir, `\`):
		return strings.TrimSuffix(dir, `\`) + `\` + strings.ReplaceAll(rel, "/", `\`)
	}
	return strings.TrimSuffix(dir, "/") + "/" + rel
}

// IsAbs reports whether a shown path is absolute on any system.
func IsAbs(shown string) bool { return strings.HasPrefix(shown, "/") || isWindows(shown) }

// Inside cleans a path that a manifest gives with either separator, and reports whether its text
// stays below the folder that it starts from.
func Inside(written string) (rel string, ok bool) {
	rel = path.Clean(strings.ReplaceAll(written, `\`, "/"))
	return rel, fs.ValidPath(rel) && !IsAbs(written)
}

// Abs resolves name against the shown folder dir, and returns it clean and with slashes.
func Abs(dir, name string) string {
	if isWindows(dir) {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	if IsAbs(name) {
		return path.Clean(Slash(name))
	}
	return path.Join(Slash(dir), name)
}

// Below returns name relative to dir if it is dir or lies below it. Both are clean and have slashes.
func Below(dir, name string) (string, bool) {
	dir = strings.TrimSuffix(dir, "/")
	if len(name) < len(dir) {
		return "", false
	}
	head, rest := name[:len(dir)], name[len(dir):]
	if head != dir && (!isWindows(dir) || !strings.EqualFold(head, dir)) {
		return "", false
	}
	if rest == "" || rest == "/" {
		return ".", true
	}
	return strings.CutPrefix(rest, "/")
}
