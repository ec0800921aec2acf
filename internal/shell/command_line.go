package shell

import (
	"strings"
	"unicode"
)

// CommandLine returns the line of bash that runs a program with these arguments. It quotes only the words that
// need it, so that the line reads as a person would type it.
func CommandLine(words []string) string {
	needsQuotes := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_./:@=+,-", r)
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		looksLikeAssignment := i == 0 && strings.Contains(word, "=")
		if word == "" || looksLikeAssignment || strings.ContainsFunc(word, needsQuotes) {
			quoted[i] = quoteBash(word)
		}
	}
	return strings.Join(quoted, " ")
}

// Exec returns a script of bash or PowerShell that runs a program with these arguments, and nothing else.
func Exec(words []string, powerShell bool) string {
	script, quote := "exec", quoteBash
	if powerShell {
		script, quote = "&", quotePowerShell
	}
	for _, word := range words {
		script += " " + quote(word)
	}
	return script
}
