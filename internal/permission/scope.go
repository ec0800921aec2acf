package permission

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/tree"
)

// A scope is one reading of a path rule: a .gitignore pattern, and the folder that it is for.
type scope struct {
	folder string // comparable; empty for paths that are relative, where there is no working directory
	glob   string
	loose  bool          // a star may also cross folders, as people who write a restriction often expect
	set    pathmatch.Set // compiled when it is first needed
}

// scopes returns the readings of a rule. A restriction has more of them than a grant.
func (p Places) scopes(r *Placed, restriction bool) []scope {
	glob, dir := norm.NFC.String(r.Pattern), p.Dir.Shown()
	glob = homeVariable.ReplaceAllString(glob, "~$2")
	if p.ignoresCase(strings.TrimLeft(glob, "/")) {
		glob = strings.ToLower(glob)
	}
	if strings.Contains(glob, `:\`) && hasDrive(glob) || restriction && p.onWindows() && !strings.Contains(glob, "/") {
		glob = strings.ReplaceAll(glob, `\`, "/")
	}
	var scopes []scope
	add := func(folder, glob string) {
		scopes = append(scopes, scope{folder: p.comparable(folder), glob: glob, loose: restriction && folder != "/"})
	}
	switch rooted := strings.TrimLeft(glob, "/"); {
	case hasDrive(rooted):
		add("/", "/"+rooted[:1]+rooted[2:])
	case strings.HasPrefix(glob, "//"):
		add("/", "/"+rooted)
	case strings.HasPrefix(glob, "../") && dir != "":
		add("/", path.Join(pathmatch.Escape(p.comparable(dir)), glob))
	case strings.HasPrefix(glob, "~/") && !p.Home.IsZero():
		add(p.Home.Shown(), glob[1:])
	case strings.HasPrefix(glob, "/"):
		add(cmp.Or(r.Base, p.ProjectDir), glob)
		if restriction && r.Root != "" && r.Root != p.ProjectDir {
			add(r.Root, glob)
		}
		// People mean the root by one slash too. That is harmless in a restriction, and plain
		// where the pattern spells out the path of the project or of a skill.
		if restriction || slices.ContainsFunc(append([]string{p.ProjectDir}, r.Folders...), func(folder string) bool {
			_, ok := tree.Below(pathmatch.Escape(p.comparable(folder)), glob)
			return ok && folder != ""
		}) {
			add("/", glob)
		}
	default:
		add(dir, glob)
		name := strings.TrimPrefix(glob, "./")
		if folder, ok := strings.CutSuffix(name, "/**"); restriction && ok && !strings.Contains(folder, "/") {
			add(dir, "**/"+name)
		}
		if restriction && (strings.HasPrefix(glob, "**/") || !strings.Contains(glob, "/") || dir == "") {
			add("/", "/**/"+strings.TrimPrefix(name, "~/"))
		}
	}
	return scopes
}

// matches takes a comparable path. A pattern for all that is in a folder matches the folder too,
// since to search or list it is to read what is in it.
func (s *scope) matches(name string) bool {
	rel, ok := tree.Below(s.folder, name)
	if s.folder == "" {
		rel, ok = name, !tree.IsAbs(name) && (s.loose || strings.HasPrefix(name, "..") == strings.HasPrefix(s.glob, ".."))
	}
	if !ok {
		return false
	}
	glob := strings.TrimPrefix(strings.TrimPrefix(s.glob, "./"), "/")
	if rel == "." {
		return glob == "**" || glob == "." || glob == ""
	}
	if s.set == nil {
		s.set, _, _ = pathmatch.Compile([]string{s.glob}) // a bad pattern matches nothing
	}
	if inside, _ := s.set.Decide(rel+"/\x00", false); inside && strings.HasSuffix(s.glob, "/**") {
		return true
	}
	return s.set.Match(rel) || glob == rel+"/" || s.loose && shell.Glob(glob, rel)
}

// literalStart returns the path that every match of the scope is, or lies below.
func (s scope) literalStart() string {
	if !strings.Contains(strings.TrimSuffix(s.glob, "/"), "/") { // it matches at any depth
		return s.folder
	}
	literal := s.glob
	if wildcard := strings.IndexAny(literal, `*?[{\`); wildcard >= 0 {
		literal = path.Dir(literal[:wildcard])
	}
	return path.Join(s.folder, literal)
}

// pathPiece returns a text that every path in the scopes contains, in lower case. They differ only
// in how they begin, so the first speaks for all.
func pathPiece(scopes []scope) string {
	glob, longest := strings.ToLower(scopes[0].glob), ""
	if end := strings.IndexAny(glob, `{[\`); end >= 0 {
		glob = glob[:end]
	}
	for piece := range strings.FieldsFuncSeq(glob, func(r rune) bool { return strings.ContainsRune("/*?!~", r) }) {
		if len(piece) >= len(longest) && piece != "." {
			longest = piece
		}
	}
	return longest
}
