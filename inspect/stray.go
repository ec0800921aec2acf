package inspect

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A stray is a file that looks like a skill and does not load, with the reason.
type stray struct {
	Reason
	// severity is what a doctor makes of it: empty for an example or another project's skill.
	severity skills.Severity
}

// strayName is the name that a file would have if it were in the right place.
func (s *survey) strayName(file tree.Path) string {
	folder := file.Parent()
	_, steps, inConfig := s.allFolders.ConfigOf(file)
	base := strings.ToLower(file.Base())
	name := place.Stem(file.Base())
	switch {
	case place.IsSkillsLike(folder.Base()) && place.IsSkillFile(base), s.folders.IsConfig(folder):
		name = place.DeclaredName(s.ctx, file)
	case place.IsSkillsLike(folder.Base()):
	case place.IsSkillFile(base):
		name = folder.Base()
	case inConfig && strings.HasPrefix(steps[0], "command"):
		name = place.Stem(strings.Join(steps[1:], ":"))
	case !inConfig || len(steps) > 2:
		name = folder.Base()
	}
	return norm.NFC.String(name)
}

// loadProblems are the diagnostics of a load that say why something in a folder is left out.
func loadProblems(diagnostics []skills.Diagnostic) []skills.Diagnostic {
	codes := []string{
		diag.CodeSkipped, diag.CodeLinkOutside, diag.CodeUnreadable, diag.CodeReservedName,
		diag.CodeDuplicate, diag.CodeLimit, diag.CodeLinkAsText,
	}
	return slices.DeleteFunc(slices.Clone(diagnostics), func(d skills.Diagnostic) bool { return !slices.Contains(codes, d.Code) })
}

// concerned is the file or folder that a diagnostic is about: for a manifest, its plugin.
func concerned(d skills.Diagnostic) string {
	return strings.TrimSuffix(tree.Slash(d.Path), "/"+plugin.ManifestPath)
}

// fromDiagnostic gives as a reason what a load said about a file that it left out.
func fromDiagnostic(name string, d skills.Diagnostic) Reason {
	why, fix := CauseSkipped, "check the path and its permissions"
	switch {
	case d.Untrusted:
		why, fix = CauseUntrusted, trustFix
	case d.Code == diag.CodeMisplaced:
		why = CauseMisplaced
	case d.Code == diag.CodeDuplicate:
		fix = "use that one, or remove it"
	}
	r := blocked(name, why, d.Path, strings.TrimSuffix(d.Message, ": "+d.Fix), cmp.Or(d.Fix, fix))
	r.Line = d.Line
	return r
}

// diagnose says why a file does not load.
func (s *survey) diagnose(file tree.Path) stray {
	name := s.strayName(file)
	for _, d := range s.problems {
		if _, ok := place.Below(concerned(d), file.String()); ok {
			reason := fromDiagnostic(name, d)
			reason.Path = file.String()
			return stray{Reason: reason}
		}
	}
	misplaced := func(severity skills.Severity, problem, fix string) stray {
		return stray{Reason: blocked(name, CauseMisplaced, file.String(), problem, fix), severity: severity}
	}
	if i := slices.IndexFunc(s.plugins, func(p discover.Plugin) bool { return p.Root.Contains(file) }); i >= 0 {
		return misplaced("",
			"the plugin "+s.plugins[i].Name+" is loaded, but neither its manifest nor its marketplace entry names this folder",
			`add the folder under "skills" in one of them`)
	}
	config, steps, inConfig := s.allFolders.ConfigOf(file)
	levels := 3 // enough for <plugin>/skills/<group>/<name>
	if inConfig {
		levels = len(steps) - 2
	}
	if outer, ok := place.Enclosing(s.ctx, file, levels); ok && place.IsPlugin(s.ctx, outer) {
		return misplaced("", "it is in the plugin "+outer.String()+", which is not loaded or does not name this folder",
			"load the plugin (skillctl: --plugin-dir), with the skill at "+outer.Child("skills/"+name).String())
	} else if ok && inConfig {
		return misplaced("", "it lies within the skill "+outer.String()+", and a skill holds no others",
			place.MoveFolder(s.ctx, file, config.Child("skills/"+name)))
	}
	if !inConfig {
		return misplaced(s.outsideConfig(file, name))
	}
	owner := s.folders.Owner(config)
	isRead := place.Same(config, s.Personal) || s.reads(owner)
	_, isNested := place.Below(s.Work.String(), owner.String())
	if problem, fix := s.wrongInConfig(file, config, steps, name); problem != "" {
		switch {
		case !isRead && !isNested:
			return misplaced("", problem, fix)
		case place.IsSkillFile(file.Base()):
			return misplaced(skills.SeverityError, problem, fix) // as in Lint
		}
		return misplaced(skills.SeverityWarning, problem, fix)
	}
	switch {
	case s.isHome(owner) && s.PersonalDir != "" && !place.Same(config, s.Personal):
		return misplaced(skills.SeverityInfo,
			"the personal folder is "+s.Personal.String()+" (CLAUDE_CONFIG_DIR), so this one is not read",
			"move it to "+s.Personal.Child(steps[0]).String())
	case isNested && !isRead && steps[0] == "commands":
		return misplaced(skills.SeverityWarning, "below the working directory only skills load, not commands",
			"make it a skill, at "+config.Child("skills/"+name+"/"+skillfile.FileName).String()+", or start the agent in "+owner.String())
	case isNested && !isRead && s.isMaterial(owner):
		return misplaced("", "it lies within another skill's folder",
			place.MoveFolder(s.ctx, file, s.Work.Child(s.folders[0]+"/skills/"+name)))
	case isRead || isNested:
		const problem = "its scope is left out by the host or by policy, or it was added after the load"
		const fix = "load the skills again; if that does not help, see the host's options, " +
			"CLAUDE_CODE_DISABLE_POLICY_SKILLS and strictPluginOnlyCustomization"
		return stray{Reason: blocked(name, CauseSkipped, file.String(), problem, fix)}
	}
	return misplaced("", owner.String()+" is not the working directory, nor a parent of it within the repository",
		"start the agent there, or add that directory (skillctl: --add-dir)")
}

