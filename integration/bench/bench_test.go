//go:build unix

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/skills/skills"
)

type contender struct {
	name string
	run  func()
}

// clock reads the time that has passed or, with BENCH_CLOCK=cpu, the processor time of this process
// and its children, which a busy machine disturbs less.
func clock(b *testing.B) time.Duration {
	if os.Getenv("BENCH_CLOCK") != "cpu" {
		return time.Duration(time.Now().UnixNano())
	}
	var total int64
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		check(b, syscall.Getrusage(who, &usage))
		total += usage.Utime.Nano() + usage.Stime.Nano()
	}
	return time.Duration(total)
}

// race runs the contenders in turn, so that a slow moment of the machine falls on all of them, and
// returns their median times. Each starts on a collected heap, and so pays for its own garbage alone.
func race(b *testing.B, contenders ...contender) map[string]float64 {
	times := map[string][]time.Duration{}
	for b.Loop() {
		contenders = append(contenders[1:], contenders[0]) // none always inherits the same one's heap
		for _, c := range contenders {
			runtime.GC()
			start := clock(b)
			c.run()
			times[c.name] = append(times[c.name], clock(b)-start)
		}
	}
	b.ReportMetric(0, "ns/op")
	medians := map[string]float64{}
	for name, all := range times {
		slices.Sort(all)
		medians[name] = all[len(all)/2].Seconds() * 1000
		b.ReportMetric(medians[name], name+"-ms")
	}
	return medians
}

func BenchmarkLoad(b *testing.B) {
	for _, set := range []string{"all", "peer"} {
		files := corpus(b, set == "peer")
		for _, n := range []int{500, 5000} {
			b.Run(fmt.Sprintf("%s=%d/skills=%d", set, len(files), n), func(b *testing.B) {
				p := newProject(b, files, n)
				contenders := []contender{
					{"floor", func() { p.floor(b) }},
					{"trusted", func() { p.loadAndList(b, true) }},
					{"untrusted", func() { p.loadAndList(b, false) }},
				}
				if set == "peer" {
					contenders = append(contenders, contender{"eino", func() { check(b, peerList(b.Context(), p.skills, disk{})) }})
				}
				ms := race(b, contenders...)
				b.ReportMetric(ms["trusted"]/ms["floor"], "trusted/floor")
				b.ReportMetric(ms["untrusted"]/ms["floor"], "untrusted/floor")
				if set == "peer" {
					b.ReportMetric(ms["eino"]/ms["trusted"], "eino/trusted")
				}
			})
		}
	}
}

// BenchmarkCommand runs skillctl list as a whole process. The floor is not charged for starting one.
func BenchmarkCommand(b *testing.B) {
	p, scratch := newProject(b, corpus(b, false), 5000), b.TempDir()
	program := filepath.Join(scratch, "skillctl")
	build := exec.CommandContext(b.Context(), "go", "build", "-o", program, "./cmd/skillctl")
	build.Dir = "../.."
	check(b, build.Run())
	list := func(dir string) func() {
		return func() {
			cmd := exec.CommandContext(b.Context(), program, "list", "--trust", "--managed-dir", scratch)
			cmd.Dir, cmd.Env = dir, []string{"HOME=" + scratch}
			check(b, cmd.Run())
		}
	}
	ms := race(b, contender{"floor", func() { p.floor(b) }}, contender{"list", list(p.dir)}, contender{"no-skills", list(scratch)})
	b.ReportMetric(ms["list"]/ms["floor"], "list/floor")
}

// BenchmarkTenant derives a catalog with 20 skills of its own from 5,000 shared ones, and lists it.
func BenchmarkTenant(b *testing.B) {
	files := corpus(b, false)
	shared, own := newProject(b, files, 5000), newProject(b, files, 20)
	catalog := shared.load(b, true)
	source := skills.Source{Name: "tenant", Dir: own.skills, KeepDuplicates: true}
	derive := func() *skills.Catalog {
		tenant, err := catalog.With(b.Context(), skills.Settings{}, source)
		check(b, err)
		return tenant
	}
	ms := race(b,
		contender{"load", func() { shared.loadAndList(b, true) }},
		contender{"derive", func() { derive() }},
		contender{"tenant", func() { skills.Lister{}.List(derive()) }})
	b.ReportMetric(ms["tenant"]/ms["load"], "tenant/load")
}

func BenchmarkRefresh(b *testing.B) {
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint("skills=", n), func(b *testing.B) {
			p := newProject(b, corpus(b, false), n)
			session := skills.NewSession(p.load(b, true), nil)
			ms := race(b, contender{"load", func() { p.loadAndList(b, true) }}, contender{"refresh", func() {
				_, err := session.Refresh(b.Context())
				check(b, err)
			}})
			b.ReportMetric(ms["refresh"]/ms["load"], "refresh/load")
		})
	}
}

// held returns the bytes of heap that a catalog keeps alive.
func (p project) held(b *testing.B) float64 {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := heap()
	catalog := p.load(b, true)
	defer runtime.KeepAlive(catalog)
	return heap() - before
}

func BenchmarkScale(b *testing.B) {
	files := corpus(b, false)
	small, large := newProject(b, files, 5000), newProject(b, files, 50_000)
	ms := race(b,
		contender{"5k", func() { small.loadAndList(b, true) }}, contender{"5k-floor", func() { small.floor(b) }},
		contender{"50k", func() { large.loadAndList(b, true) }}, contender{"50k-floor", func() { large.floor(b) }})
	b.ReportMetric(ms["50k"]/ms["5k"], "time-50k/5k")
	b.ReportMetric(ms["50k-floor"]/ms["5k-floor"], "floor-50k/5k")
	b.ReportMetric(large.held(b)/small.held(b), "memory-50k/5k")
	b.ReportMetric(small.held(b)/float64(small.n), "B/skill")
}

// BenchmarkRender renders each real skill of 9 to 11 KB that has no commands.
func BenchmarkRender(b *testing.B) {
	files := slices.DeleteFunc(corpus(b, false), func(data []byte) bool {
		return len(data) < 9000 || len(data) > 11_000 || bytes.Contains(data, []byte("!`")) || bytes.Contains(data, []byte("```!"))
	})
	all := slices.DeleteFunc(newProject(b, files, len(files)).load(b, true).Skills(), func(s *skills.Skill) bool { return !s.UserInvocable() })
	ms := race(b, contender{"read", func() {
		for _, skill := range all {
			_, err := os.ReadFile(skill.Path())
			check(b, err)
		}
	}}, contender{"render", func() {
		for _, skill := range all {
			_, err := skills.Renderer{}.Render(b.Context(), skill, skills.Request{Args: `alpha "beta gamma"`, Caller: skills.CallerUser})
			check(b, err)
		}
	}})
	b.ReportMetric(float64(len(all)), "files")
	b.ReportMetric(ms["render"]/ms["read"], "render/read")
}
