package skillfile

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// Diagnostics leaves out what the load has read already, which must lose no problem.
func FuzzDiagnostics(f *testing.F) {
	for _, seed := range []string{
		"name: a\ndescription: b", "name: a\neffort: huge", "name:a\neffort: huge", "a: \"x\nname: y\"\nshell: zsh", "a: &x b\nname: *x\nshell: c",
		"model: a\nname: b\nmodel: c", "model: a\nmodel: \"disable-model-invocation\"", "metadata:\n  Disable_Model_INVOCATION: true",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, front string) {
		var file File
		file.Parse([]byte("---\n"+front+"\n---\n"), "", "")
		whole := file.read(forRendering)
		if diff := cmp.Diff(whole.problems, file.Diagnostics()[len(file.diagnostics):], cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("(-whole +got):\n%s", diff)
		}
		if file.Broken == nil && whole.fields.DisableModelInvocation != file.UserOnly {
			t.Errorf("the load has disable-model-invocation as %t, unlike the whole frontmatter", file.UserOnly)
		}
	})
}
