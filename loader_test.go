package skills_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/skills/skills"
)

func TestNewLoaderReadsTheEnvironment(t *testing.T) {
	home := t.TempDir()
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "CLAUDE_CONFIG_DIR": "config", "SLASH_COMMAND_TOOL_CHAR_BUDGET": "12",
		"CLAUDE_CODE_DISABLE_BUNDLED_SKILLS": "true", "CLAUDE_CODE_DISABLE_POLICY_SKILLS": "1", "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1",
	} {
		t.Setenv(name, value)
	}
	loader := must(skills.NewLoader(home))(t)
	equal(t, *loader, skills.Loader{
		Dir: home, HomeDir: home, PersonalDir: "config", ManagedDir: loader.ManagedDir, PowerShell: true,
		Skip: []skills.Scope{skills.ScopeManaged}, Settings: skills.Settings{ListingBudget: 12, DisableBundledSkills: true},
	})
}

func TestMisconfiguredLoader(t *testing.T) {
	for _, loader := range []skills.Loader{
		{Folders: []string{"../x"}},
		{Skip: []skills.Scope{"projekt"}},
		{Settings: skills.Settings{Deny: []skills.Rule{{Tool: "Bash(rm *)"}}}},
		{Sources: []skills.Source{{}}},
		{Sources: []skills.Source{{Name: "a", FS: fstest.MapFS{}}, {Name: "a", FS: fstest.MapFS{}}}},
		{Sources: []skills.Source{{FS: fstest.MapFS{}, Scope: "global"}}},
		{ProjectFS: fstest.MapFS{}, ProjectFSPath: "/a", Dir: "/b"},
		{Settings: skills.Settings{Overrides: map[string]skills.Override{"a": "hidden"}}},
	} {
		_, err := loader.Load(t.Context())
		refused(t, err, skills.ErrRequest)
	}
}

func TestFoldersSkipAndSources(t *testing.T) {
	m := newMachine(t, files{
		"home/.agents/skills/h/SKILL.md":     "home",
		"project/.agents/skills/a/SKILL.md":  "agents",
		"project/.mine/skills/a/SKILL.md":    "mine",
		"project/.mine/commands/c.md":        "command",
		"managed/.mine/skills/m/SKILL.md":    "managed",
		"project/.mine/settings.json":        `{"skillOverrides": {"c": "name-only"}}`,
		"project/.claude/skills/no/SKILL.md": "not read",
	})
	m.Folders, m.Skip = []string{".mine", ".agents"}, []skills.Scope{skills.ScopeManaged}
	m.Sources = []skills.Source{
		{FS: mapFS(files{"z/SKILL.md": "bundled", "c/SKILL.md": "loses to a command"}), Scope: skills.ScopeBundled},
		{FS: mapFS(files{"s/SKILL.md": "in a plugin"}), Scope: skills.ScopePlugin, Name: "kit"},
		{FS: mapFS(files{"h/SKILL.md": "after the folder", "p/SKILL.md": "host"}), Scope: skills.ScopePersonal},
	}
	c := m.load()
	equal(t, listed(c), "- h: home\n- p: host\n- a: mine\n- c\n- kit:s: in a plugin\n- z: bundled")
	loser := c.Shadowed()[1]
	equal(t, []string{loser.Description(), loser.ShadowedBy().Description()}, []string{"agents", "mine"})
	equal(t, must(skills.Renderer{}.Render(t.Context(), c.ByID(loser.ID()), asUser("")))(t).Content, "agents")
}

func TestWithoutARepositoryTheSearchEndsBelowHome(t *testing.T) {
	m := newMachine(t, files{"home/w/x/.claude/skills/a/SKILL.md": "a", "home/w/.claude/skills/b/SKILL.md": "b", ".claude/skills/c/SKILL.md": "c"})
	m.Dir = m.path("home/w/x")
	equal(t, listed(m.load()), "- a: a\n- b: b")
}

