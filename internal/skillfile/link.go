package skillfile

import (
	"bytes"
	"errors"

	"github.com/skills/skills/internal/diag"
)

// MaxLinkSize bounds a file that may be a link saved as text.
const MaxLinkSize = 1024

var errLinkAsText = errors.New("it is a link that was saved as text")

// LinkTarget returns the path that a file holds, if it holds nothing else. That is how git checks
// a link out where core.symlinks is false.
func LinkTarget(data []byte) (target string, ok bool) {
	if len(data) == 0 || len(data) > MaxLinkSize {
		return "", false
	}
	if bytes.HasPrefix(data, []byte("../")) { // no prose starts so, even with spaces or a final newline
		data = bytes.TrimSpace(data)
		return string(data), !bytes.ContainsAny(data, "\r\n")
	}
	if bytes.ContainsAny(data, " \t\r\n@$`:") {
		return "", false
	}
	return string(data), true
}

// LinkAsText is the diagnostic for such a file.
func LinkAsText(path string) diag.Diagnostic {
	d := diag.Diagnostic{
		Path:     path,
		Severity: diag.Error,
		Code:     diag.CodeLinkAsText,
		Message:  "the file holds only a path, as when git checks a link out as text",
	}
	return *d.WithFix("set core.symlinks to true and check it out again, or copy the files in")
}
