package c

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ww/internal/load"
	"ww/internal/target"
	"ww/test/harness/emulate"
	"ww/test/harness/script"
)

var otherHeaders = flag.String("headers", "", "also compare the bindings of these `headers` with gcc")

// A library is a header, and the body of a main that calls it through the package c.
type library struct {
	header, link string
	calls        string
}

func quickLibraries() []library {
	return []library{
		{"sys/stat.h", "c", `
			let status = c.struct_stat { ... };
			assert(c.stat(text("c/c.ww"), &status) == 0);
			assert(status.st_mode & c.S_IFMT == c.S_IFREG && status.st_size > 1000);`},
		{"sqlite3.h", "sqlite3", `
			let db: nullable *c.sqlite3 = null;
			let query: nullable *c.sqlite3_stmt = null;
			assert(c.sqlite3_open(text(":memory:"), &db) == c.SQLITE_OK);
			assert(c.sqlite3_prepare_v2(db, text("select upper(?)"), -1, &query, null) == c.SQLITE_OK);
			assert(c.sqlite3_bind_text(query, 1, text("ww"), -1, c.SQLITE_TRANSIENT) == c.SQLITE_OK);
			assert(c.sqlite3_step(query) == c.SQLITE_ROW);
			assert(string(c.sqlite3_column_text(query, 0)) == "WW");`},
	}
}

func slowLibraries() []library {
	return []library{
		{"zlib.h", "z", `
			let out: [64]u8 = [0...];
			let stream = c.z_stream { next_in = text("aaaaaaaaaaaaaaaaaaaa"), avail_in = 20, next_out = &out[0], avail_out = 64, ... };
			assert(c.deflateInit_(&stream, c.Z_BEST_SPEED, text(c.ZLIB_VERSION), size(c.z_stream): int) == c.Z_OK);
			assert(c.deflate(&stream, c.Z_FINISH) == c.Z_STREAM_END);
			assert(stream.total_in == 20 && stream.total_out < 20 && out[0] == 0x78);`},
		{"curl/curl.h", "curl", `
			const url = c.curl_url();
			let host: nullable *u8 = null;
			assert(c.curl_url_set(url, c.CURLUPART_URL, text("http://localhost/a"), 0) == c.CURLUE_OK);
			assert(c.curl_url_get(url, c.CURLUPART_HOST, &host, 0) == c.CURLUE_OK && string(host) == "localhost");
			assert(c.curl_easy_setopt(c.curl_easy_init(), c.CURLOPT_HTTPAUTH, c.CURLAUTH_BASIC) == c.CURLE_OK);`},
		{"openssl/ssl.h", "ssl", `
			const context = c.SSL_CTX_new(c.TLS_client_method());
			assert(c.SSL_CTX_set_options(context, c.SSL_OP_NO_TICKET) & c.SSL_OP_NO_TICKET != 0);
			c.SSL_CTX_set_verify(context, c.SSL_VERIFY_PEER, null);
			assert(c.SSL_get_verify_mode(c.SSL_new(context)) == c.SSL_VERIFY_PEER);`},
		{"png.h", "png", `
			let pixels: [6]u8 = [1, 2, 3, 4, 5, 6];
			let image = c.png_image { version = c.PNG_IMAGE_VERSION, width = 2, height = 1, format = c.PNG_FORMAT_RGB, ... };
			assert(c.png_image_write_to_file(&image, text("a.png"), 0, &pixels, 0, null) == 1);
			let read = c.png_image { version = c.PNG_IMAGE_VERSION, ... };
			assert(c.png_image_begin_read_from_file(&read, text("a.png")) == 1 && read.width == 2);`},
		{"ncurses.h", "ncurses", `
			assert(c.newterm(text("dumb"), null, null) != null);
			const window = c.newwin(3, 7, 0, 0);
			assert(c.wmove(window, 2, 5) == c.OK && c.getcurx(window) == 5);
			assert((window as *c.WINDOW).c_cury == 2 && c.stdscr != null);`},
		{"signal.h", "c", `
			static let caught = 0;
			let action = c.struct_sigaction { ... };
			action.c__sigaction_handler.sa_handler = fn(number: int) void = caught = number;
			assert(c.sigaction(c.SIGUSR1, &action, null) == 0 && c.raise(c.SIGUSR1) == 0 && caught == c.SIGUSR1);`},
		{"math.h", "m", `assert(c.cos(c.M_PI) == -1.0 && c.powf(2.0, 3.0) == 8.0);`},
		{"errno.h", "c", `assert(c.ENOENT == 2 && c.__errno_location() != null);`},
		{header: "stdio.h"}, {header: "stdlib.h"}, {header: "pthread.h"}, {header: "netdb.h"}, {header: "dirent.h"},
		{header: "sys/epoll.h"}, {header: "netinet/ip.h"}, {header: "linux/input.h"}, {header: "float.h"},
	}
}

