package flow

import (
	"path"
	"slices"
	"strings"
)

// OptionPrefix starts the variables that hold a plugin's own options.
const OptionPrefix = "CLAUDE_PLUGIN_OPTION_"

func isCredentialVariable(name string) bool {
	words := strings.Split(name, "_")
	switch last := words[len(words)-1]; {
	case strings.HasPrefix(name, OptionPrefix): // the user gave it to this plugin
		return false
	case slices.Contains([]string{"AWS_ACCESS_KEY_ID", "SECRET_KEY_BASE", "DATABASE_URL"}, name):
		return true
	case last == "KEY" || last == "PAT" || last == "PASS":
		return len(words) > 1 && !slices.Contains([]string{"PROJECT", "ISSUE", "CACHE", "PUBLIC"}, words[len(words)-2])
	default:
		return slices.Contains([]string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "APIKEY", "CREDENTIALS"}, last)
	}
}

// IsCredentialFile reports whether a path, with slashes, is one where keys, tokens or passwords are kept.
func IsCredentialFile(name string) bool {
	base := strings.TrimSuffix(path.Base(name), "*")
	ext := path.Ext(base)
	isData := slices.Contains([]string{".json", ".yaml", ".yml", ".toml"}, ext)
	switch {
	case strings.ContainsAny(name, " \n") || strings.Contains(name, "://"):
		return false
	case slices.Contains([]string{".pub", ".example", ".sample", ".template"}, ext), base == "known_hosts":
		return false
	case strings.HasPrefix(base, ".env."), ext == ".env", ext == ".pem", slices.Contains([]string{
		".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".credentials.json", ".claude.json", ".vault-token",
		".bash_history", ".zsh_history", "id_rsa", "id_ecdsa", "id_ed25519",
	}, base):
		return true
	case isData && (base == "credentials"+ext || base == "secrets"+ext):
		return true
	case base == "environ":
		return strings.HasPrefix(name, "/proc/")
	}
	return slices.ContainsFunc([]string{
		"/.ssh/", "/.aws/", "/.gnupg/", "/.azure/", "/.kube/config/", "/.docker/config.json/", "/.config/gh/", "/.config/gcloud/",
		"/Keychains/", "/etc/shadow/", "/etc/passwd/",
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
