package hosted

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/git"
)

// repositorySkills is the only folder of a repository that is announced.
const repositorySkills = ".claude/skills"

// A Mounter prepares the files and catalogs of a session.
type Mounter struct {
	// Root is the directory that the agents see as "/". Use one for each
	// session. It is created if need be, and nothing in it is overwritten.
	Root string
	// Workspace holds the skills of [Custom] attachments.
	Workspace *Workspace
	// Prebuilt holds the skills of [Anthropic] attachments. The key is the id
	// for the latest version ("xlsx"), and id@version for any other.
	Prebuilt map[string]*Bundle
	// Loader is the start of each agent's loader: the agent's sources are added
	// to its own. Use it for settings, or for skills that every agent gets.
	Loader skills.Loader
	// GitEnv is the environment for git. Nil means that of this process.
	GitEnv []string
	// MaxRepositoryBytes limits each clone: its history and its files together.
	// Zero means 2 GB. Past it, Mount fails with [ErrLimit].
	MaxRepositoryBytes int64
}

// A Mount is a session as it was prepared. Later uploads, deletions and commits
// do not change it.
type Mount struct {
	Agents       []MountedAgent      // in the order of the definition
	Repositories []MountedRepository // likewise
	// Diagnostics name the skills that no catalog knows of, because they are in a
	// git submodule. Their code is "submodule".
	Diagnostics []skills.Diagnostic
}

// A MountedAgent holds one agent's skills.
type MountedAgent struct {
	Name string
	// Skills are the agent's attachments, each once, with a custom skill's
	// [Latest] replaced by the id that it stood for.
	Skills []Attachment
	// Catalog has the attached skills and those of the repositories. Its paths
	// are as seen from inside the root.
	Catalog *skills.Catalog
}

// A MountedRepository says where a repository is.
type MountedRepository struct {
	MountPath string // as the agents see it
	Dir       string // as the host sees it
	Commit    string // empty for the host's own checkout and for an empty repository
}

// Announcement lists the name, description and path of every skill that the
// agent's model may use, with no budget.
func (a MountedAgent) Announcement() skills.Listing {
	return skills.Lister{Format: skills.FormatXML, Budget: skills.NoBudget}.List(a.Catalog)
}

// Mount unpacks the attached skills below /skills, clones the repositories and
// loads a catalog for each agent. It checks the whole definition before it
// writes, and removes what it wrote if it fails. To end the session, remove Root.
func (m Mounter) Mount(ctx context.Context, def *Definition) (*Mount, error) {
	if m.Root == "" {
		return nil, errorf(ErrInvalid, "the mounter needs a root directory")
	}
	remotes, err := checkRepositories(def.Repositories)
	if err != nil {
		return nil, err
	}
	plan, err := m.planAttachments(ctx, def.Agents)
	if err != nil {
		return nil, err
	}
	for _, r := range remotes {
		if len(plan.packages) > 0 && overlap(r.MountPath, attachmentsPath) {
			return nil, errorf(ErrConflict, "mount path %q overlaps %s, where attached skills go", r.MountPath, attachmentsPath)
		}
	}
	root, err := openSessionRoot(m.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	mount, err := m.mount(ctx, root, def.Agents, plan, remotes)
	if err != nil {
		return nil, errors.Join(err, root.undo())
	}
	return mount, nil
}

func (m Mounter) mount(ctx context.Context, root *sessionRoot, agents []Agent, plan *attachmentPlan, remotes []remote) (*Mount, error) {
	if err := m.unpackAll(ctx, root, plan.packages); err != nil {
		return nil, err
	}
	mount := new(Mount)
	var shared []skills.Source
	names := sourceNames{}
	for _, source := range m.Loader.Sources {
		names[source.Name] = true
	}
	for _, r := range remotes {
		repo, submodules, err := m.mountRepository(ctx, root, r)
		if err != nil {
			return nil, fmt.Errorf("repository at %s: %w", r.MountPath, err)
		}
		mount.Repositories = append(mount.Repositories, repo)
		mount.Diagnostics = append(mount.Diagnostics, missingSkills(repo, submodules)...)
		shared = append(shared, skills.Source{
			Name: names.unique(path.Base(r.MountPath)), Dir: repo.Dir, Folder: repositorySkills, Path: r.MountPath,
			Trusted: r.Trusted, KeepDuplicates: true, Nested: true, Fixed: true,
		})
	}
	for i, agent := range agents {
		mounted := MountedAgent{Name: agent.Name}
		loader := m.Loader
		loader.Sources = slices.Clone(loader.Sources)
		taken := maps.Clone(names)
		for _, a := range plan.agents[i] {
			mounted.Skills = append(mounted.Skills, a.Attachment)
			loader.Sources = append(loader.Sources, skills.Source{
				Name: taken.unique(a.SkillID), Dir: root.hostPath(a.path), Path: a.path,
				Trusted: a.Trusted, KeepDuplicates: true, Fixed: true,
			})
		}
		if !agent.ReadDisabled {
			loader.Sources = append(loader.Sources, shared...)
		}
		var err error
		if mounted.Catalog, err = loader.Load(ctx); err != nil {
			return nil, fmt.Errorf("agent %q: %w", agent.Name, err)
		}
		mount.Agents = append(mount.Agents, mounted)
	}
	return mount, nil
}

func (m Mounter) mountRepository(
	ctx context.Context, root *sessionRoot, r remote,
) (repo MountedRepository, submodules []string, err error) {
	repo = MountedRepository{MountPath: r.MountPath, Dir: r.Dir}
	if r.Dir != "" {
		// The separator makes a file an error too.
		_, err := os.Stat(r.Dir + string(filepath.Separator))
		return repo, emptySubmodules(ctx, r.Dir), err
	}
	if err := root.claim(r.MountPath); err != nil {
		return repo, nil, err
	}
	repo.Dir = root.hostPath(r.MountPath)
	checkout, err := r.origin.Clone(ctx, repo.Dir, git.Options{Env: m.GitEnv, Session: true, MaxBytes: m.MaxRepositoryBytes})
	repo.Commit = checkout.Commit
	return repo, checkout.Submodules, err
}
