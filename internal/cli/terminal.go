package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
)

// IsTerminal reports whether stream is a terminal, as far as the standard library can tell.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	null, _ := os.Stat(os.DevNull) // the one other character device that a program is commonly given
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && !os.SameFile(info, null)
}

// Harmless drops the characters that a terminal would obey, except for line feeds and tabs. A message
// may quote a file's name or a server's reply.
func Harmless(message string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return r
		}
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, message)
}

// PrintNotes writes each note on a line.
func PrintNotes(w io.Writer, notes []string) {
	for _, note := range notes {
		_, _ = fmt.Fprintln(w, "Note:", Harmless(note))
	}
}
