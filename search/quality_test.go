package search

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skills/skills"
)

// A task is a message with patterns for the names of the skills that would serve it.
type task struct {
	Query  string
	Skills []string
}

func (k task) servedBy(skill *skills.Skill) bool {
	return slices.ContainsFunc(k.Skills, func(pattern string) bool {
		matched, _ := path.Match(pattern, skill.Name())
		return matched
	})
}

// rows returns the tab-separated fields of each line of a file in testdata.
func rows(t *testing.T, name string) (rows [][]string) {
	t.Helper()
	for line := range strings.Lines(string(readFile(t, filepath.Join("testdata", name)))) {
		if !strings.HasPrefix(line, "#") {
			rows = append(rows, strings.Split(strings.TrimSpace(line), "\t"))
		}
	}
	return rows
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func messages(t *testing.T, name string) (tasks []task) {
	t.Helper()
	for _, row := range rows(t, name) {
		tasks = append(tasks, task{row[0], strings.Fields(strings.Join(row[1:], " "))})
	}
	return tasks
}

func ownSkills(t *testing.T) (list []*skills.Skill, tasks []task) {
	t.Helper()
	for _, row := range rows(t, "own-skills.tsv") {
		list = append(list, parse(t, row[0], `"`+row[1]+`"`, "Follow the team's usual steps."))
		tasks = append(tasks, task{row[2], row[:1]}, task{row[3], row[:1]})
	}
	return list, tasks
}

// publicSkills returns the skills and tasks of SKILLS_TASKS, a folder with skills/*/SKILL.md and
// queries.json, joined by the skills of SKILLS_CORPUS. The first with a name keeps it.
func publicSkills(t *testing.T) (list []*skills.Skill, tasks []task) {
	t.Helper()
	dir, corpus := os.Getenv("SKILLS_TASKS"), os.Getenv("SKILLS_CORPUS")
	if dir == "" || corpus == "" {
		t.Skip("SKILLS_TASKS and SKILLS_CORPUS name no public skills")
	}
	if err := json.Unmarshal(readFile(t, filepath.Join(dir, "queries.json")), &tasks); err != nil {
		t.Fatal(err)
	}
	taken := map[string]bool{}
	for _, root := range []string{dir, filepath.Join(corpus, "*")} {
		files, _ := filepath.Glob(filepath.Join(root, "skills", "*", "SKILL.md")) // with none, every floor is missed
		for _, file := range files {
			name := filepath.Base(filepath.Dir(file))
			if skill, err := skills.Parse(name, readFile(t, file), nil); err == nil && !taken[name] {
				list, taken[name] = append(list, skill), true
			}
		}
	}
	return list, tasks
}

// halves splits tasks into those to tune on and those to report on.
func halves(tasks []task) (halves [2][]task) {
	for i, k := range tasks {
		halves[i%2] = append(halves[i%2], k)
	}
	return halves
}

// A tally counts how searches went, with three results for each.
type tally struct {
	tasks, answered       int
	firstRight, anyRight  int
	results, rightResults int
}

func (c tally) String() string {
	return fmt.Sprintf("answers %d of %d; first result right in %d, any in %d; %d of %d results right",
		c.answered, c.tasks, c.firstRight, c.anyRight, c.rightResults, c.results)
}

func measure(t *testing.T, index *Index, list []*skills.Skill, tasks []task, confident bool) tally {
	t.Helper()
	c := tally{tasks: len(tasks)}
	for _, k := range tasks {
		found, err := index.Search(t.Context(), skills.SearchRequest{Query: k.Query, Limit: 3, Skills: list, Confident: confident})
		if err != nil {
			t.Fatal(err)
		}
		c.answered += min(len(found), 1)
		c.results += len(found)
		if len(found) > 0 && k.servedBy(found[0]) {
			c.firstRight++
		}
		right := len(slices.DeleteFunc(found, func(s *skills.Skill) bool { return !k.servedBy(s) }))
		c.anyRight += min(right, 1)
		c.rightResults += right
	}
	return c
}

// checkSuggestions wants a right suggestion for so many of the tasks, and any for at most a tenth
// of those that need no skill. Run with -v, it prints the figures.
func checkSuggestions(t *testing.T, index *Index, list []*skills.Skill, name string, tasks []task, minRight float64) {
	for i, half := range halves(tasks) {
		t.Run(name+"/"+[]string{"tuning", "held-out"}[i], func(t *testing.T) {
			c := measure(t, index, list, half, true)
			t.Logf("%d skills: %v", len(list), c)
			if float64(c.anyRight) < minRight*float64(c.tasks) || len(half[0].Skills) == 0 && c.answered > c.tasks/10 {
				t.Error("that is too poor")
			}
		})
	}
}

func TestSuggestionsAmongFewSkills(t *testing.T) {
	list, tasks := ownSkills(t)
	var index Index
	checkSuggestions(t, &index, list, "short", tasks, 0.8)
	checkSuggestions(t, &index, list, "no-skill", messages(t, "no-skill.txt"), 0)
}

func TestSuggestionsAmongPublicSkills(t *testing.T) {
	list, tasks := publicSkills(t)
	var index Index
	checkSuggestions(t, &index, list, "tasks", tasks, 0.6)
	checkSuggestions(t, &index, list, "short", messages(t, "needs-skill.tsv"), 0.7)
	checkSuggestions(t, &index, list, "no-skill", messages(t, "no-skill.txt"), 0)
}

// TestMistakesAmongPublicSkills makes one mistake in every word of six letters or more.
func TestMistakesAmongPublicSkills(t *testing.T) {
	list, _ := publicSkills(t)
	random, longWord := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`[a-zA-Z]{6,}`)
	mistype := func(w string) string {
		i, letter := random.IntN(len(w)-1), string('a'+random.Int32N(26))
		return w[:i] + []string{w[i+1:], letter + w[i:], letter + w[i+1:], w[i+1:i+2] + w[i:i+1] + w[i+2:]}[random.IntN(4)]
	}
	tasks := messages(t, "needs-skill.tsv")
	var index Index
	clean := measure(t, &index, list, tasks, false)
	for i := range tasks {
		tasks[i].Query = longWord.ReplaceAllStringFunc(tasks[i].Query, mistype)
	}
	mistyped := measure(t, &index, list, tasks, false)
	t.Logf("as written: %v\nmistyped: %v", clean, mistyped)
	if mistyped.anyRight <= clean.anyRight*9/10 {
		t.Error("the mistakes cost over a tenth")
	}
}
