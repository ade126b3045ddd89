package lint

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ww/internal/arch/amd64/asm"
)

// ordinaryWords are x86 mnemonics that portable code has its own use for.
const ordinaryWords = `add and call cmp crc32 dec decl div inc incl int leave mul neg nop not pause pop push ret set sets
	shl shr std sub syscall test xor`

// An x86Finder knows the assembler's own lists of registers and instructions.
type x86Finder struct {
	mnemonics  asm.Mnemonics
	word, part *regexp.Regexp
	relocation *regexp.Regexp
}

func newX86Finder() x86Finder {
	return x86Finder{
		mnemonics:  asm.NewMnemonics(),
		word:       regexp.MustCompile(`%\w\w\b|\b[rR][89]\b|\w{3,}`),
		part:       regexp.MustCompile(`[A-Z]?[a-z][a-z0-9]+|[A-Z][A-Z0-9]{2,}`),
		relocation: regexp.MustCompile(`(?i)X86_64|GOTPCREL|TPOFF|TLS[GL]D|PLT32`),
	}
}

// find returns the words of a text that name a register, an instruction or a relocation, or have a part that does.
func (f x86Finder) find(text string) (found []string) {
	for _, word := range f.word.FindAllString(text, -1) {
		parts := slices.DeleteFunc(f.part.FindAllString(word, -1), func(part string) bool { return len(part) < 3 })
		if f.isX86(strings.TrimPrefix(word, "%")) || slices.ContainsFunc(parts, f.isX86) {
			found = append(found, word)
		}
	}
	return found
}

func (f x86Finder) isX86(name string) bool {
	lower := strings.ToLower(name)
	register, _ := asm.RegisterNamed(lower)
	isInstruction := f.mnemonics.Knows(lower) && !slices.Contains(strings.Fields(ordinaryWords), lower)
	return register != asm.NoReg || isInstruction || f.relocation.MatchString(name)
}

// isPortable reports whether a path is that of a directory or a file that serves every target. Tests need not.
func isPortable(path string) bool {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if strings.HasSuffix(name, "_test") || strings.HasSuffix(name, "_amd64") || strings.HasSuffix(name, "_arm64") {
		return false
	}
	isTop := slices.Contains([]string{"internal", "selfhost"}, filepath.Base(filepath.Dir(path)))
	return !isTop || name != "arch" && name != "target"
}

func TestOnlyArchAndTargetKnowX86(t *testing.T) {
	finder, files := newX86Finder(), 0
	visit := func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && !isPortable(path):
			return fs.SkipDir
		case !isPortable(path) || filepath.Ext(path) != ".go" && filepath.Ext(path) != ".ww":
			return nil
		}
		text, err := os.ReadFile(path)
		if found := finder.find(string(text)); len(found) > 0 {
			t.Errorf("%s names %q, which belongs under arch or in target", path, slices.Compact(found))
		}
		files++
		return err
	}
	for _, dir := range []string{"cmd", "internal", "selfhost"} {
		if err := filepath.WalkDir(filepath.Join(root, dir), visit); err != nil {
			t.Fatal(err)
		}
	}
	if files == 0 {
		t.Error("found no files to check")
	}
}

func TestX86NamesAreFound(t *testing.T) {
	const text = "// Add RAX to %xmm3, as cvttsd2si or lea would.\nreturn elf.R_X86_64_PC32, call(sym@GOTPCREL)" +
		"; R9 + %al + regRAX + opMovq + reg_rbp"
	want := []string{
		"RAX", "xmm3", "cvttsd2si", "lea", "R_X86_64_PC32", "GOTPCREL",
		"R9", "%al", "regRAX", "opMovq", "reg_rbp",
	}
	if got := newX86Finder().find(text); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
