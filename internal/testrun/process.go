package testrun

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"ww/internal/build"
)

const (
	// stopTime is how long a binary has to clean up once it is asked to stop.
	stopTime = 5 * time.Second
	// keptOutput is how much is kept of each end of what a binary prints outside its tests.
	keptOutput = 32 << 10
)

func nanoseconds(d time.Duration) string { return fmt.Sprintf("%dns", d.Nanoseconds()) }

// arguments returns the command line of a suite's binary.
func (r *Runner) arguments(s *Suite, jobs int) []string {
	args := append(r.flags(s, jobs), "--records")
	for _, index := range s.Selected {
		globs := r.Plan.rowGlobs(s.Tests[index])
		if len(globs) == 0 {
			args = append(args, strconv.Itoa(index))
		}
		for _, glob := range globs {
			args = append(args, fmt.Sprint(index, "/", glob))
		}
	}
	return args
}

// flags returns the start of a command line, up to the tests that are to run.
func (r *Runner) flags(s *Suite, jobs int) []string {
	args := []string{
		s.Units.WhiteBox.Name + ".test", "-j", strconv.Itoa(jobs),
		"--count", strconv.Itoa(r.Plan.Count), "--timeout", nanoseconds(r.Timeout),
	}
	add := func(flag string, isSet bool) {
		if isSet {
			args = append(args, flag)
		}
	}
	add("--bench", r.Bench)
	add("--benchtime="+nanoseconds(r.BenchTime), r.Bench)
	add("--failfast", r.FailFast)
	add("--no-fork", r.NoFork)
	add("--no-leak-check", r.NoLeakCheck)
	add("--no-skips", r.NoSkips)
	for _, keyword := range r.Enable {
		args = append(args, "--enable="+keyword)
	}
	return args
}

// command returns one for the suite's binary, which is given time to clean up if it must stop.
func (r *Runner) command(ctx context.Context, s *Suite, image *build.Image, args []string) *exec.Cmd {
	path, words, environment := r.Launcher.Invocation(image, args)
	command := exec.CommandContext(ctx, path)
	command.Args, command.Dir = words, s.Target.Dir
	command.Env = append(environment, "PWD="+command.Dir)
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = stopTime
	return command
}

// execute runs a suite's binary to its end. It returns what the binary printed
// outside its tests, and what was wrong with the run as a whole.
func (r *Runner) execute(ctx context.Context, s *Suite, executable []byte, jobs int, book *ledger) (output string, err error) {
	args := r.arguments(s, jobs)
	image, err := build.NewImage(args[0], executable)
	if err != nil {
		return "", err
	}
	defer image.Close()
	var counts []*os.File
	if s.Coverage != nil {
		file, err := newCountsFile()
		if err != nil {
			return "", err
		}
		defer file.Close()
		defer s.Coverage.read(file)
		counts = append(counts, file)
	}
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()

	var printed clipped
	text, textErr := newChannel(func(from io.Reader) { _, _ = io.Copy(&printed, from) })
	records, recordsErr := newChannel(func(from io.Reader) {
		book.read(from)
		if book.problem != nil {
			abandon()
		}
	})
	if err = errors.Join(textErr, recordsErr); err == nil {
		command := r.command(ctx, s, image, args)
		command.Stdout, command.Stderr = text.childEnd, text.childEnd
		command.ExtraFiles = append([]*os.File{records.childEnd}, counts...)
		err = command.Run()
	}
	text.close()
	records.close()
	if _, didStart := errors.AsType[*exec.ExitError](err); err != nil && !didStart && ctx.Err() == nil {
		return "", fmt.Errorf("cannot start the test binary: %w", err)
	}
	if book.stopped && !book.failed {
		r.awaitInterrupt()
	}
	return printed.String(), book.close(err, r.interrupted.Err() != nil)
}

// A channel is a pipe from a child. It is read until the child has exited, and
// not until its end, since a process that the child left behind may keep it open.
type channel struct {
	ownEnd, childEnd *os.File
	done             chan struct{}
}

// newChannel runs consume on what the child writes, until close.
func newChannel(consume func(io.Reader)) (c *channel, err error) {
	c = &channel{done: make(chan struct{})}
	if c.ownEnd, c.childEnd, err = os.Pipe(); err != nil {
		return nil, err
	}
	go func() {
		defer close(c.done)
		consume(io.MultiReader(untilDeadline{c.ownEnd}, &leftOver{pipe: c.ownEnd}))
		_ = c.ownEnd.Close()
	}()
	return c, nil
}

func (c *channel) close() {
	if c != nil {
		_ = c.childEnd.Close()
		_ = c.ownEnd.SetReadDeadline(time.Now())
		<-c.done
	}
}

// untilDeadline takes a file's deadline for its end.
type untilDeadline struct{ file *os.File }

func (r untilDeadline) Read(buffer []byte) (int, error) {
	n, err := r.file.Read(buffer)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = io.EOF
	}
	return n, err
}

// leftOver reads as much as is in a pipe when it is first asked.
type leftOver struct {
	pipe *os.File
	rest io.Reader
}

func (r *leftOver) Read(buffer []byte) (int, error) {
	if r.rest == nil {
		waiting, err := unix.IoctlGetUint32(int(r.pipe.Fd()), unix.TIOCINQ)
		if err = errors.Join(err, r.pipe.SetReadDeadline(time.Time{})); err != nil {
			return 0, err
		}
		r.rest = io.LimitReader(r.pipe, int64(waiting))
	}
	return r.rest.Read(buffer)
}

// clipped keeps the head and the tail of what is written to it.
type clipped struct {
	head, tail []byte
	total      int
}

func (c *clipped) Write(data []byte) (int, error) {
	n := min(len(data), keptOutput-len(c.head))
	c.head, c.tail, c.total = append(c.head, data[:n]...), append(c.tail, data[n:]...), c.total+len(data)
	c.tail = c.tail[max(len(c.tail)-keptOutput, 0):]
	return len(data), nil
}

func (c *clipped) String() string {
	if dropped := c.total - len(c.head) - len(c.tail); dropped > 0 {
		return fmt.Sprintf("%s\n[%d bytes dropped]\n%s", c.head, dropped, c.tail)
	}
	return string(c.head) + string(c.tail)
}

// awaitInterrupt is for a binary that a signal has stopped. A terminal sends
// that to both processes at once, and this one may be the later to notice.
func (r *Runner) awaitInterrupt() {
	select {
	case <-r.interrupted.Done():
	case <-time.After(time.Second):
	}
}
