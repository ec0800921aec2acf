package cli

// Repositories returns the directories given with --from.
func (f *Flags) Repositories() []string { return f.repositories }
