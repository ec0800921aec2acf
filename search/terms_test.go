package search

import (
	"context"
	"slices"
	"strings"
	"testing"
)

func documents(bodies ...string) []*document {
	var c counter
	docs := make([]*document, len(bodies))
	for i, text := range bodies {
		docs[i] = c.document([fieldCount]string{body: text})
	}
	return docs
}

func score(ctx context.Context, text string, docs []*document) []float64 {
	return compareForgiving(ctx, text, docs).scores()
}

func TestWhatAQueryMatches(t *testing.T) {
	tests := []struct {
		query, text string
		want        bool
	}{
		{"pdf", "Merge PDFs.", true},
		{"fs", "Merge PDFs.", false},
		{"github", "GitHub", true},
		{"GitHub", "github", true},
		{"server", "newHTTPServer()", true},
		{"http", "newHTTPServer()", true},
		{"csv", "pandas.read_csv", true},
		{"c++", "Modern C++20", true},
		{"c++", "C# and C", false},
		{"c#", "C#.", true},
		{"27001", "ISO 27001", true},
		{"s3", "an S3 bucket", true},
		{"1. wash", "1. dry", false},
		{"resume", "Résumé", true},
		{"café", "cafe\u0301", true},
		{"STRASSE", "Straße", true},
		{"ОТЧЁТ", "отчет", true},
		{"ＰＤＦ", "pdf", true},
		{"warning", "⚠\ufe0fWarning", true},
		{"कम", "काम", false},
		{"数据库", "用于迁移数据库的工具", true},
		{"图", "生成图表", true},
		{"excel", "读取Excel文件", true},
		{"数据", "生成图表", false},
		{"レビュー", "コードレビューを行う", true},
		{"ﾚﾋﾞｭｰ", "コードレビューを行う", true},
		{"テスト", "ステップ", false},
		{"배포", "서버에 배포합니다", true},
		{"ภาษา", "แปลภาษาไทย", true},
		{"word", "\xffword\xfe", true},
		{"документы", "Проверка документов", true},
		{"документами", "документ", true},
		{"файл", "с файлами", true},
		{"базы", "с базой", true},
		{"έγγραφα", "Έλεγχος εγγράφων", true},
		{"dokumentami", "Sprawdzanie dokumentów", true},
		{"Rechnungen", "eine Rechnung", true},
		{"belge", "belgeleri", true},
		{"asiakirjat", "asiakirjojen", true},
		{"проверка", "провести", false},
		{"документ", "документирование", false},
		{"on", "one", false},
		{"cart", "card", false},
		{"secret", "secret007", false},
		{"?!", "?!", false},
		{"", "", false},
	}
	for _, tt := range tests {
		if got := score(t.Context(), tt.query, documents(tt.text))[0]; (got > 0) != tt.want {
			t.Errorf("%q in %q scores %v, want a match: %v", tt.query, tt.text, got, tt.want)
		}
	}
}

func TestAWordItselfCountsForMoreThanItsForms(t *testing.T) {
	scores := score(t.Context(), "документы", documents("документов", "документы", "отчеты"))
	if scores[1] <= scores[0] || scores[0] <= 0 || scores[2] != 0 {
		t.Errorf("the scores are %v", scores)
	}
	if scores := score(t.Context(), "part", documents("part", "party")); scores[1] != 0 {
		t.Errorf("an English word that a document has was widened: %v", scores)
	}
}

func TestStemJoinsTheFormsOfOneWordOnly(t *testing.T) {
	families := []string{
		"query queries queried querying", "run runs running", "call calls called calling",
		"add adds added adding", "diff diffs diffed", "embed embeds embedded embedding embeddings",
		"alias aliases", "status statuses", "class classes", "gpu gpus", "box boxes", "key keys",
		"release releases released releasing", "deploy deploys deployed", "string strings", "str",
		"file files filed", "fill filled", "red", "ring", "r",
	}
	owners := map[string]string{}
	for _, family := range families {
		words := strings.Fields(family)
		want := string(stem([]byte(words[0])))
		if other, taken := owners[want]; taken {
			t.Errorf("%q and %q share the stem %q", other, words[0], want)
		}
		owners[want] = words[0]
		for _, word := range words[1:] {
			if got := string(stem([]byte(word))); got != want {
				t.Errorf("stem(%q) = %q, want %q", word, got, want)
			}
		}
	}
}

func TestScorePrefers(t *testing.T) {
	tests := []struct{ name, query, better, worse string }{
		{"a rare word", "common rare", "rare filler", "common filler"},
		{"a repeated word", "chart", "chart chart filler", "chart filler filler"},
		{"a word that the query repeats", "chart table chart", "chart", "table"},
		{"a short text", "chart", "chart filler", "chart filler filler filler"},
		{"more of the query", "chart table", "chart, table, filler", "chart, chart, chart"},
		{"a phrase", "pull request", "pull-request", "request pull"},
		{"a phrase within one sentence", "pull request", "pull request", "pull. Request"},
		{"a version", "vue 3", "Vue 3", "Vue 2"},
		{"ideographs in order", "上海", "上海", "海上"},
	}
	for _, tt := range tests {
		scores := score(t.Context(), tt.query, documents(tt.better, tt.worse, "common ground"))
		if scores[0] <= scores[1] {
			t.Errorf("%s: scores %v, want the first above the second", tt.name, scores[:2])
		}
	}
}

func FuzzTextFindsItself(f *testing.F) {
	for _, seed := range []string{"readHTTPFile C++", "数据ーabc", "\xff\u0301", "1 2", "ก\u0301"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		docs := documents(text, "")
		scores := score(t.Context(), text, docs)
		if found := []bool{scores[0] > 0, scores[1] != 0}; !slices.Equal(found, []bool{len(docs[0].terms) > 0, false}) {
			t.Errorf("%q has %d terms, and scores %v in itself and in an empty text", text, len(docs[0].terms), scores)
		}
	})
}
