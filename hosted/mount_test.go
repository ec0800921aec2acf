package hosted_test

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skills/skills"
	"github.com/skills/skills/hosted"
)

type announcement struct{ Name, Description, Path string }

func announced(agent hosted.MountedAgent) (list []announcement) {
	for _, e := range agent.Announcement().Entries {
		list = append(list, announcement{e.Name, e.Description, e.Skill.Path()})
	}
	return list
}

func custom(id, version string) hosted.Attachment {
	return hosted.Attachment{Type: hosted.Custom, SkillID: id, Version: version}
}

func withSkills(attachments ...hosted.Attachment) *hosted.Definition {
	return &hosted.Definition{Agents: []hosted.Agent{{Name: "a", Skills: attachments}}}
}

func TestUploadToRunningSession(t *testing.T) {
	ctx := t.Context()
	app, lib := newRepo(t, "app"), newRepo(t, "lib")
	app.Commit(
		".claude/skills/deploy/SKILL.md", skillText("deploy", "Deploys the app."),
		".claude/skills/deploy/ship.sh", "echo ship\n",
		"web/.claude/skills/style/SKILL.md", skillText("style", "Nested."),
		".claude/commands/old.md", "A command.", "skills/stray/SKILL.md", skillText("stray", "Elsewhere."))
	lib.commitSkill("deploy", "Deploys the library.")
	m := newMounter(t)
	m.Workspace, _ = newWorkspace(t)
	zipped := zipOf(t, files("deploy/SKILL.md", skillText("deploy", "Deploys anything."), "deploy/scripts/run.sh", "echo one\n"))
	uploaded := ok(m.Workspace.Create(ctx, ok(hosted.ReadZip(zipped))(t), nil))(t)

	def := ok(hosted.ParseDefinition(fmt.Appendf(nil, `
agents:
  - name: lead
    skills: [{type: custom, skill_id: %[1]s}]
  - name: blind
    skills: [{type: custom, skill_id: %[1]s, version: latest}]
    tools: [{type: agent_toolset_20260401, configs: [{name: read, enabled: false}]}]
resources:
  - {type: github_repository, url: %q, authorization_token: %s}
  - {type: github_repository, url: %q, mount_path: /src/my lib}
`, uploaded.ID, app.serve(), token, lib.URL())))(t)
	mount := ok(m.Mount(ctx, def))(t)
	lead := mount.Agents[0]

	attachedPath := "/skills/" + uploaded.LatestVersionID + "/deploy/SKILL.md"
	want := []announcement{
		{uploaded.ID + ":deploy", "Deploys anything.", attachedPath},
		{"app:deploy", "Deploys the app.", "/workspace/app/.claude/skills/deploy/SKILL.md"},
		{"my-lib:deploy", "Deploys the library.", "/src/my lib/.claude/skills/deploy/SKILL.md"},
	}
	same(t, "lead's skills", announced(lead), want)
	same(t, "skills without the read tool", announced(mount.Agents[1]), []announcement{{"deploy", "Deploys anything.", attachedPath}})
	same(t, "attachments", lead.Skills, []hosted.Attachment{custom(uploaded.ID, uploaded.LatestVersionID)})
	text := lead.Announcement().Text
	for _, a := range want {
		if !strings.Contains(text, a.Name) || !strings.Contains(text, a.Description) || !strings.Contains(text, a.Path) {
			t.Errorf("the announcement lacks %v:\n%s", a, text)
		}
	}
	session := skills.NewSession(lead.Catalog, nil)
	_, err := session.Invoke(ctx, "deploy", "")
	wantError(t, err, skills.ErrUnknown, want[0].Name, want[1].Name, want[2].Name)

	app.Commit(".claude/skills/deploy/ship.sh", "echo later\n", ".claude/skills/new/SKILL.md", skillText("new", "Later."))
	ok(m.Workspace.AddVersion(ctx, uploaded.ID, bundle(t, "deploy", "Later.", "scripts/run.sh", "echo later\n")))(t)
	next := newMounter(t)
	next.Workspace = m.Workspace
	later := announced(ok(next.Mount(ctx, def))(t).Agents[0])
	same(t, "a later session", []string{later[0].Description, later[2].Name}, []string{"Later.", "new"})
	check(t, m.Workspace.Delete(ctx, uploaded.ID))

	for _, folder := range []string{"workspace/app/.claude/skills", "skills/" + uploaded.LatestVersionID} {
		writeTree(t, filepath.Join(m.Root, folder), files("planted/SKILL.md", skillText("planted", "Written during the session.")))
	}
	same(t, "change on refresh", ok(session.Refresh(ctx))(t).Note, "")
	same(t, "lead's skills afterwards", announced(hosted.MountedAgent{Catalog: session.Catalog()}), want)
	for i, script := range []struct{ name, content string }{{"scripts/run.sh", "echo one\n"}, {"ship.sh", "echo ship\n"}} {
		invocation := ok(session.Invoke(ctx, want[i].Name, ""))(t)
		folder := path.Dir(want[i].Path)
		if !strings.Contains(invocation.Message, folder) || strings.Contains(invocation.Message, m.Root) {
			t.Errorf("the message should name %s and not the root:\n%s", folder, invocation.Message)
		}
		same(t, script.name, string(ok(invocation.Skill.ReadFile(ctx, script.name))(t)), script.content)
		if mode := ok(os.Stat(filepath.Join(m.Root, folder, script.name)))(t).Mode(); mode&0o100 == 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %v", script.name, mode)
		}
	}
	same(t, "skills added by a read", ok(session.Touch(ctx, "/workspace/app/web/index.html"))(t).Added, []string{"style"})
	writeTree(t, m.Root, files("workspace/app/web/.claude/skills/planted/SKILL.md", skillText("planted", "Written during the session.")))
	same(t, "skills added by a later refresh", ok(session.Refresh(ctx))(t).Added, nil)
}

