package hosted

import (
	"context"
	"os"
	"path"
	"runtime"
	"strings"

	"github.com/skills/skills/internal/parallel"
	"github.com/skills/skills/internal/upload"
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
	pool := parallel.Pool{Workers: min(runtime.GOMAXPROCS(0), maxUnpackers)}
	return pool.Each(ctx, len(packages), func(ctx context.Context, i int) error { return m.unpack(ctx, dir, packages[i]) })
}

func (m Mounter) unpack(ctx context.Context, parent *os.Root, pkg skillPackage) error {
	archive, err := m.archive(ctx, pkg)
	if err != nil {
		return err
	}
	files, err := upload.Unpack(archive)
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
	return upload.Write(dir, files)
}

func (m Mounter) archive(ctx context.Context, pkg skillPackage) ([]byte, error) {
	if pkg.prebuilt != nil {
		return pkg.prebuilt.Zip(), nil
	}
	return m.Workspace.Archive(ctx, pkg.version)
}