func TestBindingsOfLibraries(t *testing.T) {
	libraries := quickLibraries()
	if os.Getenv("WWTEST_LONG") != "" {
		libraries = append(libraries, slowLibraries()...)
		t.Run("macros that explode", refusesMacrosThatExplode)
	}
	for header := range strings.FieldsSeq(*otherHeaders) {
		libraries = append(libraries, library{header: header})
	}
	for _, l := range libraries {
		t.Run(l.header, func(t *testing.T) {
			t.Parallel()
			l.try(newBindProject(t, target.Default()))
		})
	}
}

// The cross compiler comes with no library but C's own.
func TestBindingsOnARM64(t *testing.T) {
	for _, l := range slices.Concat(quickLibraries(), slowLibraries()) {
		isSampled := l.header == "sys/stat.h" || os.Getenv("WWTEST_LONG") != ""
		if isSampled && slices.Contains([]string{"", "c", "m"}, l.link) {
			t.Run(l.header, func(t *testing.T) { l.try(newBindProject(t, arm64)) })
		}
	}
}

func (l library) try(p bindProject) {
	if l.calls == "" {
		bindAndCompare(p, l.header)
		return
	}
	bindAndCompare(p, l.header, "-l", l.link)
	call(p, l.calls)
}

func TestBindingOfAwkwardHeader(t *testing.T) {
	p := newBindProject(t, target.Default())
	for _, name := range []string{"awkward.h", "awkward.c", "awkward.calls", "awkward.omissions"} {
		text, err := os.ReadFile("testdata/" + name)
		p.Must(err)
		p.Write("awkward/"+name, string(text))
	}
	binding := bindAndCompare(p, "awkward/awkward.h")
	if _, got, _ := strings.Cut(binding, "// Not bound:\n//\n"); got != p.Read("awkward/awkward.omissions") {
		t.Errorf("the omissions are not those of awkward.omissions:\n%s", got)
	}
	p.Run(0, p.gcc, "-c", "awkward/awkward.c")
	call(p, p.Read("awkward/awkward.calls"), "awkward.o")
}

func refusesMacrosThatExplode(t *testing.T) {
	p := newBindProject(t, target.Default())
	header := "#define A0 1\n"
	for i := range 40 {
		header += fmt.Sprintf("#define A%d (A%d + A%[2]d)\n", i+1, i)
	}
	p.Write("large.h", header)
	_, stderr := p.Run(1, "ww", "bind", "large.h")
	p.Contains(stderr, "more than the limit")
}

// A bindProject is a module for one target.
type bindProject struct {
	*script.Project
	gcc string
}

func newBindProject(t *testing.T, platform *target.Target) bindProject {
	emulate.Require(t, platform, "gcc")
	p := bindProject{script.NewProject(t, map[string]string{"ww.mod": "module app\n"}), emulate.Tool(platform, "gcc")}
	p.Env = append(p.Env, "CC="+p.gcc, "WWARCH="+platform.Arch)
	return p
}

func call(p bindProject, calls string, objects ...string) {
	p.Write("calls.ww", `package main;
import app.c;
import strings;
fn text(s: str) *u8 = strings.toc(s)!;
fn string(s: nullable *u8) str = strings.fromc(s as *u8)!;
export fn main() void = {`+calls+"\n};\n")
	p.Run(0, "ww", append(append([]string{"run"}, objects...), "calls.ww")...)
}

