package hosted

import (
	"context"
	"errors"
	"os"
	"path"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
)

// maxUnpackers bounds memory, since each holds one archive.
const maxUnpackers = 8

// unpackAll works on several packages at once, to hash one while it writes another.
func (m Mounter) unpackAll(ctx context.Context, root *sessionRoot, packages []skillPackage) error {
	if len(packages) == 0 {
		return nil
	}
	if err := root.claim(attachmentsPath); err != nil {
		return err
	}
	dir, err := root.OpenRoot(rootRelative(attachmentsPath))
	if err != nil {
		return err
	}
	defer dir.Close()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxUnpackers) {
		workers.Go(func() {
			for ctx.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= len(packages) {
					return
				}
				if err := m.unpack(ctx, dir, packages[i]); err != nil {
					fail(err)
				}
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}

func (m Mounter) unpack(ctx context.Context, parent *os.Root, pkg skillPackage) error {
	archive, err := m.archive(ctx, pkg)
	if err != nil {
		return err
	}
	files, err := packedFiles(archive)
	if err != nil {
		return errorf(ErrCorrupt, "version %s of %s cannot be unpacked: %w", pkg.version.ID, pkg.version.SkillID, err)
	}
	for i, f := range files {
		// "synced" is a valid name for an upload, but the loader skips such a folder.
		if rest, ok := strings.CutPrefix(f.Path, "synced/"); ok {
			files[i].Path = "synced-skill/" + rest
		}
	}
	folder := path.Base(pkg.path)
	if err := parent.Mkdir(folder, 0o755); err != nil {
		return err
	}
	dir, err := parent.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	return writeFiles(dir, files)
}

func (m Mounter) archive(ctx context.Context, pkg skillPackage) ([]byte, error) {
	if pkg.prebuilt != nil {
		return pkg.prebuilt.Zip(), nil
	}
	return m.Workspace.Archive(ctx, pkg.version)
}

// writeFiles makes copies, not links: a session may change its own files.
func writeFiles(dir *os.Root, files []File) error {
	made := "."
	for _, f := range files {
		if parent := path.Dir(f.Path); parent != made {
			if err := dir.MkdirAll(parent, 0o755); err != nil {
				return err
			}
			made = parent
		}
		out, err := dir.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode(f.Executable))
		if err != nil {
			return err
		}
		_, err = out.Write(f.Data)
		if err := errors.Join(err, out.Close()); err != nil {
			return err
		}
	}
	return nil
}
