package hosted_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skills/skills/hosted"
)

// BenchmarkMount500 mounts 500 skills of five 10 KB files, catalog included, and
// copies the same files with cp -r in turn. It reports medians.
func BenchmarkMount500(b *testing.B) {
	if _, err := exec.LookPath("cp"); err != nil {
		b.Skip("cp is not installed")
	}
	const size = 10_000
	w, _ := newWorkspace(b)
	plain := b.TempDir()
	agent := hosted.Agent{Name: "a"}
	for i := range hosted.MaxSessionSkills {
		name := fmt.Sprint("skill-", i)
		list := files("SKILL.md", (skillText(name, "Does one thing well.") + strings.Repeat("Some instructions.\n", size))[:size])
		for j := range 4 {
			list = append(list, hosted.File{Path: fmt.Sprint("file", j), Data: make([]byte, size)})
			rand.Read(list[j+1].Data)
		}
		writeTree(b, filepath.Join(plain, name), list)
		skill := ok(w.Create(b.Context(), ok(hosted.NewBundle(list))(b), nil))(b)
		agent.Skills = append(agent.Skills, hosted.Attachment{Type: hosted.Custom, SkillID: skill.ID})
	}
	def := &hosted.Definition{Agents: []hosted.Agent{agent}}

	var mounts, copies []time.Duration
	for b.Loop() {
		m := hosted.Mounter{Root: b.TempDir(), Workspace: w}
		start := time.Now()
		mount := ok(m.Mount(b.Context(), def))(b)
		mounts = append(mounts, time.Since(start))

		b.StopTimer()
		same(b, "skills", len(announced(mount.Agents[0])), hosted.MaxSessionSkills)
		cp := exec.Command("cp", "-r", plain, b.TempDir())
		start = time.Now()
		check(b, cp.Run())
		copies = append(copies, time.Since(start))
		b.StartTimer()
	}
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return times[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(median(mounts), "mount-ms")
	b.ReportMetric(median(copies), "cp-ms")
	b.ReportMetric(median(mounts)/median(copies), "mount/cp")
}

// BenchmarkDirectory shows what grows with the number of skills in a directory.
func BenchmarkDirectory(b *testing.B) {
	for _, size := range []int{1_000, 100_000} {
		w, dir := newWorkspace(b)
		first := create(b, w, "a", "A.")
		record := string(ok(os.ReadFile(filepath.Join(dir, "skills", first.ID, "skill.json")))(b))
		for i := range size - 1 {
			id := fmt.Sprintf("skill_%024x", i)
			writeTree(b, filepath.Join(dir, "skills", id), files("skill.json", strings.ReplaceAll(record, first.ID, id)))
		}
		for name, call := range map[string]func(){
			"get":  func() { ok(w.Skill(b.Context(), first.ID))(b) },
			"page": func() { ok(w.Skills(b.Context(), nil))(b) },
			"open": func() { ok(hosted.OpenWorkspace(b.Context(), dir))(b) },
		} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					call()
				}
			})
		}
	}
}
