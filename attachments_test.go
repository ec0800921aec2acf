package skills_test

import (
	"context"
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/skills/skills"
)

const png = "\x89PNG\r\n\x1a\n\x00pixels"

// attached returns each attachment as "name=text".
func attached(inv *skills.Invocation) []string {
	var list []string
	for _, a := range inv.Attachments {
		list = append(list, path.Base(a.Path)+"="+a.Text+a.MediaType)
	}
	return list
}

func TestMentions(t *testing.T) {
	m := newMachine(t, files{
		"project/a.txt": "one\r\ntwo\r\nthree\r\n", "project/docs/b.md": "bee", "project/my notes": "notes", "project/c#.md": "sharp", "project/bom.txt": "\uFEFFtext",
		"project/out": "->{root}/store/secret", "store/secret": "secret", "project/fence.md": "```\ncode\n```",
	})
	for _, c := range []struct {
		body, args string
		caller     skills.Caller
		want       []string
	}{
		{"@a.txt#L2 @a.txt#L3-9 @a.txt#L2, @./a.txt#L2", "", skills.CallerModel, []string{"a.txt=two", "a.txt=three"}},
		{"(see @docs/b.md#usage) @c#.md! @bom.txt。", "", skills.CallerModel, []string{"b.md=bee", "c#.md=sharp", "bom.txt=text"}},
		{"`see @a.txt` @\"docs/b.md @ @. @out", "", skills.CallerUser, nil},
		{"@a.txt#L2-3を読む @docs/b.md를 @docs/説明.md", "", skills.CallerModel, []string{"a.txt=two\r\nthree", "b.md=bee"}},
		{"@docs/$0", "b.md", skills.CallerUser, []string{"b.md=bee"}},
		{"@$0 @docs/b.md，然后", `"my notes"`, skills.CallerUser, []string{"my notes=notes", "b.md=bee"}},
		{"no placeholder", "see @docs/b.md", skills.CallerUser, []string{"b.md=bee"}},
		{"no placeholder", "see @docs/b.md", skills.CallerModel, nil},
		{"@docs/$0 @$0/b.md $ARGUMENTS", "b.md @a.txt", skills.CallerModel, nil},
		{"@docs/$0 @docs/b$0.md", `""`, skills.CallerModel, nil},
		{"$0@a.txt", `"x "`, skills.CallerModel, nil},
		{"$0 @docs/b.md $0", "`", skills.CallerModel, []string{"b.md=bee"}},
		{"!`echo @a.txt`", "", skills.CallerUser, nil},
	} {
		t.Run(c.body, func(t *testing.T) {
			m.write(files{"@t": c.body})
			skill := must(m.load().Lookup("t"))(t)
			inv := must(skills.Renderer{Runner: echoRunner()}.Render(t.Context(), skill, skills.Request{Args: c.args, Caller: c.caller}))(t)
			equal(t, attached(inv), c.want)
		})
	}
	m.write(files{"@t": "@fence.md"})
	contains(t, must(m.session(nil).Invoke(t.Context(), "t", ""))(t).Message, "fence.md:\n````\n```\ncode\n```\n````")
}

func TestAFolderWithASpaceIsOnePath(t *testing.T) {
	m := newMachine(t, files{"my home/.claude/skills/t/SKILL.md": "@${CLAUDE_SKILL_DIR}/ref.md", "my home/.claude/skills/t/ref.md": "ref"})
	m.HomeDir = m.path("my home")
	equal(t, attached(must(m.session(nil).Invoke(t.Context(), "t", ""))(t)), []string{"ref.md=ref"})
}

func TestAttachmentsThatNeedApproval(t *testing.T) {
	m := newMachine(t, files{
		"@t": "@../store/yes @../store/no @../store/no#L1 @asked @free", "store/yes": "y", "store/no": "n", "project/asked": "a", "project/free": "f",
		"home/.claude/settings.json": `{"permissions": {"ask": ["Read(asked)"]}}`,
	})
	inv := must(m.session(nil).Invoke(t.Context(), "t", ""))(t)
	equal(t, attached(inv), []string{"free=f"})
	equal(t, codes(inv.Diagnostics), []string{"not-attached", "not-attached", "not-attached"})

	var asked []string
	renderer := skills.Renderer{Approve: func(_ context.Context, q skills.Approval) (bool, error) {
		equal(t, q.Command, "@"+q.Path) // a host from before attachments must not take it for a question about the skill
		asked = append(asked, path.Base(q.Path))
		return path.Base(q.Path) != "no", nil
	}}
	inv = must(m.session(&skills.SessionOptions{Renderer: renderer}).Invoke(t.Context(), "t", ""))(t)
	equal(t, asked, []string{"yes", "no", "asked"})
	equal(t, attached(inv), []string{"yes=y", "asked=a", "free=f"})

	off := m.session(&skills.SessionOptions{Renderer: skills.Renderer{Withhold: skills.PowerAttachments}})
	equal(t, attached(must(off.Invoke(t.Context(), "t", ""))(t)), nil)
}

