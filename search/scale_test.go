//go:build unix

package search

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/skills/skills"
)

// BenchmarkFirstSearch builds an index of 5,000 skills and one of 50,000. The processor time
// for each skill should be the same in both.
func BenchmarkFirstSearch(b *testing.B) {
	texts := benchmarkTexts(b)
	for _, n := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint("skills=", n), func(b *testing.B) {
			request := skills.SearchRequest{Query: sampleQuery(texts, 4, 9), Limit: 10, Skills: load(b, writeSkills(b, texts, n)).Skills()}
			b.ReportAllocs()
			before := processorTime(b)
			for b.Loop() {
				mustFind(b, new(Index), request)
			}
			b.ReportMetric(float64((processorTime(b)-before).Microseconds())/float64(b.N*n), "cpu-µs/skill")
		})
	}
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
