package hosted

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
)

// MaxSessionSkills is the most skills that the agents of a session may attach.
// A version counts once, however many agents attach it.
const MaxSessionSkills = 500

const attachmentsPath = "/skills"

// An attachmentPlan is the attachments of a session with their versions fixed.
type attachmentPlan struct {
	agents   [][]attached
	packages []skillPackage // each version once
}

type attached struct {
	Attachment
	path string // of its package
}

// A skillPackage is one version to unpack. It gets a folder of its own, which
// holds the skill's folder, so that skills of one name can stand side by side.
type skillPackage struct {
	path     string
	version  Version // if custom
	prebuilt *Bundle // if not
}

func (m Mounter) planAttachments(ctx context.Context, agents []Agent) (*attachmentPlan, error) {
	if err := checkAgents(agents); err != nil {
		return nil, err
	}
	plan := &attachmentPlan{agents: make([][]attached, len(agents))}
	r := resolver{Mounter: m, versions: map[[2]string]Version{}, paths: map[*Bundle]string{}, folders: sourceNames{}}
	planned := map[string]bool{}
	for i, agent := range agents {
		position := map[string]int{}
		for _, a := range agent.Skills {
			a.Version = cmp.Or(a.Version, Latest)
			pkg, err := r.resolve(ctx, a)
			if err != nil {
				return nil, fmt.Errorf("agent %q: %w", agent.Name, err)
			}
			a.Version = cmp.Or(pkg.version.ID, a.Version)
			if j, ok := position[pkg.path]; ok {
				first := &plan.agents[i][j]
				first.Trusted = first.Trusted && a.Trusted
				continue
			}
			position[pkg.path] = len(plan.agents[i])
			plan.agents[i] = append(plan.agents[i], attached{Attachment: a, path: pkg.path})
			if !planned[pkg.path] {
				planned[pkg.path] = true
				plan.packages = append(plan.packages, pkg)
			}
		}
	}
	return plan, checkCount(len(plan.packages))
}

// checkAgents finds the faults that need no look-up.
func checkAgents(agents []Agent) error {
	names := map[string]bool{}
	distinct := map[Attachment]bool{}
	for _, agent := range agents {
		if names[agent.Name] {
			return errorf(ErrInvalid, "two agents are named %q", agent.Name)
		}
		names[agent.Name] = true
		for _, a := range agent.Skills {
			distinct[Attachment{Type: a.Type, SkillID: a.SkillID}] = true
		}
	}
	return checkCount(len(distinct))
}

func checkCount(attached int) error {
	if attached > MaxSessionSkills {
		return errorf(ErrLimit, "the agents attach %d different skills; the limit for a session is %d", attached, MaxSessionSkills)
	}
	return nil
}

// A resolver looks each version up once, so that "latest" is the same
// version for every agent even if an upload arrives meanwhile.
type resolver struct {
	Mounter
	versions map[[2]string]Version // by skill id and version as given
	paths    map[*Bundle]string
	folders  sourceNames
}

func (r resolver) resolve(ctx context.Context, a Attachment) (skillPackage, error) {
	switch a.Type {
	case Custom:
		return r.custom(ctx, a)
	case Anthropic:
		return r.prebuilt(a)
	}
	return skillPackage{}, errorf(ErrInvalid, "skill %.80q has the type %.40q; it must be custom or anthropic", a.SkillID, a.Type)
}

func (r resolver) custom(ctx context.Context, a Attachment) (skillPackage, error) {
	if r.Workspace == nil {
		return skillPackage{}, errorf(ErrNotFound, "skill %.80q was not found: there is no workspace", a.SkillID)
	}
	key := [2]string{a.SkillID, a.Version}
	version, ok := r.versions[key]
	if !ok {
		var err error
		if version, err = r.Workspace.Version(ctx, a.SkillID, a.Version); err != nil {
			return skillPackage{}, err
		}
		r.versions[key] = version
	}
	return skillPackage{path: attachmentsPath + "/" + version.ID, version: version}, nil
}

func (r resolver) prebuilt(a Attachment) (skillPackage, error) {
	key := a.SkillID
	if a.Version != Latest {
		key += "@" + a.Version
	}
	b := r.Prebuilt[key]
	if b == nil {
		supplied := "none"
		if len(r.Prebuilt) > 0 {
			supplied = fmt.Sprintf("only %q", slices.Sorted(maps.Keys(r.Prebuilt)))
		}
		return skillPackage{}, errorf(ErrNotFound,
			"pre-built skill %.80q was not found: the host supplies these, and has supplied %s", key, supplied)
	}
	if r.paths[b] == "" {
		r.paths[b] = attachmentsPath + "/" + r.folders.unique(string(Anthropic)+"-"+key)
	}
	return skillPackage{path: r.paths[b], prebuilt: b}, b.check()
}
