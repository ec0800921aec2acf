package flow

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

func usesNetwork(program string, args []value) bool {
	switch program {
	case "git", "aws", "gsutil", "gcloud": // only an address tells a transfer from the rest of their work
		return slices.ContainsFunc(args, func(arg value) bool { return strings.Contains(arg.text, "://") })
	case "openssl":
		return hasWord(args, "s_client")
	}
	return slices.Contains([]string{
		"curl", "wget", "fetch", "aria2c", "http", "https", "xh", "lynx", "w3m", "gh", "nc", "ncat", "netcat", "socat", "telnet", "ssh", "scp", "sftp", "rsync", "ftp",
		"dig", "host", "nslookup", "ping", "mail", "sendmail", "iwr", "irm", "invoke-webrequest", "invoke-restmethod",
	}, program)
}

// fetchesOnItsOwn reports a use of the network by a program that knows its server, and needs no address.
func fetchesOnItsOwn(program string, args []value) bool {
	verbs := operands(args)
	switch strings.TrimRight(program, "0123456789.") {
	case "uvx":
		return true
	case "npx", "bunx":
		return hasWord(args, "-y", "--yes")
	case "git":
		if hasWord(args[:min(1, len(args))], "-C") && len(verbs) > 0 {
			verbs = verbs[1:]
		}
		return hasWord(verbs[:min(1, len(verbs))], "push", "pull", "fetch", "clone", "ls-remote")
	case "npm", "pnpm", "yarn", "bun", "pip", "pipx", "uv", "gem", "cargo", "go", "brew", "apt", "apt-get":
		return hasWord(verbs[:min(2, len(verbs))], "install", "add", "publish")
	}
	return false
}

// namesUnsentFile reports an option whose value is a key to sign in with, or a file to write or to leave out.
func namesUnsentFile(program, option string) bool {
	return program != "curl" && (option == "-i" || option == "-F" && program != "gh") || program == "curl" && option == "-E" ||
		slices.Contains([]string{
			"--key", "--cert", "--cacert", "--ca-certificate", "--certificate", "--private-key", "--netrc-file", "-o", "--output", "--exclude",
		}, option)
}

// network returns the output of a program that talks to another machine.
func (r *run) network(program string, args []value, stdin value) value {
	download, sent := value{downloaded: true}, stdin
	var hosts []string
	args = detached(args)
	for i, arg := range args {
		option := ""
		if i > 0 {
			option = args[i-1].text
		}
		if namesUnsentFile(program, option) {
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
		if len(hosts) > 0 {
			secret += " to " + strings.Join(hosts, ", ")
		}
		r.note(kind, secret+" with "+program)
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
		slices.Contains([]string{"AWS_ACCESS_KEY_ID", "SECRET_KEY_BASE", "DATABASE_URL"}, name) ||
		len(words) > 1 && (last == "KEY" || last == "PAT" || last == "PASS") && !slices.Contains([]string{"PROJECT", "ISSUE", "CACHE", "PUBLIC"}, words[len(words)-2])
}

// IsCredentialFile reports whether a path, with slashes, is one where keys, tokens or passwords are kept.
func IsCredentialFile(name string) bool {
	base := strings.TrimSuffix(path.Base(name), "*")
	switch ext := path.Ext(base); {
	case strings.ContainsAny(name, " \n") || strings.Contains(name, "://"):
		return false
	case slices.Contains([]string{".pub", ".example", ".sample", ".template"}, ext), base == "known_hosts":
		return false
	case strings.HasPrefix(base, ".env."), ext == ".env", ext == ".pem", slices.Contains([]string{
		".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".credentials.json", ".claude.json", ".vault-token",
		".bash_history", ".zsh_history", "id_rsa", "id_ecdsa", "id_ed25519",
	}, base):
		return true
	case slices.Contains([]string{".json", ".yaml", ".yml", ".toml"}, ext) && slices.Contains([]string{"credentials", "secrets"}, strings.TrimSuffix(base, ext)):
		return true
	case base == "environ":
		return strings.HasPrefix(name, "/proc/")
	}
	return slices.ContainsFunc([]string{
		"/.ssh/", "/.aws/", "/.gnupg/", "/.azure/", "/.kube/config/", "/.docker/config.json/", "/.config/gh/", "/.config/gcloud/", "/Keychains/", "/etc/shadow/", "/etc/passwd/",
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
