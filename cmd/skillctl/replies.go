package main

import (
	"errors"

	"github.com/skills/skills"
)

// The JSON that skillctl prints. docs/skillctl.md describes it, and its fields are supported for good.

type reply map[string]any

// orEmpty makes a nil list [] rather than null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

func errorReply(err error) reply {
	failure := reply{"code": "failed", "message": err.Error()}
	var refusal *skills.Error
	if errors.As(err, &refusal) {
		failure["code"] = refusal.Code
		if len(refusal.Candidates) > 0 {
			failure["candidates"] = refusal.Candidates
		}
	}
	return reply{"error": failure}
}

type entry struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Path        string `json:"path"`
	Cost        int    `json:"cost"`
	Dropped     bool   `json:"dropped"`
}

func listingReply(listing skills.Listing) reply {
	entries := make([]entry, len(listing.Entries))
	for i, e := range listing.Entries {
		entries[i] = entry{Name: e.Name, Description: e.Description, Path: e.Skill.Path(), Cost: e.Cost, Dropped: e.Dropped}
	}
	return reply{
		"entries": entries,
		"text":    listing.Text,
		"cost":    listing.Cost,
		"budget":  listing.Budget,
		"omitted": listing.Omitted,
	}
}

func invocationsReply(invocations ...*skills.Invocation) reply {
	return reply{"invocations": orEmpty(invocations)}
}

// agentReply puts all that the subagent needs under "fork", since there is no skill to tell of.
func agentReply(inv *skills.Invocation) reply {
	fork := struct {
		Agent string `json:"agent"`
		skills.AgentDefinition
		DisallowedTools []skills.Rule `json:"disallowedTools"`
		Model           string        `json:"model"`
		Effort          skills.Effort `json:"effort"`
	}{Agent: inv.Fork.Agent, DisallowedTools: orEmpty(inv.DisallowedTools), Model: inv.Model, Effort: inv.Effort}
	if inv.Fork.Definition != nil {
		fork.AgentDefinition = *inv.Fork.Definition
	}
	return reply{"fork": fork, "diagnostics": orEmpty(inv.Diagnostics)}
}

func changeReply(change skills.Change) reply {
	return reply{
		"added":   orEmpty(change.Added),
		"changed": orEmpty(change.Changed),
		"removed": orEmpty(change.Removed),
		"note":    change.Note,
	}
}

func hookReply(result skills.HookResult) any {
	failures := []string{}
	for _, err := range result.Failures {
		failures = append(failures, err.Error())
	}
	return struct {
		skills.HookResult
		Failures []string `json:"failures"`
	}{HookResult: result, Failures: failures}
}
