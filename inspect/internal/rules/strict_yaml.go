package rules

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
)

// A strictReader finds what the open format's reference validator cannot read. That wants the fence in the
// first bytes, ends the frontmatter at the next three hyphens, and takes only a plain part of YAML.
type strictReader struct {
	*findings
	fenceLine   int
	repeatKnown bool // a repeated key has been reported
}

// readStrictYAML returns the values of the frontmatter by key, or nil if it is not YAML.
func (s *subject) readStrictYAML(data []byte) map[string]*yaml.Node {
	document := frontmatter.Split([]byte(s.source))
	if document.Form != frontmatter.Closed {
		return nil
	}
	front := string(document.Front)
	r := strictReader{findings: &s.findings, fenceLine: document.Line, repeatKnown: s.has(diag.CodeRepeatedKey)}
	switch {
	case len(data) > 0 && data[0] >= utf8.RuneSelf:
		r.refuse(1-r.fenceLine, "a byte order mark", "save the file as UTF-8 without one")
	case !strings.HasPrefix(s.source, "---"):
		r.refuse(1-r.fenceLine, "anything before the frontmatter", "start the file with ---")
	case strings.TrimRight(firstLines(s.source, 1), " \n") != "---":
		r.refuse(0, "a tab or an unusual space after ---", "remove it")
	}
	if before, _, found := strings.Cut(front, "---"); found {
		r.refuse(1+strings.Count(before, "\n"), "--- within the frontmatter", "write it another way")
	}
	var root, more yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(front))
	err := decoder.Decode(&root)
	if errors.Is(err, io.EOF) {
		return nil // it is empty, so the keys that it lacks are reported
	}
	if err != nil || !errors.Is(decoder.Decode(&more), io.EOF) {
		if !s.has(diag.CodeRepaired) {
			r.refuse(0, "the frontmatter, which is not one YAML document", "remove any control character, and indent with spaces")
		}
		return nil
	}
	r.checkTabs(front)
	r.checkNode(&root)
	values := map[string]*yaml.Node{}
	if top := root.Content[0]; top.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(top.Content, 2) {
			values[pair[0].Value] = pair[1]
		}
	}
	return values
}

// refuse takes a line that is counted from the first fence.
func (r strictReader) refuse(line int, what, fix string) {
	r.fail(CodeSpecYAML, r.fenceLine+line, "the open format's validator cannot read %s: %s", what, fix)
}

// checkNode checks a node and those below it.
func (r strictReader) checkNode(node *yaml.Node) {
	switch {
	case node.Style&yaml.FlowStyle != 0:
		r.refuse(node.Line, "a list or a map in brackets", "put the value in quotes, or give each item a line of its own")
		return
	case node.Anchor != "" || node.Style&yaml.TaggedStyle != 0:
		r.refuse(node.Line, "an anchor or a tag", "write the value out, in quotes if it starts with & or !")
	case node.Style == 0 && (node.Value == "=" || node.Value == "<<"): // these are operators of YAML 1.1
		r.refuse(node.Line, node.Value+" as a text", "put it in quotes")
	case node.Kind == yaml.MappingNode:
		r.checkMap(node.Content)
	}
	for _, child := range node.Content {
		r.checkNode(child)
	}
}

func (r strictReader) checkMap(pairs []*yaml.Node) {
	seen := map[string]bool{}
	indent := 0 // of the first value that is a map
	for pair := range slices.Chunk(pairs, 2) {
		key, value := pair[0], pair[1]
		switch {
		case key.Kind != yaml.ScalarNode:
			r.refuse(key.Line, "a key that is not a plain text", "write another")
		case seen[key.Value] && !r.repeatKnown:
			r.refuse(key.Line, fmt.Sprintf("the key %.40q twice in one map", key.Value), "remove one")
		}
		seen[key.Value] = true
		if value.Kind != yaml.MappingNode || value.Style&yaml.FlowStyle != 0 {
			continue
		}
		indent = cmp.Or(indent, value.Column)
		if value.Column != indent {
			r.refuse(value.Line, "maps beside each other with different indents", "indent them alike")
		}
	}
}

// checkTabs finds the first tab that is not part of a text in quotes, a block of text or a comment.
// It reads the frontmatter again with a mark before each tab, which makes visible where the tab lies.
func (r strictReader) checkTabs(front string) {
	if !strings.Contains(front, "\t") {
		return
	}
	const mark = "\uE000"
	var root yaml.Node
	line := 1 + strings.Count(front[:strings.IndexByte(front, '\t')], "\n")
	if yaml.Unmarshal([]byte(strings.ReplaceAll(front, "\t", mark+"\t")), &root) == nil {
		line = firstPlainWith(&root, mark)
	}
	if line > 0 {
		r.refuse(line, "a tab here", "write a space, or put the value in quotes")
	}
}

// firstPlainWith returns the line of the first value or key without quotes that holds mark, or 0.
func firstPlainWith(node *yaml.Node, mark string) int {
	if node.Kind == yaml.ScalarNode && node.Style == 0 && strings.Contains(node.Value, mark) {
		return node.Line
	}
	for _, child := range node.Content {
		if line := firstPlainWith(child, mark); line > 0 {
			return line
		}
	}
	return 0
}
