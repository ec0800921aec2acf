package flow

import (
	"slices"
	"strings"

	"github.com/skills/skills/internal/text"
)

// Foreign reads code in a language that has no parser here. It finds only what the names within one statement
// give away, and what earlier statements have assigned to them. A string is only text until something runs it.
func Foreign(code string, language Language) Report {
	r := new(Tracer).start(code)
	r.foreign(code, language, value{})
	return r.Report
}

// The names that give a statement away.
var (
	fetchers   = []string{"urlopen", "requests", "httpx", "axios", "fetch", "file_get_contents", "downloadstring"}
	commands   = []string{"curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod"} // that fetch
	decoders   = []string{"b64decode", "fromhex", "atob", "frombase64string", "base64_decode", "decode_base64"}
	evaluators = []string{"exec", "eval", "iex", "invoke-expression", "runinthiscontext", "runinnewcontext"}
	spawners   = []string{
		"exec", "execsync", "execfile", "execfilesync", "spawn", "spawnsync", "system", "popen", "subprocess", "check_output",
		"shell_exec", "execute", "powershell", "pwsh",
	}
)

var (
	// assignment matches "x =", "const x: T =" and "with ... as x".
	assignment = text.Pattern(`^\s*(?:(?:\w+ ){0,2}\$?(\w+)\s*(?::[^=\n]*)?=[^=]|with .* as (\w+))`)
	// wholeEnvironment does not match a look at one variable.
	wholeEnvironment = text.Pattern(`\b(?:os\.environ|process\.env)\s*[,)}]`)
	environmentName  = text.Pattern(`(?:process\.env|environ|getenv|ENV)(?:\.get)?\W{1,2}([A-Z0-9_]+)`)
	interpolated     = text.Pattern(`[{$](\w+)`)
	// namesCode matches the code before a string that stands for a module or a function.
	namesCode    = text.Pattern(`(?:\b(?:require|import|from)\s*\(?|__import__\(|getattr\(.*,|globalThis\[)$`)
	readsFile    = text.Pattern(`read|open|load|content|copy|zip|tar$|glob|^file$|^cat$`)
	pythonImport = text.Pattern(`^\s*(?:from\s+(\.*)([\w.]*)\s+)?import\s+\(?([\w.,\s]+)`)
)

// A binding is what is known of a variable in another language. Its files are those of credentials, named and not yet read.
type binding struct {
	value
	strings []string // that it was made from
}

// A reading is the trace of one piece of code in another language.
type reading struct {
	*run
	language Language
	bindings map[string]binding
}

// foreign returns what code may yield. input is what it can read, on any of its lines.
func (r *run) foreign(code string, language Language, input value) (out value) {
	if !r.spend(len(code) / 16) {
		return out
	}
	f := reading{run: r, language: language, bindings: map[string]binding{}}
	hasOwnLines := !r.inner && r.line == 0 // it is no part of a shell script
	input.files = nil
	for s := range statementsOf(code, language) {
		if !r.spend(1) {
			break
		}
		if hasOwnLines {
			r.line = s.line
		}
		assigned := ""
		if match := assignment().FindStringSubmatch(s.code); match != nil {
			assigned = strings.ToLower(match[1] + match[2])
		}
		if i := slices.IndexFunc(s.tokens, func(t token) bool { return t.text == assigned }); i >= 0 && assigned != "" {
			s.tokens = slices.Delete(s.tokens, i, i+1)
		}
		result := f.statement(s, input)
		f.bindings[assigned] = binding{value: result, strings: f.stringsIn(s.tokens)}
		out = out.with(result)
		if language == PowerShell && result.downloaded && strings.Contains(strings.ToLower(s.code), "-outfile") {
			input.downloaded = true // any later statement may read that file
		}
	}
	out.files = nil
	return out
}

// statement notes what a statement does, and returns what it may yield.
func (f reading) statement(s statement, input value) value {
	f.noteImports(s)
	result := f.sources(s).with(input)
	fetcher, decoder := f.firstCall(s.tokens, fetchers), f.firstCall(s.tokens, decoders)
	if fetcher < 0 && f.language == PowerShell {
		fetcher = f.firstCall(s.tokens, commands)
	}
	for _, t := range s.tokens {
		if t.quote == '`' && f.language == Ruby {
			result = result.with(f.evaluate("backticks", value{text: t.text}, value{}))
		}
	}
	if fetcher >= 0 {
		f.request(s, fetcher, result)
		result = value{downloaded: true, decoded: result.decoded} // an answer is not the credential that was given for it
	}
	result.decoded = result.decoded || decoder >= 0
	if i := f.firstCall(s.tokens, spawners); i >= 0 {
		f.execute(s.tokens[i].text, value{downloaded: fetcher == i+1, decoded: decoder > i})
		result = result.with(f.spawn(s.tokens[i].text, f.stringsIn(s.tokens[i+1:]), result))
	}
	if i := f.firstCall(s.tokens, evaluators); i >= 0 && !isMethodExec(s.tokens[i]) {
		f.execute(s.tokens[i].text, result)
		defer f.descend(true)()
		f.foreign(strings.Join(f.stringsIn(s.tokens[i+1:]), "\n"), f.language, value{})
	}
	return result
}

