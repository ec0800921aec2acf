package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/jsonc"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/text"
)

// A SyntaxError reports a file that is not a JSON object.
type SyntaxError struct {
	Line    int
	Message string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// WarnOfComments reports the first comment or trailing comma in the text of a JSON file, if it has one.
func WarnOfComments(path string, data []byte, notes *diag.List, code string) {
	strict := jsonc.ToJSON(data)
	for i := range min(len(data), len(strict)) {
		if data[i] != strict[i] {
			notes.Add(diag.Warning, code, path, text.LineAt(data, i),
				"the file applies here, but Claude Code ignores one with comments or trailing commas").WithFix("remove them")
			return
		}
	}
}

// Unmarshal is json.Unmarshal that takes comments and trailing commas, with an error that gives the
// line and the likely cause.
func Unmarshal(data []byte, into any) *SyntaxError {
	data = jsonc.ToJSON(data)
	err := json.Unmarshal(data, into)
	if err == nil {
		return nil
	}
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	offset, message := 0, err.Error()
	switch {
	case errors.As(err, &syntax):
		offset = max(0, int(syntax.Offset)-1)
		message = "not valid JSON: " + cause(data[offset:], message)
	case errors.As(err, &mismatch) && mismatch.Field != "":
		offset = int(mismatch.Offset)
		message = fmt.Sprintf("%s cannot be a JSON %s", mismatch.Field, mismatch.Value)
	case mismatch != nil:
		message = "not a JSON object: write it as {...}"
	}
	return &SyntaxError{Line: 1 + bytes.Count(data[:min(offset, len(data))], []byte("\n")), Message: message}
}

func cause(at []byte, fallback string) string {
	startsWith := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if bytes.HasPrefix(at, []byte(prefix)) {
				return true
			}
		}
		return false
	}
	switch {
	case startsWith("\x00"):
		return "it looks like UTF-16 without a byte order mark; save it as UTF-8"
	case strings.Contains(fallback, "escape"):
		return `a backslash must be doubled, as in "C:\\dir"`
	case startsWith("```"):
		return "remove the Markdown fence around it"
	case startsWith("./", "../"):
		return "it holds a path, as when git checks a link out as text; set core.symlinks to true and check it out again"
	case startsWith("/*"):
		return "end the comment with */"
	case startsWith("/", "#"):
		return "remove the comment"
	case startsWith("'", "“", "”"):
		return `use straight double quotes (")`
	}
	return fallback
}

// A node is a value in a valid JSON text, with its key if it is the member of an object.
type node struct {
	key        string
	raw        []byte
	start      int // the offset of raw in the file
	line       int
	whitespace []byte // before the key
}

// children returns the members of an object or the items of an array, whichever open begins.
func (n node) children(open byte) (children []node, ok bool) {
	if len(n.raw) == 0 || n.raw[0] != open {
		return nil, false
	}
	decoder := json.NewDecoder(bytes.NewReader(n.raw))
	_, _ = decoder.Token() // the text was validated, so neither this nor Decode can fail
	line, counted := n.line, 0
	for previous := 1; decoder.More(); {
		var child node
		gap := bytes.TrimPrefix(n.raw[previous:], []byte(","))
		child.whitespace = gap[:len(gap)-len(bytes.TrimLeft(gap, " \t\r\n"))]
		if end := bytes.LastIndexByte(child.whitespace, '\n'); end > 0 { // what precedes that may have been a comment
			child.whitespace = child.whitespace[len(bytes.TrimSuffix(child.whitespace[:end], []byte("\r"))):]
		}
		if open == '{' {
			key, _ := decoder.Token()
			child.key, _ = key.(string)
		}
		var raw json.RawMessage
		_ = decoder.Decode(&raw)
		previous = int(decoder.InputOffset())
		start := previous - len(raw)
		line += bytes.Count(n.raw[counted:start], []byte("\n"))
		counted = start
		child.raw = raw
		child.start = n.start + start
		child.line = line
		children = append(children, child)
	}
	return children, true
}

// document validates a settings file and returns its object. An empty file has an empty one.
// In its nodes comments are spaces, so offsets hold for data too.
func document(data []byte) (node, *SyntaxError) {
	data = jsonc.ToJSON(data)
	raw := bytes.TrimSpace(data)
	if len(raw) == 0 {
		return node{raw: []byte("{}"), line: 1}, nil
	}
	if err := Unmarshal(data, &struct{}{}); err != nil {
		return node{}, err
	}
	if raw[0] != '{' || !json.Valid(data) { // Unmarshal would take a second trailing comma too
		return node{}, &SyntaxError{Line: 1, Message: "not a JSON object: write it as {...}"}
	}
	start := bytes.IndexByte(data, '{')
	return node{raw: raw, start: start, line: 1 + bytes.Count(data[:start], []byte("\n"))}, nil
}

// isEmpty reports a file that holds no value, as one does for a moment while it is saved.
func isEmpty(data []byte) bool { return len(bytes.TrimSpace(jsonc.ToJSON(data))) == 0 }

// scalar returns a JSON string, number or boolean as text.
func scalar(raw []byte) (value string, ok bool) {
	if len(raw) == 0 || raw[0] == '{' || raw[0] == '[' || raw[0] == 'n' {
		return "", false
	}
	if json.Unmarshal(raw, &value) != nil {
		return string(raw), true
	}
	return value, true
}

// OptionText returns the JSON value of a plugin's option as it is filled into a skill.
// The items of a list are joined by commas.
func OptionText(raw []byte) (string, bool) {
	items, isList := node{raw: raw}.children('[')
	if !isList {
		return scalar(raw)
	}
	texts := make([]string, len(items))
	for i, item := range items {
		var ok bool
		if texts[i], ok = scalar(item.raw); !ok {
			return "", false
		}
	}
	return strings.Join(texts, ","), true
}
