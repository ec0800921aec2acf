package skills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/expand"
	"github.com/skills/skills/internal/folder"
	"github.com/skills/skills/internal/junk"
	"github.com/skills/skills/internal/script"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/toolcall"
	"github.com/skills/skills/internal/tree"
)

// A scriptRun is one call of the tool SkillScript on its way.
type scriptRun struct {
	session *Session
	now     turnSnapshot
	skill   *Skill
	call    script.Call
	stdin   string
}

// callScript answers a call of SkillScript. The result has what the hooks said, whether or not the script ran.
func (s *Session) callScript(ctx context.Context, input []byte) ToolResult {
	var hooks HookResult
	var output string
	run, err := s.newScriptRun(ctx, input)
	if err == nil {
		hooks, err = run.authorize(ctx)
	}
	if err == nil {
		output, err = run.run(ctx)
	}
	result := ToolResult{Content: cmp.Or(output, "The script ended well and printed nothing.")}
	if err = publicError(err, ""); err != nil {
		s.options.Renderer.refuse(ctx, nil, err)
		result = refusal(ToolSkillScript, err)
	}
	result.Hooks = hooks
	return result
}

func (s *Session) newScriptRun(ctx context.Context, input []byte) (*scriptRun, error) {
	in, err := toolcall.Read[toolcall.ScriptInput](input)
	switch {
	case err != nil:
		return nil, err
	case strings.TrimSpace(in.Skill) == "" || strings.TrimSpace(in.Path) == "":
		return nil, newError(ErrRequest, "", "the input needs a skill and a path")
	case len(strings.Join(in.Args, " ")) > maxArgumentsSize:
		return nil, newError(ErrLimit, "", "the arguments are over the limit of 1 MiB")
	}
	skill, err := s.readable(ctx, in.Skill)
	if err != nil {
		return nil, err
	}
	if err := s.options.Renderer.checkMayRunScripts(ctx, skill); err != nil {
		return nil, err
	}
	data, err := skill.ReadFile(ctx, in.Path) // it refuses a path that leaves the folder
	if err != nil {
		return nil, err
	}
	file := path.Clean(strings.ReplaceAll(in.Path, `\`, "/"))
	if tree.IsAbs(file) {
		file, _ = tree.Below(tree.Slash(skill.Dir()), file)
	}
	call, err := script.NewCall(file, data, in.Args)
	return &scriptRun{session: s, now: s.snapshot(), skill: skill, call: call, stdin: in.Input}, publicError(err, skill.name)
}

// checkMayRunScripts asks about trust at each run, since a script may have changed since the skill was invoked.
func (r Renderer) checkMayRunScripts(ctx context.Context, skill *Skill) error {
	if r.withheld(skill)&PowerCommands != 0 {
		return newError(ErrDenied, skill.name, "its scripts cannot run, because the host or the settings turn commands off")
	}
	data, err := skill.file.Contents(ctx, skill.origin.Boundary(), new(diag.List))
	if err != nil {
		return publicError(err, skill.name)
	}
	powers, err := r.trust(ctx, skill, data)
	if err == nil && powers&PowerCommands == 0 {
		return newError(ErrUntrusted, skill.name, "it is not trusted to run its scripts")
	}
	return err
}

func (r *scriptRun) run(ctx context.Context) (string, error) {
	dir := r.skill.Dir()
	if dir == "" {
		private, err := os.MkdirTemp("", "skill-")
		if err != nil {
			return "", err
		}
		defer os.RemoveAll(private)
		if err := r.skill.copyTo(ctx, private); err != nil {
			return "", err
		}
		dir = private
	}
	words := r.call.Words(tree.Slash(dir))
	renderer := r.session.renderer()
	command := renderer.command(r.now.catalog, r.skill, ShellBash, shell.CommandLine(words), r.command())
	command.Dir = cmp.Or(command.Dir, dir)
	command.Process.Args = words
	command.Process.Stdin = r.stdin
	command.Process.Env = append(command.Process.Env, "CLAUDE_SKILL_DIR="+dir)
	for _, name := range expand.FolderVariables() {
		if value := r.now.catalog.found.Folder(r.skill.origin, name); value != "" {
			command.Process.Env = append(command.Process.Env, name+"="+value)
		}
	}
	makeDataFolder(r.skill.origin.Plugin.Data)
	needs := r.skill.needs(r.now.turn.Limits(""))
	needs.read = append(needs.read, dir)

	ctx = judged(r.now.catalog.confined(ctx, needs), ShellBash, r.command())
	result, event := renderer.run(ctx, command, renderer.commandTimeout())
	if errors.Is(event.Err, exec.ErrNotFound) || errors.Is(event.Err, fs.ErrNotExist) {
		event.Err = newError(ErrCommand, r.skill.name, "%s needs the interpreter %s, which is not installed", r.call.File, words[0]).
			because(event.Err)
	}
	return renderer.conclude(ctx, result, event, result.ExitCode != 0)
}

// copyTo writes the skill's files below dir. All are executable, since a source such as embed.FS does not say
// which should be.
func (s *Skill) copyTo(ctx context.Context, dir string) error {
	names, err := s.Files(ctx)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	size := 0
	for _, name := range names {
		data, err := s.ReadFile(ctx, name)
		if err != nil {
			return err
		}
		size += len(data)
		if size >= folder.MaxUploadBytes {
			return newError(ErrLimit, s.name, "its files are over the limit of 30 MB, so they cannot be copied to run a script")
		}
		name = filepath.FromSlash(name)
		if err := cmp.Or(root.MkdirAll(filepath.Dir(name), 0o700), root.WriteFile(name, data, 0o700)); err != nil {
			return err
		}
	}
	return nil
}

// scriptsNote tells the model of the tool, but only for a skill that has scripts: a model keeps calling a tool
// that has nothing to run.
func (s *Skill) scriptsNote(ctx context.Context) string {
	const most = 20
	isInstalled := func(_ string, entry fs.DirEntry) bool { return entry.IsDir() && junk.IsFolder(entry.Name()) }
	names, _ := s.FilesExcept(ctx, isInstalled) // a command file has none
	names = slices.DeleteFunc(names, func(name string) bool { return !script.Looks(name) })
	if len(names) == 0 {
		return ""
	}
	list := strings.Join(names[:min(len(names), most)], ", ")
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return "\n\nRun this skill's scripts with the " + ToolSkillScript + " tool. It has " + text.Inline(list) + "."
}
