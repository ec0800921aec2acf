package main

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/text"
)

// startAtRepository rewrites paths to start at the root of their repository, which is how CI finds a file.
// The repository of the working directory comes first, since a file may lie in its submodule.
func startAtRepository(diagnostics []skills.Diagnostic) {
	cwd, err := os.Getwd()
	if err != nil {
		return
	}
	own := repositoryOf(cwd)
	for i, d := range diagnostics {
		file, _ := filepath.Abs(d.Path) // the working directory is known
		for _, root := range []string{own, repositoryOf(file), cwd} {
			if rel, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(rel) {
				diagnostics[i].Path = rel
				break
			}
		}
	}
}

// repositoryOf returns the nearest folder at or above a path that holds .git, or "".
func repositoryOf(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if filepath.Dir(dir) == dir {
			return ""
		}
	}
}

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
		file := property.Replace(text.OneLine(filepath.ToSlash(d.Path)))
		fmt.Fprintf(&b, "::%s file=%s,line=%d,title=%s::%s\n",
			level, file, max(d.Line, 1), d.Code, message.Replace(text.OneLine(d.Message)))
	}
	return b.String()
}

// sarifLog returns diagnostics as a SARIF 2.1.0 log, for encoding as JSON.
func sarifLog(diagnostics []skills.Diagnostic) any {
	type object = map[string]any
	braces := strings.NewReplacer("{", "{{", "}", "}}") // one alone would start a placeholder
	var codes []string
	rules, results := []object{}, []object{}
	for _, d := range diagnostics {
		if !slices.Contains(codes, d.Code) {
			codes = append(codes, d.Code)
			rules = append(rules, object{"id": d.Code})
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
			"ruleId": d.Code, "level": level, "message": object{"text": braces.Replace(text.OneLine(d.Message))},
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
