package install

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// All that a call allocates is a bound on what it holds at once.
func TestNoCallHoldsALargeFileInMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("it copies a large file")
	}
	const size = 250_000_000
	source := writeFiles(t, t.TempDir(), "large/SKILL.md", skillText("large", "A."), "large/model.bin", "")
	must(t, os.Truncate(filepath.Join(source, "large/model.bin"), size))
	p, site := newProject(t), t.TempDir()
	for _, c := range []struct {
		name string
		call func()
	}{
		{"Publish", func() {
			_, err := publish(t, source, site)
			must(t, err)
		}},
		{"Add", func() { p.add(serve(t, http.FileServer(http.Dir(site)))) }},
		{"Check", func() { p.differs() }},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		c.call()
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size/2 {
			t.Errorf("%s allocated %d MB", c.name, allocated/1_000_000)
		}
	}
}
