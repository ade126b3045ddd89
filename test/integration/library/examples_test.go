package library

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/sync/errgroup"

	"ww/internal/build"
	"ww/test/harness/program"
)

const examples = "../../../examples/"

// The bound is on the runtime and fmt, so debug information is left out.
func TestHelloIsSmall(t *testing.T) {
	executable := program.Build(t, examples+"hello", build.Options{Optimize: true, Strip: true})
	expect(t, exec.Command(executable), "Hello, world!\n", success)
	if size := must(os.Stat(executable))(t).Size(); size >= 40_000 {
		t.Errorf("hello takes %d bytes", size)
	}
}

func inSampleTree(t *testing.T, executable string, args ...string) *exec.Cmd {
	cmd := exec.Command(executable, args...)
	cmd.Dir = t.TempDir()
	err := os.CopyFS(cmd.Dir, fstest.MapFS{
		"é b.txt":   {Data: []byte("one twö\r\n\n  three")},
		"dir/empty": {},
		"dir/long":  {Data: bytes.Repeat([]byte("straddles\n"), 20_000)},
	})
	if err = errors.Join(err, os.Symlink("..", filepath.Join(cmd.Dir, "dir/loop"))); err != nil {
		t.Fatal(err)
	}
	return cmd
}

func TestWordCount(t *testing.T) {
	program.AtBothLevels(t, examples+"wc", func(t *testing.T, wc string) {
		expect(t, inSampleTree(t, wc, "é b.txt", "dir/long"),
			"      2       3      18 é b.txt\n  20000   20000  200000 dir/long\n  20002   20003  200018 total\n", success)
		expect(t, inSampleTree(t, wc, "é b.txt", "--chars", "-l"), "      2      17 é b.txt\n", success)
		expect(t, inSampleTree(t, wc, "-c", "missing", "dir", "dir/empty"),
			"wc: missing: no such file or directory\nwc: dir: is a directory\n      0 dir/empty\n      0 total\n", failure)
		expect(t, exec.Command(wc, "-x"), "wc: unknown option -x\n", "exit status 2")
		piped := exec.Command(wc, "-w")
		piped.Stdin = strings.NewReader("a b")
		expect(t, piped, "      2 -\n", success)
	})
}

func TestWalk(t *testing.T) {
	program.AtBothLevels(t, examples+"walk", func(t *testing.T, walk string) {
		expect(t, inSampleTree(t, walk),
			"./\ndir/\ndir/empty 0\ndir/long 200000\ndir/loop -> ..\né b.txt 18\n2 directories, 3 files, 200018 bytes\n", success)
		expect(t, inSampleTree(t, walk, "missing"),
			"walk: missing: no such file or directory\n0 directories, 0 files, 0 bytes\n", failure)
	})
}

func TestEchoServer(t *testing.T) {
	program.AtBothLevels(t, examples+"echo", func(t *testing.T, echo string) {
		server := exec.CommandContext(t.Context(), echo, "127.0.0.1:0")
		server.Stderr = t.Output()
		announcement := bufio.NewReader(must(server.StdoutPipe())(t))
		if err := server.Start(); err != nil {
			t.Fatal(err)
		}
		address := strings.TrimSpace(strings.TrimPrefix(must(announcement.ReadString('\n'))(t), "listening on "))
		dial := func() *net.TCPConn { return must(net.Dial("tcp", address))(t).(*net.TCPConn) }

		// A client that sends until the server stops taking, and never reads.
		deaf := dial()
		_ = deaf.SetWriteDeadline(time.Now().Add(200 * time.Millisecond))
		if _, err := io.Copy(deaf, rand.NewChaCha8([32]byte{})); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("the client that never reads got %v", err)
		}
		var clients errgroup.Group
		for i := range byte(8) {
			conn := dial()
			clients.Go(func() error { return converse(conn, i) })
		}
		// Closing with unread input resets the connection, which the server must outlive.
		if err := errors.Join(clients.Wait(), deaf.Close(), converse(dial(), 9)); err != nil {
			t.Error(err)
		}

		expect(t, exec.Command(echo, address), "echo: "+address+": address already in use\n", failure)
		if err := errors.Join(server.Process.Signal(syscall.SIGTERM), server.Wait()); err != nil {
			t.Errorf("stopping the server: %v", err)
		}
	})
}

// converse sends a megabyte, and checks that exactly that comes back.
func converse(conn *net.TCPConn, seed byte) error {
	defer conn.Close()
	sent := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(sent)
	var sender errgroup.Group
	sender.Go(func() error {
		_, err := conn.Write(sent)
		return errors.Join(err, conn.CloseWrite())
	})
	received, err := io.ReadAll(conn)
	if err == nil && !bytes.Equal(received, sent) {
		err = errors.New("the echo differs from what was sent")
	}
	return errors.Join(err, sender.Wait())
}