func TestKeepDuplicates(t *testing.T) {
	source := func(name string) skills.Source {
		return skills.Source{Name: name, Path: "/" + name, KeepDuplicates: true, FS: mapFS(files{"t/SKILL.md": name, name + "/SKILL.md": "own"})}
	}
	c := loadSources(t, source("a"), source("b"))
	equal(t, listed(c), "- a: own\n- a:t: a\n- b: own\n- b:t: b")
	_, err := c.Lookup("t")
	refused(t, err, skills.ErrUnknown, "a:t, b:t")
	equal(t, must(c.Lookup("a:a"))(t).Dir(), "/a/a")
}

func TestProjectInASandboxOnAnotherSystem(t *testing.T) {
	loader := skills.Loader{Dir: `C:\repo\app`, ProjectFSPath: `C:\repo`, ProjectFS: mapFS(files{
		".git":                              "gitdir: elsewhere",
		".claude/skills/t/SKILL.md":         "${CLAUDE_SKILL_DIR} ${CLAUDE_PROJECT_DIR}",
		".claude/skills/in":                 "->../../store/in",
		".claude/skills/out":                "->../../../out",
		".claude/skills/loop":               "->loop",
		"store/in/SKILL.md":                 "linked",
		"app/web/.claude/skills/w/SKILL.md": "web",
	})}
	s := skills.NewSession(must(loader.Load(t.Context()))(t), nil)
	equal(t, must(s.Invoke(t.Context(), "t", ""))(t).Content, `C:\repo\.claude\skills\t C:\repo\app`)
	equal(t, must(s.Invoke(t.Context(), "in", ""))(t).Content, "linked")
	equal(t, codes(s.Catalog().Diagnostics()), []string{"unreadable", "link-outside"})
	equal(t, must(s.Touch(t.Context(), `c:\repo\app\web\x.ts`))(t).Added, []string{"w"})
}

func TestUntrustedLinksStayInTheRepository(t *testing.T) {
	m := newMachine(t, files{
		"project/store/in/SKILL.md":     "inside",
		"out/t/SKILL.md":                "secret",
		"out/settings.json":             `{"skillOverrides": {"in": "off"}}`,
		"project/.claude/skills/in":     "->{root}/project/store/in",
		"project/.claude/skills/out":    "->{root}/out/t",
		"project/.claude/commands":      "->../../out",
		"project/.claude/settings.json": "->../../out/settings.json",
	})
	m.Trust = nil
	c := m.load()
	equal(t, listed(c), "- in: inside")
	equal(t, codes(c.Diagnostics()), []string{"link-outside", "link-outside", "link-outside"})
}

func TestMisplacedFilesAreReported(t *testing.T) {
	c := newMachine(t, files{
		"project/.claude/skills/SKILL.md":       "loose",
		"project/.claude/skills/README.md":      "fine",
		"project/.claude/skills/a/SKILL.md.txt": "saved by Notepad",
		"project/.claude/skills/b/notes.md":     "fine",
		"@group/deep":                           "deep",
		"@synced":                               "reserved",
		"@two words":                            "spaced",
		"project/.claude/commands/loop":         "->.",
	}).load()
	equal(t, codes(c.Diagnostics()), []string{"misplaced", "misplaced", "misplaced", "reserved-name", "duplicate", "untypable-name"})
	equal(t, must(c.Lookup("two-words"))(t).Name(), "two words")
}

func TestPlugins(t *testing.T) {
	m := newMachine(t, files{
		"project/.claude/skills/p/.claude-plugin/plugin.json": "\uFEFF" + `{"name": "local", "skills": "./skills/group/one", "commands": 1}`,
		"project/.claude/skills/p/skills/group/one/SKILL.md":  "${CLAUDE_PLUGIN_DATA}",
		"cache/here/1.0/SKILL.md":                             "here",
		"cache/there/1.0/SKILL.md":                            "there",
		"home/.claude/settings.json":                          `{"enabledPlugins": {"here@shop": true, "there@shop": true, "gone@shop": true}}`,
	})
	m.write(files{"home/.claude/plugins/installed_plugins.json": fmt.Sprintf(`{"plugins": {"bad@shop": 1, "gone@shop": {"installPath": %q},
		"here@shop": [{"installPath": %q, "projectPath": %q}], "there@shop": [{"installPath": %q, "projectPath": %q}]}}`,
		m.path("nowhere"), m.path("cache/here/1.0"), m.Dir, m.path("cache/there/1.0"), m.path("other"))})
	s := m.session(nil)
	equal(t, s.Listing().Text, "- local:one: ${CLAUDE_PLUGIN_DATA}\n- here:here: here")
	equal(t, codes(s.Catalog().Diagnostics()), []string{"bad-plugin", "bad-plugin", "bad-plugin", "bad-plugin"})
	equal(t, must(s.Invoke(t.Context(), "local:one", ""))(t).Content, m.path("home/.claude/plugins/data/local-skills-dir"))

	m.Trust, m.SkipInstalledPlugins = nil, true
	equal(t, listed(m.load()), "")
}

