package hosted

// A Definition describes a session: its agents, and the repositories that they
// share.
type Definition struct {
	Agents       []Agent
	Repositories []Repository
}

// An Agent is the part of an agent's definition that concerns skills.
type Agent struct {
	Name   string // unique in its session
	Skills []Attachment
	// ReadDisabled says that the agent lacks the read tool, and so gets no
	// skills from repositories.
	ReadDisabled bool
}

// An AttachmentType says where an attached skill comes from.
type AttachmentType string

// The types of attachment.
const (
	Custom    AttachmentType = "custom"    // from [Mounter.Workspace]
	Anthropic AttachmentType = "anthropic" // from [Mounter.Prebuilt]
)

// An Attachment gives an agent one version of a skill.
type Attachment struct {
	Type    AttachmentType
	SkillID string
	Version string // a version's id, or [Latest], which is the default
	// Trusted lets the skill run commands and grant tools. No file can set it.
	Trusted bool
}

// A Repository is a git repository whose .claude/skills the agents get.
type Repository struct {
	// URL is any file, git, http, https or ssh URL, or a local path.
	URL string
	// Dir, in place of URL, is a checkout that the host already has. It is
	// read where it is, and the host makes it appear at MountPath.
	Dir string
	// MountPath is where the agents see the repository. The default is
	// /workspace/ and the repository's name.
	MountPath string
	// Branch or Commit chooses what is checked out. The default is the
	// repository's default branch.
	Branch, Commit string
	// Token is sent to an http or https URL as the password of basic
	// authentication.
	Token Token
	// Trusted lets its skills run commands and grant tools. No file can set it.
	Trusted bool
}

// A Token is a secret. It prints and marshals as a placeholder, so that a
// [Definition] is safe to log.
type Token string

const redacted = "[redacted]"

func (t Token) String() string {
	if t == "" {
		return ""
	}
	return redacted
}

// GoString hides the token from the %#v verb.
func (t Token) GoString() string { return `"` + t.String() + `"` }

// MarshalText hides the token from encoders, such as that of log/slog.
func (t Token) MarshalText() ([]byte, error) { return []byte(t.String()), nil }
