package hosted

import (
	"cmp"
	"context"
	"errors"
	"slices"
)

const (
	defaultPageSize = 20
	maxPageSize     = 1000
)

// ListOptions choose a page. Nil means the first page, of 20 items.
type ListOptions struct {
	Limit int    // from 1 to 1,000; zero means 20
	Page  string // the Next of the page before
}

// A Page is one part of a list that runs from the newest item to the oldest.
// Writes between two pages make no item repeat, and none that remains go missing.
type Page[T any] struct {
	Items []T
	Next  string // for [ListOptions.Page]; empty on the last page
}

// Skills returns a page of the workspace's skills.
func (w *Workspace) Skills(ctx context.Context, opts *ListOptions) (Page[Skill], error) {
	ids, err := w.store.ids(ctx)
	if err != nil {
		return Page[Skill]{}, err
	}
	return paginate(ids, skillPrefix, opts, func(i int) (Skill, error) { return w.Skill(ctx, ids[i]) })
}

// Versions returns a page of one skill's versions.
func (w *Workspace) Versions(ctx context.Context, skillID string, opts *ListOptions) (Page[Version], error) {
	rec, err := w.record(ctx, skillID)
	if err != nil {
		return Page[Version]{}, err
	}
	ids := make([]string, len(rec.Versions))
	for i, v := range rec.Versions {
		ids[i] = v.ID
	}
	return paginate(ids, versionPrefix, opts, func(i int) (Version, error) { return rec.version(i), nil })
}

// paginate walks sorted ids backwards. A page token is the last id given out,
// which still marks the place after that item is deleted.
func paginate[T any](ids []string, prefix string, opts *ListOptions, item func(int) (T, error)) (Page[T], error) {
	opts = cmp.Or(opts, &ListOptions{})
	limit := cmp.Or(opts.Limit, defaultPageSize)
	if limit < 1 || limit > maxPageSize {
		return Page[T]{}, errorf(ErrInvalid, "limit is %d, but must be from 1 to 1,000", limit)
	}
	end := len(ids)
	if opts.Page != "" {
		if !isID(prefix, opts.Page) {
			return Page[T]{}, errorf(ErrInvalid, "page %.80q is not a token from this list", opts.Page)
		}
		end, _ = slices.BinarySearch(ids, opts.Page)
	}
	var page Page[T]
	for i := end - 1; i >= 0; i-- {
		if len(page.Items) == limit {
			page.Next = ids[i+1]
			break
		}
		v, err := item(i)
		if errors.Is(err, ErrNotFound) {
			continue // deleted since the ids were read
		}
		if err != nil {
			return Page[T]{}, err
		}
		page.Items = append(page.Items, v)
	}
	return page, nil
}
