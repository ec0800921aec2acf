package skills

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

const (
	headSize           = 2 << 10 // holds all but one frontmatter in a hundred or fewer
	maxFirstLineLength = 100
)

var errNotText = errors.New("it starts with a NUL byte, like UTF-16 without a byte order mark: save it as UTF-8")

// A file is what loading keeps of a skill's file. Catalogs that derive from one another share it.
type file struct {
	name    string // from its folder or file name, in NFC
	rel     string // its place in its source
	command bool
	direct  bool // found by the first scan of a skills folder, through no link of its own: no two such are the same

	location, target tree.Path // where it was found, and where links lead from there
	memory           *memoryFile
	stamp            tree.Stamp
	settled          bool               // any write would change the stamp
	sum              *[sha256.Size]byte // if the whole file was read

	front               string
	frontLine           int
	restricted          bool                        // disable-model-invocation stands in a frontmatter that could not be read
	alias               string                      // the frontmatter's name
	userOnly, modelOnly bool                        // disable-model-invocation, user-invocable: false
	rendering           atomic.Pointer[fieldReader] // the rest of the frontmatter, once it has been needed
	paths               []string                    // compiled at each touch, since braces can make them a thousand times larger
	description, when   string
	summary             string    // description and when_to_use as they are listed, before the cap
	width               int       // of summary
	diagnostics         diag.List // about the file as a whole
	broken              *Error
}

type memoryFile struct {
	path, dir string
	data      []byte
}

func (f *file) path() string {
	if f.memory != nil {
		return f.memory.path
	}
	return f.location.String()
}

func (f *file) dir() string {
	switch {
	case f.command:
		return ""
	case f.memory != nil:
		return f.memory.dir
	}
	return f.location.Parent().Shown()
}

func (f *file) revision() string {
	switch {
	case f.broken != nil:
		return f.broken.Message
	case f.sum != nil:
		return hex.EncodeToString(f.sum[:16])
	}
	revision := make([]byte, 0, 256)
	for _, n := range [...]uint64{uint64(f.stamp.Size), uint64(f.stamp.Modified), uint64(f.stamp.Changed), f.stamp.Inode} {
		revision = append(strconv.AppendUint(revision, n, 16), '.')
	}
	return string(append(revision, f.target.Identity()...))
}

// load reads the head of an open file into buffer, and the rest only if it must.
func (f *file) load(open *tree.File, buffer []byte, now time.Time, wantSum bool) {
	f.stamp, f.settled = open.Stamp, open.Stamp.Settled(now)
	data, err := open.Append(buffer[:0], headSize)
	small := len(data) < headSize
	if err == nil && !small && f.settled && !wantSum && f.stamp.Size <= tree.MaxConfigSize && f.parse(data, false) {
		return
	}
	if err == nil && !small {
		data, err = open.Rest(data, tree.MaxConfigSize)
	}
	if err != nil {
		f.fail(err)
		return
	}
	sum := sha256.Sum256(data)
	f.sum = &sum
	f.parse(data, true)
}

// parse reads a whole file or its head. It reports false if a head was not enough.
func (f *file) parse(data []byte, whole bool) bool {
	if !whole {
		data = data[:bytes.LastIndexByte(data, '\n')+1]
	}
	f.diagnostics = nil
	if !text.Plain(data) {
		if !whole {
			return false
		}
		data = f.decode(data, &f.diagnostics)
	}
	if bytes.IndexByte(data[:min(2, len(data))], 0) >= 0 {
		f.fail(errNotText)
		return true
	}
	document := frontmatter.Split(data)
	if !whole && document.Form != frontmatter.Closed && (document.Form != frontmatter.Absent || bytes.Count(data, []byte("\n")) < 8) {
		return false
	}
	f.takeFront(document)
	reader := fieldReader{file: f}
	if err := reader.read(); err != nil {
		f.fail(err)
		return true
	}
	fields := &reader.fields
	f.alias, f.when, f.paths = fields.Name, fields.WhenToUse, fields.Paths
	f.userOnly, f.modelOnly = fields.DisableModelInvocation, !fields.UserInvocable
	if f.description = fields.Description; f.description == "" {
		line, complete := frontmatter.FirstLine(document.Body)
		if !complete && !whole {
			return false
		}
		f.description, _ = text.Ellipsize(line, maxFirstLineLength, "...")
	}
	f.summary = text.EscapeTags(f.plainSummary())
	f.width = text.Width(f.summary)
	return true
}

func (f *file) plainSummary() string {
	what, when := text.OneLine(f.description), text.OneLine(f.when)
	if what == "" || when == "" {
		return what + when
	}
	return what + " - " + when
}

func (f *file) decode(data []byte, problems *diag.List) []byte {
	if text.Plain(data) {
		return data
	}
	decoded := text.Decode(data)
	if at := bytes.IndexRune(decoded, utf8.RuneError); at >= 0 && !utf8.Valid(data) {
		problems.Add(diag.Warning, diag.CodeEncoding, f.path(), lineAt(decoded, at),
			"the file is not UTF-8, so some characters became U+FFFD: save it as UTF-8")
	}
	return decoded
}

func lineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:offset], []byte{frontmatter.Newline(data)})
}

func (f *file) takeFront(document frontmatter.Document) {
	f.frontLine = document.Line
	switch document.Form {
	case frontmatter.Absent:
		return
	case frontmatter.Closed:
		f.front = string(document.Front)
		return
	case frontmatter.Unclosed:
		f.diagnostics.Add(diag.Error, diag.CodeUnclosed, f.path(), document.Line,
			"the frontmatter never ends, so the whole file is read as the body: add a line --- after the last key")
	case frontmatter.BadFence:
		f.diagnostics.Add(diag.Error, diag.CodeBelowTitle, f.path(), document.Line,
			"the frontmatter is read as part of the body: its first line must be three hyphens at the margin, and nothing else")
	case frontmatter.BelowTitle:
		f.diagnostics.Add(diag.Error, diag.CodeBelowTitle, f.path(), document.Line,
			"the frontmatter is below other text, so it is read as part of the body: move it to the top of the file")
	}
	f.restricted = mentionsRestriction(string(document.Front))
}

// fail leaves a file that keeps its name and nothing else.
func (f *file) fail(cause error) {
	code, diagnostic, message := ErrUnreadable, diag.CodeUnreadable, "the file cannot be read: "+diag.Reason(cause)
	switch {
	case errors.Is(cause, tree.ErrTooLarge):
		code, diagnostic, message = ErrLimit, diag.CodeLimit, "the file is over the limit of 4 MiB: move material into other files of the folder"
	case errors.Is(cause, frontmatter.ErrTooLarge), errors.Is(cause, pathmatch.ErrTooMany):
		code, diagnostic, message = ErrLimit, diag.CodeLimit, cause.Error()
	case errors.Is(cause, tree.ErrOutside):
		code, diagnostic, message = ErrUntrusted, diag.CodeLinkOutside, tree.LinkOutsideMessage
	case errors.Is(cause, errNotText):
		diagnostic = diag.CodeEncoding
	}
	f.front, f.alias, f.paths, f.diagnostics = "", "", nil, nil
	f.broken = &Error{Code: code, Message: message, Err: cause}
	f.diagnostics.Add(diag.Error, diagnostic, f.path(), 0, "%s", message)
}

func (f *file) read(depth depth) *fieldReader {
	reader := &fieldReader{file: f, depth: depth}
	_ = reader.read() // a front that fails was dropped at the load
	return reader
}

// details returns the frontmatter for this package's own use. It must not be changed.
func (f *file) details() *fieldReader {
	reader := f.rendering.Load()
	if reader == nil {
		reader = f.read(forRendering)
		f.rendering.Store(reader)
	}
	return reader
}

func (f *file) fields() *Frontmatter { return &f.details().fields }

func (f *file) allDiagnostics() diag.List {
	return slices.Concat(f.diagnostics, f.read(forRendering).problems)
}

func (s *Skill) brokenError() *Error {
	err := *s.file.broken
	if err.Skill = s.name; s.Path() != "" {
		err.Message = s.Path() + ": " + err.Message
	}
	return &err
}

// contents reads the file again, as UTF-8, provided that it is the one that was loaded.
func (s *Skill) contents(ctx context.Context, problems *diag.List) ([]byte, error) {
	f := s.file
	switch {
	case f.broken != nil:
		return nil, s.brokenError()
	case f.memory != nil:
		return f.decode(f.memory.data, problems), nil
	}
	var data []byte
	open, err := f.target.Open(ctx)
	if errors.Is(err, tree.ErrLink) && !f.target.IsLocal() && s.origin.boundary.IsZero() {
		open, err = f.target.OpenFollowing(ctx)
	}
	if err == nil {
		data, err = open.Rest(nil, tree.MaxConfigSize)
		open.Close()
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil && f.holds(open.Stamp, data):
		return f.decode(data, problems), nil
	case err == nil, tree.IsMissing(err), errors.Is(err, tree.ErrLink), errors.Is(err, tree.ErrNotRegular), errors.Is(err, tree.ErrTooLarge):
		return nil, newError(ErrChanged, s.name, "%s has changed since it was loaded: refresh the skills first", f.path()).because(err)
	}
	return nil, newError(ErrUnreadable, s.name, "%s cannot be read: %s", f.path(), diag.Reason(err)).because(err)
}

func (f *file) holds(stamp tree.Stamp, data []byte) bool {
	if f.settled && stamp == f.stamp && int64(len(data)) == stamp.Size {
		return true
	}
	if f.sum == nil {
		return stamp == f.stamp && !f.target.IsLocal() // a file system may not know a size before the read
	}
	return sha256.Sum256(data) == *f.sum
}
