package hosted

import (
	"context"
	"errors"
	"fmt"
)

// CopyFrom copies the skills of another workspace into w, with their ids, times
// and digests, and returns how many versions it added. It skips the versions that
// w has and deletes nothing, so it can be run again, after a failure too, and by
// several replicas at once.
//
// Whatever is damaged in the source is left out, and reported at the end in an
// error that matches [ErrCorrupt].
func (w *Workspace) CopyFrom(ctx context.Context, source *Workspace) (added int, err error) {
	c := copier{from: source, to: w.store}
	listSkills := func(opts *ListOptions) (Page[Skill], error) {
		page, err := source.Skills(ctx, opts)
		c.damaged = append(c.damaged, page.Damaged...)
		return page, err
	}
	err = eachItem(listSkills, func(skill Skill) error { return c.tolerate(c.copySkill(ctx, skill)) })
	return c.added, errors.Join(append(c.damaged, err)...)
}

type copier struct {
	from    *Workspace
	to      Store
	added   int
	damaged []error
}

// tolerate lets the copy go on past what is damaged, or has been deleted meanwhile.
func (c *copier) tolerate(err error) error {
	switch {
	case errors.Is(err, ErrCorrupt):
		c.damaged = append(c.damaged, err)
	case !errors.Is(err, ErrNotFound):
		return err
	}
	return nil
}

// copySkill copies the newest version first, so "latest" is right while the copy runs.
func (c *copier) copySkill(ctx context.Context, skill Skill) error {
	listVersions := func(opts *ListOptions) (Page[Version], error) { return c.from.Versions(ctx, skill.ID, opts) }
	return eachItem(listVersions, func(v Version) error { return c.tolerate(c.copyVersion(ctx, skill, v)) })
}

func (c *copier) copyVersion(ctx context.Context, skill Skill, v Version) error {
	if has, err := c.has(ctx, v); has || err != nil {
		return err
	}
	archive, err := c.from.Archive(ctx, v)
	if err != nil {
		return err
	}
	switch err := c.store(ctx, skill, v, archive); {
	case errors.Is(err, ErrConflict): // another copy came first
		_, err = c.has(ctx, v)
		return err
	case err != nil:
		return fmt.Errorf("copy version %s of %s: %w", v.ID, v.SkillID, err)
	}
	c.added++
	return nil
}

// store adds a version to the target, with its skill if that is not there yet.
func (c *copier) store(ctx context.Context, skill Skill, v Version, archive []byte) error {
	if _, err := c.to.Skill(ctx, skill.ID); errors.Is(err, ErrNotFound) {
		skill.LatestVersionID = v.ID
		if err := c.to.CreateSkill(ctx, skill, v, archive, false); !errors.Is(err, ErrConflict) {
			return err
		}
	}
	return c.to.AddVersion(ctx, v, archive)
}

// has reports whether the target has a version.
func (c *copier) has(ctx context.Context, v Version) (bool, error) {
	switch have, err := c.to.Version(ctx, v.SkillID, v.ID); {
	case errors.Is(err, ErrNotFound):
		return false, nil
	case err != nil:
		return false, err
	case have.Digest != v.Digest:
		return false, errorf(ErrConflict, "both workspaces have version %s of %s, but with different files", v.ID, v.SkillID)
	}
	return true, nil
}

func eachItem[T any](list func(*ListOptions) (Page[T], error), visit func(T) error) error {
	opts := &ListOptions{Limit: maxPageSize}
	for {
		page, err := list(opts)
		if err != nil {
			return err
		}
		for _, item := range page.Items {
			if err := visit(item); err != nil {
				return err
			}
		}
		if page.Next == "" {
			return nil
		}
		opts.Page = page.Next
	}
}
