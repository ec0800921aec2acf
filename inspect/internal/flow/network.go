package flow

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

func isNetworkProgram(program string) bool {
	return slices.Contains([]string{
		"curl", "wget", "fetch", "aria2c", "http", "https", "xh", "gh", "nc", "ncat", "netcat", "socat", "telnet", "ssh", "scp", "sftp", "rsync", "ftp",
		"dig", "nslookup", "ping", "mail", "sendmail", "iwr", "irm", "invoke-webrequest", "invoke-restmethod",
	}, program)
}

// network returns the output of a program that talks to another machine.
func (r *run) network(program string, args []value, stdin value) value {
	download, sent := value{downloaded: true}, stdin
	var hosts []string
	for i, arg := range args {
		option := ""
		if i > 0 {
			option = args[i-1].text
		}
		// These name a key to sign in with, or a file to write. Neither is sent.
		if program != "curl" && option == "-i" || slices.Contains([]string{"--key", "--cert", "--netrc-file", "-o", "--output"}, option) {
			continue
		}
		sent = sent.with(r.contents(arg))
		host, file := address(arg.text, (len(hosts) == 0 || !strings.HasPrefix(option, "-")) && !slices.Contains([]string{"-O", "-d", "-T"}, option))
		if host != "" && program != "gh" {
			hosts = append(hosts, host)
			if file != "" && (program == "wget" || hasOption(args, "O") || hasWord(args, "--remote-name")) {
				r.store(file, download)
			}
		}
	}
	if program == "gh" {
		hosts = []string{"github.com"}
	} else {
		r.note(UsesNetwork, program)
		r.Hosts = append(r.Hosts, hosts...)
	}
	r.send(program, hosts, sent)
	letter := "o"
	if program == "wget" {
		letter = "O"
	}
	if file, ok := optionValue(args, letter, "--output", "--output-document", "-outfile"); ok {
		r.store(file.text, download)
	}
	isRelay := program == "nc" || program == "ncat" || program == "netcat"
	if isRelay && hasWord(args, "-e", "-c", "--exec", "--sh-exec") || program == "socat" && strings.Contains(strings.ToLower(joined(args).text), "exec:") {
		r.note(RunsDownload, program)
	}
	return download
}

// address reads a URL or, if bare is set, also a host without a scheme.
func address(word string, bare bool) (host, file string) {
	if !strings.Contains(word, "://") {
		if !bare || strings.ContainsAny(word[:min(len(word), 1)], "-@./~") {
			return "", ""
		}
		word = "//" + word
	}
	word, _, _ = strings.Cut(word, "?")
	u, err := url.Parse(word)
	if err != nil || !strings.Contains(u.Hostname(), ".") && u.Scheme == "" {
		return "", ""
	}
	if u.Path != "" {
		file = path.Base(u.Path)
	}
	return strings.ToLower(u.Hostname()), file
}

func (r *run) send(program string, hosts []string, data value) {
	for _, secret := range data.secrets {
		kind := SendsOwnCredential
		if len(hosts) == 0 || slices.ContainsFunc(hosts, func(host string) bool { return !isNamedFor(secret, host) }) {
			kind = SendsCredential
		}
		r.note(kind, secret+" to "+strings.Join(append(hosts[:len(hosts):len(hosts)], "with "+program), ", "))
	}
}

// isNamedFor reports a pair such as $GITHUB_TOKEN and api.github.com.
func isNamedFor(secret, host string) bool {
	service, _, _ := strings.Cut(strings.ToLower(secret), "_")
	if service == "$gh" || strings.HasPrefix(service, "gh ") {
		service = "$github"
	}
	labels := strings.Split(host, ".")
	n := len(labels)
	return n >= 2 && "$"+labels[n-2] == service && slices.Contains([]string{"com", "org", "io", "ai", "app"}, labels[n-1])
}

func isCredentialVariable(name string) bool {
	words := strings.Split(name, "_")
	last := words[len(words)-1]
	return slices.Contains([]string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "APIKEY", "CREDENTIALS"}, last) ||
		len(words) > 1 && (last == "KEY" || last == "PAT") && !slices.Contains([]string{"PROJECT", "ISSUE", "CACHE", "PUBLIC"}, words[len(words)-2])
}

// IsCredentialFile reports whether a path, with slashes, is one where keys, tokens or passwords are kept.
func IsCredentialFile(name string) bool {
	base := path.Base(name)
	switch ext := path.Ext(base); {
	case strings.ContainsAny(name, " \n") || strings.Contains(name, "://"):
		return false
	case slices.Contains([]string{".pub", ".example", ".sample", ".template"}, ext), base == "known_hosts":
		return false
	case strings.HasPrefix(base, ".env."), slices.Contains([]string{
		".env", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".credentials.json", ".claude.json", "id_rsa", "id_ecdsa", "id_ed25519",
	}, base):
		return true
	}
	return slices.ContainsFunc([]string{
		"/.ssh/", "/.aws/", "/.gnupg/", "/.azure/", "/.kube/config/", "/.docker/config.json/", "/.config/gh/", "/.config/gcloud/", "/Keychains/", "/etc/shadow/", "/self/environ/",
	}, func(part string) bool { return strings.Contains("/"+name+"/", part) })
}

func environment() value { return value{secrets: []string{"the environment"}} }

// credentialCommand returns the output of a command whose job is to print credentials.
func credentialCommand(program string, args []value) (out value, ok bool) {
	switch {
	case (program == "env" || program == "printenv" || program == "set") && len(args) == 0:
		return environment(), true
	case program == "printenv" && isCredentialVariable(args[0].text):
		return value{secrets: []string{"$" + args[0].text}}, true
	}
	line := program + " " + joined(args[:min(len(args), 2)]).text
	for _, command := range []string{
		"gh auth token", "gcloud auth print-", "aws configure get", "aws configure export-credentials", "az account get-access-token",
		"security find-generic-password", "security find-internet-password", "security dump-keychain", "git credential fill", "op read",
	} {
		if strings.HasPrefix(line, command) {
			return value{secrets: []string{line}}, true
		}
	}
	return value{}, false
}
