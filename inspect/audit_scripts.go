package inspect

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/flow"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/program"
	"github.com/skills/skills/internal/tree"
)

// An auditedFile is one that something could still turn out to run.
type auditedFile struct {
	name     string
	isScript bool // by its name or its first line
	unread   bool // it is binary, too large or unreadable
}

// follow takes note of the files that unseen code in the file from may run.
func (a *auditor) follow(report flow.Report, from string) {
	for _, written := range report.ShellFiles {
		a.inShell[path.Base(written)] = true
	}
	for _, written := range slices.Compact(slices.Sorted(slices.Values(report.Files))) {
		a.started[path.Base(written)] = true
		if place.IsMarkdown(written) && !strings.Contains(written, "$") { // such as the README.md of the user's project
			continue
		}
		for _, name := range a.filesMeant(written, from) {
			a.file(name)
			a.started[name] = true
		}
	}
	for _, written := range slices.Compact(slices.Sorted(slices.Values(report.Passed))) {
		for _, ending := range []string{"", ".js", ".mjs", ".cjs", ".ts", ".py", "/index.js", "/__init__.py", "/__main__.py"} {
			for _, name := range a.filesMeant(written+ending, from) {
				if content.HasScriptExtension(name) || a.hasShebang(name) {
					a.file(name)
					a.started[name] = true
				}
			}
		}
	}
}

// filesMeant returns the files that a path or a pattern in the file from may mean.
// They may lie outside the audited folder: beside that file, or in the plugin.
func (a *auditor) filesMeant(written, from string) []string {
	rel := tree.Slash(written)
	variable := strings.LastIndexByte(rel, '$')
	if variable >= 0 {
		_, rel, _ = strings.Cut(rel[variable:], "/")
	}
	if rel == "" || path.IsAbs(rel) || strings.Contains(rel, "\n") {
		return nil
	}
	var names []string
	for _, dir := range []string{path.Dir(from), a.pluginDir, path.Join(a.pluginDir, "bin")} {
		name := path.Join(dir, rel)
		names = append(names, name)
		// A pattern that starts at no variable is one for the user's project.
		if variable >= 0 && strings.Contains(path.Base(rel), "*") && fs.ValidPath(a.at(name).Name()) {
			entries, _ := a.at(path.Dir(name)).SortedDir(a.ctx)
			for _, entry := range entries {
				if matches, _ := path.Match(path.Base(rel), entry.Name()); matches {
					names = append(names, path.Join(path.Dir(name), entry.Name()))
				}
			}
		}
	}
	// A skill may call for another's file by where that will be installed.
	if _, installed, ok := strings.Cut(rel, "/skills/"); ok {
		_, inRepository, _ := strings.Cut(installed, "/")
		names = append(names, path.Join(path.Dir(a.dir), installed), path.Clean(inRepository))
	}
	return slices.DeleteFunc(names, func(name string) bool { return !a.isFile(name) })
}

// hasShebang also takes a file without an extension that is too large to tell.
func (a *auditor) hasShebang(name string) bool {
	data, err := a.at(name).ReadFile(a.ctx, a.root, tree.MaxConfigSize)
	return bytes.HasPrefix(data, []byte("#!")) || errors.Is(err, tree.ErrTooLarge) && path.Ext(name) == ""
}

// traceScripts follows commands and hooks into the files that they name, and those into others.
func (a *auditor) traceScripts() {
	const actor = "a script, which a command or hook starts,"
	for {
		i := slices.IndexFunc(a.files, func(s auditedFile) bool { return a.started[s.name] || a.started[path.Base(s.name)] })
		if i < 0 {
			break
		}
		s := a.files[i]
		a.files = slices.Delete(a.files, i, i+1)
		a.unseenCode.WriteString(a.digests[s.name])
		switch {
		case s.unread:
			a.add(RiskHigh, auditNotAudited, s.name, 0, "a command or hook runs this file, which the audit could not read")
		case a.inShell[path.Base(s.name)]:
			a.unseenActs(a.tracer.Bash(a.textOf(s.name)), actor, s.name, 1)
		default:
			a.unseenActs(a.trace(s.name, &a.tracer), actor, s.name, 1)
		}
	}
	for _, s := range a.files {
		if s.isScript {
			a.offeredActs(a.trace(s.name, new(flow.Tracer)), "the script", s.name, 1)
		}
	}
}

// trace reads a script in the language of its first line, or else of its extension. Any other file is run by a shell.
func (a *auditor) trace(name string, tracer *flow.Tracer) flow.Report {
	code := a.textOf(name)
	first, _, _ := strings.Cut(code, "\n")
	if launcher, ok := strings.CutPrefix(first, "#!"); ok {
		for word := range strings.FieldsSeq(launcher) {
			switch program.Named(word).Kind {
			case program.Shell:
				return tracer.Bash(code)
			case program.Interpreter, program.PowerShell:
				return flow.Foreign(code, flow.LanguageOf(path.Base(word)))
			}
		}
	}
	ext := strings.ToLower(path.Ext(name))
	if !content.HasScriptExtension(name) || strings.HasSuffix(ext, "sh") || ext == ".bat" || ext == ".cmd" {
		return tracer.Bash(code)
	}
	return flow.Foreign(code, flow.LanguageOf(ext))
}
