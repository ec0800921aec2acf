package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/repo"
)

// LoadFrom makes loader load all that the repository in dir publishes, where it lies. Its skills join
// [skills.ScopeAdded], and its plugins [skills.ScopePlugin]. The notes name what cannot be loaded, such as a
// marketplace's remote entries. If dir itself holds no skill or plugin, the error matches [ErrNotFound].
func LoadFrom(ctx context.Context, loader *skills.Loader, dir string, trusted bool) (notes []string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if !isDir(dir) {
		return nil, errorf(ErrNotFound, "there is no folder %s", dir)
	}
	found, err := repo.Find(ctx, os.DirFS(dir), filepath.Base(dir))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if len(found.Skills)+len(found.Plugins) == 0 {
		return remarks(found), errorf(ErrNotFound, "there is no skill in %s", dir)
	}
	loader.Sources = found.AppendSources(loader.Sources, dir, trusted)
	return remarks(found), nil
}
