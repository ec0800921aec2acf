// Package golden shows how to test your own skills. Run "go test -update" to rewrite testdata.
package golden

import (
	"testing"

	"github.com/skills/skills/skillstest"
)

func TestSkills(t *testing.T) {
	skillstest.Golden(t, "skills", skillstest.Case{
		Skill: "triage", Args: "12", Commands: map[string]string{"gh issue view $0": "The kettle leaks."},
	})
}
