// Package sdk meets WW as a new user does: by installing it, and following the README and the tour.
package sdk

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ww/internal/cli"
	"ww/test/harness/emulate"
	"ww/test/harness/script"
)

const root = "../../.."

func TestMain(m *testing.M) { script.Main(m) }

func need(t *testing.T, tools ...string) {
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip("needs " + tool)
		}
	}
}

// checkout copies what an installation is made from.
func checkout(p *script.Project, name string) {
	from, err := filepath.Abs(root)
	p.Must(err)
	args := []string{"-R", "--no-preserve=mode", "-t", name}
	for _, entry := range strings.Fields("Makefile README.md LICENSE go.mod go.sum cmd internal lib selfhost docs editors examples") {
		args = append(args, filepath.Join(from, entry))
	}
	p.Must(os.MkdirAll(p.Path(name), 0o777))
	p.Run(0, "cp", args...)
}

func TestInstallAndDist(t *testing.T) {
	need(t, "make", "gdb")
	const archive = "ww-" + cli.Release + "-linux-amd64.tar.gz"
	p := script.NewProject(t, nil)
	p.Env = []string{"MAKEFLAGS="}
	checkout(p, "first")
	checkout(p, "the second/one")
	p.Run(0, "make", "-C", "first", "archive", "install", "DESTDIR="+p.Path("a stage"), "PREFIX=/opt/ww")
	p.Run(0, "sh", "-c", "umask 077 && TZ=Asia/Tokyo make -C 'the second/one' archive")
	if a, b := p.Read("first/out/dist/"+archive+".sha256"), p.Read("the second/one/out/dist/"+archive+".sha256"); a != b {
		t.Errorf("two archives differ:\n%s%s", a, b)
	}
	if os.Getenv("WWTEST_LONG") != "" {
		tryForeignArchive(t, p)
	}
	p.Run(0, "sh", "-c", "cd first/out/dist && sha256sum -c *.sha256")

	p.Must(os.Mkdir(p.Path("unpacked"), 0o777))
	p.Run(0, "tar", "-xf", "first/out/dist/"+archive, "-C", "unpacked", "--strip-components=1")
	p.Run(0, "mv", "a stage/opt/ww", "moved")
	p.Run(0, "rm", "-r", "first", "the second", "a stage")
	p.Run(0, "diff", "-r", "moved", "unpacked")

	p.Contains(p.Read("moved/share/ww/VERSION"), cli.Release+"\n")
	p.Contains(p.Read("moved/share/doc/ww/docs/spec.md"), "tagged union")
	p.Contains(p.Read("moved/share/man/man1/ww.1"), ".SS ww build", `\-\-archive`)
	p.Contains(p.Read("moved/share/man/man1/w6c.1"), `\fB\-I, \-\-import\-path\fR \fIDIR\fR`)
	for _, name := range []string{"bash-completion/completions/w6l", "zsh/site-functions/_w6l", "fish/vendor_completions.d/w6l.fish"} {
		p.Contains(p.Read("moved/share/"+name), "completion", "w6l")
	}

	// The user has only the installed tree and the system's own programs.
	p.Env = append(p.Env, "PATH="+p.Path("moved/bin")+":/usr/bin:/bin", "HOME="+p.Path("home"), "WWCACHE=", "XDG_CACHE_HOME=")
	_, steps, _ := strings.Cut(p.Read("moved/share/doc/ww/README.md"), "```sh\nmkdir app")
	steps, _, _ = strings.Cut(steps, "```")
	stdout, _ := p.Run(0, "sh", "-ec", "mkdir app"+steps)
	p.Contains(stdout, "Hello, world!\n", "passed 1, failed 0", `name = {data = "world"`)
	stdout, _ = p.Run(0, "sh", "-ec", "cd app; ww_ww run .; ww_ww test")
	p.Contains(stdout, "Hello, world!\n", "passed 1, failed 0")
	stdout, _ = p.Run(0, "sh", "-ec", `make -s -C moved/share/doc/ww/examples/make WWLIB="$PWD/moved/share/ww/lib" OUT="$PWD/made"; made/areas`)
	p.Contains(stdout, "2 figures cover 10.5\n")
}

// tryForeignArchive is slow, as Go must compile its own library for arm64.
func tryForeignArchive(t *testing.T, p *script.Project) {
	emulate.Require(t, emulate.Target("arm64"))
	const name = "ww-" + cli.Release + "-linux-arm64"
	p.Run(0, "make", "-C", "first", "archive", "ARCHES=arm64")
	p.Run(0, "tar", "-xf", "first/out/dist/"+name+".tar.gz")
	version, _ := p.Run(0, p.Path(name+"/bin/ww"), "version")
	p.Contains(version, "linux/arm64")

	// What ww writes does not depend on the machine that it runs on.
	for _, platform := range []string{"linux/amd64", "linux/arm64"} {
		for _, way := range [][]string{{"ww", "-O1"}, {"ww_ww", "-O0"}} {
			args := []string{"build", way[1], "--target", platform, "first/examples/hello", "-o"}
			p.Run(0, "ww", append(args, "here")...)
			p.Run(0, p.Path(name+"/bin/"+way[0]), append(args, "there")...)
			if p.Read("here") != p.Read("there") {
				t.Errorf("for %s, the arm64 %s gives other bytes", platform, way[0])
			}
		}
	}
}
