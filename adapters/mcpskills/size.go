package mcpskills

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"mime"
	"path"
	"slices"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills"
)

// maxReply is the most bytes of JSON in the contents of one reply. The SDK's client closes its connection at a
// message over 16 MiB, and the rest of that is room for what surrounds the contents.
const maxReply = 16<<20 - 64<<10

// wireSize returns how many bytes a value takes in a reply. JSON may write one character as six.
func wireSize(value any) int {
	data, _ := json.Marshal(value) // the SDK reports a value that JSON cannot hold
	return len(data)
}

// checkSize refuses a reply that would end the client's connection.
func checkSize(what string, reply any) error {
	if wireSize(reply) > maxReply {
		return tooLarge(what)
	}
	return nil
}

func tooLarge(what string) error {
	return &skills.Error{Code: skills.ErrLimit, Message: fmt.Sprintf("%s is over the limit of 16 MiB for one reply", what)}
}

func fitsAsBlob(data []byte) bool { return base64.StdEncoding.EncodedLen(len(data)) <= maxReply }

// contentsOf returns a file as text if it is text and fits in a reply as such, and otherwise as a blob.
func contentsOf(uri string, data []byte) (*mcp.ResourceContents, error) {
	contents := &mcp.ResourceContents{URI: uri, MIMEType: mime.TypeByExtension(path.Ext(uri))}
	if path.Ext(uri) == ".md" {
		contents.MIMEType = "text/markdown"
	}
	// The SDK leaves out an empty text, but not an empty blob.
	isText := len(data) > 0 && utf8.Valid(data) && !slices.Contains(data, 0)
	switch {
	case isText && wireSize(string(data)) <= maxReply:
		contents.Text = string(data)
	case fitsAsBlob(data):
		contents.Blob = append([]byte{}, data...)
	default:
		return nil, tooLarge(uri)
	}
	return contents, nil
}
