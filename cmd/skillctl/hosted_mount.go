package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skills/skills"
	"github.com/skills/skills/hosted"
	"github.com/skills/skills/internal/git"
)

const megabyte = 1_000_000

type mountOptions struct {
	workspace, root, prebuilt string
	maxMB                     int64
}

func (c *call) mountCommand() *cobra.Command {
	var opts mountOptions
	cmd := &cobra.Command{
		Use:     "mount SESSION.yaml --root DIR",
		Short:   "Prepare the skills and repositories of a hosted session",
		Example: "  skillctl mount session.yaml --workspace ./ws --root ./session",
		Args:    operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.mount(cmd.Context(), args[0], opts)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.workspace, "workspace", "", "the `directory` of the workspace that holds the custom skills")
	flags.StringVar(&opts.root, "root", "", "the `directory` that the agents see as /")
	flags.StringVar(&opts.prebuilt, "prebuilt", "", "a `directory` with a folder for each pre-built skill, named by its id")
	flags.Int64Var(&opts.maxMB, "max-repo-mb", git.DefaultMaxBytes/megabyte, "the most `megabytes` in one clone, with its history")
	return cmd
}

func (c *call) mount(ctx context.Context, file string, opts mountOptions) error {
	if opts.root == "" {
		return usageError("--root is missing")
	}
	if opts.maxMB < 1 {
		return usageError("--max-repo-mb must be 1 or more")
	}
	def, err := readDefinition(file)
	if err != nil {
		return err
	}
	mounter := hosted.Mounter{Root: opts.root, MaxRepositoryBytes: min(opts.maxMB, math.MaxInt64/megabyte) * megabyte}
	if attachesCustomSkills(def) {
		if opts.workspace == "" {
			return usageError("the session attaches custom skills, so it needs --workspace")
		}
		if mounter.Workspace, err = hosted.OpenExistingWorkspace(opts.workspace); err != nil {
			return err
		}
	}
	if opts.prebuilt != "" {
		if mounter.Prebuilt, err = readPrebuilt(opts.prebuilt); err != nil {
			return err
		}
	}
	mount, err := mounter.Mount(ctx, def)
	if err != nil {
		return err
	}
	c.warnAboutMount(mount)
	if c.json {
		return c.printJSON(mountReply(mount))
	}
	var out strings.Builder
	for _, agent := range mount.Agents {
		listing := agent.Announcement()
		fmt.Fprintf(&out, "Agent %q, skills: %d\n", agent.Name, len(listing.Entries))
		if len(listing.Entries) > 0 {
			fmt.Fprintln(&out, listing.Text)
		}
	}
	return c.print(out.String())
}

func readDefinition(name string) (*hosted.Definition, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, hosted.MaxDefinitionBytes+1)) // enough to be refused
	if err != nil {
		return nil, err
	}
	def, err := hosted.ParseDefinition(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return def, nil
}

func attachesCustomSkills(def *hosted.Definition) bool {
	return slices.ContainsFunc(def.Agents, func(agent hosted.Agent) bool {
		return slices.ContainsFunc(agent.Skills, func(a hosted.Attachment) bool { return a.Type == hosted.Custom })
	})
}

func readPrebuilt(dir string) (map[string]*hosted.Bundle, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	bundles := map[string]*hosted.Bundle{}
	for _, entry := range entries {
		if entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if bundles[entry.Name()], err = hosted.ReadDir(filepath.Join(dir, entry.Name())); err != nil {
			return nil, fmt.Errorf("pre-built skill %q: %w", entry.Name(), err)
		}
	}
	return bundles, nil
}

// warnAboutMount prints each problem once, though several agents may share the skill.
func (c *call) warnAboutMount(mount *hosted.Mount) {
	diagnostics := slices.Clone(mount.Diagnostics)
	for _, agent := range mount.Agents {
		diagnostics = append(diagnostics, agent.Catalog.Diagnostics()...)
	}
	printed := map[skills.Diagnostic]bool{}
	for _, diagnostic := range diagnostics {
		if diagnostic.Severity != skills.SeverityInfo && !printed[diagnostic] {
			printed[diagnostic] = true
			c.warnAbout(diagnostic)
		}
	}
}

type mountedAgentReply struct {
	Name   string              `json:"name"`
	Skills []mountedSkillReply `json:"skills"`
}

type mountedSkillReply struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Path        string `json:"path"`
}

func mountReply(mount *hosted.Mount) map[string][]mountedAgentReply {
	var agents []mountedAgentReply
	for _, agent := range mount.Agents {
		reply := mountedAgentReply{Name: agent.Name, Skills: []mountedSkillReply{}}
		for _, entry := range agent.Announcement().Entries {
			reply.Skills = append(reply.Skills, mountedSkillReply{
				Name:        entry.Skill.Name(),
				Description: entry.Skill.Description(),
				Path:        entry.Skill.Path(),
			})
		}
		agents = append(agents, reply)
	}
	return map[string][]mountedAgentReply{"agents": agents}
}
