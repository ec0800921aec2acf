package shell

import (
	"errors"
	"runtime"
	"strings"
	"testing"
)

func TestNestingLimit(t *testing.T) {
	for _, form := range []struct{ before, open, middle, close, after string }{
		{"", "( ", "a", " )", ""},
		{"", "{ ", "a", "; }", ""},
		{"", `a "$(`, "a", `)"`, ""},
		{"a ", "${x:-", "a", "}", ""},
		{"", "if a; then ", "a", "; elif b; then c; else d; fi", ""},
		{"[[ ", "( ", "a", " )", " ]]"},
		{"a ", "$((", "1", "))", ""},
	} {
		for depth, want := range map[int]error{maxNesting: nil, maxNesting + 1: ErrTooDeep, 1500: ErrTooDeep} {
			text := form.before + strings.Repeat(form.open, depth) + form.middle + strings.Repeat(form.close, depth) + form.after
			if _, err := Bash([]Segment{{Text: text}}); !errors.Is(err, want) {
				t.Errorf("%d of %q: %v; want %v", depth, form.open, err, want)
			}
		}
	}
	if _, err := Bash([]Segment{{Text: "echo '" + strings.Repeat("(", 1000) + "'"}}); err != nil {
		t.Errorf("brackets in quotes: %v", err)
	}
}

func TestDeepNestingTakesLittleMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("it measures growth")
	}
	for start, unit := range map[string]string{"": "(", "a ": "$(", "((": "!", "[[ ": "! ", " ": "if ", "a $((": "1?", "a $[": "a["} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Bash([]Segment{{Text: start + strings.Repeat(unit, 65_000/len(unit))}})
		runtime.ReadMemStats(&after)
		if grown := int64(after.StackSys) - int64(before.StackSys); !errors.Is(err, ErrTooDeep) || grown > 32<<20 {
			t.Errorf("%q: %v, with %d MB more stack", unit, err, grown>>20)
		}
	}
}
