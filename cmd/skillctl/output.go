package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/skills/skills"
)

// errFindings ends the program with status 1, when the output has said why.
var errFindings = errors.New("findings")

// print writes text to stdout, ending in a newline unless it is empty.
func (c *call) print(text string) error {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	_, err := io.WriteString(c.stdout, text)
	return err
}

// printJSON prints one line.
func (c *call) printJSON(value any) error {
	encoder := json.NewEncoder(c.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printVerdict prints a result as text or as JSON, and ends with status 1 unless ok.
// The diagnostics are those that the text shows, for a terminal to colour.
func (c *call) printVerdict(result fmt.Stringer, ok bool, diagnostics ...skills.Diagnostic) error {
	var err error
	if c.json {
		err = c.printJSON(result)
	} else {
		err = c.print(colourFor(c.stdout, result.String(), diagnostics...))
	}
	if err == nil && !ok {
		return errFindings
	}
	return err
}

// warn writes a line to stderr.
func (c *call) warn(line string) {
	_, _ = fmt.Fprintln(c.stderr, line)
}

// warnAbout writes a diagnostic to stderr.
func (c *call) warnAbout(diagnostic skills.Diagnostic) {
	c.warn(colourFor(c.stderr, diagnostic.String(), diagnostic))
}
