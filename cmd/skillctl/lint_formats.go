package main

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/text"
)

// githubAnnotations returns the workflow commands that make GitHub Actions show diagnostics beside their lines.
func githubAnnotations(diagnostics []skills.Diagnostic) string {
	message := strings.NewReplacer("%", "%25")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	var b strings.Builder
	for _, d := range diagnostics {
		level := string(d.Severity)
		if d.Severity == skills.SeverityInfo {
			level = "notice"
		}
		// OneLine keeps a skill's text from starting a command of its own.
		fmt.Fprintf(&b, "::%s file=%s,line=%d,title=%s::%s\n",
			level, property.Replace(text.OneLine(filepath.ToSlash(d.Path))), max(d.Line, 1), d.Code, message.Replace(text.OneLine(d.Message)))
	}
	return b.String()
}

// sarifLog returns diagnostics as a SARIF 2.1.0 log, for encoding as JSON.
func sarifLog(diagnostics []skills.Diagnostic) any {
	type object = map[string]any
	var codes []string
	rules, results := []object{}, []object{}
	for _, d := range diagnostics {
		if !slices.Contains(codes, d.Code) {
			codes, rules = append(codes, d.Code), append(rules, object{"id": d.Code})
		}
		level := string(d.Severity)
		if d.Severity == skills.SeverityInfo {
			level = "note"
		}
		file := url.URL{Path: filepath.ToSlash(d.Path)}
		if filepath.IsAbs(d.Path) {
			file.Scheme, file.Path = "file", "/"+strings.TrimPrefix(file.Path, "/")
		}
		results = append(results, object{
			"ruleId": d.Code, "level": level, "message": object{"text": text.OneLine(d.Message)},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": file.String()}, "region": object{"startLine": max(d.Line, 1)},
			}}},
		})
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{"tool": object{"driver": object{"name": "skillctl", "rules": rules}}, "results": results}},
	}
}
