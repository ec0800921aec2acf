// Package bundled holds skills that suit any coding agent. They are opt-in: add
// [Source] to a loader's sources.
//
//   - batch splits a large change into units for parallel subagents.
//   - claude-api helps to write code against the Claude API.
//   - code-review reviews a diff or pull request, as a fork.
//   - debug reproduces, narrows down and fixes a fault.
//   - doctor proposes fixes from a live report on the installed skills. Only the user can invoke it.
//   - fewer-permission-prompts proposes an allowlist of frequent read-only calls.
//   - loop repeats a prompt or skill through the host's scheduler.
//   - run starts the project's app and uses it.
//   - run-skill-generator records how the app starts, as a skill of the project.
//   - verify confirms a change on the running app. Only the user can invoke it.
//
// They name no host's tools, run no commands when rendered and grant no
// permissions. A skill of the same name in any other scope takes precedence,
// and the setting disableBundledSkills leaves only doctor. Their texts speak of
// the .claude folder, whatever the loader's Folders are.
package bundled

import (
	"context"
	"embed"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect"
	"github.com/skills/skills/internal/text"
)

//go:embed skills
var files embed.FS

// Source returns the bundled skills, for [skills.Loader.Sources].
func Source() skills.Source {
	return skills.Source{
		Name:      "bundled",
		FS:        files,
		Folder:    "skills",
		Scope:     skills.ScopeBundled,
		Trusted:   true,
		Variables: map[string]skills.Variable{"DOCTOR_REPORT": doctorReport},
	}
}

// maxReportLength keeps the report on a large collection from filling the context. The worst comes first.
const maxReportLength = 30_000

func doctorReport(ctx context.Context, in skills.VariableInput) (string, error) {
	report, err := inspect.Doctor(ctx, in.Catalog, in.Lister)
	if err != nil {
		return "", err
	}
	// The report quotes skills, whose text must not close the tag around it.
	escaped := strings.ReplaceAll(report.String(), "</", "&lt;/")
	short, _ := text.Ellipsize(escaped, maxReportLength, "\n[The report goes on: skillctl doctor prints all of it.]")
	return short, nil
}
