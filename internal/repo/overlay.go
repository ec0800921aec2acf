package repo

import (
	"io/fs"
	"path"
	"testing/fstest"

	"github.com/skills/skills/internal/plugin"
)

// An overlay shows a plugin's folder with another manifest.
type overlay struct{ folder, manifest fs.FS }

func withManifest(folder fs.FS, manifest []byte) fs.FS {
	return overlay{folder, fstest.MapFS{plugin.ManifestPath: {Data: manifest}}}
}

func (o overlay) holder(name string) fs.FS {
	if name == plugin.ManifestPath || name == path.Dir(plugin.ManifestPath) {
		return o.manifest
	}
	return o.folder
}

func (o overlay) Open(name string) (fs.File, error)      { return o.holder(name).Open(name) }
func (o overlay) Stat(name string) (fs.FileInfo, error)  { return fs.Stat(o.holder(name), name) }
func (o overlay) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(o.holder(name), name) }
func (o overlay) ReadLink(name string) (string, error)   { return fs.ReadLink(o.holder(name), name) }