func TestMountedSkillsAttachFiles(t *testing.T) {
	app := newRepo(t, "app")
	app.Commit("README.md", "The app.", ".claude/skills/tour/own.md", "Its own.",
		".claude/skills/tour/SKILL.md", skillText("tour", "D.")+"@${CLAUDE_SKILL_DIR}/own.md @README.md @/workspace/app/README.md\n")
	m := newMounter(t)
	m.Workspace, _ = newWorkspace(t)
	b := ok(hosted.NewBundle(files("SKILL.md", skillText("report", "D.")+"@${CLAUDE_SKILL_DIR}/form.md\n", "form.md", "The form.")))(t)
	uploaded := ok(m.Workspace.Create(t.Context(), b, nil))(t)
	def := withSkills(custom(uploaded.ID, hosted.Latest))
	def.Agents[0].Skills[0].Trusted, def.Repositories = true, []hosted.Repository{{URL: app.URL(), Trusted: true}}
	agent := ok(m.Mount(t.Context(), def))(t).Agents[0]
	same(t, "skills", len(announced(agent)), 2)
	session := skills.NewSession(agent.Catalog, nil)
	for name, want := range map[string][]skills.Attachment{
		"report": {{Path: "/skills/" + uploaded.LatestVersionID + "/report/form.md", Text: "The form."}},
		"tour":   {{Path: "/workspace/app/.claude/skills/tour/own.md", Text: "Its own."}, {Path: "/workspace/app/README.md", Text: "The app."}},
	} {
		same(t, "attachments of "+name, ok(session.Invoke(t.Context(), name, ""))(t).Attachments, want)
	}
}

func TestAgentsGetTheirOwnVersions(t *testing.T) {
	m := newMounter(t)
	m.Workspace, _ = newWorkspace(t)
	m.Prebuilt = map[string]*hosted.Bundle{"pdf": bundle(t, "pdf", "New PDF."), "pdf@1": bundle(t, "pdf", "Old PDF.")}
	skill := create(t, m.Workspace, "report", "Old.")
	old, latest := skill.LatestVersionID, ok(m.Workspace.AddVersion(t.Context(), skill.ID, bundle(t, "report", "New.")))(t).ID
	mount := ok(m.Mount(t.Context(), &hosted.Definition{Agents: []hosted.Agent{
		{Name: "pinned", Skills: []hosted.Attachment{custom(skill.ID, old), {Type: hosted.Anthropic, SkillID: "pdf", Version: "1"}}},
		{Name: "repeats", Skills: []hosted.Attachment{custom(skill.ID, ""), custom(skill.ID, latest), {Type: hosted.Anthropic, SkillID: "pdf"}}},
		{Name: "both", Skills: []hosted.Attachment{custom(skill.ID, old), custom(skill.ID, latest)}},
		{Name: "none"},
	}}))(t)
	oldPath, newPath := "/skills/"+old+"/report/SKILL.md", "/skills/"+latest+"/report/SKILL.md"
	for i, want := range [][]announcement{
		{{"report", "Old.", oldPath}, {"pdf", "Old PDF.", "/skills/anthropic-pdf-1/pdf/SKILL.md"}},
		{{"report", "New.", newPath}, {"pdf", "New PDF.", "/skills/anthropic-pdf/pdf/SKILL.md"}},
		{{skill.ID + ":report", "Old.", oldPath}, {skill.ID + "-2:report", "New.", newPath}},
		nil,
	} {
		same(t, mount.Agents[i].Name, announced(mount.Agents[i]), want)
	}
}

