package hosted_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/hosted/internal/testlimit"
)

const demo = "---\nname: demo\ndescription: Shows things.\n---\nRun scripts/run.sh.\n"

func demoFiles() []hosted.File {
	return files("SKILL.md", demo, "café.md", "notes", "scripts/run.sh", "echo hi\n")
}

func TestBundleIsTheSameHoweverItArrives(t *testing.T) {
	want := ok(hosted.NewBundle(demoFiles()))(t)
	same(t, "files", want.Files(), demoFiles())
	for name, list := range map[string][]hosted.File{
		"reversed":         files("scripts/run.sh", "echo hi\n", "café.md", "notes", "SKILL.md", demo),
		"enclosed":         files("My Skill/SKILL.md", demo, "My Skill/café.md", "notes", "My Skill/scripts/run.sh", "echo hi\n"),
		"dot and slashes":  files("./", "", "./SKILL.md", demo, "./café.md", "notes", "scripts//run.sh", "echo hi\n"),
		"lower-case skill": files("skill.md", demo, "café.md", "notes", "scripts/run.sh", "echo hi\n"),
		"Finder": files("demo/", "", "demo/SKILL.md", demo, "demo/cafe\u0301.md", "notes", "demo/scripts/run.sh", "echo hi\n",
			"demo/.DS_Store", "x", ".DS_Store", "x", "__MACOSX/demo/._SKILL.md", "x", "demo/._SKILL.md", "x", "demo/Icon\r", "",
			"demo/.git/config", "x"),
		"Windows": files(`demo\`, "", `demo\scripts\`, "", `demo\SKILL.md`, demo, `demo\café.md`, "notes",
			`demo\scripts\run.sh`, "echo hi\n", `demo\Thumbs.db`, "x"),
	} {
		t.Run(name, func(t *testing.T) {
			same(t, "loose files", ok(hosted.NewBundle(list))(t).Digest(), want.Digest())
			same(t, "zip", ok(hosted.ReadZip(zipOf(t, list)))(t).Digest(), want.Digest())
		})
	}
	t.Run("code page 437", func(t *testing.T) {
		list := demoFiles()
		list[1].Path = "caf\x82.md"
		same(t, "files", ok(hosted.ReadZip(zipOf(t, list)))(t).Files(), demoFiles())
	})
	t.Run("folder", func(t *testing.T) {
		if runtime.GOOS == "windows" {
			t.Skip("Windows has no execute bits")
		}
		dir := t.TempDir()
		writeTree(t, dir, append(demoFiles(), files(".git/HEAD", "x", "scripts/.DS_Store", "x")...))
		same(t, "digest", ok(hosted.ReadDir(dir))(t).Digest(), want.Digest())
	})
}

// A digest is stored with each version, so the packed bytes must never change.
func TestDigestIsStable(t *testing.T) {
	b := ok(hosted.NewBundle(demoFiles()))(t)
	same(t, "digest", b.Digest(), "0e5ec00e40410079313c8ce04ee9d9b94c6069017c35825c94077da56dacae48")
	same(t, "files after packing", ok(hosted.ReadZip(b.Zip()))(t).Files(), demoFiles())
}

func TestBundleKeepsItsOwnCopy(t *testing.T) {
	list := demoFiles()
	b := ok(hosted.NewBundle(list))(t)
	list[0].Data[0] = 'x'
	b.Files()[1].Data[0] = 'x'
	same(t, "files", b.Files(), demoFiles())
}

func TestNameAndDescription(t *testing.T) {
	long, wide := strings.Repeat("a", 64), strings.Repeat("語", 1024)
	utf16 := ok(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(demo))(t)
	for _, tt := range []struct{ label, path, text, name, description string }{
		{"at the limits", "SKILL.md", skillText(long, wide), long, wide},
		{"name of the folder", "from-folder/SKILL.md", "---\ndescription: D\n---\n", "from-folder", "D"},
		{"comparison", "SKILL.md", skillText("a", "For x < y and y > 3, a -> b"), "a", "For x < y and y > 3, a -> b"},
		{"not YAML", "SKILL.md", skillText("a", "Use when: asked"), "a", "Use when: asked"},
		{"BOM and CRLF", "SKILL.md", "\ufeff" + strings.ReplaceAll(demo, "\n", "\r\n"), "demo", "Shows things."},
		{"UTF-16", "SKILL.md", utf16, "demo", "Shows things."},
	} {
		t.Run(tt.label, func(t *testing.T) {
			b := ok(hosted.NewBundle(files(tt.path, tt.text)))(t)
			same(t, "name, description and content", []string{b.Name(), b.Description(), string(b.Files()[0].Data)},
				[]string{tt.name, tt.description, tt.text})
		})
	}
}

func TestBundleRefusals(t *testing.T) {
	with := func(more ...string) []hosted.File { return files(append([]string{"SKILL.md", demo}, more...)...) }
	front := func(name, description string) []hosted.File { return files("SKILL.md", skillText(name, description)) }
	for _, tt := range []struct {
		files       []hosted.File
		file, cause string
	}{
		{nil, "", "no SKILL.md"},
		{files("README.md", "x"), "", "no SKILL.md"},
		{files("a/b/SKILL.md", demo), "a/b/SKILL.md", "too deep"},
		{files("a/SKILL.md", demo, "b/SKILL.md", demo), "b/SKILL.md", "outside"},
		{files("a/SKILL.md", demo, "ab", "x"), "ab", "outside"},
		{with("../x", "x"), "../x", "leaves"},
		{with("../", ""), "../", "leaves"},
		{with(`a\..\..\x`, "x"), `a\..\..\x`, "leaves"},
		{with("__MACOSX/../../x", "x"), "__MACOSX/../../x", "leaves"},
		{with("/etc/x", "x"), "/etc/x", "absolute"},
		{with(`C:\x`, "x"), `C:\x`, "absolute"},
		{with("a\x00b", "x"), "a\x00b", "control character"},
		{with("", "x"), "", "no name"},
		{with(strings.Repeat("n", 256), "x"), strings.Repeat("n", 256), "255 bytes"},
		{with("a", "1", "./a", "2"), "./a", "duplicate"},
		{with("skill.md", demo), "skill.md", "duplicate"},
		{with("é", "1", "e\u0301", "2"), "e\u0301", "duplicate"},
		{with("a", "1", "a/b", "2"), "a", "both a file and a folder"},
		{with("a/b", "1", "a", "2"), "a", "both a file and a folder"},
		{files("SKILL.md", "---\ndescription: D\n---\n"), "SKILL.md", "no name"},
		{files("a/SKILL.md", "# Only a body\n"), "a/SKILL.md", "no description"},
		{front("a", `"  "`), "SKILL.md", "no description"},
		{front("My_Skill", "D"), "SKILL.md", "only a-z"},
		{front("a b", "D"), "SKILL.md", "only a-z"},
		{front(strings.Repeat("a", 65), "D"), "SKILL.md", "limit is 64"},
		{front("my-claude-helper", "D"), "SKILL.md", "reserved"},
		{front("anthropic", "D"), "SKILL.md", "reserved"},
		{front("a<b>", "D"), "SKILL.md", "XML tag"},
		{front("a", strings.Repeat("語", 1025)), "SKILL.md", "limit is 1,024"},
		{front("a", `Use <a href="x">this`), "SKILL.md", "XML tag"},
		{front("a", "End </available_skills>"), "SKILL.md", "XML tag"},
		{files("SKILL.md", demo+strings.Repeat("x", 4<<20)), "SKILL.md", "4 MiB"},
	} {
		t.Run(tt.cause, func(t *testing.T) {
			_, looseErr := hosted.NewBundle(tt.files)
			_, zipErr := hosted.ReadZip(zipOf(t, tt.files))
			for _, err := range []error{looseErr, zipErr} {
				wantError(t, err, hosted.ErrInvalid, tt.cause)
				var refusal *hosted.BundleError
				if !errors.As(err, &refusal) || refusal.File != tt.file {
					t.Errorf("error %v is not a BundleError for %q", err, tt.file)
				}
			}
		})
	}
}

func TestLimitsAreExact(t *testing.T) {
	if testing.Short() {
		t.Skip("it works at the size of a limit")
	}
	many := files("SKILL.md", demo)
	for i := 1; i < hosted.MaxBundleFiles; i++ {
		many = append(many, hosted.File{Path: fmt.Sprint(i)})
	}
	same(t, "files", len(ok(hosted.NewBundle(many))(t).Files()), 10_000)
	_, err := hosted.NewBundle(append(many, hosted.File{Path: "one more"}))
	wantError(t, err, hosted.ErrLimit, "10,000 files")

	longest := strings.Repeat("d/", 511) + "ab"
	ok(hosted.ReadZip(bundle(t, "demo", "D.", longest, "x").Zip()))(t)
	_, err = hosted.NewBundle(files("SKILL.md", demo, longest+"c", "x"))
	wantError(t, err, hosted.ErrInvalid, "1,024 bytes")

	filler := make([]byte, hosted.MaxBundleBytes-len(demo))
	ok(hosted.NewBundle(append(files("SKILL.md", demo), hosted.File{Path: "big", Data: filler[1:]})))(t)
	_, err = hosted.NewBundle(append(files("SKILL.md", demo), hosted.File{Path: "big", Data: filler}))
	wantError(t, err, hosted.ErrLimit, "30 MB", "big")
}

// patchLastEntry overwrites a 32-bit field of the last header in a zip's directory.
func patchLastEntry(archive []byte, offset int, value uint32) []byte {
	archive = slices.Clone(archive)
	binary.LittleEndian.PutUint32(archive[bytes.LastIndex(archive, []byte("PK\x01\x02"))+offset:], value)
	return archive
}

func TestHostileZipIsRefusedQuickly(t *testing.T) {
	if testing.Short() {
		t.Skip("it works at the size of a limit")
	}
	const compressedSize, uncompressedSize = 20, 24 // offsets in a header
	one := files("SKILL.md", demo, "entry", "target")
	withMode := func(mode fs.FileMode) []byte {
		return zipOf(t, one, func(h *zip.FileHeader) {
			if h.Name == "entry" {
				h.SetMode(mode)
			}
		})
	}
	many, deep := files("SKILL.md", demo), files("SKILL.md", demo)
	for i := range 10_000 {
		many = append(many, hosted.File{Path: fmt.Sprint(i)})
	}
	for i := range 100 {
		deep = append(deep, hosted.File{Path: fmt.Sprint(i, strings.Repeat("/d", 200))})
	}
	bomb := zipOf(t, append(files("SKILL.md", demo), hosted.File{Path: "zeros", Data: make([]byte, hosted.MaxBundleBytes)}))
	for name, tt := range map[string]struct {
		archive []byte
		kind    error
		cause   string
	}{
		"escape":          {zipOf(t, files("demo/SKILL.md", demo, "demo/../../x", "x")), hosted.ErrInvalid, "leaves"},
		"link":            {withMode(fs.ModeSymlink | 0o777), hosted.ErrInvalid, `"entry": is a link`},
		"pipe":            {withMode(fs.ModeNamedPipe), hosted.ErrInvalid, "not a regular file"},
		"bomb":            {bomb, hosted.ErrLimit, "30 MB"},
		"understated":     {patchLastEntry(bomb, uncompressedSize, 10), hosted.ErrInvalid, "size or checksum"},
		"overlapping":     {patchLastEntry(zipOf(t, one), compressedSize, 1<<20), hosted.ErrInvalid, "overlaps"},
		"too many files":  {zipOf(t, many), hosted.ErrLimit, "10,000 files"},
		"too many levels": {zipOf(t, deep), hosted.ErrLimit, "10,000 folders"},
		"encrypted":       {zipOf(t, one, func(h *zip.FileHeader) { h.Flags |= 1 }), hosted.ErrInvalid, "password"},
		"cut short":       {zipOf(t, one)[:100], hosted.ErrInvalid, "not a zip"},
	} {
		t.Run(name, func(t *testing.T) {
			start := testlimit.Clock()
			_, err := hosted.ReadZip(tt.archive)
			if elapsed := testlimit.Clock() - start; elapsed > testlimit.Refusal() {
				t.Errorf("the refusal took %v", elapsed)
			}
			wantError(t, err, tt.kind, tt.cause)
		})
	}
}

func TestReadDir(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "by-folder")
	writeTree(t, dir, files("SKILL.md", "---\ndescription: D\n---\n"))
	t.Chdir(dir)
	same(t, "name", ok(hosted.ReadDir("."))(t).Name(), "by-folder")

	_, err := hosted.ReadDir("missing")
	wantError(t, err, os.ErrNotExist)

	symlink(t, "SKILL.md", "alias.md")
	_, err = hosted.ReadDir(".")
	wantError(t, err, hosted.ErrInvalid, "alias.md", "is a link")
}

func TestReadFS(t *testing.T) {
	b := ok(hosted.ReadFS(fstest.MapFS{"demo/SKILL.md": {Data: []byte(demo)}, "demo/run.sh": {Data: []byte("x"), Mode: 0o700}}))(t)
	same(t, "files", b.Files(), files("SKILL.md", demo, "run.sh", "x"))
}

func FuzzReadZip(f *testing.F) {
	f.Add(ok(hosted.NewBundle(demoFiles()))(f).Zip())
	f.Add(zipOf(f, demoFiles()))
	f.Add(zipOf(f, files(`a\skill.md`, demo, "__MACOSX/a/._b", "x", "a/b/", "", "a/caf\x82", "x")))
	f.Add(zipOf(f, files("SKILL.md", demo, "../x", "x", "C:/y", "y")))
	f.Fuzz(func(t *testing.T, archive []byte) {
		b, err := hosted.ReadZip(archive)
		checkBundleOrRefusal(t, b, err)
	})
}

// FuzzNewBundle reaches the paths and the frontmatter, which checksums shield
// from FuzzReadZip.
func FuzzNewBundle(f *testing.F) {
	f.Add("SKILL.md", demo, "a/b", "a/c")
	f.Add(`x\skill.md`, "---\ndescription: D\n---\n", "x/./C:/e\u0301", "x/.git/../y")
	f.Fuzz(func(t *testing.T, main, text, second, third string) {
		b, err := hosted.NewBundle(files(main, text, second, "2", third, ""))
		checkBundleOrRefusal(t, b, err)
	})
}

func checkBundleOrRefusal(t *testing.T, b *hosted.Bundle, err error) {
	t.Helper()
	if err != nil {
		var refusal *hosted.BundleError
		if !errors.As(err, &refusal) || !errors.Is(err, hosted.ErrInvalid) && !errors.Is(err, hosted.ErrLimit) {
			t.Fatalf("%v is not a BundleError of a known kind", err)
		}
		return
	}
	for _, file := range b.Files() {
		if !fs.ValidPath(file.Path) || strings.Contains(file.Path, `\`) {
			t.Errorf("accepted the path %q", file.Path)
		}
	}
	same(t, "digest of the bundle read from its own zip", ok(hosted.ReadZip(b.Zip()))(t).Digest(), b.Digest())
}