// bindAndCompare binds a header as the package c, and has gcc confirm each size, offset and constant in it.
func bindAndCompare(p bindProject, header string, flags ...string) (binding string) {
	arguments := append([]string{"bind", header, "--package", "c"}, flags...)
	p.Run(0, "ww", append(arguments, "-o", "c/c.ww")...)
	binding = p.Read("c/c.ww")
	if again, _ := p.Run(0, "ww", arguments...); again != binding {
		p.Error("a second run gives another binding")
	}
	p.Run(0, "ww", "check", "--strict", "./c")
	p.Run(0, "ww", "fmt", "--check", "./c")

	inWW, inC := constantPrinters(binding)
	layouts := layoutAssertions(binding)
	if inC == "" && layouts == "" && !strings.Contains(binding, "\nexport ") {
		p.Fatal("the binding is empty")
	}
	p.Write("values.ww", wwPrinter+"export fn main() void = {\n"+inWW+"void;\n};\n")
	p.Write("values.c", fmt.Sprintf("#include \"%s\"\n%sint main(void) {\n%s}\n%s", header, cPrinter, inC, layouts))
	p.Run(0, p.gcc, "-w", "-o", "values", "values.c")
	fromC, _ := p.Run(0, p.Path("values"))
	fromWW, _ := p.Run(0, "ww", "run", "-O0", "values.ww")
	want, got := strings.Split(fromC, "\n"), strings.Split(fromWW, "\n")
	if len(got) != len(want) {
		p.Fatalf("WW prints %d constants, and C %d", len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			p.Errorf("WW has %s, and C has %s", got[i], want[i])
		}
	}
	return binding
}

// The printers show a number's sign and bits, and a string's bytes.
const (
	wwPrinter = `package main;
import app.c;
import fmt;
import strings;
fn show[T](name: str, value: T) void = {
	fmt.print(name)!;
	static if (@kind(T) == .STR) {
		for (let byte .. strings.toutf8(value)) fmt.printf(" {}", byte)!;
	} else static if (@kind(T) == .FLOAT) {
		const wide = value: f64;
		if (wide == wide) fmt.printf(" float {}", *(&wide: *u64))!;
	} else static if (@kind(T) == .NULLABLE) {
		fmt.printf(" 0 {}", value: uintptr: u64)!;
	} else static if (@kind(T) == .BOOL) {
		fmt.printf(" 0 {}", if (value) 1 else 0)!;
	} else {
		fmt.printf(" {} {}", if (value < 0) 1 else 0, value: u64)!;
	};
	fmt.println()!;
};
`
	cPrinter = `
#define WW_TEXT(x) __builtin_printf(#x); \
	for (unsigned long i = 0; i + 1 < (sizeof(x) == sizeof(char *) && __builtin_types_compatible_p(__typeof__(x), const char *) \
		? __builtin_strlen((char *)(x)) + 1 : sizeof(x)); i++) __builtin_printf(" %d", ((unsigned char *)(x))[i]); \
	__builtin_printf("\n");
#define WW_NUMBER(x) if (__builtin_classify_type(x) == 8) { \
		union { double f; unsigned long bits; } u = { _Generic((x), float: (x), double: (x), default: 0) }; \
		__builtin_printf(u.f == u.f ? #x " float %lu\n" : #x "\n", u.bits); \
	} else __builtin_printf(#x " %d %lu\n", (x) < 0, (unsigned long)(x));
`
)

func constantPrinters(binding string) (inWW, inC string) {
	var ww, c strings.Builder
	for _, match := range regexp.MustCompile(`(?m)^export def (\w+).*? = (.)`).FindAllStringSubmatch(binding, -1) {
		name, cName := match[1], match[1]
		if plain := strings.TrimSuffix(name, "_"); !load.IsName(plain) {
			cName = plain
		}
		fmt.Fprintf(&ww, "show(%q, c.%s);\n", cName, name)
		if match[2] == `"` {
			fmt.Fprintf(&c, "WW_TEXT(%s)\n", cName)
		} else {
			fmt.Fprintf(&c, "WW_NUMBER(%s)\n", cName)
		}
	}
	return ww.String(), c.String()
}

// layoutAssertions restates in C what the binding asserts, and so what the WW compiler has confirmed.
func layoutAssertions(binding string) string {
	var c strings.Builder
	assertion := regexp.MustCompile(`(?m)^static assert\(.* == (\d+), "(.*?(\w+)\))"\);$`)
	for _, match := range assertion.FindAllStringSubmatch(binding, -1) {
		expression := strings.Replace(match[2], "offsetof(", "__builtin_offsetof(", 1)
		fmt.Fprintf(&c, "#undef %s\n_Static_assert(%s == %s, %q);\n", match[3], expression, match[1], match[0])
	}
	return c.String()
}