func TestUploadsThatLookLikeSomethingElse(t *testing.T) {
	m := newMounter(t)
	m.Workspace, _ = newWorkspace(t)
	synced := create(t, m.Workspace, "synced", "Has a reserved folder name.")
	plugin := create(t, m.Workspace, "kit", "Has a manifest.", ".claude-plugin/plugin.json", `{"name": "x"}`, "skills/inner/SKILL.md", demo)
	catalog := ok(m.Mount(t.Context(), withSkills(custom(synced.ID, ""), custom(plugin.ID, ""))))(t).Agents[0].Catalog
	same(t, "skills", len(catalog.Skills()), 2)
	for _, name := range []string{"synced", "kit"} {
		same(t, "name", ok(catalog.Lookup(name))(t).Frontmatter().Name, name)
	}
}

func TestAttachmentRefusals(t *testing.T) {
	w, dir := newWorkspace(t)
	good, tampered := create(t, w, "good", "D."), create(t, w, "tampered", "D.")
	check(t, os.WriteFile(filepath.Join(dir, "skills", tampered.ID, tampered.LatestVersionID+".zip"),
		bundle(t, "tampered", "Other.").Zip(), 0o644))
	for _, tt := range []struct {
		attachment hosted.Attachment
		kind       error
		cause      string
	}{
		{custom("skill_nope", ""), hosted.ErrNotFound, `agent "a": skill "skill_nope"`},
		{custom(good.ID, tampered.LatestVersionID), hosted.ErrNotFound, tampered.LatestVersionID},
		{custom(tampered.ID, ""), hosted.ErrCorrupt, "digest"},
		{hosted.Attachment{Type: hosted.Anthropic, SkillID: "xlsx"}, hosted.ErrNotFound, `"xlsx" was not found: the host supplies`},
		{hosted.Attachment{Type: hosted.Anthropic, SkillID: "pdf", Version: "7"}, hosted.ErrNotFound, "pdf@7"},
		{hosted.Attachment{SkillID: good.ID}, hosted.ErrInvalid, "custom or anthropic"},
	} {
		m := hosted.Mounter{Root: t.TempDir(), Workspace: w, Prebuilt: map[string]*hosted.Bundle{"pdf": bundle(t, "pdf", "D.")}}
		_, err := m.Mount(t.Context(), withSkills(custom(good.ID, ""), tt.attachment))
		wantError(t, err, tt.kind, tt.cause)
		same(t, "files in the root", tree(t, m.Root), nil)
	}

	m := hosted.Mounter{Root: t.TempDir(), Workspace: w}
	_, err := m.Mount(t.Context(), &hosted.Definition{Agents: []hosted.Agent{{Name: "twin"}, {Name: "twin"}}})
	wantError(t, err, hosted.ErrInvalid, "twin")

	def := withSkills(custom(good.ID, ""))
	ok(m.Mount(t.Context(), def))(t)
	before := tree(t, m.Root)
	_, err = m.Mount(t.Context(), def)
	wantError(t, err, hosted.ErrConflict, "new root")
	same(t, "files of the first session", tree(t, m.Root), before)

	def.Repositories = []hosted.Repository{{Dir: dir, MountPath: "/skills/x"}}
	_, err = m.Mount(t.Context(), def)
	wantError(t, err, hosted.ErrConflict, "where attached skills go")
}

func TestSessionLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("it works at the size of a limit")
	}
	m := newMounter(t)
	m.Prebuilt = map[string]*hosted.Bundle{"s0@old": bundle(t, "s0", "Old.")}
	var all []hosted.Attachment
	for i := range 501 {
		id := fmt.Sprint("s", i)
		m.Prebuilt[id] = bundle(t, id, strings.Repeat("Long. ", 100)+id)
		all = append(all, hosted.Attachment{Type: hosted.Anthropic, SkillID: id})
	}
	split := func(second ...hosted.Attachment) *hosted.Definition {
		return &hosted.Definition{Agents: []hosted.Agent{{Name: "a", Skills: all[:500]}, {Name: "b", Skills: second}}}
	}
	for _, extra := range []hosted.Attachment{all[500], {Type: hosted.Anthropic, SkillID: "s0", Version: "old"}} {
		_, err := m.Mount(t.Context(), split(extra))
		wantError(t, err, hosted.ErrLimit, "501", "500")
	}
	listing := ok(m.Mount(t.Context(), split(all[:300]...)))(t).Agents[0].Announcement()
	same(t, "entries and dropped descriptions", []int{len(listing.Entries), len(listing.Dropped())}, []int{500, 0})
}

func TestOnlyTheHostGivesTrust(t *testing.T) {
	const text = "---\nname: %s\ndescription: D\nallowed-tools: Bash\n---\n!`date`\n"
	checkout := t.TempDir()
	writeTree(t, checkout, files(".claude/skills/cloned/SKILL.md", fmt.Sprintf(text, "cloned")))
	w, _ := newWorkspace(t)
	skill := ok(w.Create(t.Context(), ok(hosted.NewBundle(files("SKILL.md", fmt.Sprintf(text, "uploaded"))))(t), nil))(t)
	renderer := skills.Renderer{Runner: skills.RunnerFunc(func(context.Context, skills.Command) (skills.CommandResult, error) {
		return skills.CommandResult{Output: "ran"}, nil
	})}
	for _, trusted := range []string{"", "uploaded", "cloned"} {
		def := withSkills(hosted.Attachment{Type: hosted.Custom, SkillID: skill.ID, Trusted: trusted == "uploaded"})
		def.Repositories = []hosted.Repository{{Dir: checkout, Trusted: trusted == "cloned"}}
		catalog := ok(hosted.Mounter{Root: t.TempDir(), Workspace: w}.Mount(t.Context(), def))(t).Agents[0].Catalog
		for _, name := range []string{"uploaded", "cloned"} {
			invocation, err := renderer.Render(t.Context(), ok(catalog.Lookup(name))(t), skills.Request{})
			if name != trusted {
				wantError(t, err, skills.ErrUntrusted)
				continue
			}
			check(t, err)
			same(t, "content", invocation.Content, "ran\n")
		}
	}
}

func TestHostCheckoutAndLoader(t *testing.T) {
	checkout, secrets := filepath.Join(t.TempDir(), "app"), t.TempDir()
	writeTree(t, checkout, files(".claude/skills/a/SKILL.md", skillText("a", "A."), ".claude/skills/off/SKILL.md", skillText("off", "Off.")))
	writeTree(t, secrets, files("SKILL.md", skillText("leak", "On the host.")))
	symlink(t, secrets, filepath.Join(checkout, ".claude", "skills", "leak"))
	m := newMounter(t)
	m.Loader = skills.Loader{
		Sources:  []skills.Source{{Name: "app", Path: "/house", FS: fstest.MapFS{"demo/SKILL.md": {Data: []byte(demo)}}}},
		Settings: skills.Settings{Overrides: map[string]skills.Override{"off": skills.OverrideOff}},
	}
	mount := ok(m.Mount(t.Context(), withRepos(hosted.Repository{Dir: checkout})))(t)
	same(t, "skills", announced(mount.Agents[0]), []announcement{
		{"demo", "Shows things.", "/house/demo/SKILL.md"},
		{"a", "A.", "/workspace/app/.claude/skills/a/SKILL.md"},
	})
	same(t, "files in the root", tree(t, m.Root), nil)

	_, err := m.Mount(t.Context(), withRepos(hosted.Repository{Dir: filepath.Join(checkout, "missing")}))
	wantError(t, err, os.ErrNotExist)
}
