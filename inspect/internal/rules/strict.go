package rules

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"gopkg.in/yaml.v3"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/upload"
)

// The limits of the open Agent Skills format, in characters.
const (
	maxSpecName          = 64
	maxSpecDescription   = 1024
	maxSpecCompatibility = 500
)

// checkOpenFormat holds a skill to the open Agent Skills format, once the other rules have been applied.
func (s *subject) checkOpenFormat(data []byte) {
	f, front, file := &s.findings, s.front, s.File
	// What this runtime forgives, a plain YAML reader does not.
	for i, d := range f.list {
		if slices.Contains([]string{diag.CodeRepaired, diag.CodeRepeatedKey, diag.CodeBadValue, diag.CodeEncoding}, d.Code) {
			f.list[i].Severity = skills.SeverityError
		}
	}
	f.list = slices.DeleteFunc(f.list, func(d skills.Diagnostic) bool { return d.Code == CodeNoDescription }) // spec-description says it
	report := func(code, key, format string, args ...any) {
		f.add(skills.SeverityError, code, max(content.KeyLine(front, key), 1), format, args...)
	}
	if file.Base() != skillfile.FileName {
		f.add(skills.SeverityError, CodeSpecFile, 1, "the open format reads only a file named exactly %s: rename it", skillfile.FileName)
	}
	allowed := []string{"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
	for _, key := range front.Keys {
		if !slices.Contains(allowed, key.Name) {
			f.add(skills.SeverityError, CodeSpecKey, key.Line, "the open format has no key %q: use only %s; keys of your own go under metadata", key.Name, strings.Join(allowed, ", "))
		}
	}
	folderName := norm.NFC.String(file.Parent().Base())
	if front.Name == "" {
		report(CodeSpecName, "name", "the open format needs a name: add one that is the name of the folder")
	} else if !isSpecName(front.Name) {
		report(CodeSpecName, "name", "the name %.80q must be 1 to %d lower-case letters and digits, with single hyphens between them", front.Name, maxSpecName)
	}
	// The root of a file system has no name to compare with.
	if front.Name != "" && folderName != "." && front.Name != folderName {
		report(CodeSpecName, "name", "the name %.80q must be that of its folder, %q: rename one of them", front.Name, folderName)
	}
	if length := utf8.RuneCountInString(front.Description); length == 0 {
		report(CodeSpecDescription, "description", "the open format needs a description: add one that says what the skill does and when to use it")
	} else if length > maxSpecDescription {
		report(CodeSpecDescription, "description", "the description has %d characters: shorten it to %d", length, maxSpecDescription)
	}
	if length := utf8.RuneCountInString(front.Compatibility); length > maxSpecCompatibility {
		report(CodeSpecCompatibility, "compatibility", "compatibility has %d characters: shorten it to %d", length, maxSpecCompatibility)
	}
	s.checkStrictYAML(data)
	s.checkUpload()
}

// checkStrictYAML finds what the format's reference validator cannot read. It wants the fence in the
// first bytes, ends the frontmatter at the next three hyphens, and takes only a plain part of YAML.
func (s *subject) checkStrictYAML(data []byte) {
	refuse := func(line int, what, fix string) {
		s.add(skills.SeverityError, CodeSpecYAML, line, "the open format's validator cannot read %s: %s", what, fix)
	}
	document := frontmatter.Split([]byte(s.source))
	switch {
	case document.Form != frontmatter.Closed:
		return
	case len(data) > 0 && data[0] >= utf8.RuneSelf:
		refuse(1, "a byte order mark", "save the file as UTF-8 without one")
	case !strings.HasPrefix(s.source, "---"):
		refuse(1, "anything before the frontmatter", "start the file with ---")
	}
	if before, _, found := bytes.Cut(document.Front, []byte("---")); found {
		refuse(document.Line+1+bytes.Count(before, []byte("\n")), "--- within the frontmatter", "write it another way")
	}
	var root yaml.Node
	if yaml.Unmarshal(document.Front, &root) != nil {
		return // the entry has been reported as repaired
	}
	var visit func(node *yaml.Node)
	visit = func(node *yaml.Node) {
		switch line := document.Line + node.Line; {
		case node.Style&yaml.FlowStyle != 0:
			refuse(line, "a list or a map in brackets", "put the value in quotes, or give each item a line of its own")
			return
		case node.Anchor != "" || node.Style&yaml.TaggedStyle != 0:
			refuse(line, "an anchor or a tag", "write the value out, in quotes if it starts with & or !")
		}
		for _, child := range node.Content {
			visit(child)
		}
	}
	visit(&root)
}

// checkUpload finds what else pack and the Skills API would refuse.
func (s *subject) checkUpload() {
	refuse := func(line int, err error) {
		if err != nil {
			s.add(skills.SeverityError, CodeSpecUpload, max(line, 1), "an upload would be refused: %v", err)
		}
	}
	if !s.has(CodeSpecName) {
		refuse(content.KeyLine(s.front, "name"), upload.CheckName(s.front.Name))
	}
	if !s.has(CodeSpecDescription) {
		refuse(content.KeyLine(s.front, "description"), upload.CheckDescription(s.front.Description))
	}
	var manifest upload.Manifest
	for file, entry := range s.Folders.FilesBelow(s.ctx, s.File.Parent()) {
		if info, err := entry.Info(); err == nil {
			rel, _ := s.File.Parent().Rel(file)
			if err := manifest.Add(rel, info.Mode(), uint64(info.Size()), nil); err != nil {
				refuse(1, err)
				return
			}
		}
	}
}

// isSpecName takes letters of any script, since many have no case.
func isSpecName(name string) bool {
	isOther := func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return utf8.RuneCountInString(name) <= maxSpecName && name == strings.ToLower(name) &&
		!strings.ContainsFunc(name, isOther) && !slices.Contains(strings.Split(name, "-"), "")
}