func (s *survey) isMaterial(dir tree.Path) bool {
	_, steps, ok := s.folders.ConfigOf(dir)
	return ok && steps[0] == "skills"
}

// reads reports whether a load looks at the config folders in dir.
func (s *survey) reads(dir tree.Path) bool {
	is := func(other tree.Path) bool { return place.Same(other, dir) }
	return slices.ContainsFunc(s.roots.Dirs, is) || is(s.roots.Main) || is(s.Home) || is(s.Managed) ||
		slices.ContainsFunc(s.AddedDirs, func(name string) bool { return is(s.OnDisk(name)) })
}

// wrongInConfig is [place.Misplacement] for any file that a survey finds.
func (s *survey) wrongInConfig(file, config tree.Path, steps []string, name string) (problem, fix string) {
	right := config.Child("skills/" + name)
	inCategory := s.OpenLayout && steps[0] == "skills" && len(steps) > 3 && place.IsSkillFile(file.Base())
	switch {
	case inCategory && len(steps)-2 <= discover.MaxSkillDepth:
		return "", ""
	case inCategory:
		categories := path.Join(steps[:discover.MaxSkillDepth]...)
		return "the skill lies below more than three categories", place.MoveFolder(s.ctx, file, config.Child(categories+"/"+name))
	case place.IsSkillFile(file.Base()):
		return place.Misplacement(s.ctx, file, config, steps)
	case isArchive(file.Base()):
		return "an archive is not read", "unpack it, so that there is " + right.Child(skillfile.FileName).String()
	case steps[0] == "commands":
		return "", ""
	case text.Nearest(steps[0], []string{"commands"}) != "":
		commands := config.Child("commands").String()
		return fmt.Sprintf("commands are read from %s, not from %s", commands, config.Child(steps[0])), "move it to " + commands
	}
	problem = "only a " + skillfile.FileName + " in a folder of its own is read"
	return problem, "move the file to " + right.Child(skillfile.FileName).String()
}

// outsideConfig explains a SKILL.md that is in no config folder.
func (s *survey) outsideConfig(file tree.Path, name string) (severity skills.Severity, problem, fix string) {
	collection := file.Parent().Parent()
	holder, owner := collection.Parent(), collection.Parent().Parent()
	// forDir is the severity and the fix for a skill that was meant for dir.
	forDir := func(dir tree.Path) (skills.Severity, string) {
		if s.isHome(dir) { // which holds all manner of things
			return skills.SeverityInfo, place.MoveFolder(s.ctx, file, s.Personal.Child("skills/"+name))
		}
		return skills.SeverityWarning, place.MoveFolder(s.ctx, file, dir.Child(s.folders[0]+"/skills/"+name))
	}
	_, isNested := place.Below(s.Work.String(), owner.String())
	severity, fix = forDir(owner)
	switch {
	case !isNested && !s.reads(owner):
	case slices.Contains(otherTools(), holder.Base()):
		problem = fmt.Sprintf("%s is not among the folders that are read (%s)", holder.Base(), strings.Join(s.folders, ", "))
		flags := "--folder " + strings.Join(s.Folders, " --folder ") + " --folder " + holder.Base()
		if holder.Base() == discover.OpenFolder {
			flags += ", or --open-layout"
		}
		return severity, problem, fix + ", or read both (skillctl: " + flags + ")"
	case text.Nearest(holder.Base(), s.folders) != "":
		return severity, fmt.Sprintf("the folder is named %s, not %s", holder.Base(), s.folders[0]), fix
	}
	problem = fmt.Sprintf("skills are read only from %s/skills", s.folders[0])
	switch {
	case s.reads(file.Parent()): // a skill at the root of a repository is what that repository publishes
	case s.reads(collection):
		severity, fix = forDir(collection)
		return severity, problem, fix
	case s.reads(holder) && text.Nearest(strings.TrimPrefix(collection.Base(), "."), []string{"skills"}) != "":
		severity, fix = forDir(holder)
		return severity, problem, fix
	}
	fix = "copy or link its folder to " + path.Join(tree.Slash(s.roots.Top.String()), s.folders[0], "skills", name)
	if strings.Contains(tree.Slash(file.String()), "/"+discover.OpenFolder+"/skills/") {
		fix += ", or read the open layout (skillctl: --open-layout)"
	}
	return "", problem, fix
}

// answersTo reports whether a user who asks for name may mean a file that would be listed as own.
func (s *survey) answersTo(name, own string, file tree.Path) bool {
	bare := name[strings.LastIndexByte(name, ':')+1:]
	is := func(other string) bool { return strings.EqualFold(other, name) || strings.EqualFold(other, bare) }
	return is(own) || !file.IsZero() && place.IsMarkdown(file.Base()) && is(place.FrontmatterOf(s.ctx, file).Name)
}
