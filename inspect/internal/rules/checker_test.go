package rules

import (
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/tree"
)

func TestAResultKeepsNoneOfTheText(t *testing.T) {
	if testing.Short() {
		t.Skip("it checks large files")
	}
	const count, size = 32, 1 << 20
	file := "---\nname: a\nmetadata:\n  lint-ignore: secret\n---\n[a](a.md) $1\n" + strings.Repeat("word\n", size/5)
	fsys := fstest.MapFS{"a/SKILL.md": {Data: []byte(file)}}
	checker := Checker{Folders: place.Folders{place.DefaultFolder}, FS: fsys}
	var results []Result
	for range count {
		results = append(results, checker.Unloaded(t.Context(), Target{File: tree.InFS(fsys, "").Child("a/SKILL.md")}, false))
	}
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	if found := Gather(nil, results...); memory.HeapAlloc > count*size/2 || len(found) == 0 {
		t.Errorf("%d findings hold %d bytes", len(found), memory.HeapAlloc)
	}
}
