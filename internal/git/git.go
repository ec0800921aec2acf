// Package git runs git so that it never prompts, runs nothing that a repository supplies, and
// shows no credentials. It needs git 2.31 or later, the first to take settings from the environment.
package git

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/skills/skills/internal/process"
)

const (
	maxOutput   = 64 << 10
	maxMessage  = 1000
	configCount = "GIT_CONFIG_COUNT"
)

// A setting is a key and a value of git's configuration.
type setting [2]string

// safeSettings hold for every command. None of them allows what the host's configuration forbids.
var safeSettings = []setting{
	{"core.hooksPath", os.DevNull},
	{"core.fsmonitor", ""},
	{"gc.auto", "0"}, // it would go on in the background
	{"maintenance.auto", "false"},
	// A Remote names none of these, but a redirect or the host's insteadOf could.
	{"protocol.ext.allow", "never"},
	{"protocol.ftp.allow", "never"},
	{"protocol.ftps.allow", "never"},
	// The host's taste in line endings does not change the files.
	{"core.autocrlf", "false"},
	{"core.eol", "lf"},
	{"core.attributesFile", os.DevNull},
}

// A runner runs git for one repository.
type runner struct {
	dir      string
	env      []string
	secrets  []string
	progress io.Writer
}

// newRunner passes all settings in the environment, which keeps the token out of
// the process list and out of the clone's config.
func newRunner(repo Remote, dir string, opts Options, more ...setting) runner {
	g := runner{dir: dir, progress: opts.Progress}
	config := slices.Concat(safeSettings, more)
	// Git would take a refusal of our header for one of the stored password, and erase that.
	sendsHeader := repo.token != "" || (repo.user != "" && opts.Session)
	if opts.Session || sendsHeader {
		config = append(config, setting{"credential.helper", ""}, setting{"core.askPass", ""})
	}
	if repo.user != "" {
		basic := base64.StdEncoding.EncodeToString([]byte(repo.user + ":" + repo.token))
		g.secrets = []string{basic, repo.secret()}
		if sendsHeader {
			config = append(config,
				setting{"http." + repo.url + ".extraHeader", "Authorization: Basic " + basic},
				// After a redirect git would send the header to the new host too.
				setting{"http." + repo.url + ".followRedirects", "false"})
		} else { // git finds the user's password, as for any URL
			config = append(config, setting{"url." + repo.urlWithUser() + ".insteadOf", repo.url})
		}
	}
	if opts.Env == nil {
		opts.Env = os.Environ()
	}
	count := 0
	for _, variable := range opts.Env {
		name, value, _ := strings.Cut(variable, "=")
		if name == configCount {
			count, _ = strconv.Atoi(value) // ours follow the host's
		} else if passesToGit(strings.ToUpper(name)) {
			g.env = append(g.env, variable)
		}
	}
	for _, s := range config {
		g.env = append(g.env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, s[0]),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, s[1]))
		count++
	}
	g.env = append(g.env, configCount+"="+strconv.Itoa(count), "GIT_TERMINAL_PROMPT=0", "GIT_ATTR_NOSYSTEM=1")
	return g
}

// passesToGit keeps those of git's variables that say how to reach a server and what to fetch.
// The others point at another repository, or trace requests with their headers.
func passesToGit(name string) bool {
	rest, isGit := strings.CutPrefix(name, "GIT_")
	if !isGit {
		return name != "SSH_ASKPASS"
	}
	keep := []string{
		"SSL_", "SSH", "PROXY_", "HTTP_", "EXEC_PATH", "ALLOW_PROTOCOL", "PROTOCOL_FROM_USER", "LFS_SKIP_",
		"CONFIG_GLOBAL", "CONFIG_SYSTEM", "CONFIG_NOSYSTEM", "CONFIG_KEY_", "CONFIG_VALUE_",
	}
	return slices.ContainsFunc(keep, func(prefix string) bool { return strings.HasPrefix(rest, prefix) })
}

// run runs a command in the repository and returns its output.
func (g runner) run(ctx context.Context, args ...string) (string, error) {
	var stdout headBuffer
	err := g.exec(ctx, g.dir, &stdout, args...)
	return string(bytes.TrimSpace(stdout)), err
}

func (g runner) exec(ctx context.Context, dir string, stdout io.Writer, args ...string) error {
	var stderr headBuffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Env = g.env
	cmd.Stdout = stdout
	cmd.Stderr = &stderr
	if g.progress != nil {
		cmd.Stderr = splitProgress(g.progress, &stderr)
	}
	switch err := process.Run(cmd); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil:
		return nil
	case len(stderr) == 0:
		return fmt.Errorf("git %s: %w", args[0], err)
	default:
		return fmt.Errorf("git %s: %s (%w)", args[0], g.message(string(stderr)), err)
	}
}

// message makes one line of what git printed. A server can make git print
// anything, the token included.
func (g runner) message(output string) string {
	wantsCredentials := strings.Contains(output, "terminal prompts disabled") // git has no status for it
	for _, secret := range g.secrets {
		output = strings.ReplaceAll(output, secret, "[redacted]")
	}
	words := strings.FieldsFunc(output, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	message := fmt.Sprintf("%.*s", maxMessage, strings.Join(words, " "))
	if wantsCredentials {
		return "the server wants authentication, and the credentials (in a session, the authorization_token) " +
			"are missing or were refused: " + message
	}
	return message
}
