package loop_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

// crowdedLoop has 1,000 skills and 300 rules.
func crowdedLoop(ctx context.Context) *loop.Loop {
	rules := map[string][]string{"allow": {"Bash(go test *)"}}
	for i := range 299 {
		list := []string{"allow", "ask", "deny"}[i%3]
		rules[list] = append(rules[list], fmt.Sprintf([]string{"Bash(tool%d *)", "Read(./private%d/**)"}[i%2], i))
	}
	project := files{settings: string(must(json.Marshal(map[string]any{"permissions": rules})))}
	for i := range 1000 {
		project[fmt.Sprint("skill", i)] = "---\ndescription: Does a job\nallowed-tools: Bash(make *)\n---\nDo $0."
	}
	run := func(context.Context, loop.Call) (string, error) { return "ok", nil }
	return must(loop.New(ctx, load(project.fs()), loop.Options{PerRequest: true, Tools: []loop.Tool{
		{Name: "sh", As: "Bash", InputSchema: schema("command"), Run: run},
		{Name: "Read", InputSchema: schema("file_path"), Run: run, Preapproved: true},
	}}))
}

// byHand makes the calls of a session that the loop makes for each call of a tool.
func byHand(ctx context.Context, s *skills.Session, calls []loop.Call) {
	for _, call := range calls {
		event := skills.HookEvent{Name: "PreToolUse", Tool: call.Name, ToolInput: call.Input}
		must(s.RunHooks(ctx, event))
		use := must(s.ToolUse(call.Name, call.Input))
		s.Decide(ctx, use)
		event.Name = "PostToolUse"
		event.ToolResponse = must(json.Marshal("ok"))
		must(s.RunHooks(ctx, event))
		if call.Name == "Read" {
			must(s.Touch(ctx, use.Input))
		}
	}
}

func throughLoop(b *testing.B, l *loop.Loop, calls []loop.Call) {
	for _, result := range l.Calls(b.Context(), calls) {
		if result.Err != nil {
			b.Fatal(result.Err)
		}
	}
}

// typical returns the lower quartile, which leaves out the times that a collection or another program lengthened.
func typical(times []time.Duration) float64 {
	return float64(slices.Sorted(slices.Values(times))[len(times)/4])
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// BenchmarkCall mixes the two ways at random, so that a busy machine slows both alike.
func BenchmarkCall(b *testing.B) {
	l, calls := crowdedLoop(b.Context()), batch(sh("go test ./..."), `Read{"file_path":"src/main.go"}`)
	var hand, looped []time.Duration
	ways := []func(){
		func() { looped = append(looped, timed(func() { throughLoop(b, l, calls) })) },
		func() { hand = append(hand, timed(func() { byHand(b.Context(), l.Session(), calls) })) },
	}
	for b.Loop() {
		for _, i := range rand.Perm(len(ways)) {
			ways[i]()
		}
	}
	b.ReportMetric(typical(hand)/float64(len(calls)), "ns/call-by-hand")
	b.ReportMetric(typical(looped)/float64(len(calls)), "ns/call-in-loop")
	b.ReportMetric(typical(looped)/typical(hand), "loop/hand")
}

// BenchmarkLongConversation compares the calls in the last 1,000 of 10,000 turns with those in the first 1,000.
func BenchmarkLongConversation(b *testing.B) {
	const turns, compared = 10_000, 1000
	calls := batch(sh("make all"), `Read{"file_path":"src/main.go"}`)
	for b.Loop() {
		l := crowdedLoop(b.Context())
		var times []time.Duration
		for turn := range turns {
			if err := l.User(b.Context(), fmt.Sprintf("/skill%d %d", turn%1000, turn)); err != nil {
				b.Fatal(err)
			}
			must(l.Request(b.Context()))
			times = append(times, timed(func() { throughLoop(b, l, calls) }))
		}
		b.ReportMetric(typical(times[turns-compared:])/typical(times[:compared]), "last/first")
	}
}
