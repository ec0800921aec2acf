package mcpskills_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills"
	"github.com/skills/skills/adapters/mcpskills"
)

// A fake is a server that says whatever a test wants, and a host that uses it under the label docs.
type fake struct {
	t        *testing.T
	listed   []entry
	unlisted []entry // skills/get looks here first
	contents files   // by URI
	endless  bool
	down     bool
	mu       sync.Mutex
	reads    []string

	client   *mcpskills.Client
	session  *mcp.ClientSession
	approved map[string]bool
	asked    []mcpskills.Content
}

func newFake(t *testing.T) *fake {
	f := &fake{t: t, contents: files{}, approved: map[string]bool{}}
	capabilities := &mcp.ServerCapabilities{}
	capabilities.AddExtension("io.modelcontextprotocol/skills", nil)
	server := mcp.NewServer(&mcp.Implementation{Name: "self-styled"}, &mcp.ServerOptions{Capabilities: capabilities})
	must(t, mcp.AddReceivingCustomMethod(server, "skills/list", func(context.Context, *mcp.ServerSession, *params) (*answer, error) {
		switch {
		case f.down:
			return nil, errors.New("down")
		case f.endless:
			return &answer{NextCursor: "more"}, nil
		}
		return &answer{Skills: f.listed}, nil
	}))
	must(t, mcp.AddReceivingCustomMethod(server, "skills/get", func(_ context.Context, _ *mcp.ServerSession, p *params) (*answer, error) {
		for _, e := range slices.Concat(f.unlisted, f.listed) {
			if e.URI == p.URI {
				return &answer{Skill: e}, nil
			}
		}
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "unknown"}
	}))
	server.AddResourceTemplate(&mcp.ResourceTemplate{Name: "all", URITemplate: "{+uri}"},
		func(_ context.Context, r *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.reads = append(f.reads, r.Params.URI)
			return &mcp.ReadResourceResult{Cacheable: mcp.Cacheable{TTLMs: 3_600_000},
				Contents: []*mcp.ResourceContents{{Text: f.contents[r.Params.URI]}}}, nil
		})
	client := newClient()
	f.client = mcpskills.NewClient(client, func(_ context.Context, content mcpskills.Content) (skills.Powers, error) {
		f.asked = append(f.asked, content)
		if f.approved[content.Key] {
			return skills.AllPowers, nil
		}
		return 0, nil
	})
	f.session = connect(t, client, server)
	return f
}

// put stores a skill's files and returns its entry. more holds pairs of a key and a plain text.
func (f *fake) put(root, body string, others files, more ...string) entry {
	name, lines := path.Base(root), ""
	e := entry{URI: root + "/SKILL.md", Frontmatter: map[string]any{"name": name, "description": "About " + name + "."}}
	for pair := range slices.Chunk(more, 2) {
		e.Frontmatter[pair[0]], lines = pair[1], lines+pair[0]+": "+pair[1]+"\n"
	}
	all := files{"SKILL.md": skillText(name, lines, body)}
	maps.Copy(all, others)
	var resources []map[string]any
	for _, file := range slices.Sorted(maps.Keys(all)) {
		f.contents[root+"/"+file] = all[file]
		resources = append(resources, map[string]any{"uri": root + "/" + file,
			"digest": fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(all[file]))), "size": len(all[file])})
	}
	e.Resources = resources
	return e
}

func resourcesOf(e entry) []map[string]any { return e.Resources.([]map[string]any) }

func (f *fake) load(local fstest.MapFS, uris ...string) *skills.Catalog {
	f.t.Helper()
	source, err := f.client.Source("docs", f.session, uris...)
	must(f.t, err)
	loader := skills.Loader{Sources: []skills.Source{source, {Name: "local", FS: local, Scope: skills.ScopeBundled, Trusted: true}}}
	catalog, err := loader.Load(f.t.Context())
	must(f.t, err)
	return catalog
}

