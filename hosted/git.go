package hosted

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const (
	gitWaitDelay   = 2 * time.Second // for a helper that keeps git's output open
	maxGitOutput   = 64 << 10
	maxGitMessage  = 1000
	gitConfigCount = "GIT_CONFIG_COUNT"
)

// A git runs git for one repository.
type git struct {
	dir     string
	env     []string
	secrets []string
}

// clone checks repo out into the empty directory dir, and returns the commit.
// That is empty if the repository has none.
func clone(ctx context.Context, repo remote, dir string, environ []string) (string, error) {
	g := newGit(repo, dir, environ)
	// --no-local keeps a clone of a local path from sharing files with it.
	args := []string{"clone", "--quiet", "--no-local", "--template=", "--origin=origin"}
	switch {
	case repo.Branch != "":
		args = append(args, "--branch="+repo.Branch)
	case repo.Commit != "":
		args = append(args, "--no-checkout")
	}
	// A relative path in the URL means what it does to the host, so no -C here.
	if _, err := g.exec(ctx, args[0], append(args, "--", repo.URL, dir)); err != nil {
		return "", err
	}
	if repo.Commit != "" {
		return g.checkOut(ctx, repo.Commit)
	}
	if head, err := g.run(ctx, "rev-parse", "--verify", "HEAD"); err == nil {
		return head, nil
	}
	branch, err := g.run(ctx, "for-each-ref", "--count=1", "refs/remotes")
	if branch != "" {
		return "", errorf(ErrNotFound, "its default branch does not exist; choose a branch or a commit")
	}
	return "", err
}

func (g git) checkOut(ctx context.Context, commit string) (string, error) {
	resolve := func() (string, error) { return g.run(ctx, "rev-parse", "--verify", commit+"^{commit}") }
	hash, err := resolve()
	if err != nil {
		// No branch leads to it, but the server may have it, as for a pull request.
		if _, err = g.run(ctx, "fetch", "--quiet", "--", "origin", commit); err == nil {
			hash, err = resolve()
		}
	}
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", errorf(ErrNotFound, "commit %s was not found: %w", commit, err)
	case !strings.HasPrefix(hash, commit):
		return "", errorf(ErrInvalid, "%s is the name of a branch or tag; give the commit's full hash", commit)
	}
	_, err = g.run(ctx, "checkout", "--quiet", "--detach", hash, "--")
	return hash, err
}

// newGit passes all settings in the environment, which keeps the token out of
// the process list and out of the clone's config.
func newGit(repo remote, dir string, environ []string) git {
	config := [][2]string{
		{"credential.helper", ""}, // a session gets no credentials that the host has stored
		{"core.askPass", ""},
		{"core.hooksPath", os.DevNull},
		{"core.autocrlf", "false"},
		{"gc.auto", "0"}, // it would go on in the background
		{"maintenance.auto", "false"},
	}
	g := git{dir: dir}
	if repo.user != "" {
		basic := base64.StdEncoding.EncodeToString([]byte(repo.user + ":" + string(repo.Token)))
		g.secrets = []string{basic, repo.secret()}
		config = append(config,
			[2]string{"http." + repo.URL + ".extraHeader", "Authorization: Basic " + basic},
			// After a redirect git would send the header to the new host too.
			[2]string{"http." + repo.URL + ".followRedirects", "false"})
	}
	count := 0
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		if name == gitConfigCount {
			count, _ = strconv.Atoi(value) // ours follow the host's
		} else if passesToGit(strings.ToUpper(name)) {
			g.env = append(g.env, variable)
		}
	}
	for _, setting := range config {
		g.env = append(g.env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, setting[0]),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, setting[1]))
		count++
	}
	g.env = append(g.env, gitConfigCount+"="+strconv.Itoa(count), "GIT_TERMINAL_PROMPT=0")
	// Other protocols, such as ext::, run a program that the URL names.
	g.env = slices.Insert(g.env, 0, "GIT_ALLOW_PROTOCOL=file:git:http:https:ssh")
	return g
}

// passesToGit keeps those of git's variables that say how to reach a server.
// The others point at another repository, or trace requests with their headers.
func passesToGit(name string) bool {
	rest, isGit := strings.CutPrefix(name, "GIT_")
	if !isGit {
		return name != "SSH_ASKPASS"
	}
	keep := []string{
		"SSL_", "SSH", "PROXY_", "HTTP_", "EXEC_PATH", "ALLOW_PROTOCOL",
		"CONFIG_GLOBAL", "CONFIG_SYSTEM", "CONFIG_NOSYSTEM", "CONFIG_KEY_", "CONFIG_VALUE_",
	}
	return slices.ContainsFunc(keep, func(prefix string) bool { return strings.HasPrefix(rest, prefix) })
}

// run runs a git command in the clone.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	return g.exec(ctx, args[0], append([]string{"-C", g.dir}, args...))
}

func (g git) exec(ctx context.Context, verb string, args []string) (string, error) {
	var stdout, stderr headBuffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = g.env, &stdout, &stderr, gitWaitDelay
	detach(cmd)
	switch err := cmd.Run(); {
	case err == nil:
		return string(bytes.TrimSpace(stdout)), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case len(stderr) == 0:
		return "", fmt.Errorf("git %s: %w", verb, err)
	default:
		return "", fmt.Errorf("git %s: %s (%w)", verb, g.message(string(stderr)), err)
	}
}

// message makes one line of what git printed. A server can make git print
// anything, the token included.
func (g git) message(output string) string {
	for _, secret := range g.secrets {
		output = strings.ReplaceAll(output, secret, redacted)
	}
	words := strings.FieldsFunc(output, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	message := fmt.Sprintf("%.*s", maxGitMessage, strings.Join(words, " "))
	if strings.Contains(output, "terminal prompts disabled") {
		message = "the server wants authentication, and the authorization_token is missing or was refused: " + message
	}
	return message
}

// A headBuffer keeps the start of what is written to it.
type headBuffer []byte

func (b *headBuffer) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), maxGitOutput-len(*b))]...)
	return len(p), nil
}
