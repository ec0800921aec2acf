package toolcall

import "strings"

// Names returns the names of Claude Code's tools, which are those that rules and hooks use.
func Names() []string {
	return []string{
		"Agent", "Artifact", "AskUserQuestion", "Bash", "CronCreate", "CronDelete", "CronList", "Edit", "EnterPlanMode",
		"EnterWorktree", "ExitPlanMode", "ExitWorktree", "Glob", "Grep", "ListAgents", "ListMcpResourcesTool", "LSP", "Monitor",
		"NotebookEdit", "PowerShell", "PushNotification", "Read", "ReadMcpResourceTool", "RemoteTrigger", "ScheduleWakeup",
		"SendMessage", "Skill", "TaskCreate", "TaskGet", "TaskList", "TaskOutput", "TaskStop", "TaskUpdate", "TodoWrite",
		"ToolSearch", "WebFetch", "WebSearch", "Workflow", "Write",
		"Task", "MultiEdit", "LS", "BashOutput", "KillShell", "SlashCommand", // older ones
	}
}

// A shape is the input of one of Claude Code's tools, less its numbers and switches.
type shape struct {
	subject  string // the field that rules are about
	optional bool   // the tool also works without its subject
	others   []string
}

// shapeOf returns the zero shape for a tool whose input no rule reads.
func shapeOf(tool string) shape {
	switch tool {
	case "Bash", "PowerShell", "Monitor":
		return shape{subject: "command", others: []string{"description"}}
	case "Read":
		return shape{subject: "file_path", others: []string{"pages"}}
	case "Write":
		return shape{subject: "file_path", others: []string{"content"}}
	case "Edit":
		return shape{subject: "file_path", others: []string{"old_string", "new_string"}}
	case "MultiEdit":
		return shape{subject: "file_path", others: []string{"edits"}}
	case "NotebookEdit":
		return shape{subject: "notebook_path", others: []string{"cell_id", "new_source", "cell_type", "edit_mode"}}
	case "Glob":
		return shape{subject: "path", optional: true, others: []string{"pattern"}}
	case "Grep":
		return shape{subject: "path", optional: true, others: []string{"pattern", "glob", "type", "output_mode"}}
	case "LSP":
		return shape{subject: "filePath", optional: true, others: []string{"operation"}}
	case "WebFetch":
		return shape{subject: "url", others: []string{"prompt"}}
	case "WebSearch":
		return shape{subject: "query", others: []string{"allowed_domains", "blocked_domains"}}
	case "Agent", "Task":
		return shape{subject: "subagent_type", optional: true, others: []string{"prompt", "description", "model"}}
	case "Skill":
		return shape{subject: "skill", others: []string{"args"}}
	}
	return shape{}
}

func (s shape) fields() []string { return append([]string{s.subject}, s.others...) }

// field returns the field that a key means, or "". A Go tool takes a key in any case.
func (s shape) field(key string) string {
	for _, name := range s.fields() {
		if strings.EqualFold(name, key) {
			return name
		}
	}
	return ""
}

// Field returns the field that rules are about in the input of one of Claude Code's tools, or "".
func Field(tool string) string { return shapeOf(tool).subject }

// NeedsField reports a tool that does nothing without its [Field].
func NeedsField(tool string) bool {
	s := shapeOf(tool)
	return s.subject != "" && !s.optional
}
