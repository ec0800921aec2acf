package inspect

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/inspect/internal/flow"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

const maxAuditedFiles = 10_000 // what an upload may hold

// A script is a text file that something could run.
type script struct{ name, code string }

// folder audits every file below dir, but for the skill's own.
func (a *auditor) folder(dir string) {
	met := 0
	for queue := []string{dir}; len(queue) > 0; queue = queue[1:] {
		entries, err := a.root.Child(queue[0]).SortedDir(a.ctx)
		if err != nil {
			a.add(RiskMedium, auditNotAudited, queue[0], 0, "the folder was not audited: %s", diag.Reason(err))
		}
		for _, entry := range entries {
			name := path.Join(queue[0], entry.Name())
			switch met++; {
			case met > maxAuditedFiles:
				a.add(RiskHigh, auditNotAudited, dir, 0, "the folder is over the limit of 10,000 files, and the rest were not audited")
				return
			case entry.Name() == ".git":
			case entry.IsDir():
				queue = append(queue, name)
			case entry.Type()&fs.ModeSymlink != 0:
				if a.leaves(name, dir) {
					a.linkOutside(name)
				} else if name != a.Path && !a.root.Child(name).IsDir(a.ctx) {
					a.file(name) // it may be run under this name
				}
			case name != a.Path:
				a.file(name)
			}
		}
	}
}

// leaves reports whether a link leads out of dir, or would if its target were there.
func (a *auditor) leaves(link, dir string) bool {
	boundary := realPath(a.ctx, a.root.Child(dir))
	_, err := a.root.Child(link).RealWithin(a.ctx, boundary)
	if tree.IsMissing(err) {
		holder, _ := a.root.Child(path.Dir(link)).Real(a.ctx)
		target, _ := fs.ReadLink(a.fsys, link)
		target = path.Join(holder.Name(), tree.Slash(target))
		return !fs.ValidPath(target) || !boundary.Contains(a.root.Child(target))
	}
	return errors.Is(err, tree.ErrOutside)
}

func (a *auditor) linkOutside(name string) {
	target, err := fs.ReadLink(a.fsys, name)
	if err != nil { // the link is a folder above it
		target = "another place"
	}
	a.add(RiskHigh, diag.CodeLinkOutside, name, 0, "it is a link out of the folder, to %s", target)
}

// isFile also takes a link that leads out of the repository, so that reading it is reported.
func (a *auditor) isFile(name string) bool {
	target, err := a.root.Child(name).RealWithin(a.ctx, a.root)
	return fs.ValidPath(name) && (errors.Is(err, tree.ErrOutside) || err == nil && !target.IsDir(a.ctx))
}

// file audits one of the files that come with a skill.
func (a *auditor) file(name string) {
	if a.met[name] {
		return
	}
	a.met[name] = true
	listed := name
	if rel, ok := tree.Below(a.dir, name); ok {
		listed = rel
	}
	data, ok := a.read(name)
	if !ok {
		return
	}
	// A shell runs a file with a NUL further down, so only the start counts.
	if start := text.Decode(data[:min(len(data), 128)]); bytes.IndexByte(start, 0) >= 0 && !bytes.HasPrefix(data, []byte("#!")) || isProgram(data) {
		if isProgram(data) || !isMedia(name) {
			a.Binaries = append(a.Binaries, listed)
			a.add(RiskMedium, auditBinary, name, 0, "%s is a binary file, which an audit cannot read", listed)
		}
		return
	}
	code := withLineFeeds(string(text.Decode(data)))
	a.scripts = append(a.scripts, script{name, code})
	if isMedia(name) {
		return
	}
	a.text(name, code)
	if isScript(name, code) {
		a.Scripts = append(a.Scripts, listed)
	} else if isMarkdown(name) || path.Ext(name) == ".txt" {
		a.prose(name, code, nil)
	}
}

// start takes note of a path that unseen code in the file from may run. What it means may lie outside
// the audited folder: beside that file, or in the plugin.
func (a *auditor) start(written, from string) {
	a.started[path.Base(written)] = true
	rel, computed := written, strings.LastIndexByte(written, '$')
	if computed >= 0 {
		_, rel, _ = strings.Cut(written[computed:], "/")
	} else if path.IsAbs(rel) || isMarkdown(rel) { // such as the README.md of the user's project, in a loop
		return
	}
	for _, dir := range []string{path.Dir(from), a.pluginDir, path.Join(a.pluginDir, "bin")} {
		if name := path.Join(dir, rel); !a.met[name] && name != a.Path && a.isFile(name) {
			a.file(name)
		}
	}
}

// traceScripts follows commands and hooks into the files that they name, and those into others.
func (a *auditor) traceScripts() {
	for {
		i := slices.IndexFunc(a.scripts, func(s script) bool { return a.started[path.Base(s.name)] })
		if i < 0 {
			break
		}
		s := a.scripts[i]
		a.scripts = slices.Delete(a.scripts, i, i+1)
		a.acts(s.trace(&a.tracer), "a script that a command or hook runs", s.name, 1, true)
	}
	for _, s := range a.scripts {
		if isScript(s.name, s.code) {
			a.acts(s.trace(new(flow.Tracer)), "the script", s.name, 1, false)
		}
	}
}

func (s script) trace(tracer *flow.Tracer) flow.Report {
	first, _, _ := strings.Cut(s.code, "\n")
	switch ext := strings.ToLower(path.Ext(s.name)); {
	case ext == ".ps1":
		return flow.PowerShell(s.code)
	case strings.HasPrefix(first, "#!") && strings.Contains(first, "sh"), strings.HasSuffix(ext, "sh"), !isScript(s.name, s.code):
		return tracer.Bash(s.code)
	}
	return flow.Foreign(s.code)
}

func isScript(name, code string) bool {
	return strings.HasPrefix(code, "#!") || hasScriptExtension(name)
}

func hasScriptExtension(name string) bool {
	return slices.Contains([]string{
		".sh", ".bash", ".zsh", ".fish", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".lua", ".ps1", ".bat", ".cmd",
	}, strings.ToLower(path.Ext(name)))
}

func isMedia(name string) bool {
	return slices.Contains([]string{
		".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".pdf", ".ttf", ".otf", ".woff", ".woff2", ".mp3", ".mp4", ".wav", ".ds_store",
	}, strings.ToLower(path.Ext(name)))
}

// isProgram knows the executables of Linux, Windows and macOS, whatever they are named.
func isProgram(data []byte) bool {
	return slices.ContainsFunc([]string{"\x7fELF", "MZ\x90", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}, func(magic string) bool {
		return bytes.HasPrefix(data, []byte(magic))
	})
}
