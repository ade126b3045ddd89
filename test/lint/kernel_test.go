package lint

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// kernelHome is the one package that may know the kernel's numbers and flags.
const kernelHome = "lib/internal/sys"

// forOneProcessor lists the WW outside kernelHome whose files are named for processors, without those names.
var forOneProcessor = []string{
	"lib/rt/thread_linux",   // the layout of thread-local storage
	"lib/rt/signal_linux",   // what an interrupted system call leaves in registers
	"lib/rt/cpu",            // how to learn what the processor has
	"lib/hash/crc32/fold",   // carry-less multiplication
	"lib/hash/crc32/divide", // the instructions for CRCs
	"selfhost/target/host",  // the default target
}

var (
	commentOrText = regexp.MustCompile(`//.*|"(\\.|[^"\\])*"|'(\\.|[^'\\])+'|` + "`[^`]*`")
	// A name that is given a number, in a def or an enum.
	numbered = regexp.MustCompile(`\b([A-Z][A-Z0-9_]*)(?:: *\w+)? *= *[-~]?\d`)
	// The families of the kernel's constants, for those that kernelHome lacks so far.
	kernelFamily = regexp.MustCompile(
		`^(SYS|AF|AT|CLOCK|CLONE|F|GRND|IPPROTO|MADV|MAP|MFD|MSG|O|PR|PROT|RLIMIT|SA|SIG|SO|SOCK|SOL|TCP)_|^PAGE$`)
	systemCall = regexp.MustCompile(`(?:\bfn )?\b(?:syscall|kernel\.call|kernel\.call_at|sys\.enter)\(`)
	// A call's number is named in kernelHome, or is passed on in a variable.
	callNumber = regexp.MustCompile(`^\s*(sys\.[A-Z]|[a-z]\w*\s*[,)])`)
	// Permissions are in octal, and 0, 1 and 2 are counts or standard descriptors.
	magicNumber     = regexp.MustCompile(`\b(0x\w+|0o[0-7]{4,}|[3-9]|[1-9]\d+)\b`)
	trapInstruction = regexp.MustCompile(`(?m)^\s*(\S+:\s*)?(syscall|svc)\b`)
	processorSuffix = regexp.MustCompile(`_(amd64|arm64)(_test)?\.ww$`)
)

// kernelKnowledge lists what a file outside kernelHome knows that it should not.
// The names are those of the flags in kernelHome.
func kernelKnowledge(file, text string, names map[string]bool) (found []string) {
	if path.Ext(file) == ".s" {
		if trapInstruction.MatchString(text) {
			found = append(found, "enters the kernel")
		}
		return found
	}
	if processorSuffix.MatchString(file) && !slices.Contains(forOneProcessor, processorSuffix.ReplaceAllString(file, "")) {
		found = append(found, "is named for a processor")
	}
	code := commentOrText.ReplaceAllString(text, "")
	for _, match := range numbered.FindAllStringSubmatch(code, -1) {
		if name := match[1]; names[name] || kernelFamily.MatchString(name) {
			found = append(found, "defines "+name)
		}
	}
	for _, at := range systemCall.FindAllStringIndex(code, -1) {
		callee, arguments := code[at[0]:at[1]], throughClosing(code[at[1]:])
		if !strings.HasPrefix(callee, "fn ") && (!callNumber.MatchString(arguments) || magicNumber.MatchString(arguments)) {
			found = append(found, fmt.Sprintf("has a number of its own in %s%s", callee, arguments))
		}
	}
	return found
}

// throughClosing returns code up to and including the first unmatched parenthesis.
func throughClosing(code string) string {
	depth := 0
	for i, c := range code {
		switch {
		case c == '(':
			depth++
		case c == ')' && depth == 0:
			return code[:i+1]
		case c == ')':
			depth--
		}
	}
	return code
}

// sources returns the WW and the assembly below some directories, by path.
func sources(t *testing.T, dirs ...string) map[string]string {
	files, tree := map[string]string{}, os.DirFS(root)
	for _, dir := range dirs {
		err := fs.WalkDir(tree, dir, func(file string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(file) != ".ww" && path.Ext(file) != ".s" {
				return err
			}
			text, err := fs.ReadFile(tree, file)
			files[file] = string(text)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return files
}

// kernelFlags leaves out the names of calls, such as READ, which are ordinary words.
func kernelFlags(t *testing.T) map[string]bool {
	names := map[string]bool{}
	for file, text := range sources(t, kernelHome) {
		if strings.HasPrefix(path.Base(file), "numbers_") {
			continue
		}
		for _, match := range numbered.FindAllStringSubmatch(text, -1) {
			names[match[1]] = true
		}
	}
	return names
}

func TestTheKernelsNumbersHaveOneHome(t *testing.T) {
	names := kernelFlags(t)
	for file, text := range sources(t, "lib", "selfhost", "examples") {
		if path.Dir(file) == kernelHome {
			continue
		}
		for _, fault := range kernelKnowledge(file, text, names) {
			t.Errorf("%s %s, which is for %s", file, fault, kernelHome)
		}
	}
}

func TestStrayKernelNumbersAreFound(t *testing.T) {
	names := kernelFlags(t)
	for _, c := range []struct {
		file, text string
		faults     int
	}{
		{"a.ww", "kernel.call(sys.MKDIRAT, f(x), 0o700, size(u64)); rt.syscall(number); // syscall(9)", 0},
		{"a.ww", "rt.syscall(1, 1)", 1},
		{"a.ww", "def MMAP = 9; rt.syscall(MMAP)", 1},
		{"a.ww", "kernel.call(sys.IOCTL, f(x), 0x5401)", 1},
		{"a.ww", "def WNOHANG = 1, O_SYNC = 0o4010000; def PAGE: size = 4096;", 3},
		{"a_linux_amd64.ww", "", 1},
		{"a_amd64.s", "\tmovl $24, %eax\n\tsyscall\n", 1},
	} {
		if found := kernelKnowledge(c.file, c.text, names); len(found) != c.faults {
			t.Errorf("in %s, %q: found %q, want %d faults", c.file, c.text, found, c.faults)
		}
	}
}
