// Package cross builds for arm64 on any machine, and runs the programs under qemu.
package cross

import (
	"os/exec"
	"testing"

	"ww/test/harness/emulate"
	"ww/test/harness/script"
)

var arm64 = emulate.Target("arm64")

func TestMain(m *testing.M) { script.Main(m, "w6c", "w6a", "w6l") }

func TestScripts(t *testing.T) {
	emulate.Require(t, arm64, "gcc")
	script.Run(t)
}

// newProject returns one whose commands are for arm64.
func newProject(t *testing.T, files map[string]string, tools ...string) *script.Project {
	emulate.Require(t, arm64)
	for _, name := range tools {
		if _, err := exec.LookPath(name); err != nil {
			t.Skip("needs " + name)
		}
	}
	p := script.NewProject(t, files)
	p.Env = []string{"WWARCH=" + arm64.Arch}
	return p
}