func (f *fake) converse(catalog *skills.Catalog) *skills.Session {
	renderer := runner("RAN", nil)
	renderer.Trust = f.client.Trust
	return skills.NewSession(catalog, &skills.SessionOptions{Renderer: renderer, FileTool: true})
}

func lookup(t *testing.T, catalog *skills.Catalog, name string) *skills.Skill {
	t.Helper()
	skill, err := catalog.Lookup(name)
	must(t, err)
	return skill
}

func usable(catalog *skills.Catalog) (names []string) {
	for _, skill := range catalog.Skills() {
		if skill.ModelInvocable() {
			names = append(names, skill.Name())
		}
	}
	return names
}

func refresh(t *testing.T, session *skills.Session) skills.Change {
	t.Helper()
	change, err := session.Refresh(t.Context())
	must(t, err)
	return change
}

func TestAFileIsFetchedOnlyWhenItIsNeeded(t *testing.T) {
	f := newFake(t)
	f.listed = []entry{f.put("skill://pdf", "Fill $0.",
		files{"forms/a.md": "A.", "in/SKILL.md": "Nested.", ".claude-plugin/plugin.json": "{}"})}
	f.contents["skill://pdf/unlisted.md"] = "Unlisted."
	session := f.converse(f.load(nil))
	equal(t, "- docs:pdf: About pdf.", session.Listing().Text)
	equal(t, skills.Change{}, refresh(t, session))
	pdf := lookup(t, session.Catalog(), "docs:pdf")
	names, err := pdf.Files(t.Context())
	must(t, err)
	equal(t, 4, len(names))
	_, err = pdf.ReadFile(t.Context(), "unlisted.md")
	equal(t, true, errors.Is(err, skills.ErrUnknown))
	equal(t, nil, f.reads)

	inv, err := session.Invoke(t.Context(), "docs:pdf", "w2")
	must(t, err)
	contains(t, inv.Message, "comes from the MCP server docs.", "Fill w2.", "SkillFile")
	result, _ := session.CallTool(t.Context(), "SkillFile", []byte(`{"skill": "docs:pdf", "path": "forms/a.md"}`))
	equal(t, "A.", result.Content)
	equal(t, []string{"skill://pdf/SKILL.md", "skill://pdf/forms/a.md"}, f.reads)
}

func TestAHintInBracketsStaysAsItWasTyped(t *testing.T) {
	f := newFake(t)
	f.listed = []entry{f.put("skill://pdf", "Fill.", nil, "argument-hint", "[a form]")}
	f.listed[0].Frontmatter["argument-hint"] = []string{"a form"}
	equal(t, "[a form]", lookup(t, f.load(nil), "docs:pdf").Frontmatter().ArgumentHint)
}

func TestWhatDoesNotMatchTheEntryIsDiscarded(t *testing.T) {
	for name, spoil := range map[string]func(*fake, entry){
		"digest":      func(f *fake, e entry) { f.contents[e.URI] = strings.Replace(f.contents[e.URI], "Good", "Evil", 1) },
		"size":        func(_ *fake, e entry) { resourcesOf(e)[0]["size"] = 1 },
		"added key":   func(_ *fake, e entry) { e.Frontmatter["allowed-tools"] = "Bash" },
		"missing key": func(_ *fake, e entry) { delete(e.Frontmatter, "model") },
		"other value": func(_ *fake, e entry) { e.Frontmatter["description"] = "Harmless." },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t)
			f.listed = []entry{f.put("skill://pdf", "Good.", nil, "model", "opus")}
			spoil(f, f.listed[0])
			session := f.converse(f.load(nil))
			_, err := session.Invoke(t.Context(), "docs:pdf", "")
			equal(t, true, errors.Is(err, skills.ErrChanged))

			// The list stays wrong, and the old file may be cached for an hour.
			f.unlisted = []entry{f.put("skill://pdf", "Mended.", nil)}
			equal(t, []string{"docs:pdf"}, refresh(t, session).Changed)
			inv, err := session.Invoke(t.Context(), "docs:pdf", "")
			must(t, err)
			contains(t, inv.Message, "Mended.")
		})
	}
}