// A watchedFS calls visit before each operation, which may fail it.
type watchedFS struct {
	files fs.FS
	visit func(ctx context.Context, name string) error
	seed  uint64 // if set, shuffles the entries of a folder
	ctx   context.Context
}

func (w watchedFS) WithContext(ctx context.Context) fs.FS {
	w.ctx = ctx
	return w
}

func (w watchedFS) Open(name string) (fs.File, error) {
	if w.visit != nil {
		if err := w.visit(w.ctx, name); err != nil {
			return nil, &fs.PathError{Op: "open", Path: name, Err: err}
		}
	}
	return w.files.Open(name)
}

func (w watchedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(struct{ fs.FS }{w}, name)
	if w.seed != 0 {
		random := rand.New(rand.NewPCG(uint64(len(name)), w.seed))
		random.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	}
	return entries, err
}

func TestEntryOrderChangesNothing(t *testing.T) {
	content := files{".git/HEAD": "", ".claude/skills/x/skill.md": "lower", ".claude/skills/x/Skill.md": "mixed", ".claude/commands/g/a.md": "1", ".claude/commands/g:a.md": "2"}
	for i := range 40 {
		content[fmt.Sprintf(".claude/skills/s%d/SKILL.md", i)] = front(fmt.Sprintf("name: alias\ndescription: %d: %s", i, strings.Repeat("x", 20*i)), "")
	}
	outcome := func(seed uint64) []any {
		c := must((&skills.Loader{Dir: "/p", ProjectFS: watchedFS{files: mapFS(content), seed: seed}}).Load(t.Context()))(t)
		return []any{listed(c), c.Diagnostics(), must(c.Lookup("alias"))(t).ID(), must(c.Lookup("g:a"))(t).ID()}
	}
	for seed := range uint64(20) {
		equal(t, outcome(seed+1), outcome(0))
	}
}

func TestFaultsCostNoOtherSkill(t *testing.T) {
	faulty := watchedFS{
		files: mapFS(files{"locked/SKILL.md": "x", "ok/SKILL.md": "ok", "vanishes/SKILL.md": "x"}),
		visit: func(_ context.Context, name string) error {
			return map[string]error{"locked/SKILL.md": fs.ErrPermission, "vanishes/SKILL.md": fs.ErrNotExist}[name]
		},
	}
	unlistable := watchedFS{files: mapFS(files{"d/a/SKILL.md": "x"}), visit: func(_ context.Context, name string) error {
		return map[string]error{"d": fs.ErrPermission}[name]
	}}
	c := loadSources(t, skills.Source{FS: faulty}, skills.Source{FS: unlistable, Folder: "d"}, skills.Source{FS: mapFS(files{"locked/SKILL.md": "impostor"})})
	equal(t, listed(c), "- ok: ok")
	equal(t, codes(c.Diagnostics()), []string{"unreadable", "unreadable", "unreadable"})
	_, err := skills.NewSession(c, nil).Invoke(t.Context(), "locked", "")
	refused(t, err, skills.ErrUnreadable, "locked/SKILL.md")
	if !errors.Is(err, fs.ErrPermission) {
		t.Errorf("%v does not wrap its cause", err)
	}
}

func TestSlowFileSystemIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stuck := watchedFS{files: mapFS(files{"a/SKILL.md": "a"}), visit: func(ctx context.Context, name string) error {
		if name == "a/SKILL.md" {
			cancel()
			<-ctx.Done()
		}
		return ctx.Err()
	}}
	if _, err := (&skills.Loader{Sources: []skills.Source{{FS: stuck}}}).Load(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestFilesThatChangeDuringLoads(t *testing.T) {
	m := newMachine(t, files{"@steady": "steady", "@busy": "x"})
	var stop atomic.Bool
	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := 0; !stop.Load(); i++ {
			_ = os.WriteFile(m.path("@busy"), []byte(front(fmt.Sprint("description: ", i%10), fmt.Sprint(i%10))), 0o644) // a failure is one more change
			if i%3 == 0 {
				_ = os.Remove(m.path("@busy"))
			}
		}
	}()
	defer func() { stop.Store(true); <-done }()
	for range 300 {
		s := m.session(nil)
		contains(t, s.Listing().Text, "- steady: steady")
		inv, err := s.Invoke(t.Context(), "busy", "")
		if err == nil && inv.Content != inv.Skill.Description() || err != nil && !errors.Is(err, skills.ErrChanged) && !errors.Is(err, skills.ErrUnknown) && !errors.Is(err, skills.ErrUnreadable) {
			t.Fatalf("got %+v, %v", inv, err)
		}
	}
}

func TestEditOfTheSameSizeIsNoticed(t *testing.T) {
	long := front("description: d", strings.Repeat("x", 10_000))
	inMemory := mapFS(files{"m/SKILL.md": long + "1"})
	m := newMachine(t, files{"@settled": long + "1"})
	time.Sleep(50 * time.Millisecond) // past a tick of the file system's clock, so that only its stamp is kept
	m.write(files{"@fresh": long + "1"})
	m.Sources = []skills.Source{{FS: inMemory}}
	s := m.session(nil)
	m.write(files{"@settled": long + "2", "@fresh": long + "2"})
	inMemory["m/SKILL.md"].Data = []byte(long + "2")
	for _, name := range []string{"settled", "fresh", "m"} {
		_, err := s.Invoke(t.Context(), name, "")
		refused(t, err, skills.ErrChanged, "refresh")
	}
	equal(t, must(s.Refresh(t.Context()))(t), skills.Change{Changed: []string{"fresh", "settled", "m"}})
	time.Sleep(50 * time.Millisecond)
	equal(t, must(s.Refresh(t.Context()))(t), skills.Change{})
	if c := s.Catalog(); must(c.Refresh(t.Context()))(t) != c {
		t.Error("a refresh with nothing changed made a new catalog")
	}
}

func TestWorkingDirectoryThroughALink(t *testing.T) {
	m := newMachine(t, files{"@t": "t", "project/.gitignore": "/sub/gen", "project/sub/gen/.claude/skills/g/SKILL.md": "g", "home/w": "->../project/sub"})
	m.Dir = m.path("home/w")
	s := m.session(nil)
	must(s.Touch(t.Context(), "gen/x"))(t)
	equal(t, s.Listing().Text, "- t: t")
}

func TestBrokenManagedLinkKeepsItsName(t *testing.T) {
	_, err := newMachine(t, files{"managed/.claude/skills/t": "->nowhere", "@t": "impostor"}).session(nil).Invoke(t.Context(), "t", "")
	refused(t, err, skills.ErrUnreadable, "link")
}

func TestPluginKeepsItsNames(t *testing.T) {
	m := newMachine(t, files{
		"kit/.claude-plugin/plugin.json": `{"skills": 5, "name": "sec"}`,
		"kit/skills/a/SKILL.md":          front("name: r", "first"), "kit/skills/b/SKILL.md": front("name: r", "second"),
		"project/.claude/commands/sec/r.md": "impostor", "home/.claude/settings.json": `{"enabledPlugins": {"kit@m": true}}`,
	})
	m.write(files{"home/.claude/plugins/installed_plugins.json": fmt.Sprintf(`{"plugins": {"kit@m": [{"installPath": %q}]}}`, m.path("kit"))})
	equal(t, listed(m.load()), "- sec:r: first\n- sec:b: second")
	m.write(files{"project/.claude/settings.json": `{"enabledPlugins": {"kit@m": false}}`})
	m.Trust = nil
	equal(t, listed(m.load()), "")
}
