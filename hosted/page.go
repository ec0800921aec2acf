package hosted

import (
	"cmp"
	"context"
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
	// Damaged has an error for each item that is left out because it cannot be
	// read. Each matches [ErrCorrupt].
	Damaged []error
}

// Skills returns a page of the workspace's skills.
func (w *Workspace) Skills(ctx context.Context, opts *ListOptions) (Page[Skill], error) {
	checked, err := opts.check(skillPrefix)
	if err != nil {
		return Page[Skill]{}, err
	}
	return w.store.Skills(ctx, checked)
}

// Versions returns a page of one skill's versions.
func (w *Workspace) Versions(ctx context.Context, skillID string, opts *ListOptions) (Page[Version], error) {
	checked, err := opts.check(versionPrefix)
	if err := cmp.Or(checkIDs(skillID, Latest), err); err != nil {
		return Page[Version]{}, err
	}
	page, err := w.store.Versions(ctx, skillID, checked)
	return page, w.explain(ctx, err, skillID, Latest)
}

// check returns the options with their defaults. A page token is the last id
// given out, which still marks the place after that item is deleted.
func (o *ListOptions) check(idPrefix string) (ListOptions, error) {
	opts := *cmp.Or(o, &ListOptions{})
	opts.Limit = cmp.Or(opts.Limit, defaultPageSize)
	switch {
	case opts.Limit < 1 || opts.Limit > maxPageSize:
		return opts, errorf(ErrInvalid, "limit is %d, but must be from 1 to 1,000", opts.Limit)
	case opts.Page != "" && !isID(idPrefix, opts.Page):
		return opts, errorf(ErrInvalid, "page %.80q is not a token from this list", opts.Page)
	}
	return opts, nil
}