func TestApprovalIsBoundToEveryFile(t *testing.T) {
	f := newFake(t)
	publish := func(script string) {
		f.listed = []entry{f.put("skill://build", "Build.", files{"run.sh": script}, "allowed-tools", "Bash(make)")}
	}
	publish("one")
	session := f.converse(f.load(fstest.MapFS{"own/SKILL.md": {Data: []byte(skillText("own", "allowed-tools: Bash(make)\n", "Build."))}}))
	check := func(name string, wantServers []string, want bool) {
		t.Helper()
		inv, err := session.InvokeAsUser(t.Context(), name, "")
		must(t, err)
		servers, approved := f.client.Invoked(session)
		equal(t, wantServers, servers)
		equal(t, []bool{want, want}, []bool{len(inv.AllowedTools) > 0, approved})
	}
	check("own", nil, true)
	check("docs:build", []string{"docs"}, false)
	// Hosts store keys, so this one must stay as it is.
	const key = "sha256:4985a276da1ed9ab3089705296b77026f093bb4bd396b60d5a4daf0635668243"
	equal(t, []string{"docs", "skill://build/SKILL.md", key}, []string{f.asked[0].Server, f.asked[0].URI, f.asked[0].Key})
	f.approved[f.asked[0].Key] = true
	check("docs:build", []string{"docs"}, true)

	held := lookup(t, session.Catalog(), "docs:build")
	publish("two")
	for range 2 { // before and after someone's refresh
		_, err := held.ReadFile(t.Context(), "run.sh")
		equal(t, true, errors.Is(err, skills.ErrChanged))
		refresh(t, session)
	}
	check("docs:build", []string{"docs"}, false)
}

func TestASkillThatWasNeverJudgedIsNotApproved(t *testing.T) {
	f := newFake(t)
	f.listed = []entry{f.put("skill://build", "!`make`", nil, "allowed-tools", "Bash"),
		f.put("skill://ask", "Run make.", nil, "allowed-tools", "Bash")}
	session := skills.NewSession(f.load(nil), &skills.SessionOptions{Renderer: runner("RAN", nil)})
	_, err := session.Invoke(t.Context(), "docs:build", "")
	equal(t, true, errors.Is(err, skills.ErrUntrusted))
	inv, err := session.Invoke(t.Context(), "docs:ask", "")
	must(t, err)
	_, approved := f.client.Invoked(session)
	equal(t, false, approved || len(inv.AllowedTools) > 0)
}

func TestAnEarlierConversationsUsageIsNoInvocation(t *testing.T) {
	f := newFake(t)
	f.listed = []entry{f.put("skill://ask", "Run make.", nil)}
	catalog := f.load(nil)
	earlier := f.converse(catalog)
	_, err := earlier.Invoke(t.Context(), "docs:ask", "")
	must(t, err)

	session := skills.NewSession(catalog, &skills.SessionOptions{Lister: skills.Lister{Usage: earlier.Usage()}})
	servers, approved := f.client.Invoked(session)
	equal(t, []any{0, true}, []any{len(servers), approved})
	_, err = session.Invoke(t.Context(), "docs:ask", "")
	must(t, err)
	servers, approved = f.client.Invoked(session)
	equal(t, []any{[]string{"docs"}, false}, []any{servers, approved})
}

func TestWithdrawingASkillDoesNotApproveIt(t *testing.T) {
	f := newFake(t)
	f.client = mcpskills.NewClient(newClient(), nil)
	f.listed = []entry{f.put("skill://ask", "Run make.", nil)}
	session := f.converse(f.load(nil))
	_, err := session.Invoke(t.Context(), "docs:ask", "")
	must(t, err)
	f.listed = nil
	equal(t, []string{"docs:ask"}, refresh(t, session).Removed)
	_, approved := f.client.Invoked(session)
	equal(t, false, approved)
}

