// Package skillfile holds one skill or command file: what loading keeps of it, the meaning of its
// frontmatter, whether it has changed since, and the other files of its folder.
package skillfile

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"iter"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/frontmatter"
	"github.com/skills/skills/internal/parallel"
	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

const (
	// FileName is the file that makes a folder a skill.
	FileName = "SKILL.md"
	// HeadSize is how much of a file a load reads first.
	HeadSize           = 2 << 10 // holds all but one frontmatter in a hundred or fewer
	maxFirstLineLength = 100
)

var errNotText = errors.New("it starts with a NUL byte, like UTF-16 without a byte order mark")

// A File is what loading keeps of a skill's file. Catalogs that derive from one another share it.
type File struct {
	// Naming and listing pass over thousands of files on one processor, so what they read stands together.
	Name    string        // from its folder or file name, in NFC
	Summary string        // description and when_to_use as they are listed, before the cap
	Width   int           // of Summary
	Broken  *diag.Failure // if set, the file has its name and nothing else

	Command             bool
	Direct              bool     // found by the first scan of a skills folder, through no link of its own: no two such are the same
	UserOnly, ModelOnly bool     // disable-model-invocation, user-invocable: false
	settled             bool     // any write would change the stamp
	restricted          bool     // disable-model-invocation stands in a frontmatter that could not be read
	checkDepth          depth    // how to read it for its problems; forListing if the load saw all and found none
	Paths               []string // compiled at each touch, since braces can make them a thousand times larger

	Location, Target tree.Path // where it was found, and where links lead from there
	Rel              string    // its place in its source
	Alias            string    // the frontmatter's name
	Description      string
	Given            string  // a description from a plugin's manifest, which beats the file's own
	Policy           *Policy // set if a file beside it keeps it from the model
	FrontLine        int

	memory *memoryFile
	stamp  tree.Stamp
	sum    *[sha256.Size]byte // if the file is small, or its stamp may not tell a change

	front       string
	when        string
	rendering   atomic.Pointer[Fields]    // the rest of the frontmatter, once it has been needed
	problems    atomic.Pointer[diag.List] // what reading at checkDepth found, once it has been needed
	diagnostics diag.List                 // about the file as a whole
}

// Parse makes f a file that exists only in memory. path and dir are how messages name it and its folder.
func (f *File) Parse(data []byte, path, dir string) {
	f.memory = &memoryFile{path: path, dir: dir}
	if len(data) > tree.MaxConfigSize {
		f.Fail(tree.ErrTooLarge)
		return
	}
	sum := sha256.Sum256(data)
	f.sum = &sum
	f.memory.data = slices.Clone(data)
	f.parse(data, true)
}

type memoryFile struct {
	path, dir string
	data      []byte
}

// Path is the file as the model sees it or, if the model cannot, within its source.
func (f *File) Path() string {
	if f.memory != nil {
		return f.memory.path
	}
	return f.Location.String()
}

// Dir is the skill's folder as the model sees it, or empty if it has none.
func (f *File) Dir() string {
	switch {
	case f.Command:
		return ""
	case f.memory != nil:
		return f.memory.dir
	}
	return f.Location.Parent().Shown()
}

// Load reads the head of an open file into buffer, and the rest only if it must.
func (f *File) Load(open *tree.File, buffer []byte, now time.Time, previous *File) {
	f.stamp = open.Stamp
	f.settled = open.Stamp.Settled(now)
	if open.Head != nil {
		f.parse(open.Head, true)
		return
	}
	// Without a sum, f could not be compared with previous, and a store could change the file behind the revision that it listed.
	wantSum := previous != nil && previous.sum != nil || f.stamp.Revision != ""
	data, err := open.Append(buffer[:0], HeadSize)
	small := len(data) < HeadSize
	headMayDo := !small && f.settled && !wantSum && f.stamp.Size <= tree.MaxConfigSize
	if err == nil && headMayDo && f.parse(data, false) {
		return
	}
	if err == nil && !small {
		data, err = open.Rest(data, tree.MaxConfigSize)
	}
	if err != nil {
		f.Fail(err)
		return
	}
	if small || !f.settled || wantSum {
		sum := sha256.Sum256(data)
		f.sum = &sum
	}
	if target, ok := LinkTarget(data); ok && strings.EqualFold(path.Ext(target), ".md") {
		f.Fail(errLinkAsText)
		return
	}
	f.parse(data, true)
}

// parse reads a whole file or its head. It reports false if a head was not enough.
func (f *File) parse(data []byte, whole bool) bool {
	if !whole {
		data = data[:bytes.LastIndexByte(data, '\n')+1]
	}
	f.diagnostics = f.Policy.diagnostics()
	f.restricted = false
	if !text.Plain(data) {
		if !whole {
			return false
		}
		data = f.decode(data, &f.diagnostics)
	}
	if bytes.IndexByte(data[:min(2, len(data))], 0) >= 0 {
		f.Fail(errNotText)
		return true
	}
	document := frontmatter.Split(data)
	strays, complete := document.Strays()
	if !whole && !complete {
		return false
	}
	f.takeFront(document)
	f.restrictFromBody(data, document, strays)
	reader := fieldReader{file: f}
	if err := reader.read(); err != nil {
		f.Fail(err)
		return true
	}
	switch {
	case reader.troubled:
		f.checkDepth = forRendering
	case reader.partial:
		f.checkDepth = forProblems
	default:
		f.checkDepth = forListing
	}
	fields := &reader.fields
	f.Alias = fields.Name
	f.when = fields.WhenToUse
	f.Paths = fields.Paths
	f.UserOnly, f.ModelOnly = fields.DisableModelInvocation, !fields.UserInvocable
	f.Description = cmp.Or(f.Given, fields.Description)
	if f.Description == "" {
		line, complete := frontmatter.FirstLine(document.Body)
		if !complete && !whole {
			return false
		}
		f.Description, _ = text.Ellipsize(line, maxFirstLineLength, "...")
	}
	f.Summary = f.Description
	if f.when != "" {
		f.Summary = f.PlainSummary()
	}
	f.Summary, f.Width = text.InlineWidth(f.Summary)
	return true
}

