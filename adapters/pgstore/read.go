package pgstore

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/skills/skills/hosted"
)

const (
	skillColumns = `id, name, title, latest_version_id, created_at, updated_at`
	selectSkills = `SELECT ` + skillColumns + ` FROM hosted_skills WHERE workspace = $1`

	selectVersions = `SELECT v.id, s.id, s.name, v.description, v.digest, v.created_at
		FROM hosted_skills s JOIN hosted_versions v ON v.workspace = s.workspace AND v.skill_id = s.id
		WHERE s.workspace = $1 AND s.id = $2`
	selectVersion = selectVersions + ` AND v.id = coalesce(nullif($3, '` + hosted.Latest + `'), s.latest_version_id)`

	afterEveryID = "~"
)

func scanSkill(row pgx.Row) (s hosted.Skill, err error) {
	err = row.Scan(&s.ID, &s.Name, &s.Title, &s.LatestVersionID, &s.CreatedAt, &s.UpdatedAt)
	s.CreatedAt, s.UpdatedAt = s.CreatedAt.UTC(), s.UpdatedAt.UTC()
	return s, err
}

func scanVersion(row pgx.Row) (v hosted.Version, err error) {
	var description []byte
	err = row.Scan(&v.ID, &v.SkillID, &v.Name, &description, &v.Digest, &v.CreatedAt)
	v.Description, v.CreatedAt = string(description), v.CreatedAt.UTC()
	return v, err
}

// get returns the one row of a query, whose first argument is the workspace.
func get[T any](ctx context.Context, s *store, scan func(pgx.Row) (T, error), query string, args ...any) (item T, err error) {
	err = call(ctx, readTimeout, func(ctx context.Context) error {
		item, err = scan(s.pool.QueryRow(ctx, query, append([]any{s.workspace}, args...)...))
		return err
	})
	return item, err
}

// list is get for a page. The query's last arguments are the id to stay below and the number of rows.
func list[T any](
	ctx context.Context, s *store, scan func(pgx.Row) (T, error), id func(T) string,
	opts hosted.ListOptions, query string, args ...any,
) (page hosted.Page[T], err error) {
	args = slices.Concat([]any{s.workspace}, args, []any{cmp.Or(opts.Page, afterEveryID), opts.Limit + 1})
	err = call(ctx, readTimeout, func(ctx context.Context) error {
		rows, _ := s.pool.Query(ctx, query, args...) // rows reports the error too
		page.Items, err = pgx.AppendRows(page.Items, rows, func(row pgx.CollectableRow) (T, error) { return scan(row) })
		return err
	})
	if len(page.Items) > opts.Limit {
		page.Items, page.Next = page.Items[:opts.Limit], id(page.Items[opts.Limit-1])
	}
	return page, err
}

func (s *store) Skill(ctx context.Context, skillID string) (hosted.Skill, error) {
	return get(ctx, s, scanSkill, selectSkills+` AND id = $2`, skillID)
}

func (s *store) Version(ctx context.Context, skillID, version string) (hosted.Version, error) {
	return get(ctx, s, scanVersion, selectVersion, skillID, version)
}

func (s *store) Skills(ctx context.Context, opts hosted.ListOptions) (hosted.Page[hosted.Skill], error) {
	id := func(skill hosted.Skill) string { return skill.ID }
	return list(ctx, s, scanSkill, id, opts, selectSkills+` AND id < $2 ORDER BY id DESC LIMIT $3`)
}

func (s *store) Versions(ctx context.Context, skillID string, opts hosted.ListOptions) (hosted.Page[hosted.Version], error) {
	id := func(v hosted.Version) string { return v.ID }
	page, err := list(ctx, s, scanVersion, id, opts, selectVersions+` AND v.id < $3 ORDER BY v.id DESC LIMIT $4`, skillID)
	if err == nil && len(page.Items) == 0 {
		_, err = s.Skill(ctx, skillID)
	}
	return page, err
}
