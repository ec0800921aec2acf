//go:build unix

// Package bench measures loading beside the I/O floor and a peer. docs/performance.md has the method and the figures.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cloudwego/eino/adk/filesystem"
	"github.com/cloudwego/eino/adk/middlewares/skill"

	"github.com/skills/skills"
)

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// corpus returns the real skills in $SKILLS_CORPUS/*/skills/*, all of them or only those that the
// peer can load: one that it cannot fails its whole folder.
func corpus(b *testing.B, forPeer bool) [][]byte {
	dir := os.Getenv("SKILLS_CORPUS")
	if dir == "" {
		b.Skip("SKILLS_CORPUS is not set")
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*", "skills", "*", "SKILL.md"))
	check(b, err)
	if len(paths) == 0 {
		b.Fatalf("no skills in %s", dir)
	}
	var files [][]byte
	for _, path := range paths {
		if forPeer && peerList(b.Context(), dir, disk{only: path}) != nil {
			continue
		}
		data, err := os.ReadFile(path)
		check(b, err)
		files = append(files, data)
	}
	return files
}

// A project is a repository with n skills.
type project struct {
	dir, skills string
	n           int
}

// newProject takes files at even steps, or again and again if there are fewer than n.
func newProject(b *testing.B, files [][]byte, n int) project {
	dir := b.TempDir()
	p := project{dir, filepath.Join(dir, ".claude", "skills"), n}
	check(b, os.Mkdir(filepath.Join(dir, ".git"), 0o755))
	for i := range n {
		folder := filepath.Join(p.skills, fmt.Sprintf("skill-%05d", i))
		check(b, os.MkdirAll(folder, 0o755))
		check(b, os.WriteFile(filepath.Join(folder, "SKILL.md"), files[i*max(len(files), n)/n%len(files)], 0o644))
	}
	time.Sleep(100 * time.Millisecond) // a file written a moment ago is read whole, which is not the usual case
	return p
}

func (p project) load(b *testing.B, trusted bool) *skills.Catalog {
	loader := skills.Loader{Dir: p.dir, Trust: func(string) bool { return trusted }}
	catalog, err := loader.Load(b.Context())
	check(b, err)
	return catalog
}

func (p project) loadAndList(b *testing.B, trusted bool) {
	if listing := (skills.Lister{}).List(p.load(b, trusted)); len(listing.Entries) < p.n/2 {
		b.Fatalf("%d of %d skills are listed", len(listing.Entries), p.n)
	}
}

// floor lists the folder and reads the first 4 KB of each file in parallel.
func (p project) floor(b *testing.B) {
	entries, err := os.ReadDir(p.skills)
	check(b, err)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			head := make([]byte, 4096)
			for i := int(next.Add(1)) - 1; i < len(entries); i = int(next.Add(1)) - 1 {
				file, err := os.Open(p.skills + "/" + entries[i].Name() + "/SKILL.md")
				if err == nil {
					_, err = file.Read(head)
					_ = file.Close()
				}
				if err != nil && !errors.Is(err, io.EOF) {
					b.Error(err)
				}
			}
		})
	}
	workers.Wait()
}

// disk is the least that the peer needs to read the local disk, for which it has no backend of its own.
type disk struct {
	filesystem.Backend
	only string
}

func (d disk) GlobInfo(_ context.Context, request *filesystem.GlobInfoRequest) ([]filesystem.FileInfo, error) {
	if d.only != "" {
		path, err := filepath.Abs(d.only)
		return []filesystem.FileInfo{{Path: path}}, err
	}
	entries, err := os.ReadDir(request.Path)
	infos := make([]filesystem.FileInfo, len(entries))
	for i, entry := range entries {
		infos[i].Path = filepath.Join(entry.Name(), "SKILL.md")
	}
	return infos, err
}

func (disk) Read(_ context.Context, request *filesystem.ReadRequest) (*filesystem.FileContent, error) {
	data, err := os.ReadFile(request.FilePath)
	return &filesystem.FileContent{Content: string(data)}, err
}

func peerList(ctx context.Context, dir string, files disk) error {
	backend, err := skill.NewBackendFromFilesystem(ctx, &skill.BackendFromFilesystemConfig{Backend: files, BaseDir: dir})
	if err != nil {
		return err
	}
	_, err = backend.List(ctx)
	return err
}