// PlainSummary is Summary before its tags are escaped.
func (f *File) PlainSummary() string {
	what, when := text.OneLine(f.Description), text.OneLine(f.when)
	if what == "" || when == "" {
		return what + when
	}
	return what + " - " + when
}

func (f *File) decode(data []byte, problems *diag.List) []byte {
	if text.Plain(data) {
		return data
	}
	decoded := text.Decode(data)
	if at := bytes.IndexRune(decoded, utf8.RuneError); at >= 0 && !utf8.Valid(data) {
		problems.Add(diag.Warning, diag.CodeEncoding, f.Path(), text.LineAt(decoded, at),
			"the file is not UTF-8, so some characters became U+FFFD: save it as UTF-8")
	}
	return decoded
}

func (f *File) takeFront(document frontmatter.Document) {
	f.FrontLine = document.Line
	switch document.Form {
	case frontmatter.Absent:
		return
	case frontmatter.Closed:
		f.front = string(document.Front)
		return
	case frontmatter.Unclosed:
		f.diagnostics.Add(diag.Error, diag.CodeUnclosed, f.Path(), document.Line,
			"the frontmatter never ends, so the whole file is read as the body: add a line --- after the last key")
	case frontmatter.BadFence:
		f.diagnostics.Add(diag.Error, diag.CodeBelowTitle, f.Path(), document.Line,
			"the frontmatter is read as part of the body: its first line must be three hyphens at the margin, and nothing else")
	case frontmatter.BelowTitle:
		f.diagnostics.Add(diag.Error, diag.CodeBelowTitle, f.Path(), document.Line,
			"the frontmatter is below other text, so it is read as part of the body: move it to the top of the file")
	}
	meant, _, _ := strings.Cut(string(document.Front), "\n```") // without a second fence it runs on into the examples
	f.restricted = mentionsRestriction(meant)
}

// Fail leaves a file that keeps its name and nothing else.
func (f *File) Fail(cause error) {
	kind, d := f.describe(cause, f.Location.Reason(cause))
	f.Broken = &diag.Failure{Kind: kind, Message: d.Message, Err: cause}
	if _, d = f.describe(cause, diag.Reason(cause)); d.Message != f.Broken.Message { // only the host sees this one
		f.Broken.Detail = diag.Reason(cause)
	}
	f.front, f.Alias = "", ""
	f.Paths = nil
	f.diagnostics = diag.List{d}
}

func (f *File) describe(cause error, reason string) (diag.Kind, diag.Diagnostic) {
	kind, d := diag.Unreadable, tree.Unread(f.Path(), cause, reason)
	switch {
	case errors.Is(cause, tree.ErrTooLarge):
		kind = diag.Limit
		d.WithFix("move material into other files of the folder")
	case errors.Is(cause, frontmatter.ErrTooLarge), errors.Is(cause, pathmatch.ErrTooMany):
		kind = diag.Limit
		d.Code, d.Message = diag.CodeLimit, cause.Error()
	case errors.Is(cause, tree.ErrOutside):
		kind = diag.Untrusted
	case errors.Is(cause, errNotText):
		d.Code, d.Message = diag.CodeEncoding, "the file cannot be read: "+cause.Error()
		d.WithFix("save it as UTF-8")
	case errors.Is(cause, errLinkAsText):
		d = LinkAsText(f.Path())
	}
	return kind, d
}

func (f *File) read(depth depth) fieldReader {
	reader := fieldReader{file: f, depth: depth}
	_ = reader.read() // a front that fails was dropped at the load
	return reader
}

// Diagnostics returns what was noticed in the file.
func (f *File) Diagnostics() diag.List {
	if f.checkDepth == forListing {
		return slices.Clip(f.diagnostics)
	}
	problems := f.problems.Load()
	if problems == nil {
		found := f.read(f.checkDepth).problems
		problems = &found
		f.problems.Store(problems)
	}
	return slices.Concat(f.diagnostics, *problems)
}

// DiagnosticsOf returns those of n files, in their order.
func DiagnosticsOf(n int, file func(i int) *File) diag.List {
	lists := make([]diag.List, n)
	parallel.Pool{Batch: 64}.Run(context.Background(), n, func(share iter.Seq[int]) {
		for i := range share {
			lists[i] = file(i).Diagnostics()
		}
	})
	return slices.Concat(lists...)
}

// Fields returns all of the frontmatter that the runtime acts on. It must not be changed.
func (f *File) Fields() *Fields {
	fields := f.rendering.Load()
	if fields == nil {
		read := f.read(forRendering).fields
		fields = &read
		f.rendering.Store(fields)
	}
	return fields
}

// AllFields returns a copy of the frontmatter, with the values that only a host reads.
func (f *File) AllFields() Fields { return f.read(forHost).fields }

// Stacks reports whether the skill can share its arguments with others.
func (f *File) Stacks() bool {
	if f.Fields().Fork {
		return false
	}
	return !strings.Contains(f.front, "stack") || !slices.Contains([]any{false, "false"}, f.AllFields().Metadata["stack"])
}