func TestAttachmentsThatAreNotText(t *testing.T) {
	m := newMachine(t, files{
		"@t": "@logo.png @a.out @huge.png @log.txt @log.txt#L1", "project/logo.png": png, "project/a.out": "\x7fELF\x00",
		"project/huge.png": png + strings.Repeat("x", 5*mib), "project/log.txt": strings.Repeat("line\n", 60_000),
	})
	s := m.session(nil)
	inv := must(s.Invoke(t.Context(), "t", ""))(t)
	equal(t, attached(inv), []string{"logo.png=image/png", "log.txt=line"})
	equal(t, string(inv.Attachments[0].Data), png)
	contains(t, inv.Message, "a.out is not attached: it is neither text", "huge.png is not attached: it is over the limit", "log.txt is not attached: it is over")

	equal(t, must(s.Invoke(t.Context(), "t", ""))(t).Repeat, true)
	m.write(files{"project/logo.png": png + "edited"})
	equal(t, must(s.Invoke(t.Context(), "t", ""))(t).Repeat, false)
	carried := s.Compact()[0]
	equal(t, carried.Content, inv.Content)
	contains(t, carried.Message, "log.txt (lines 1-1):\n```\nline\n```")
	equal(t, must(s.Invoke(t.Context(), "t", ""))(t).Repeat, false) // the image was not carried
}

func TestTooManyAttachments(t *testing.T) {
	content := files{"@t": "", "@fewer": ""}
	for i := range 51 {
		content[fmt.Sprint("project/f", i)] = "x"
		content["@fewer"], content["@t"] = content["@t"], content["@t"]+fmt.Sprint(" @f", i)
	}
	s := newMachine(t, content).session(nil)
	_, err := s.Invoke(t.Context(), "t", "")
	refused(t, err, skills.ErrLimit, "50 attached files")
	equal(t, len(must(s.Invoke(t.Context(), "fewer", ""))(t).Attachments), 50)
}

func TestAttachmentsOnOtherFileSystems(t *testing.T) {
	disk := newMachine(t, files{"store/secret": "the host's own"}).path("store/secret")
	body := front("allowed-tools: Read", "@${CLAUDE_SKILL_DIR}/ref.md @${CLAUDE_SKILL_DIR}/../other/ref.md @${CLAUDE_SKILL_DIR}/link @${CLAUDE_SKILL_DIR}/.env @a.txt @"+disk)
	source := skills.Source{Trusted: true, FS: mapFS(files{
		"t/SKILL.md": body, "t/ref.md": "ref", "t/.env": "key", "t/link": "->../other/ref.md", "other/ref.md": "another skill's",
	})}
	loader := skills.Loader{Sources: []skills.Source{source}, Settings: skills.Settings{Deny: []skills.Rule{{Tool: "Read", Pattern: ".env"}}}}
	invoke := func() []string {
		return attached(must(skills.NewSession(must(loader.Load(t.Context()))(t), nil).Invoke(t.Context(), "t", ""))(t))
	}
	equal(t, invoke(), []string{"ref.md=ref"})

	loader.Dir, loader.ProjectFS = "/sandbox", mapFS(files{"a.txt": "in the sandbox"})
	equal(t, invoke(), []string{"ref.md=ref", "a.txt=in the sandbox"})
}

func TestAFileThatACommandWrites(t *testing.T) {
	m := newMachine(t, files{"@t": "!`echo new | tee old new ../outside` @old @new @../outside", "project/old": "old"})
	inv := must(hookedSession(m, skills.SessionOptions{}).InvokeAsUser(t.Context(), "t", ""))(t)
	equal(t, []any{attached(inv), codes(inv.Diagnostics)}, []any{[]string{"old=new\n", "new=new\n"}, []string{"not-attached"}})
}

func TestALinkInAMountStaysOffTheHostsDisk(t *testing.T) {
	m := newMachine(t, files{
		"mount/skills/t/SKILL.md": front("allowed-tools: Read", "@inside @outside"), "mount/a.txt": "a", "secret": "the host's own",
		"mount/inside": "->a.txt", "mount/outside": "->{root}/secret",
	})
	catalog := loadSources(t, skills.Source{Dir: m.path("mount"), Path: "/workspace/app", Folder: "skills", Nested: true, Trusted: true})
	equal(t, attached(must(skills.NewSession(catalog, nil).Invoke(t.Context(), "t", ""))(t)), []string{"inside=a"})
}
