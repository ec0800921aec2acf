package inspect

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills"
)

// The limits of the open Agent Skills format, in characters.
const (
	maxSpecName          = 64
	maxSpecDescription   = 1024
	maxSpecCompatibility = 500
)

// checkOpenFormat holds a skill to the open Agent Skills format. f holds what the other rules found.
func checkOpenFormat(f *findings, front skills.Frontmatter, file place) {
	// What this runtime forgives, a plain YAML reader does not.
	for i, d := range f.list {
		if slices.Contains([]string{codeRepaired, codeRepeatedKey, codeBadValue, codeEncoding}, d.Code) {
			f.list[i].Severity = skills.SeverityError
		}
	}
	f.list = slices.DeleteFunc(f.list, func(d skills.Diagnostic) bool { return d.Code == codeNoDescription }) // spec-description says it
	report := func(code, key, format string, args ...any) {
		f.add(skills.SeverityError, code, max(keyLine(front, key), 1), format, args...)
	}
	if file.base() != skillFileName {
		f.add(skills.SeverityError, codeSpecFile, 1, "the open format reads only a file named exactly %s: rename it", skillFileName)
	}
	allowed := []string{"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
	for _, key := range front.Keys {
		if !slices.Contains(allowed, key.Name) {
			f.add(skills.SeverityError, codeSpecKey, key.Line, "the open format has no key %q: use only %s; keys of your own go under metadata", key.Name, strings.Join(allowed, ", "))
		}
	}
	folder, _ := file.parent()
	folderName := norm.NFC.String(folder.base())
	if front.Name == "" {
		report(codeSpecName, "name", "the open format needs a name: add one that is the name of the folder")
	} else if !isSpecName(front.Name) {
		report(codeSpecName, "name", "the name %.80q must be 1 to %d lower-case letters and digits, with single hyphens between them", front.Name, maxSpecName)
	}
	// The root of a file system has no name to compare with.
	if front.Name != "" && folderName != "." && front.Name != folderName {
		report(codeSpecName, "name", "the name %.80q must be that of its folder, %q: rename one of them", front.Name, folderName)
	}
	if length := utf8.RuneCountInString(front.Description); length == 0 {
		report(codeSpecDescription, "description", "the open format needs a description: add one that says what the skill does and when to use it")
	} else if length > maxSpecDescription {
		report(codeSpecDescription, "description", "the description has %d characters: shorten it to %d", length, maxSpecDescription)
	}
	if length := utf8.RuneCountInString(front.Compatibility); length > maxSpecCompatibility {
		report(codeSpecCompatibility, "compatibility", "compatibility has %d characters: shorten it to %d", length, maxSpecCompatibility)
	}
}

// isSpecName takes letters of any script, since many have no case.
func isSpecName(name string) bool {
	isOther := func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return utf8.RuneCountInString(name) <= maxSpecName && name == strings.ToLower(name) &&
		!strings.ContainsFunc(name, isOther) && !slices.Contains(strings.Split(name, "-"), "")
}
