// Package attach reads the files that a skill mentions with @path, and words them for the model.
package attach

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/template"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// The limits of one invocation.
const (
	maxAttachments = 50
	maxTextSize    = 256 << 10
	maxImageSize   = 5 << 20
	maxTotalSize   = 20 << 20
	maxNames       = 1000 // of a folder
)

// An Attachment is a file or a folder's names. The root package documents its public twin.
type Attachment struct {
	Path      string
	Text      string
	MediaType string
	Data      []byte
}

// A Place is where a mentioned path is.
type Place struct {
	Shown    string    // how rules and the model know it
	File     tree.Path // zero if it is out of reach
	Boundary tree.Path // what its links may not leave; zero if rules alone judge them
	Own      bool      // it is in the folder of a skill that has no path, so it needs no grant
}

// A Target is a mention of something that exists.
type Target struct {
	Place
	first, last int // lines, from 1; 0 for the whole file
	isDir       bool
}

// Find returns the targets of mentions, each once. Most mentions are prose, such as @types/node, and have none.
func Find(ctx context.Context, mentions []string, locate func(path string) Place) ([]Target, error) {
	var targets []Target
	for _, mention := range mentions {
		target, ok := findMentioned(ctx, mention, locate)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !ok || slices.ContainsFunc(targets, func(t Target) bool { return t.Label() == target.Label() }) {
			continue
		}
		if targets = append(targets, target); len(targets) > maxAttachments {
			return nil, diag.Fail(diag.Limit, "it is over the limit of %d attached files: mention fewer with @", maxAttachments)
		}
	}
	return targets, nil
}

// findMentioned returns the target of the longest path that a mention may mean.
func findMentioned(ctx context.Context, mention string, locate func(string) Place) (Target, bool) {
	for _, path := range template.MentionedPaths(mention) {
		if target, ok := find(ctx, path, locate); ok {
			return target, true
		}
	}
	name, fragment, cut := strings.Cut(mention, "#")
	if !cut || name == "" {
		return Target{}, false
	}
	target, ok := find(ctx, name, locate)
	fragments := template.MentionedPaths(fragment) // text may run into a range of lines too
	target.first, target.last = lineRange(fragments[len(fragments)-1])
	return target, ok
}

func find(ctx context.Context, path string, locate func(string) Place) (Target, bool) {
	if len(path) > permission.MaxPathLength {
		return Target{}, false
	}
	place := locate(path)
	if place.File.IsZero() {
		return Target{}, false
	}
	info, err := place.File.Stat(ctx)
	return Target{Place: place, isDir: err == nil && info.IsDir()}, err == nil
}

// lineRange reads "L2-3" or "L2". Any other fragment stands for the whole file.
func lineRange(fragment string) (first, last int) {
	lines, ok := strings.CutPrefix(fragment, "L")
	from, to, _ := strings.Cut(lines, "-")
	first, err := strconv.Atoi(from)
	if !ok || err != nil || first < 1 {
		return 0, 0
	}
	last, _ = strconv.Atoi(strings.TrimPrefix(to, "L"))
	return first, max(first, last)
}

// Label names the target in a message, and tells it from any other.
func (t Target) Label() string {
	if t.first == 0 {
		return text.QuoteIfControl(t.Shown)
	}
	return fmt.Sprintf("%s (lines %d-%d)", text.QuoteIfControl(t.Shown), t.first, t.last)
}

