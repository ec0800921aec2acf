package mcpskills_test

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills"
	"github.com/skills/skills/adapters/mcpskills"
	"github.com/skills/skills/internal/servertest"
)

// peer returns a command for a program that .ci/node installs, with no home and no telemetry.
func peer(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	if cmd.Err != nil && os.Getenv("CI") == "" {
		t.Skipf("%s is not installed: see .ci/node", name)
	}
	must(t, cmd.Err)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "DO_NOT_TRACK=1", "MCP_USE_ANONYMIZED_TELEMETRY=false"}
	return cmd
}

// awkwardProject has skills as people write them. All but deploy are for the model.
func awkwardProject(t *testing.T) (flags []string, count int) {
	all := files{".claude/commands/git/commit.md": "Commit $ARGUMENTS.", "kit/skills/lint/SKILL.md": skillText("lint", "", "Lint.")}
	for name, content := range map[string]string{
		"tea":        skillText("tea", "version: 1.10\ndate: 2026-01-02\nsure: yes\nmetadata: {a: [1, null, true]}\n", "Brew."),
		"deploy":     skillText("deploy", userOnly, "Deploy."),
		"bare":       "# No frontmatter\n",
		"empty":      "",
		"Odd Name_2": skillText("other", "", "Body."),
		"茶":          skillText("茶", "", "Body."),
		"long":       "---\nname: long\ndescription: " + strings.Repeat("é", 2000) + "\n---\nBody.",
		"colon":      skillText("colon", "when_to_use: Use when: asked\nargument-hint: [a] [b]\n", "Body."),
		"numbers":    skillText("numbers", "a: 010\nb: 1_000\nc: .5\nd: .inf\ne: 0x1F\n", "Body."),
		"keys":       skillText("keys", "metadata:\n  1.0: a\n  ~: b\n", "Body."),
		"merge":      skillText("merge", "a: &x {k: v}\nb:\n  <<: *x\n", "Body."),
		"twice":      skillText("twice", "model: a\nmodel: b\n", "Body."),
		"margin":     skillText("margin", "note: \"one\ntwo\"\n", "Body."),
		"control":    skillText("control", "note: \"a\u0085b\u2028c\\x7f\"\n", "Body."),
		"crlf":       strings.ReplaceAll(skillText("crlf", "", "Body."), "\n", "\r\n"),
		"cr":         strings.ReplaceAll(skillText("cr", "", "Body."), "\n", "\r"),
		"bom":        "\uFEFF" + skillText("bom", "", "Body."),
		"blank":      "\n" + skillText("blank", "", "Body."),
		"latin":      skillText("latin", "", "Caf\xe9."),
	} {
		all[".claude/skills/"+name+"/SKILL.md"] = content
	}
	count = len(all) - 1
	for name, content := range map[string]string{"empty.txt": "", "a b/ü%#[1].md": "\uFEFFText.", "logo.png": "\x89PNG\x00\xff"} {
		all[".claude/skills/tea/"+name] = content
	}
	dir := write(t, t.TempDir(), all)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("USERPROFILE", os.Getenv("HOME"))
	t.Setenv("CLAUDE_CONFIG_DIR", os.Getenv("HOME"))
	write(t, dir, files{".claude/settings.json": `{"disableBundledSkills": true}`})
	return []string{"--dir", dir, "--trust", "--managed-dir", t.TempDir(), "--plugin-dir", filepath.Join(dir, "kit")}, count
}

