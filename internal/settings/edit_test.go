package settings

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/jsonc"
)

func TestWithOverride(t *testing.T) {
	for before, want := range map[string]string{
		"":                                     "{\n  \"skillOverrides\": {\n    \"a\": \"off\"\n  }\n}\n",
		`{"z":1.10,"b":"<\u00e9>"}`:            `{"z":1.10,"b":"<\u00e9>","skillOverrides": {"a": "off"}}`,
		`{"SkillOverrides":{"a":7, "b":"on"}}`: `{"SkillOverrides":{"a":"off", "b":"on"}}`,
		"{\n  // why\n  \"z\": [1, /* one */],\n}": "{\n  // why\n  \"z\": [1, /* one */],\n  \"skillOverrides\": {\n    \"a\": \"off\"\n  },\n}",
		`{"skillOverrides": {/* none */}}`:         `{"skillOverrides": {"a": "off"/* none */}}`,
		"// later":                                 "// later\n{\n  \"skillOverrides\": {\n    \"a\": \"off\"\n  }\n}\n",
		`{"skillOverrides":null}`:                  `{"skillOverrides":{"a": "off"}}`,
		"{\r\n\t\"skillOverrides\": {\r\n\t\t\"b\": \"on\"\r\n\t},\r\n\t\"z\": []\r\n}": "{\r\n\t\"skillOverrides\": {\r\n\t\t\"b\": \"on\",\r\n\t\t\"a\": \"off\"\r\n\t},\r\n\t\"z\": []\r\n}",
	} {
		if got, err := WithOverride([]byte(before), "a", "off"); string(got) != want || err != nil {
			t.Errorf("%q became %q, %v; want %q", before, got, err, want)
		}
	}
}

func FuzzWithOverride(f *testing.F) {
	for _, seed := range []string{"", `{"skillOverrides":null}`, "{\r\n\t\"SkillOverrides\": {\"a\": 7, \"b\": \"on\"},\r\n\t\"z\": [{}]\r\n}", `{"z":1,}`, "{/* a */}// b"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		edited, err := WithOverride(data, "a", "off")
		if err != nil {
			return
		}
		if !json.Valid(jsonc.ToJSON(edited)) {
			t.Fatalf("the result is not JSON: %q", edited)
		}
		if again, err := WithOverride(edited, "a", "off"); err != nil || !bytes.Equal(again, edited) {
			t.Fatalf("%q does not hold the state: a second edit gave %q, %v", edited, again, err)
		}
	})
}

func TestSyntaxErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"{\n/* note\n}":        "line 2: not valid JSON: end the comment",
		"{\n# note\n}":         "line 2: not valid JSON: remove the comment",
		"{“a”: 1}":             "straight double quotes",
		`{"a": "C:\dir"}`:      "backslash must be doubled",
		"{\x00}\x00":           "UTF-16",
		"```json\n{}\n```":     "Markdown fence",
		"[]":                   "not a JSON object",
		"null":                 "not a JSON object",
		`{"skillOverrides":1}`: "skillOverrides is not an object",
	} {
		if _, err := WithOverride([]byte(text), "a", "off"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v; want %q", text, err, want)
		}
	}
}
