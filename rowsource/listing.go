package rowsource

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skills/skills/internal/skillfile"
)

// A listing holds the rows as they were last listed, which answers all that a refresh asks about them.
type listing struct {
	table   Table
	folders atomic.Pointer[map[string]*folder]
}

// A folder is a row as a file system shows it.
type folder struct {
	row   Row
	fault error // why it cannot be a skill; reading it reports that, so that it costs no other row
	files *fileList
}

// A fileList is fetched once for a revision.
type fileList struct {
	mu    sync.Mutex
	paths []string
}

func (l *listing) refresh(ctx context.Context) (map[string]*folder, error) {
	if l.table.List == nil || l.table.Read == nil {
		return nil, errors.New("the table needs both List and Read")
	}
	rows, err := l.table.List(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the rows: %v", err) //nolint:errorlint // an fs.ErrNotExist within it would read as an empty table
	}
	folders, earlier := make(map[string]*folder, len(rows)), l.folders.Load()
	for _, row := range rows {
		name, f := row.Name, &folder{row: row, files: &fileList{}}
		if name == "." || !fs.ValidPath(name) || strings.Contains(name, "/") {
			name, f.fault = "%"+url.PathEscape(name), fmt.Errorf("the row's name %q could not be a folder's", row.Name)
		} else if folders[name] != nil {
			f.fault = fmt.Errorf("several rows have the name %q", name)
		}
		if earlier != nil && row.Revision != "" {
			if old := (*earlier)[name]; old != nil && old.row.Revision == row.Revision {
				f.files = old.files
			}
		}
		folders[name] = f
	}
	l.folders.Store(&folders)
	return folders, nil
}

func (l *listing) folder(ctx context.Context, name string) (*folder, error) {
	if l.folders.Load() == nil {
		if _, err := l.refresh(ctx); err != nil {
			return nil, err
		}
	}
	if f := (*l.folders.Load())[name]; f != nil {
		return f, nil
	}
	return nil, fs.ErrNotExist
}

// paths returns a row's files in order, SKILL.md among them.
func (l *listing) paths(ctx context.Context, f *folder) ([]string, error) {
	f.files.mu.Lock()
	paths := f.files.paths
	f.files.mu.Unlock()
	if paths != nil {
		return paths, nil
	}
	paths = []string{skillfile.FileName}
	if l.table.Files != nil && f.fault == nil {
		others, err := l.table.Files(ctx, f.row)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(others, func(p string) bool { return p == "." || !fs.ValidPath(p) }); i >= 0 {
			return nil, fmt.Errorf("the row's file %q is not a relative path with slashes", others[i])
		}
		paths = slices.Compact(slices.Sorted(slices.Values(append(paths, others...))))
	}
	f.files.mu.Lock()
	defer f.files.mu.Unlock()
	f.files.paths = paths
	return paths, nil
}
