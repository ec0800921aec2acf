package rules

import (
	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/tree"
)

// CheckDuplicateNames finds the files of one collection that ask for the same name. Copies of one text count as one.
func CheckDuplicateNames(results []Result) {
	type key struct{ collection, name string }
	holders := map[key]*Result{}
	claim := func(r *Result, name string, line int) {
		k := key{collection: collectionOf(r.File).String(), name: norm.NFC.String(name)}
		switch first := holders[k]; {
		case r.Nameless:
		case first == nil:
			holders[k] = r
		case r.callsNamesake && !first.Command:
			r.note(CodeDuplicateName, line, "the skill %s has the same name and wins, so this command is not needed", first.path)
		case first.digest != r.digest:
			r.warn(CodeDuplicateName, line, "the name %s is also that of %s, and can mean only one of them: rename one",
				name, first.path)
		}
	}
	// As in a load, a skill beats a command, and a folder's name beats one in a frontmatter.
	for _, command := range []bool{false, true} {
		for i, r := range results {
			if r.Command == command && r.ownName() != "" {
				claim(&results[i], r.ownName(), 1)
			}
		}
	}
	for i, r := range results {
		if r.name != "" && r.name != r.ownName() {
			claim(&results[i], r.name, r.nameLine)
		}
	}
}

// ownName is the name that the file has by where it lies, or "" for a command in a subfolder.
func (t Target) ownName() string {
	switch {
	case !t.Command:
		return t.File.Parent().Base()
	case t.File.Parent().Base() == "commands":
		return place.Stem(t.File.Base())
	}
	return ""
}

// collectionOf returns the folder whose skills and commands would be loaded or installed together with a file.
func collectionOf(file tree.Path) tree.Path {
	for dir := file.Parent(); dir.Parent() != dir; dir = dir.Parent() {
		if place.IsSkillsLike(dir.Base()) {
			return dir.Parent()
		}
	}
	return file.Parent().Parent()
}
