package flow

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// PowerShell reads a script by the names in it, which it takes as one line: a variable often
// carries a download to the next.
func PowerShell(script string) Report {
	r := new(Tracer).start()
	r.foreign(script, "", value{})
	return r.Report
}

// Foreign reads code in a language that has no parser here, such as Python or JavaScript. It finds
// only what the names within one line give away, and what earlier lines have assigned to them.
func Foreign(code string) Report {
	r := new(Tracer).start()
	for line := range strings.Lines(code) {
		r.line++
		var assigned string
		if match := assignment.FindStringSubmatch(line); match != nil {
			assigned = strings.ToLower(match[1] + match[2])
		}
		names := namesIn(line)
		if i := slices.Index(names, assigned); i >= 0 {
			names = slices.Delete(names, i, i+1)
		}
		var known value
		for _, name := range names {
			known = known.with(r.variables[name])
		}
		r.variables[assigned] = r.foreign(line, "", known)
	}
	return r.Report
}

var (
	// assignment matches "x =", "const x =" and "with ... as x".
	assignment = regexp.MustCompile(`^\s*(?:(?:\w+ )?(\w+)\s*=[^=]|with .* as (\w+))`)
	// wholeEnvironment does not match a look at one variable.
	wholeEnvironment = regexp.MustCompile(`\b(?:os\.environ|process\.env)\s*[,)}]`)
	quoted           = regexp.MustCompile("\"[^\"]*\"|'[^']*'|`[^`]*`")
)

func namesIn(code string) []string {
	return strings.FieldsFunc(strings.ToLower(code), func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && c != '-'
	})
}

// foreign judges code by the names in it, and returns what it may yield. program runs it, if that is known.
func (r *run) foreign(code, program string, given value) value {
	// As a method, exec starts a program or matches a pattern, and eval() sets a model's mode.
	names := namesIn(strings.ReplaceAll(strings.ReplaceAll(code, ".exec(", ".spawn("), ".eval()", ""))
	first := func(wanted ...string) string {
		if i := slices.IndexFunc(names, func(name string) bool { return slices.Contains(wanted, name) }); i >= 0 {
			return names[i]
		}
		return ""
	}
	fetcher := first("urlopen", "requests", "httpx", "axios", "fetch", "curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod", "downloadstring")
	decoder := first("b64decode", "fromhex", "atob", "frombase64string", "base64_decode", "decode_base64")
	result := value{downloaded: fetcher != "", decoded: decoder != "" || first("base64") != ""}.with(given)
	for _, word := range strings.FieldsFunc(strings.ReplaceAll(code, `\`, "/"), func(c rune) bool { return strings.ContainsRune(" \t\n\"'(),;", c) }) {
		// Without a slash or a leading dot, it is as likely a field such as process.env.
		if (word[0] == '.' || strings.Contains(word, "/")) && IsCredentialFile(word) {
			result = result.with(value{secrets: []string{word}})
		}
	}
	if program != "" {
		program = " in " + program
	}
	if evaluator := first("exec", "eval", "iex", "invoke-expression"); evaluator != "" {
		r.execute(evaluator+program, result)
	}
	if spawner := first("system", "popen", "subprocess", "spawn", "spawnsync", "execsync"); spawner != "" {
		r.execute(spawner+program, value{decoded: decoder != ""})
		for _, literal := range quoted.FindAllString(code, -1) {
			result = result.with(r.evaluate(spawner+program, value{text: literal[1 : len(literal)-1]}, value{}))
		}
	}
	if fetcher != "" {
		if wholeEnvironment.MatchString(code) {
			result = result.with(environment())
		}
		r.send(fetcher, nil, result)
		result.secrets = nil // an answer is not the credential that was given for it
	}
	return result
}
