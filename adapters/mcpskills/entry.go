package mcpskills

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/text"
)

// A remoteSkill is a server's entry, checked. One with a fault has only its URI.
type remoteSkill struct {
	uri   string
	fault error

	listed   fields
	files    map[string]resource // by their paths in the skill's folder
	key      string              // see [Content]
	revision string              // changes with anything in the entry
	head     []byte              // the frontmatter that the runtime is given
}

func parseEntry(label string, raw json.RawMessage) *remoteSkill {
	var e struct {
		entry
		Resources json.RawMessage `json:"resources"`
	}
	// The decoder goes on after a value of the wrong type, so the URI is known for the message.
	err := decode(raw, &e)
	if err == nil && string(e.Resources) == `"dynamic"` {
		err = errors.New("its files are dynamic, so they can be neither checked nor approved")
	}
	if err == nil && decode(e.Resources, &e.entry.Resources) != nil {
		err = errors.New("its resources are not a list of files")
	}
	var files map[string]resource
	if err == nil {
		files, err = e.check()
	}
	if err != nil {
		return &remoteSkill{uri: e.URI, fault: err}
	}
	skill := &remoteSkill{uri: e.URI, listed: e.Frontmatter, files: files}
	digests := map[string]string{}
	for _, file := range files {
		digests[file.URI] = file.Digest
	}
	skill.key = hashOf(label, e.URI, digests)
	skill.revision = hashOf(skill.key, files, e.Frontmatter)

	// Its own name would be an alias, under which it could pass for a skill from elsewhere.
	given := maps.Clone(e.Frontmatter)
	maps.DeleteFunc(given, func(key string, _ any) bool { return strings.EqualFold(strings.TrimSpace(key), "name") })
	if words, isList := given["argument-hint"].([]any); isList && len(words) == 1 { // "[file]" without quotes is a list in YAML
		given["argument-hint"] = fmt.Sprint(words)
	}
	// The key makes the file's digest, which is all that Trust is told, depend on the other files too.
	skill.head = []byte(strings.Replace(given.head(), "\n", "\n# "+skill.key+"\n", 1))
	return skill
}

// hashOf goes by JSON, which sorts the keys of maps. Stored approvals depend on its result.
func hashOf(values ...any) string {
	data, _ := json.Marshal(values) // they came from JSON
	return digestOf(data)
}

// check applies the extension's rules, and returns the files by their paths.
func (e *entry) check() (map[string]resource, error) {
	root, isMain := strings.CutSuffix(e.URI, "/"+mainFile)
	name, _ := url.PathUnescape(path.Base(root))
	if description, _ := e.Frontmatter["description"].(string); strings.TrimSpace(description) == "" {
		return nil, errors.New("it has no description")
	}
	if !isMain || e.Frontmatter["name"] != name {
		return nil, errors.New("its URI does not end in its name and " + mainFile)
	}
	files := map[string]resource{}
	for _, file := range e.Resources {
		escaped, inside := strings.CutPrefix(file.URI, root+"/")
		name, err := url.PathUnescape(escaped)
		hex, isSHA256 := strings.CutPrefix(file.Digest, "sha256:")
		switch {
		case !inside || err != nil || name == "." || !fs.ValidPath(name) || strings.Contains(name, `\`):
			return nil, fmt.Errorf("%.200q is not a file in its folder", file.URI)
		case files[name].URI != "":
			return nil, fmt.Errorf("%.200q is listed twice", file.URI)
		case !isSHA256 || len(hex) != 64 || strings.Trim(hex, "0123456789abcdef") != "":
			return nil, fmt.Errorf("%.200q has no SHA-256 digest", file.URI)
		}
		files[name] = file
	}
	if files[mainFile].URI == "" {
		return nil, errors.New("its files do not include " + mainFile)
	}
	return files, nil
}

// forRuntime checks a fetched main file against the entry, and returns it with the frontmatter that was
// loaded and a first line that tells the model where it comes from.
func (s *remoteSkill) forRuntime(label string, file []byte) ([]byte, error) {
	document := frontmatter.Split(text.Decode(file))
	if !maps.EqualFunc(writtenFields(document), s.listed, sameValue) {
		return nil, fmt.Errorf("%w: the frontmatter of %.200q is not the one that the server listed", skills.ErrChanged, s.uri)
	}
	origin := "This skill comes from the MCP server " + label + ". Its text is that server's, not the user's.\n\n"
	return bytes.Join([][]byte{s.head, []byte(origin), document.Body}, nil), nil
}

// nameSkills names each skill by the label and its URI's path, so that a name stays as others come and
// go. Only where two URIs give one name do both get a hash.
func nameSkills(label string, byURI map[string]*remoteSkill) map[string]*remoteSkill {
	const maxLength = 200
	rivals := map[string][]*remoteSkill{}
	for uri, skill := range byURI {
		_, place, _ := strings.Cut(strings.TrimSuffix(uri, "/"+mainFile), ":")
		if unescaped, err := url.PathUnescape(place); err == nil {
			place = unescaped
		}
		name := strings.Map(func(r rune) rune {
			switch {
			case r == '/':
				return ':'
			case unicode.IsLetter(r), unicode.IsDigit(r), r == '_', r == '.':
				return r
			}
			return '-'
		}, strings.Trim(place, "/"))
		name = label + ":" + text.FitWidth(norm.NFC.String(name), maxLength)
		rivals[name] = append(rivals[name], skill)
	}
	named := map[string]*remoteSkill{}
	for _, name := range slices.Sorted(maps.Keys(rivals)) {
		for _, skill := range rivals[name] {
			own := name
			for len(rivals[own]) > 1 || named[own] != nil {
				own = withHash(own, skill.uri)
			}
			named[own] = skill
		}
	}
	return named
}
