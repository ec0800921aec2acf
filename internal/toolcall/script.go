package toolcall

// Script defines the tool that runs a skill's scripts.
func Script() Definition {
	return Definition{
		Name: "SkillScript",
		Description: "Run a script that comes with a skill, in the working directory, and get its output. " +
			"Use it only for a script that a skill's instructions tell you to run. There is no shell, so quote nothing.",
		properties: []property{
			{name: "skill", kind: "string", description: "The skill's name."},
			{name: "path", kind: "string", required: true, description: "The script, relative to the skill's folder."},
			{name: "args", kind: "array", bounds: `"items":{"type":"string"},`, description: "The script's arguments."},
			{name: "input", kind: "string", description: "Text for the script's standard input."},
		},
	}
}

// A ScriptInput is the input of that tool.
type ScriptInput struct {
	Skill, Path, Input string
	Args               []string
}
