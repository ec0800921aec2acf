package mcpskills

import (
	"bytes"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills/internal/text"
)

// The names and limits of the skills extension.
const (
	extensionID = "io.modelcontextprotocol/skills"
	methodList  = "skills/list"
	methodGet   = "skills/get"
	mainFile    = "SKILL.md"

	maxNameLength        = 64
	maxDescriptionLength = 1024
	maxFiles             = 512      // of one skill: all that a host has to accept
	maxBytes             = 16 << 20 // of one skill, likewise
)

// An entry describes one skill and each of its files.
type entry struct {
	URI         string     `json:"uri"`
	Frontmatter fields     `json:"frontmatter"`
	Resources   []resource `json:"resources"`

	size int // of its files together, as the server adds them
}

type resource struct {
	URI    string `json:"uri"`
	Digest string `json:"digest"`
	Size   *int   `json:"size"` // required, but some servers leave it out
}

type listParams struct {
	mcp.ParamsBase
	Cursor string `json:"cursor,omitempty"`
}

type getParams struct {
	mcp.ParamsBase
	URI string `json:"uri"`
}

// The client takes each entry E as raw JSON, so that a malformed one costs no other.
type listResult[E any] struct {
	result
	Skills     []E    `json:"skills"`
	NextCursor string `json:"nextCursor,omitempty"`
}

type getResult[E any] struct {
	result
	Skill E `json:"skill"`
}

// A result has the fields that the SDK fills in for its own methods only.
type result struct {
	mcp.ResultBase
	mcp.Cacheable
	ResultType string `json:"resultType"`
}

// uncached is the result of a server whose files may change at any time, and may be one user's own.
func uncached() result {
	return result{Cacheable: mcp.Cacheable{CacheScope: "private"}, ResultType: "complete"}
}

func digestOf(data []byte) string { return "sha256:" + text.Digest(data) }

// decode is json.Unmarshal that keeps numbers as they were written.
func decode(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}