// ReadAll returns the attachments, and the text that carries them in a message. One that cannot be
// attached is named there with the reason, and reported. It fails if together they are too large.
func ReadAll(ctx context.Context, targets []Target, problems *diag.List) (attachments []Attachment, message string, err error) {
	var b strings.Builder
	size := 0
	for _, t := range targets {
		a, problem := t.read(ctx)
		switch {
		case problem != nil:
			problems.Add(diag.Warning, diag.CodeNotAttached, t.Shown, 0, "it is not attached: %v", problem)
			fmt.Fprintf(&b, "\n\n%s is not attached: %s.", t.Label(), problem.Message)
			continue
		case a.MediaType != "":
			fmt.Fprintf(&b, "\n\n%s is an image.", t.Label())
		default:
			fence := fenceFor(a.Text)
			fmt.Fprintf(&b, "\n\nContents of %s:\n%s\n%s\n%[2]s", t.Label(), fence, strings.TrimSuffix(a.Text, "\n"))
		}
		size += len(a.Text) + len(a.Data)
		if size > maxTotalSize {
			return nil, "", diag.Fail(diag.Limit, "its attachments are over the limit of 20 MiB in all: mention fewer with @")
		}
		attachments = append(attachments, a)
	}
	return attachments, b.String(), nil
}

// fenceFor returns a code fence that nothing in s can close.
func fenceFor(s string) string {
	longest, run := 2, 0
	for i := range len(s) {
		run++
		if s[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", longest+1)
}

func (t Target) read(ctx context.Context) (Attachment, *diag.Failure) {
	a := Attachment{Path: t.Shown}
	var data []byte
	var err error
	if t.isDir {
		a.Text, err = t.names(ctx)
	} else {
		data, err = t.File.ReadFile(ctx, t.Boundary, maxImageSize)
	}
	if a.MediaType = imageType(data); a.MediaType != "" {
		a.Data = data
	} else if !t.isDir {
		a.Text = t.lines(string(text.Decode(data)))
	}
	switch {
	case errors.Is(err, tree.ErrTooLarge), len(a.Text) > maxTextSize:
		return a, diag.Fail(diag.Limit, "it is over the limit of 256 KiB for text or 5 MiB for an image, so read the parts that you need")
	case errors.Is(err, tree.ErrNotRegular), errors.Is(err, tree.ErrOutside):
		return a, diag.Fail(diag.Unreadable, "%v", err)
	case err != nil:
		return a, &diag.Failure{Kind: diag.Unreadable, Message: "it cannot be read", Detail: diag.Reason(err)}
	case strings.IndexByte(a.Text, 0) >= 0, bytes.HasPrefix(data, []byte("%PDF-")):
		return a, diag.Fail(diag.Unreadable, "it is neither text nor a PNG, JPEG, GIF or WebP image")
	}
	return a, nil
}

func (t Target) lines(content string) string {
	if t.first == 0 {
		return content
	}
	lines := strings.SplitAfter(content, "\n")
	kept := strings.Join(lines[min(t.first-1, len(lines)):min(t.last, len(lines))], "")
	return strings.TrimSuffix(strings.TrimSuffix(kept, "\n"), "\r")
}

func (t Target) names(ctx context.Context) (string, error) {
	dir, err := t.File.RealWithin(ctx, t.Boundary)
	if err != nil {
		return "", err
	}
	entries, err := dir.SortedDir(ctx)
	var names []string
	for _, entry := range entries[:min(len(entries), maxNames)] {
		names = append(names, text.QuoteIfControl(entry.Name()))
	}
	if more := len(entries) - maxNames; more > 0 {
		names = append(names, fmt.Sprintf("[and %d more]", more))
	}
	return strings.Join(names, "\n"), err
}

// imageType knows the formats that models take. net/http could tell them, but the core does not link it.
func imageType(data []byte) string {
	switch head := string(data[:min(len(data), 12)]); {
	case strings.HasPrefix(head, "\x89PNG\r\n\x1a\n"):
		return "image/png"
	case strings.HasPrefix(head, "\xff\xd8\xff"):
		return "image/jpeg"
	case strings.HasPrefix(head, "GIF87a"), strings.HasPrefix(head, "GIF89a"):
		return "image/gif"
	case strings.HasPrefix(head, "RIFF") && len(head) == 12 && head[8:] == "WEBP":
		return "image/webp"
	}
	return ""
}
