package search

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skills/skills"
)

// BenchmarkSearch compares searching 1,000 skills with loading them. They are
// generated, unless SKILLS_CORPUS names a folder of */skills/*/SKILL.md.
func BenchmarkSearch(b *testing.B) {
	texts := benchmarkTexts(b)
	source := writeSkills(b, texts, len(texts))
	catalog := load(b, source)
	keywords, task := sampleQuery(texts, 4, 9), sampleQuery(texts, 0, 250)
	search := func(b *testing.B, index *Index, query string) {
		mustFind(b, index, skills.SearchRequest{Query: query, Limit: 10, Skills: catalog.Skills()})
	}
	var warm Index
	search(b, &warm, task)

	for _, step := range []struct {
		name string
		run  func(*testing.B)
	}{
		{"load", func(b *testing.B) { load(b, source) }},
		{"query=5-words", func(b *testing.B) { search(b, &warm, keywords) }},
		{"query=5-words-and-a-mistake", func(b *testing.B) { search(b, &warm, keywords+" wordzq") }},
		{"query=250-words", func(b *testing.B) { search(b, &warm, task) }},
		{"index-and-query", func(b *testing.B) { search(b, new(Index), task) }},
	} {
		b.Run(step.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				step.run(b)
			}
		})
	}
}

// writeSkills writes n skills, going round the texts as often as that takes.
func writeSkills(b *testing.B, texts [][]byte, n int) skills.Source {
	dir := b.TempDir()
	past := time.Now().Add(-time.Hour) // a file written just now is slower to load
	for i := range n {
		file := filepath.Join(dir, fmt.Sprint("skill-", i), "SKILL.md")
		err := errors.Join(os.Mkdir(filepath.Dir(file), 0o755), os.WriteFile(file, texts[i%len(texts)], 0o644), os.Chtimes(file, past, past))
		if err != nil {
			b.Fatal(err)
		}
	}
	return skills.Source{Dir: dir}
}

// sampleQuery lets some words of a skill from the middle stand in for a task.
func sampleQuery(texts [][]byte, start, end int) string {
	words := strings.Fields(string(texts[len(texts)/2]))
	return strings.Join(words[start:min(end, len(words))], " ")
}

func mustFind(b *testing.B, index *Index, request skills.SearchRequest) {
	if found, err := index.Search(b.Context(), request); err != nil || len(found) == 0 {
		b.Fatalf("found %d skills, error %v", len(found), err)
	}
}

func benchmarkTexts(b *testing.B) [][]byte {
	corpus := os.Getenv("SKILLS_CORPUS")
	if corpus == "" {
		return generatedTexts()
	}
	files, err := filepath.Glob(filepath.Join(corpus, "*", "skills", "*", "SKILL.md"))
	if err != nil || len(files) == 0 {
		b.Fatalf("no skills in %s (error: %v)", corpus, err)
	}
	texts := make([][]byte, len(files))
	for i, file := range files {
		if texts[i], err = os.ReadFile(file); err != nil {
			b.Fatal(err)
		}
	}
	return texts
}

// generatedTexts have the length of public skills, and words as uneven in
// frequency as those of a real language.
func generatedTexts() [][]byte {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 50_000)
	prose := func(words int) string {
		var text strings.Builder
		for i := range words {
			text.WriteString(" word" + strconv.FormatUint(zipf.Uint64(), 36))
			if i%8 == 7 {
				text.WriteByte('.')
			}
		}
		return text.String()
	}
	texts := make([][]byte, 1000)
	for i := range texts {
		texts[i] = skillText(prose(40), prose(1200))
	}
	return texts
}
