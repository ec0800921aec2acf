package pgstore_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/internal/servertest"
)

// fill makes skills of one version each, whose ids count from 1.
const fill = `WITH skills AS (
		INSERT INTO hosted_skills SELECT 'w', 'skill_' || hex, 'name', 'Title ' || hex, 'skver_' || hex, now(), now()
		FROM generate_series(1, $1::int) i, lpad(to_hex(i), 24, '0') hex RETURNING *)
	INSERT INTO hosted_versions SELECT 'w', id, latest_version_id, 'Does one thing well.', repeat('0', 64), now(), 'zip' FROM skills`

// BenchmarkScale reads at random places in a database of 1,000 skills and in one of
// 100,000, by turns, so that both see the same load on the machine. It reports medians.
func BenchmarkScale(b *testing.B) {
	ctx, server := b.Context(), servertest.SharedPostgres(b)
	sizes := [2]int{1_000, 100_000}
	var workspaces [2]*hosted.Workspace
	for i, size := range sizes {
		pool := connect(b, server.NewDatabase())
		workspaces[i] = open(b, pool, "w")
		_, err := pool.Exec(ctx, fill, size)
		check(b, err)
		_, err = pool.Exec(ctx, "ANALYZE")
		check(b, err)
	}
	for name, read := range map[string]func(w *hosted.Workspace, id string) error{
		"get":    func(w *hosted.Workspace, id string) error { _, err := w.Skill(ctx, id); return err },
		"latest": func(w *hosted.Workspace, id string) error { _, err := w.Version(ctx, id, hosted.Latest); return err },
		"page": func(w *hosted.Workspace, id string) error {
			_, err := w.Skills(ctx, &hosted.ListOptions{Page: id})
			return err
		},
	} {
		b.Run(name, func(b *testing.B) {
			var micros [2][]float64
			for b.Loop() {
				for i, size := range sizes {
					id := fmt.Sprintf("skill_%024x", 21+rand.N(size-20)) // a whole page lies below it
					start := time.Now()
					check(b, read(workspaces[i], id))
					micros[i] = append(micros[i], time.Since(start).Seconds()*1e6)
				}
			}
			median := func(i int) float64 { return slices.Sorted(slices.Values(micros[i]))[len(micros[i])/2] }
			b.ReportMetric(median(0), "µs-at-1k")
			b.ReportMetric(median(1), "µs-at-100k")
			b.ReportMetric(median(1)/median(0), "100k/1k")
		})
	}
}
