package main

func hostedCommands() []command {
	return []command{
		{"pack", "DIR", "check a skill's folder and write a zip to upload", runPack},
		{"serve", "--workspace DIR", "serve the Skills API for a workspace", runServe},
		{"mount", "--root DIR SESSION.yaml", "prepare the skills and repositories of a hosted session", runMount},
	}
}