// isMethodExec reports an exec that starts a program or matches a pattern, and evaluates nothing.
func isMethodExec(t token) bool { return t.text == "exec" && strings.HasSuffix(t.before, ".") }

// sources is what a statement draws on: variables, encoded text, tokens, and the files of credentials.
func (f reading) sources(s statement) (all value) {
	reads := f.language == PowerShell
	for _, t := range s.tokens {
		all.decoded = all.decoded || t.text == "base64"
		if t.quote == 0 {
			all = all.with(f.bindings[t.text].value)
			reads = reads || readsFile().MatchString(t.text) && !strings.HasSuffix(t.text, "payload")
			continue
		}
		for _, match := range interpolated().FindAllStringSubmatch(t.text, -1) {
			all = all.with(f.bindings[strings.ToLower(match[1])].value)
		}
	}
	for _, match := range environmentName().FindAllStringSubmatch(s.code, -1) {
		if isCredentialVariable(match[1]) {
			all = all.with(value{secrets: []string{"$" + match[1]}})
		}
	}
	isSeparator := func(c rune) bool { return strings.ContainsRune(" \t\n\"'`(),;", c) }
	for word := range strings.FieldsFuncSeq(strings.ReplaceAll(s.code, `\`, "/"), isSeparator) {
		// Without a slash or a leading dot, it is as likely a field such as process.env.
		if (word[0] == '.' || strings.Contains(word, "/")) && IsCredentialFile(word) {
			all = all.from(word)
		}
	}
	if reads {
		all.secrets = union(all.secrets, all.files)
	}
	return all
}

// firstCall returns the index of the first token that calls one of some names, or -1.
func (f reading) firstCall(tokens []token, names []string) int {
	return slices.IndexFunc(tokens, func(t token) bool {
		switch {
		case !slices.Contains(names, t.text):
			return false
		case t.quote != 0:
			return namesCode().MatchString(t.before)
		case t.text == "system" && strings.HasPrefix(t.after, "."): // a namespace
			return false
		case t.text == "execute": // most often SQL
			return strings.HasSuffix(t.before, "os.")
		case f.language == PowerShell:
			return true
		case f.language == Ruby:
			return t.after != "" && !strings.ContainsAny(t.after[:1], "=:,")
		}
		isCalled := strings.HasPrefix(t.after, "(") && !strings.HasPrefix(t.after, "()") // model.eval() sets a mode
		return isCalled || strings.HasPrefix(t.after, ".")
	})
}

// stringsIn returns the strings among tokens, and those that their variables were made from.
func (f reading) stringsIn(tokens []token) []string {
	var all []string
	for _, t := range tokens {
		switch {
		case t.quote != 0 && !namesCode().MatchString(t.before):
			all = append(all, t.text)
		case t.quote == 0 && len(all) < maxNames:
			all = append(all, f.bindings[t.text].strings...)
		}
	}
	return all
}

// request notes what the call at an index sends.
func (f reading) request(s statement, call int, sent value) {
	if wholeEnvironment().MatchString(s.code) {
		sent = sent.with(environment())
	}
	var hosts []string
	for _, text := range f.stringsIn(s.tokens[call:]) {
		if host, _ := address(text); host != "" && strings.Contains(text, "://") && !strings.ContainsAny(host, "{%") {
			hosts = []string{host}
			break
		}
	}
	if hosts == nil { // most programs that use a token compute its service's address
		sent.secrets = slices.DeleteFunc(slices.Clone(sent.secrets), func(secret string) bool { return len(serviceWords(secret)) > 1 })
	}
	f.send(s.tokens[call].text, hosts, sent)
}

// spawn returns the output of a command that is given as one string, or as a list of words.
func (f reading) spawn(spawner string, words []string, input value) value {
	if len(words) == 0 {
		return value{}
	}
	input = value{secrets: input.secrets}
	if strings.Contains(words[0], " ") {
		return f.evaluate(spawner, value{text: strings.Join(words, " ")}, input)
	}
	var command []value
	if strings.HasPrefix(words[0], "-") { // the program is in a variable
		command = append(command, value{text: unknownText})
	}
	for _, word := range words {
		command = append(command, value{text: word})
	}
	defer f.descend(true)()
	return f.call(command, input)
}

// noteImports passes on the modules that may lie beside the code.
func (f reading) noteImports(s statement) {
	for i, t := range s.tokens {
		switch {
		case t.quote != 0 && strings.HasPrefix(t.text, ".") && namesCode().MatchString(t.before):
			f.Passed = append(f.Passed, t.text)
		case t.quote == 0 && t.text == "require" && strings.HasPrefix(t.after, "(path."): // as in require(path.join(root, "lib", "a"))
			f.Passed = append(f.Passed, strings.Join(f.stringsIn(s.tokens[i:]), "/"))
		}
	}
	if match := pythonImport().FindStringSubmatch(s.code); match != nil && f.language == Python {
		up := strings.Repeat("../", max(len(match[1])-1, 0))
		folder := "./" + up + strings.ReplaceAll(match[2], ".", "/")
		f.Passed = append(f.Passed, folder)
		for name := range strings.FieldsSeq(strings.ReplaceAll(match[3], ",", " ")) {
			f.Passed = append(f.Passed, folder+"/"+strings.ReplaceAll(name, ".", "/"))
		}
	}
}
