package rules

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"gopkg.in/yaml.v3"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/diag"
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
	// What this runtime forgives, a plain YAML reader does not.
	for i, d := range s.list {
		if slices.Contains([]string{diag.CodeRepaired, diag.CodeRepeatedKey, diag.CodeBadValue, diag.CodeEncoding}, d.Code) {
			s.list[i].Severity = skills.SeverityError
		}
	}
	s.list = slices.DeleteFunc(s.list, func(d skills.Diagnostic) bool { return d.Code == CodeNoDescription }) // spec-description says it
	if s.File.Base() != skillfile.FileName {
		s.fail(CodeSpecFile, 1, "the open format reads only a file named exactly %s: rename it", skillfile.FileName)
	}
	allowed := []string{"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
	for _, key := range s.front.Keys {
		if !slices.Contains(allowed, key.Name) {
			s.fail(CodeSpecKey, key.Line, "the open format has no key %q: use only %s; keys of your own go under metadata",
				key.Name, strings.Join(allowed, ", "))
		}
	}
	values := s.readStrictYAML(data)
	s.checkSpecName(s.specText(values, "name", s.front.Name, CodeSpecName))
	s.checkSpecDescription(s.specText(values, "description", s.front.Description, CodeSpecDescription))
	compatibility := s.specText(values, "compatibility", s.front.Compatibility, CodeSpecCompatibility)
	if length := utf8.RuneCountInString(compatibility); length > maxSpecCompatibility {
		s.failKey(CodeSpecCompatibility, "compatibility", "compatibility has %d characters: shorten it to %d", length, maxSpecCompatibility)
	}
	s.checkUpload()
}

func (s *subject) failKey(code, key, format string, args ...any) {
	s.fail(code, max(s.keyLine(key), 1), format, args...)
}

// specText returns a value as the format's validator sees it, with the newline that ends a block of text.
// read is what this runtime makes of it, which serves where YAML gives no text.
func (s *subject) specText(values map[string]*yaml.Node, key, read, code string) string {
	switch node := values[key]; {
	case node == nil || node.Style&yaml.FlowStyle != 0: // brackets have been reported
		return read
	case node.Kind != yaml.ScalarNode:
		s.failKey(code, key, "%s must be a text, not a list or a map: write it on the line of its key", key)
		return read
	case node.Tag == "!!null":
		return read
	default:
		return node.Value
	}
}

func (s *subject) checkSpecName(name string) {
	name = norm.NFKC.String(strings.TrimSpace(name))
	if name == "" {
		s.failKey(CodeSpecName, "name", "the open format needs a name: add one that is the name of the folder")
		return
	}
	if !isSpecName(name) {
		s.failKey(CodeSpecName, "name", "the name %.80q must be 1 to %d lower-case letters and digits, with single hyphens between them",
			name, maxSpecName)
	}
	// The root of a file system has no name to compare with.
	if folder := norm.NFKC.String(s.File.Parent().Base()); folder != "." && folder != name {
		s.failKey(CodeSpecName, "name", "the name %.80q must be that of its folder, %q: rename one of them", name, folder)
	}
}

// isSpecName takes letters of any script, since many have no case.
func isSpecName(name string) bool {
	isOther := func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return utf8.RuneCountInString(name) <= maxSpecName && name == strings.ToLower(name) &&
		!strings.ContainsFunc(name, isOther) && !slices.Contains(strings.Split(name, "-"), "")
}

func (s *subject) checkSpecDescription(description string) {
	switch length := utf8.RuneCountInString(description); {
	case strings.TrimSpace(description) == "":
		s.failKey(CodeSpecDescription, "description",
			"the open format needs a description: add one that says what the skill does and when to use it")
	case length > maxSpecDescription:
		s.failKey(CodeSpecDescription, "description", "the description has %d characters, line ends included: shorten it to %d",
			length, maxSpecDescription)
	}
}

// checkUpload finds what else pack and the Skills API would refuse.
func (s *subject) checkUpload() {
	refuse := func(key string, err error) {
		if err != nil {
			s.failKey(CodeSpecUpload, key, "an upload would be refused: %v", err)
		}
	}
	if !s.has(CodeSpecName) {
		refuse("name", upload.CheckName(s.front.Name))
	}
	if !s.has(CodeSpecDescription) {
		refuse("description", upload.CheckDescription(s.front.Description))
	}
	var manifest upload.Manifest
	for file, entry := range s.Folders.FilesBelow(s.ctx, s.File.Parent(), nil) {
		info, err := entry.Info()
		if err != nil {
			continue
		}
		rel, _ := s.File.Parent().Rel(file)
		if err := manifest.Add(rel, info.Mode(), uint64(info.Size()), nil); err != nil {
			s.fail(CodeSpecUpload, 1, "an upload would be refused: %v", err)
			return
		}
	}
}
