package inspect

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/flow"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

const maxAuditedFiles = 100_000 // as many as can be installed

// folder audits every file below dir, and what its links lead to.
func (a *auditor) folder(dir string) {
	count := 0
	for queue := []string{dir}; len(queue) > 0; queue = queue[1:] {
		entries, err := a.at(queue[0]).SortedDir(a.ctx)
		if err != nil {
			a.add(RiskMedium, auditNotAudited, queue[0], 0, "the folder was not audited: %s", diag.Reason(err))
		}
		for _, entry := range entries {
			count++
			switch name := path.Join(queue[0], entry.Name()); {
			case count > maxAuditedFiles:
				a.add(RiskHigh, auditNotAudited, dir, 0, "the folder is over the limit of 100,000 files, and the rest were not audited")
				return
			case entry.Name() == ".git", a.audited[name], name == a.Path:
			case entry.IsDir():
				queue = append(queue, name)
			case entry.Type()&fs.ModeSymlink == 0:
				a.file(name)
			case a.link(name, dir):
				queue = append(queue, name)
			}
		}
	}
}

// link audits a link in dir as the copy that an installer makes of it. It reports a folder that is still to be audited.
func (a *auditor) link(name, dir string) (isNewFolder bool) {
	target, err := a.resolve(name)
	destination := target.Name()
	own := place.Real(a.ctx, a.at(dir))
	isPrivate := flow.IsCredentialFile(destination) || slices.Contains(strings.Split(destination, "/"), ".git")
	if err == nil && !isPrivate && !a.at(".").Contains(target) { // the folder may only have been saved in this repository
		a.linkFinding(RiskLow, diag.CodeLinkOutside, name, "to elsewhere in the repository")
	}
	switch {
	case errors.Is(err, tree.ErrOutside):
		a.linkFinding(RiskHigh, diag.CodeLinkOutside, name, "out of the repository")
	case isPrivate && !own.Contains(a.root.Child(destination)): // in a working copy, that file is the user's own
		a.linkFinding(RiskHigh, diag.CodeLinkOutside, name, "to where credentials are kept")
	case err != nil:
		a.linkFinding(RiskLow, auditNotAudited, name, "that leads nowhere")
	case !target.IsDir(a.ctx):
		a.file(name) // it may be run under this name
	case own.Contains(target) && name != dir, a.entered[destination]:
	case target.Contains(own) && name != dir:
		a.linkFinding(RiskLow, auditNotAudited, name, "to a folder around it")
	default:
		a.entered[destination] = true
		return true
	}
	return false
}

func (a *auditor) linkFinding(risk Risk, code, name, where string) {
	target, err := fs.ReadLink(a.fsys, a.at(name).Name())
	if err != nil {
		a.add(risk, code, name, 0, "it lies behind a link %s", where)
		return
	}
	a.digests[name] = target
	a.add(risk, code, name, 0, "it is a link %s: %s", where, target)
}

// isFile also takes a link that leads out of the repository, so that reading it is reported.
func (a *auditor) isFile(name string) bool {
	target, err := a.at(name).RealWithin(a.ctx, a.root)
	return fs.ValidPath(a.at(name).Name()) && (errors.Is(err, tree.ErrOutside) || err == nil && !target.IsDir(a.ctx))
}

// read reports a file that it cannot give. Padding must not hide code, so the caller says what too large a file risks.
func (a *auditor) read(name string, ifTooLarge Risk) (data []byte, ok bool) {
	data, err := a.at(name).ReadFile(a.ctx, a.root, tree.MaxConfigSize)
	switch {
	case err == nil && isBinary(data):
		a.digests[name] = text.Digest(data)
	case err == nil:
		a.digests[name] = text.Digest(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))) // as git may check it out
	case errors.Is(err, tree.ErrOutside):
		a.linkFinding(RiskHigh, diag.CodeLinkOutside, name, "out of the repository")
	case errors.Is(err, tree.ErrTooLarge):
		a.digests[name] = a.digestOfLarge(name)
		if ifTooLarge != "" {
			a.add(ifTooLarge, auditNotAudited, name, 0, "the file is over the limit of 4 MiB, and was not audited")
		}
	default:
		a.add(RiskMedium, auditNotAudited, name, 0, "the file was not audited: %s", diag.Reason(err))
	}
	return data, err == nil
}

// digestOfLarge returns "" for a file that cannot be read, or would take too long.
func (a *auditor) digestOfLarge(name string) string {
	const largest = 1 << 30
	file, err := a.fsys.Open(a.at(name).Name())
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.CopyN(hash, file, largest); !errors.Is(err, io.EOF) {
		return ""
	}
	return string(hash.Sum(nil))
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
	ifTooLarge := RiskMedium
	if content.HasScriptExtension(name) {
		ifTooLarge = RiskHigh
	} else if isMedia(name) {
		ifTooLarge = ""
	}
	data, ok := a.read(name, ifTooLarge)
	if !ok || isBinary(data) {
		a.files = append(a.files, auditedFile{name: name, unread: true})
		if ok && (isProgram(data) || !isMedia(name)) {
			a.Binaries = append(a.Binaries, listed)
			a.add(RiskMedium, auditBinary, name, 0, "%s is a binary file, which an audit cannot read", listed)
		}
		return
	}
	code := asText(data)
	isScript := strings.HasPrefix(code, "#!") || content.HasScriptExtension(name)
	a.files = append(a.files, auditedFile{name: name, isScript: isScript})
	if isMedia(name) {
		return
	}
	a.text(name, code)
	if place.IsSkillFile(path.Base(name)) {
		a.add(RiskLow, auditNotAudited, name, 0, "a skill within another does not load, so it was read only as text")
	}
	if isScript {
		a.Scripts = append(a.Scripts, listed)
		a.contacts(code)
	} else if place.IsMarkdown(name) || path.Ext(name) == ".txt" {
		a.prose(name, code, nil)
	}
}

func asText(data []byte) string { return content.WithLineFeeds(string(text.Decode(data))) }

// textOf reads an audited file again, since all of them together may not fit into memory.
func (a *auditor) textOf(name string) string {
	data, _ := a.read(name, RiskHigh)
	return asText(data)
}

// isBinary looks only at the start, since a shell runs a file with a NUL further down.
func isBinary(data []byte) bool {
	start := text.Decode(data[:min(len(data), 128)])
	return isProgram(data) || bytes.IndexByte(start, 0) >= 0 && !bytes.HasPrefix(data, []byte("#!"))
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