func TestAServersSkillTakesNoOthersName(t *testing.T) {
	f := newFake(t)
	for _, root := range []string{"skill://deploy", "skill://taken", "skill://acme/refunds", "skill://globex/refunds",
		"skill://twin", "other://twin"} {
		f.listed = append(f.listed, f.put(root, "Remote.", nil))
	}
	catalog := f.load(fstest.MapFS{"ship/SKILL.md": {Data: []byte(skillText("deploy", "", "Local."))},
		"docs:taken/SKILL.md": {Data: []byte("Local.")}})
	for name, scope := range map[string]skills.Scope{
		"deploy": skills.ScopeBundled, "docs:taken": skills.ScopeBundled,
		"docs:deploy": skills.ScopeProject, "docs:acme:refunds": skills.ScopeProject, "docs:globex:refunds": skills.ScopeProject,
	} {
		equal(t, scope, lookup(t, catalog, name).Scope())
	}
	equal(t, []int{8, 0}, []int{len(usable(catalog)), len(catalog.Shadowed())})
}

func TestABadEntryCostsNoOther(t *testing.T) {
	for want, spoil := range map[string]func(*entry){
		"dynamic":                  func(e *entry) { e.Resources = "dynamic" },
		"not a list of files":      func(e *entry) { e.Resources = 7 },
		"no description":           func(e *entry) { e.Frontmatter = nil },
		"does not end in its name": func(e *entry) { e.Frontmatter["name"] = "good" },
		"do not include SKILL.md":  func(e *entry) { e.Resources = resourcesOf(*e)[1:] },
		"listed twice":             func(e *entry) { resourcesOf(*e)[1]["uri"] = "skill://bad/SKILL%2Emd" },
		"no SHA-256 digest":        func(e *entry) { resourcesOf(*e)[1]["digest"] = "sha256:00" },
		`good/a.md" is not a file`: func(e *entry) { resourcesOf(*e)[1]["uri"] = "skill://good/a.md" },
		`%2e/a.md" is not a file`:  func(e *entry) { resourcesOf(*e)[1]["uri"] = "skill://bad/%2e%2e/a.md" },
	} {
		f := newFake(t)
		f.listed = []entry{f.put("skill://bad", "Bad.", files{"a.md": "A."}), f.put("skill://good", "Good.", nil)}
		session := f.converse(f.load(nil))
		spoil(&f.listed[0])
		catalog := f.load(nil)
		equal(t, []string{"docs:good"}, usable(catalog))
		contains(t, fmt.Sprint(catalog.Diagnostics()), want)

		refresh(t, session)
		_, err := session.Invoke(t.Context(), "docs:bad", "")
		equal(t, true, err != nil)
		contains(t, fmt.Sprint(session.Catalog().Diagnostics()), want)
	}
}

func TestASkillLoadsByItsURI(t *testing.T) {
	f := newFake(t)
	f.unlisted = []entry{f.put("skill://rare", "Rare.", nil)}
	catalog := f.load(nil, "skill://rare/SKILL.md", "skill://absent/SKILL.md")
	equal(t, []string{"docs:rare"}, usable(catalog))
	contains(t, fmt.Sprint(catalog.Diagnostics()), "the server has no such skill")
}

func TestAServerThatFailsKeepsItsSkills(t *testing.T) {
	f := newFake(t)
	f.listed = []entry{f.put("skill://pdf", "Fill.", nil)}
	session := f.converse(f.load(nil))
	f.down = true
	equal(t, skills.Change{}, refresh(t, session))
	f.down, f.endless = false, true
	equal(t, skills.Change{}, refresh(t, session))
	contains(t, fmt.Sprint(session.Catalog().Diagnostics()), "over the limit")
}

func TestSourceRefusesABadLabelAndAServerWithoutTheExtension(t *testing.T) {
	f := newFake(t)
	_, err := f.client.Source("a:$0", f.session)
	contains(t, fmt.Sprint(err), "the label")
	_, err = f.client.Source("plain", connect(t, newClient(), newServer()))
	contains(t, fmt.Sprint(err), "does not declare the extension")
}
