package pathmatch

import "strings"

// Braces are expanded before matching because each alternative is anchored, or not, by its own
// slashes, and because doublestar tries alternatives by backtracking, which has no bound.

// fold evaluates a pattern's braces in one pass: join combines what stands in sequence, and either
// what stands between commas. It stops when a result is not ok.
func fold[T any](line string, literal func(string) T, join, either func(a, b T) T, ok func(T) bool) (T, bool) {
	type group struct {
		before       T
		alternatives []T
	}
	var open []group
	current, start := literal(""), 0
	for i := 0; i < len(line) && ok(current); i++ {
		c := line[i]
		switch c {
		case '\\':
			i++
		case '[':
			i += max(0, strings.IndexByte(line[i:], ']'))
		}
		if c != '{' && (len(open) == 0 || c != ',' && c != '}') {
			continue
		}
		current, start = join(current, literal(line[start:i])), i+1
		if c == '{' {
			open, current = append(open, group{before: current}), literal("")
			continue
		}
		top := &open[len(open)-1]
		if c == ',' {
			top.alternatives, current = append(top.alternatives, current), literal("")
			continue
		}
		top.alternatives = append(top.alternatives, current)
		current = top.alternatives[0]
		for _, alternative := range top.alternatives[1:] {
			current = either(current, alternative)
		}
		open, current = open[:len(open)-1], join(top.before, current)
	}
	return join(current, literal(line[start:])), ok(current)
}

func countAlternatives(line string) (int, bool) {
	return fold(line, func(string) int { return 1 },
		func(a, b int) int { return a * b }, func(a, b int) int { return a + b },
		func(n int) bool { return n <= MaxPatterns })
}

// Alternatives returns the texts that the braces in a line stand for, or nil if there are more than limit.
func Alternatives(line string, limit int) []string {
	if n, ok := countAlternatives(line); !ok || n > limit {
		return nil
	}
	return expand(line)
}

func expand(line string) []string {
	product := func(heads, tails []string) []string {
		if len(tails) == 1 && tails[0] == "" {
			return heads
		}
		all := make([]string, 0, len(heads)*len(tails))
		for _, head := range heads {
			for _, tail := range tails {
				all = append(all, head+tail)
			}
		}
		return all
	}
	all, _ := fold(line, func(s string) []string { return []string{s} },
		product, func(a, b []string) []string { return append(a, b...) }, func([]string) bool { return true })
	return all
}
