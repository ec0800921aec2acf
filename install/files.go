package install

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/skills/skills/inspect"
	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/upload"
)

// collect lists a folder under the rules for an upload.
func collect(fsys fs.FS, dir string) (*upload.Manifest, error) {
	folder, err := fs.Sub(fsys, dir)
	if err != nil {
		return nil, err
	}
	m := new(upload.Manifest)
	return m, m.AddFS(folder, nil)
}

func writeFolder(parent *os.Root, name string, files []upload.File) error {
	if err := parent.Mkdir(name, 0o755); err != nil {
		return err
	}
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	return upload.Write(dir, files)
}

// auditFolder audits files as the installed folder name.
func auditFolder(ctx context.Context, name string, files []upload.File) (*inspect.AuditResult, error) {
	fsys := fstest.MapFS{}
	for _, f := range files {
		// A marketplace has no say in what an installed folder loads, so it must have none in what is audited.
		if !strings.HasSuffix("/"+f.Path, "/"+marketplace.Path) {
			fsys[path.Join(name, f.Path)] = &fstest.MapFile{Data: f.Data, Mode: f.Mode()}
		}
	}
	return inspect.Audit(ctx, fsys, name)
}

// digestOf is part of the lock's format. The files are in order of path, and a path holds no line end.
func digestOf(files []upload.File) string {
	var lines []byte
	for _, f := range files {
		lines = fmt.Appendf(lines, "%x  %s\n", sha256.Sum256(withLF(f.Data)), f.Path)
	}
	return digestOfBytes(lines)
}

// withLF undoes git's conversion of line endings. Like git, it takes a file with a zero byte for binary.
func withLF(data []byte) []byte {
	if bytes.IndexByte(data, 0) >= 0 {
		return data
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

func executables(files []upload.File) []string {
	var paths []string
	for _, f := range files {
		if f.Executable {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// compareFiles returns the files that are new, changed or gone, in order of path.
func compareFiles(before, after []upload.File) []FileChange {
	old := map[string]upload.File{}
	for _, f := range before {
		old[f.Path] = f
	}
	var changes []FileChange
	for _, f := range after {
		switch was, existed := old[f.Path]; {
		case !existed:
			changes = append(changes, FileChange{f.Path, ActionAdd})
		case was.Executable != f.Executable || !bytes.Equal(withLF(was.Data), withLF(f.Data)):
			changes = append(changes, FileChange{f.Path, ActionUpdate})
		}
		delete(old, f.Path)
	}
	for name := range old {
		changes = append(changes, FileChange{name, ActionRemove})
	}
	slices.SortFunc(changes, func(a, b FileChange) int { return strings.Compare(a.Path, b.Path) })
	return changes
}
