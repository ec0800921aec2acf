package mcpskills_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skills/skills"
)

func serveMemory(t *testing.T, all files) *served {
	memory := fstest.MapFS{}
	for name, content := range all {
		memory[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return serve(t, nil, skills.Loader{Sources: []skills.Source{{Name: "memory", FS: memory}}}, skills.SessionOptions{})
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it works at the size of a limit")
	}
}

func TestWhatAClientKeepsOfTheDescriptionLeadsToEverySkill(t *testing.T) {
	const searchTool = "\nSkillSearch: "
	for count, namesAll := range map[int]bool{3: true, 30: true, 400: false} {
		all := files{}
		for i := range count {
			description := strings.Repeat("Handles a chore. ", 8) + fmt.Sprint("topic", i)
			all[fmt.Sprintf("job-%03d/SKILL.md", i)] = "---\ndescription: " + description + "\n---\nSteps."
		}
		s := serveMemory(t, all)
		description, _, _ := strings.Cut(strings.TrimPrefix(s.tools(), "Skill: "), "\nSkillFile: ")
		kept := description[:min(len(description), 2048)]
		isCut := kept != description
		equal(t, namesAll, strings.Contains(kept, fmt.Sprintf("job-%03d", count-1)))
		equal(t, []bool{isCut, isCut}, []bool{strings.Contains(kept, "SkillSearch"), strings.Contains(s.tools(), searchTool)})
		if isCut {
			found, _ := s.call("SkillSearch", map[string]string{"query": "topic29"})
			contains(t, found, "job-029")
		}
	}
}

// The connection of these tests has the SDK's limit of 16 MiB, and would close at a longer reply.
func TestAFileIsSentInAFormThatFits(t *testing.T) {
	skipIfShort(t)
	markup := strings.Repeat("<", 3<<20) // six bytes each in JSON
	prose := strings.Repeat("a", 13<<20) // too long for base64
	s := serveMemory(t, files{
		"page/SKILL.md": "Page.", "page/a.html": markup,
		"book/SKILL.md": "Book.", "book/a.txt": prose,
		"film/SKILL.md": "Film.", "film/a.bin": "\x00" + prose,
	})
	for uri, want := range map[string]string{"skill://page/a.html": markup, "skill://book/a.txt": prose} {
		got, err := s.read(uri)
		must(t, err)
		equal(t, true, got == want)
	}
	_, err := s.read("skill://film/a.bin")
	contains(t, fmt.Sprint(err), "over the limit of 16 MiB")
	equal(t, []string{"skill://book/SKILL.md", "skill://book/a.txt", "skill://page/SKILL.md", "skill://page/a.html"}, s.listed())
	contains(t, s.reported(), "film: it is left out of the extension: skill://film/a.bin is over the limit")
}

func TestAnInvocationTooLargeForAReplyIsRefused(t *testing.T) {
	skipIfShort(t)
	s := serveMemory(t, files{"echo/SKILL.md": strings.Repeat("$ARGUMENTS ", 300)})
	args := strings.Repeat("<", 10_000)
	text, failed := s.call("Skill", map[string]string{"skill": "echo", "args": args})
	equal(t, true, failed)
	contains(t, text, "16 MiB for one reply")
	_, err := s.prompt("echo", map[string]string{"args": args})
	contains(t, fmt.Sprint(err), "16 MiB for one reply")
	equal(t, []string{"echo"}, s.prompts())
}

func TestAPageEndsBeforeItIsTooLarge(t *testing.T) {
	skipIfShort(t)
	const count = 60
	all := files{}
	for i := range count {
		all[fmt.Sprint("s", i, "/SKILL.md")] = skillText(fmt.Sprint("s", i), "license: a"+strings.Repeat("<", 60_000)+"\n", "Body.")
	}
	s := serveMemory(t, all)
	first, err := s.ask("skills/list", params{})
	must(t, err)
	second, err := s.ask("skills/list", params{Cursor: first.NextCursor})
	must(t, err)
	equal(t, []any{count, ""}, []any{len(first.Skills) + len(second.Skills), second.NextCursor})
}

func TestFilesThatAreNeverServedDoNotCount(t *testing.T) {
	skipIfShort(t)
	all := files{"tea/SKILL.md": "Brew.", "tea/.gitignore": "build/\n", "tea/z/notes.md": "Notes."}
	for i := range 10_001 {
		all[fmt.Sprint("tea/node_modules/", i)] = ""
		all[fmt.Sprint("tea/build/", i)] = ""
	}
	s := serve(t, all, skills.Loader{}, skills.SessionOptions{})
	equal(t, []string{"skill://tea/SKILL.md", "skill://tea/.gitignore", "skill://tea/z/notes.md"}, s.listed())
	text, _ := s.call("SkillFile", map[string]string{"skill": "tea"})
	equal(t, "SKILL.md\n.gitignore\nz/notes.md", text)
	text, _ = s.call("SkillFile", map[string]string{"skill": "tea", "path": "z/notes.md"})
	equal(t, "Notes.", text)
}

func TestAFailureThatQuotesTheRequestFits(t *testing.T) {
	skipIfShort(t)
	s := serveMemory(t, files{"a/SKILL.md": skillText("a", "", "Steps.")})
	message, failed := s.call("SkillFile", map[string]string{"skill": "a", "path": strings.Repeat("x", 3<<20)})
	if !failed || len(message) > 2<<20 { // JSON may write a byte as six
		t.Errorf("failed is %v, and the message has %d bytes", failed, len(message))
	}
}
