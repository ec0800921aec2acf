package inspect

import (
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/inspect/internal/rules"
)

const codeInvisible = rules.CodeInvisible

var (
	isSkillsLike = place.IsSkillsLike
	keyLine      = content.KeyLine
	scriptLine   = content.ScriptLine
	fileMentions = content.FileMentions
	isSkillFile  = place.IsSkillFile
	isMarkdown   = place.IsMarkdown
	realPath     = place.Real
)
