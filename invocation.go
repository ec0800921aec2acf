package skills

import "github.com/skills/skills/internal/text"

// An Invocation is a rendered skill: a message for the model, and what the host is to change for
// this turn. For an untrusted skill there is nothing to change.
type Invocation struct {
	Skill *Skill `json:"-"`
	Name  string `json:"name"`
	Args  string `json:"args"` // trimmed
	// Content is the rendered body. Message is what goes to the model: the skill's folder, its
	// content and the text of its attachments, or a short note for a repeat.
	Content string `json:"content"`
	Message string `json:"message"`
	// Repeat says that the same content is still in the model's context. Only a [Session] sets it.
	Repeat bool `json:"repeat"`
	// Attachments are the files that the content mentions with @. Message has all but the images.
	Attachments []Attachment `json:"attachments"`
	// Variants are nested or added skills of the same name, which Message mentions.
	Variants []string `json:"variants"`
	// Diagnostics are about what a load does not read: the body, hooks, attachments and the agent.
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`

	AllowedTools    []Rule `json:"allowedTools"`
	DisallowedTools []Rule `json:"disallowedTools"`
	Model           string `json:"model"`
	Effort          Effort `json:"effort"`
	Hooks           any    `json:"hooks,omitempty"` // as in [Frontmatter]; [Session.RunHooks] runs them

	// Fork, if set, says that Message is the task for a subagent that starts without the
	// conversation. The tools, model and effort are then the subagent's; see [Session.Fork].
	Fork *Fork `json:"fork,omitempty"`
}

// MarshalJSON gives the form that skillctl prints. It adds the skill's folder as "dir", writes an
// empty list as [], and puts the fields of a fork's definition beside the fork's own.
func (inv Invocation) MarshalJSON() ([]byte, error) {
	type plain Invocation
	type fork struct {
		*Fork
		*AgentDefinition
	}
	form := struct {
		plain
		Dir  string `json:"dir"`
		Fork *fork  `json:"fork,omitempty"`
	}{plain: plain(inv)}
	if inv.Skill != nil {
		form.Dir = inv.Skill.Dir()
	}
	if inv.Fork != nil {
		form.Fork = &fork{inv.Fork, inv.Fork.Definition}
	}
	form.Attachments, form.Variants = append([]Attachment{}, inv.Attachments...), append([]string{}, inv.Variants...)
	form.AllowedTools, form.DisallowedTools = append([]Rule{}, inv.AllowedTools...), append([]Rule{}, inv.DisallowedTools...)
	return text.JSON(form)
}

// An Attachment is a file that a skill mentions with @path, or the names in a folder.
type Attachment struct {
	Path string `json:"path"` // as the model sees it or, if it cannot, within the skill's folder
	Text string `json:"text"`
	// MediaType and Data are set for an image, which the host can send along with the message.
	MediaType string `json:"mediaType,omitempty"`
	Data      []byte `json:"data,omitempty"`
}

// A Fork says how to start the subagent for a skill with "context: fork".
type Fork struct {
	Agent      string `json:"agent"`      // the type of agent
	Background bool   `json:"background"` // the conversation need not wait for it
	// Definition comes from the agent's file. It is nil for an agent of the host's own, such as Explore.
	Definition *AgentDefinition `json:"-"`
}

// An AgentDefinition is a file in an agents folder. Its model, effort and disallowed tools are in the [Invocation].
type AgentDefinition struct {
	Path   string `json:"path"`
	Prompt string `json:"prompt"` // the subagent's system prompt
	Tools  []Rule `json:"tools"`  // the only tools that it has, or nil for all; [Session.Fork] enforces them
	// Preloaded are the agent's skills. Send their messages to the subagent before its task.
	Preloaded []*Invocation `json:"preloaded,omitempty"`
}
