package flow

import (
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/program"
)

func usesNetwork(name string, args []value) bool {
	// For some, only an address tells a transfer from the rest of their work.
	hasURL := slices.ContainsFunc(args, func(arg value) bool { return strings.Contains(arg.text, "://") })
	switch name {
	case "git":
		return hasURL && !hasWord(args[:1], "config", "commit")
	case "aws", "gsutil", "gcloud":
		return hasURL
	case "openssl":
		return hasWord(args, "s_client")
	}
	return slices.Contains([]string{
		"curl", "wget", "fetch", "aria2c", "http", "https", "xh", "lynx", "w3m", "gh",
		"nc", "ncat", "netcat", "socat", "telnet", "scp", "sftp", "rsync", "ftp",
		"dig", "host", "nslookup", "ping", "mail", "sendmail", "iwr", "irm", "invoke-webrequest", "invoke-restmethod",
	}, name)
}

// fetchesOnItsOwn reports a use of the network by a program that knows its server, and needs no address.
func fetchesOnItsOwn(name string, args []value) bool {
	if runsPackage(name, args) {
		return !hasWord(args[:min(2, len(args))], "--no-install", "--no", "--offline")
	}
	verbs := operands(args)
	verbs = verbs[:min(2, len(verbs))]
	switch strings.TrimRight(name, "0123456789.") {
	case "git":
		verb := args[program.GitVerb(texts(args)):]
		return hasWord(verb[:min(1, len(verb))], "push", "pull", "fetch", "clone", "ls-remote")
	case "npm", "pnpm", "yarn", "bun", "pip", "pipx", "uv", "gem", "cargo", "go", "brew", "apt", "apt-get":
		return hasWord(verbs, "install", "i", "ci", "add", "publish")
	case "python", "py":
		return slices.Equal(texts(verbs), []string{"pip", "install"})
	case "docker", "podman":
		return hasWord(verbs, "run", "pull", "push")
	}
	return false
}

// runsPackage reports a command that runs a package, and fetches it if it is missing.
func runsPackage(name string, args []value) bool {
	command := strings.TrimSuffix(name, ".cmd") + " " + joined(operands(args)).text + " "
	launchers := []string{"npx", "pnpx", "bunx", "uvx", "npm exec", "pnpm dlx", "yarn dlx", "bun x", "pipx run", "uv tool run"}
	return slices.ContainsFunc(launchers, func(launcher string) bool { return strings.HasPrefix(command, launcher+" ") })
}

// namesUnsentFile reports an option whose value is a key to sign in with, or a file to write or to leave out.
func namesUnsentFile(name, option string) bool {
	switch option {
	case "-i":
		return name != "curl"
	case "-F":
		return name != "curl" && name != "gh"
	case "-E":
		return name == "curl"
	case "--key", "--cert", "--cacert", "--ca-certificate", "--certificate", "--private-key", "--netrc-file", "-o", "--output":
		return true
	}
	return excludes(name, option)
}

// takesData reports an option whose value is sent or written, and is not where the request goes.
func takesData(name, option string) bool {
	letters := map[string]string{"curl": "AFHTXbcdemouw", "wget": "OPTUt", "http": "H"}[name]
	if short := shortOptions(option); short != "" {
		return strings.Contains(letters, short[len(short)-1:])
	}
	return slices.ContainsFunc([]string{
		"--header", "--data", "--form", "--json", "--user", "--post-", "--referer", "--upload-file", "--max-time", "--output",
		"--connect-timeout", "--retry-delay", "--cookie", "--write-out",
	}, func(start string) bool { return strings.HasPrefix(option, start) })
}

// network returns the output of a program that talks to another machine.
func (r *run) network(name string, args []value, stdin value) value {
	download := value{downloaded: true}
	sent := stdin
	var hosts []string
	args = detached(args)
	keepsName := name == "wget" || hasOption(args, "O") || hasWord(args, "--remote-name")
	for i, arg := range args {
		option := ""
		if i > 0 {
			option = args[i-1].text
		}
		if namesUnsentFile(name, option) {
			continue
		}
		sent = sent.with(r.contents(arg))
		isLocalName := name == "git" && !strings.Contains(arg.text, ":") // a tag or a folder
		if host, rest := address(arg.text); host != "" && !takesData(name, option) && !isLocalName {
			hosts = union(hosts, []string{host})
			if keepsName && rest != "" {
				r.store(path.Base(rest), download)
			}
		}
	}
	if name == "gh" {
		hosts = []string{"github.com"}
	} else {
		r.note(UsesNetwork, name)
		r.Hosts = append(r.Hosts, hosts...)
	}
	r.send(name, hosts, sent)
	letter := "o"
	if name == "wget" {
		letter = "O"
	}
	if file, ok := optionValue(args, letter, "--output", "--output-document", "-outfile"); ok {
		r.store(file.text, download)
	}
	if opensShell(name, args) {
		r.note(RunsDownload, name)
	}
	return download
}

// opensShell reports a relay that hands its connection to a program.
func opensShell(name string, args []value) bool {
	switch name {
	case "nc", "ncat", "netcat":
		return hasWord(args, "-e", "-c", "--exec", "--sh-exec")
	case "socat":
		return strings.Contains(strings.ToLower(joined(args).text), "exec:")
	}
	return false
}

func (r *run) send(name string, hosts []string, data value) {
	for _, secret := range data.secrets {
		kind := SendsOwnCredential
		if len(hosts) == 0 || slices.ContainsFunc(hosts, func(host string) bool { return !belongsAt(secret, host) }) {
			kind = SendsCredential
		}
		if len(hosts) > 0 {
			secret += " to " + strings.Join(hosts, ", ")
		}
		r.note(kind, secret+" with "+name)
	}
}
