package inputs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A system is where the C libraries for one processor are installed.
type system struct {
	processor string
	// root is a sysroot, or "".
	root      string
	isForeign bool
	found     []string // by dirs
}

func (s *system) triple() string { return s.processor + "-linux-gnu" }

// userDirs are those that the environment names. Like a cross gcc, this takes them to be the host's.
func (s *system) userDirs() []string {
	if s.isForeign {
		return nil
	}
	return filepath.SplitList(os.Getenv("LIBRARY_PATH"))
}

// localDirs are where libraries that are built from source are installed.
func (s *system) localDirs() []string {
	return s.own("/usr/local/lib/"+s.triple(), "/usr/local/lib64", "/usr/local/lib")
}

// dirs ends with the directories of gcc, whose helpers a sysroot need not have.
func (s *system) dirs() []string {
	if s.found == nil {
		triple := s.triple()
		usual := s.own("/usr/lib/"+triple, "/lib/"+triple, "/usr/lib64", "/lib64", "/usr/lib", "/lib", "/usr/"+triple+"/lib")
		s.found = slices.Concat(s.localDirs(), usual, s.gccDirs(s.root))
		if s.root != "" {
			s.found = append(s.found, s.gccDirs("")...)
		}
	}
	return s.found
}

// own puts directories under the root. Without one, those that name no processor are the host's.
func (s *system) own(dirs ...string) (kept []string) {
	for _, dir := range dirs {
		if s.root != "" || !s.isForeign || strings.Contains(dir, s.triple()) {
			kept = append(kept, filepath.Join(s.root, dir))
		}
	}
	return kept
}

// gccDirs returns those under a root, newest first.
func (s *system) gccDirs(root string) (dirs []string) {
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(root)
	for _, home := range [...]string{"/usr/lib/gcc/", "/usr/lib/gcc-cross/"} {
		versions, _ := filepath.Glob(literal + home + s.processor + "-*linux*/*")
		slices.SortFunc(versions, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(b, a)) })
		dirs = append(dirs, versions...)
	}
	return dirs
}

func (s *system) holds(path string) bool {
	absolute, err := filepath.Abs(path)
	return s.root != "" && err == nil && strings.HasPrefix(absolute+"/", s.root+"/")
}

// seenFrom returns the file that an absolute path means, to a script or a link in dir.
func (s *system) seenFrom(dir, path string) string {
	if s.holds(dir) && !s.holds(path) {
		return filepath.Join(s.root, path)
	}
	return path
}

// follow returns where a sysroot's link to an absolute path leads, or any other path as it is.
func (s *system) follow(path string) string {
	if s.holds(path) {
		if to, err := os.Readlink(path); err == nil && filepath.IsAbs(to) {
			return s.seenFrom(filepath.Dir(path), to)
		}
	}
	return path
}

func (s *system) lacksLibc() error {
	switch {
	case s.root != "":
		return fmt.Errorf("cannot find the C library, libc.so, under the sysroot %s", s.root)
	case s.isForeign:
		return fmt.Errorf("cannot find the C library, libc.so, for %s: install the cross compiler %s-gcc and its C library, or give --sysroot", s.processor, s.triple())
	}
	return errors.New("cannot find the C library, libc.so: install its development package, such as libc6-dev")
}
