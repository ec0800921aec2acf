package flow

import (
	"slices"
	"strings"
	"unicode"
)

// PowerShell reads a script by the names in it, which it takes as one line: a variable often
// carries a download to the next.
func PowerShell(script string) Report {
	r := &run{seen: map[Act]bool{}}
	r.foreign(script, "", value{})
	return r.Report
}

// Foreign reads code in a language that has no parser here, such as Python or JavaScript.
// It finds only what the names within one line give away.
func Foreign(code string) Report {
	r := &run{seen: map[Act]bool{}}
	for line := range strings.Lines(code) {
		r.line++
		r.foreign(line, "", value{})
	}
	return r.Report
}

// foreign judges code by the names in it. program runs it, if that is known.
func (r *run) foreign(code, program string, stdin value) {
	names := strings.FieldsFunc(strings.ToLower(code), func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && c != '-'
	})
	first := func(wanted ...string) string {
		if i := slices.IndexFunc(names, func(name string) bool { return slices.Contains(wanted, name) }); i >= 0 {
			return names[i]
		}
		return ""
	}
	fetcher := first("urlopen", "requests", "fetch", "curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod", "downloadstring")
	if evaluator := first("exec", "eval", "iex", "invoke-expression"); evaluator != "" {
		if program != "" {
			evaluator += " in " + program
		}
		decoder := first("b64decode", "fromhex", "atob", "frombase64string", "base64_decode", "decode_base64", "base64")
		r.execute(evaluator, stdin.with(value{downloaded: fetcher != "", decoded: decoder != ""}))
	}
	if fetcher == "" {
		return
	}
	for _, word := range strings.FieldsFunc(strings.ReplaceAll(code, `\`, "/"), func(c rune) bool { return strings.ContainsRune(" \t\n\"'(),;", c) }) {
		if IsCredentialFile(word) {
			r.send(fetcher, nil, value{secrets: []string{word}})
		}
	}
}
