package target

import (
	"fmt"
	"slices"
)

// CPUs are the names that ForCPU takes, for a target that has levels.
const CPUs = "v1, v2, v3 or native"

// Generic returns the target that is t for any of its processors.
func (t *Target) Generic() *Target {
	all := All()
	return all[slices.IndexFunc(all, func(other *Target) bool { return other.OS == t.OS && other.Arch == t.Arch })]
}

// Levels returns a target for each level of t's processors, the oldest first.
func (t *Target) Levels() []*Target {
	if t.Arch == anyAMD64.Arch {
		return []*Target{&amd64V1, &amd64V2, &amd64V3}
	}
	return []*Target{t}
}

// ForCPU returns t for just one level of processor, or t itself for no name.
func (t *Target) ForCPU(name string) (*Target, error) {
	levels := t.Levels()
	switch {
	case name == "":
		return t, nil
	case name == "native" && !t.IsHost():
		return nil, fmt.Errorf("--cpu native is this machine's level, and this machine is not %s", t)
	case name == "native" && t.Arch == anyAMD64.Arch:
		return ownAMD64(), nil
	case name == "native":
		return t, nil
	case len(levels) == 1:
		return nil, fmt.Errorf("%s has no levels of processor: leave out --cpu", t)
	}
	for i, level := range levels {
		if name == fmt.Sprint("v", i+1) {
			return level, nil
		}
	}
	return nil, fmt.Errorf("unknown processor level %q: give %s", name, CPUs)
}