func TestTheCommand(t *testing.T) {
	program := servertest.Build(t, "adapters/mcpskills/cmd/skills-mcp")
	flags, count := awkwardProject(t)
	overHTTP := append([]string{"--addr", "127.0.0.1:0"}, flags...)
	url, _ := servertest.Start(t, "", program, overHTTP...)

	for _, era := range []string{"legacy", "modern"} {
		for transport, target := range map[string][]string{
			"stdio": append(append([]string{program}, flags...), "--"),
			"HTTP":  {url + "/mcp"},
		} {
			t.Run("passes the Inspector over "+transport+" in the "+era+" era", func(t *testing.T) {
				cmd := peer(t, "mcp-inspector", append([]string{"--cli"}, target...)...)
				cmd.Args = append(cmd.Args, "--protocol-era", era, "--method", "skills/list", "--verify")
				output, err := cmd.CombinedOutput()
				if verified := strings.Count(string(output), `"outcome":"verified"`); err != nil || verified != count {
					t.Errorf("%d of %d skills verified: %v\n%s", verified, count, err, output)
				}
			})
		}
	}

	t.Run("serves this package's client", func(t *testing.T) {
		catalog := loadFrom(t, &mcp.CommandTransport{Command: exec.Command(program, flags...)})
		equal(t, count, len(usable(catalog)))
		for _, skill := range catalog.Skills() {
			_, err := skills.Renderer{}.Render(t.Context(), skill, skills.Request{})
			must(t, err)
		}
	})

	t.Run("guards its port", func(t *testing.T) {
		keyed, _ := servertest.Start(t, "key", program, overHTTP...)
		for _, c := range []struct {
			url, host, header, value string
			want                     int
		}{
			{url, "", "X-None", "", http.StatusOK},
			{url, "", "Origin", "https://page.example", http.StatusForbidden},
			{url, "rebound.example", "X-None", "", http.StatusForbidden},
			{keyed, "", "Authorization", "Bearer wrong", http.StatusUnauthorized},
			{keyed, "proxy.example", "Authorization", "Bearer key", http.StatusOK},
		} {
			body := strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "skills/list"}`)
			request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.url, body)
			must(t, err)
			request.Host = c.host
			request.Header = http.Header{
				"Content-Type": {"application/json"},
				"Accept":       {"application/json, text/event-stream"},
				c.header:       {c.value},
			}
			response, err := http.DefaultClient.Do(request)
			must(t, err)
			must(t, response.Body.Close())
			equal(t, c.want, response.StatusCode)
		}
	})

	t.Run("runs a trusted skill's commands unless told not to", func(t *testing.T) {
		write(t, flags[1], files{".claude/commands/sum.md": "---\nallowed-tools: Bash(expr *)\n---\n!`expr 40 + 2`"})
		for flag, want := range map[string]string{"--trust": "42", "--text-only": "disabled", "--trust=false": "not trusted"} {
			session, err := newClient().Connect(t.Context(), &mcp.CommandTransport{Command: exec.Command(program, append(flags, flag)...)}, nil)
			must(t, err)
			text, err := (&served{t: t, session: session}).prompt("sum", nil)
			must(t, session.Close())
			contains(t, fmt.Sprint(text, err), want)
		}
	})

	t.Run("refuses bad usage", func(t *testing.T) {
		for _, args := range [][]string{{"--addr", "no-port"}, {"folder"}, {"--unknown"}} {
			cmd := exec.Command(program, append(flags, args...)...)
			equal(t, "exit status 2", fmt.Sprint(cmd.Run()))
		}
	})
}

func loadFrom(t *testing.T, transport mcp.Transport) *skills.Catalog {
	t.Helper()
	client := newClient()
	session, err := client.Connect(t.Context(), transport, nil)
	must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	source, err := mcpskills.NewClient(client, nil).Source("peer", session)
	must(t, err)
	catalog, err := (&skills.Loader{Sources: []skills.Source{source}}).Load(t.Context())
	must(t, err)
	return catalog
}

func TestTheClientReadsMCPUse(t *testing.T) {
	script, err := os.ReadFile("testdata/mcp-use.mjs")
	must(t, err)
	others := files{"forms/a b.md": "A form.", "logo.png": "\x89PNG\x00\xff", "empty.txt": ""}
	dir := write(t, t.TempDir(), files{
		"server.mjs":          string(script),
		"skills/pdf/SKILL.md": skillText("pdf", "metadata:\n  version: 1.10\n  mask: 0x1F\n  date: 2026-01-02\n", "Fill $0."),
	})
	write(t, filepath.Join(dir, "skills/pdf"), others)
	modules := filepath.Dir(filepath.Dir(peer(t, "mcp-use").Path)) // the program is in node_modules/.bin
	must(t, os.Symlink(modules, filepath.Join(dir, "node_modules")))
	cmd := peer(t, "node", "server.mjs")
	cmd.Dir = dir
	cmd.Stderr = t.Output()
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context has killed it
	url, ready := "", false
	for lines := bufio.NewScanner(stdout); !ready && lines.Scan(); {
		url, ready = strings.CutPrefix(lines.Text(), "READY ")
	}
	if !ready {
		t.Fatal("mcp-use did not start")
	}

	pdf := lookup(t, loadFrom(t, &mcp.StreamableClientTransport{Endpoint: url}), "peer:pdf")
	inv, err := skills.Renderer{}.Render(t.Context(), pdf, skills.Request{Args: "w2"})
	must(t, err)
	contains(t, inv.Message, "MCP server peer", "Fill w2.")
	for name, want := range others {
		got, err := pdf.ReadFile(t.Context(), name)
		must(t, err)
		equal(t, want, string(got))
	}
}
