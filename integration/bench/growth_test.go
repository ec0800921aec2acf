//go:build unix

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/skills/skills"
)

// tenfold races a piece of work against ten times as much. prepare returns the work for a size.
func tenfold(b *testing.B, n int, prepare func(n int) func()) {
	small, large := prepare(n), prepare(10*n)
	ms := race(b, contender{fmt.Sprint(n), small}, contender{fmt.Sprint(10 * n), large})
	b.ReportMetric(ms[fmt.Sprint(10*n)]/ms[fmt.Sprint(n)], "growth")
}

// repositoryOf writes n files, each of which file names and fills.
func repositoryOf(b *testing.B, n int, file func(i int) (name, text string)) project {
	p := project{dir: b.TempDir()}
	check(b, os.Mkdir(filepath.Join(p.dir, ".git"), 0o755))
	for i := range n {
		name, text := file(i)
		name = filepath.Join(p.dir, name)
		check(b, os.MkdirAll(filepath.Dir(name), 0o755))
		check(b, os.WriteFile(name, []byte(text), 0o644))
	}
	time.Sleep(100 * time.Millisecond) // see newProject
	return p
}

// monorepo has a nested skill in each of n packages. Half of them share one name.
func monorepo(b *testing.B, n int) *skills.Catalog {
	return repositoryOf(b, n, func(i int) (string, string) {
		name := []string{"deploy", fmt.Sprint("own-", i)}[i%2]
		return fmt.Sprintf("p%d/.claude/skills/%s/SKILL.md", i, name), "---\ndescription: Serves one package.\n---\n"
	}).load(b, true)
}

// touched starts a session and touches n files, one call each.
func touched(b *testing.B, catalog *skills.Catalog, n int, file func(i int) string) *skills.Session {
	session := skills.NewSession(catalog, nil)
	for i := range n {
		_, err := session.Touch(b.Context(), file(i))
		check(b, err)
	}
	return session
}

func inPackage(i int) string { return fmt.Sprintf("p%d/main.go", i) }

func refreshOf(b *testing.B, session *skills.Session) func() {
	return func() {
		before := session.Catalog()
		_, err := session.Refresh(b.Context())
		check(b, err)
		if session.Catalog() != before {
			b.Fatal("the refresh found a change")
		}
	}
}

func BenchmarkGrowthOfTouches(b *testing.B) {
	tenfold(b, 200, func(n int) func() {
		catalog := monorepo(b, n)
		return func() {
			if listed := len(touched(b, catalog, n, inPackage).Listing().Entries); listed != n {
				b.Fatalf("%d of %d skills are listed", listed, n)
			}
		}
	})
}

func BenchmarkGrowthOfRefreshAfterTouches(b *testing.B) {
	tenfold(b, 200, func(n int) func() { return refreshOf(b, touched(b, monorepo(b, n), n, inPackage)) })
}

// A refresh looks for a new skills folder in each touched directory, so only that part grows.
func BenchmarkGrowthOfRefreshWithPaths(b *testing.B) {
	catalog := repositoryOf(b, 100, func(i int) (string, string) {
		return fmt.Sprintf(".claude/skills/s%d/SKILL.md", i), fmt.Sprintf("---\ndescription: Waits.\npaths: lib%d/**/*.{go,rs}\n---\n", i)
	}).load(b, true)
	for name, file := range map[string]func(int) string{"ten-folders": func(i int) string { return fmt.Sprintf("src/d%d/f%d.go", i%10, i) }, "a-folder-each": inPackage} {
		b.Run(name, func(b *testing.B) {
			tenfold(b, 100, func(n int) func() { return refreshOf(b, touched(b, catalog, n, file)) })
		})
	}
}

func BenchmarkGrowthOfRules(b *testing.B) {
	tenfold(b, 500, func(n int) func() {
		loader := skills.Loader{Dir: repositoryOf(b, n, func(i int) (string, string) {
			return fmt.Sprintf(".claude/skills/s%d/SKILL.md", i), "---\ndescription: One of many.\n---\n"
		}).dir}
		for i := range n * 3 / 5 {
			pattern := []string{"s%d", "other%d *"}[i%2]
			loader.Settings.Deny = append(loader.Settings.Deny, skills.Rule{Tool: "Skill", Pattern: fmt.Sprintf(pattern, i)})
		}
		return func() {
			catalog, err := loader.Load(b.Context())
			check(b, err)
			if listed := len(skills.Lister{}.List(catalog).Entries); listed != n*7/10 {
				b.Fatalf("%d of %d skills are listed", listed, n)
			}
		}
	})
}
