package permission

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"
)

// A ruleList holds the rules of one decision that are about one tool, indexed so that the cost of
// a lookup hardly grows with their number.
type ruleList struct {
	all      *Placed // the first that covers every use
	allFiles *Placed // the same, of those that also cover the files in commands
	patterns []pattern
	starts   index // all of them, by the text with which a match must start
	anchored index // the same, for those that have no longer text to go by
	pieces   index // the others, by a text that a match must contain
}

// A pattern is a rule, ready to be matched.
type pattern struct {
	*Placed
	text   string  // as it is compared
	scopes []scope // for a tool that takes a path
}

type listKey struct {
	decision   Decision
	tool, also string
}

// list returns the rules of a decision that name tool.
func (j *Judge) list(decision Decision, tool string) *ruleList {
	return j.listOfBoth(decision, tool, tool)
}

func (j *Judge) hasRules(tool string) bool {
	return !j.list(Deny, tool).isEmpty() || !j.list(Ask, tool).isEmpty() || !j.list(Allow, tool).isEmpty()
}

// listOfBoth adds those that name a second tool, read as if they named the first.
func (j *Judge) listOfBoth(decision Decision, tool, also string) *ruleList {
	key := listKey{decision: decision, tool: tool, also: also}
	if l := j.lists[key]; l != nil {
		return l
	}
	l, rules := &ruleList{}, j.rules.of(decision)
	for i := range rules {
		switch r := &rules[i]; {
		case !r.names(tool, decision) && (also == tool || !r.names(also, decision)):
		case !r.CoversAll():
			l.add(j.places, r, tool, decision)
		default:
			l.all = cmp.Or(l.all, r)
			if !r.OnlyTool {
				l.allFiles = cmp.Or(l.allFiles, r)
			}
		}
	}
	l.starts.sort()
	l.anchored.sort()
	l.pieces.sort()
	j.lists[key] = l
	return l
}

func (r Rules) of(decision Decision) []Placed {
	switch decision {
	case Deny:
		return r.Deny
	case Ask:
		return r.Ask
	}
	return r.Allow
}

func (l *ruleList) add(places Places, r *Placed, tool string, decision Decision) {
	p := pattern{Placed: r, text: strings.TrimSpace(r.Pattern)}
	start, piece := "", ""
	switch {
	case takesPath(tool):
		p.scopes = places.scopes(r, decision != Allow)
		piece = pathPiece(p.scopes)
	case tool == WebFetch: // there are few, and a domain is not compared as it is written
	case tool == Skill:
		p.text = skillPattern(r.Pattern)
		start, piece = literals(p.text)
	case tool == PowerShell:
		p.text = withoutAlias(strings.ToLower(p.text))
		fallthrough
	default:
		start, piece = literals(p.text)
	}
	l.starts = append(l.starts, entry{start, len(l.patterns)})
	if len(start) >= len(piece) {
		l.anchored = append(l.anchored, entry{start, len(l.patterns)})
	} else {
		l.pieces = append(l.pieces, entry{piece, len(l.patterns)})
	}
	l.patterns = append(l.patterns, p)
}

// literals returns the text with which whatever matches a pattern starts, and the longest that it
// contains. Either may be empty. Quotes and runs of spaces are optional, so it stops at the first.
func literals(pattern string) (start, longest string) {
	pattern, _, _ = strings.Cut(pattern, "  ")
	if end := strings.IndexAny(pattern, "\"'\\\t\n\v\f\r"); end >= 0 {
		pattern = pattern[:end]
	}
	for i, piece := range strings.Split(pattern, "*") {
		piece = strings.TrimRight(piece, " :")
		if i == 0 {
			start = piece
		}
		if len(piece) > len(longest) {
			longest = piece
		}
	}
	return start, longest
}

func (l *ruleList) isEmpty() bool { return l.all == nil && len(l.patterns) == 0 }

// find returns the first rule that matches, of those that could match key.
func (l *ruleList) find(key string, matches func(*pattern) bool) *Placed {
	if l.all != nil {
		return l.all
	}
	return l.findPattern(key, matches)
}

// findPattern is find without the rules that cover every use.
func (l *ruleList) findPattern(key string, matches func(*pattern) bool) *Placed {
	candidates := slices.Collect(l.anchored.prefixesOf(key))
	for at := 0; at < len(key) && len(l.pieces) > 0; at++ {
		if candidates = slices.AppendSeq(candidates, l.pieces.prefixesOf(key[at:])); len(candidates) > 2*len(l.patterns) {
			slices.Sort(candidates) // a text that repeats itself gives the same ones again and again
			candidates = slices.Compact(candidates)
		}
	}
	slices.Sort(candidates)
	for _, i := range slices.Compact(candidates) {
		if matches(&l.patterns[i]) {
			return l.patterns[i].Placed
		}
	}
	return nil
}

// findByStart returns a rule that matches, of those that could match some text that begins with start.
func (l *ruleList) findByStart(start string, matches func(*pattern) bool) *Placed {
	for i := range l.starts.prefixesOf(start) {
		if matches(&l.patterns[i]) {
			return l.patterns[i].Placed
		}
	}
	for _, e := range l.starts[l.starts.from(start):] {
		if !strings.HasPrefix(e.key, start) {
			break
		}
		if matches(&l.patterns[e.pattern]) {
			return l.patterns[e.pattern].Placed
		}
	}
	return nil
}

// An index is sorted by key.
type index []entry

type entry struct {
	key     string
	pattern int
}

func (x index) sort() {
	slices.SortFunc(x, func(a, b entry) int { return strings.Compare(a.key, b.key) })
}

// from returns where the keys begin that are not less than key.
func (x index) from(key string) int {
	return sort.Search(len(x), func(i int) bool { return x[i].key >= key })
}

// prefixesOf yields the patterns whose key text starts with.
func (x index) prefixesOf(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		// The keys that are left all start with text[:n], so the shortest come first.
		for n := 0; len(x) > 0; n++ {
			for ; len(x) > 0 && len(x[0].key) == n; x = x[1:] {
				if !yield(x[0].pattern) {
					return
				}
			}
			if n == len(text) {
				return
			}
			x = x[sort.Search(len(x), func(i int) bool { return x[i].key[n] >= text[n] }):]
			x = x[:sort.Search(len(x), func(i int) bool { return x[i].key[n] > text[n] })]
		}
	}
}
