package testrun

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"time"
)

const (
	redrawInterval = 100 * time.Millisecond
	eraseLine      = "\r\x1b[K"
)

// Progress is a line at the foot of a terminal that says how far a run has got.
// A nil Progress shows nothing.
type Progress struct {
	mu              sync.Mutex
	terminal        io.Writer
	width           int
	began           time.Time
	finished, total int
	running         []string // oldest first
	isShown         bool
	timer           *time.Timer // nil once stopped
}

// NewProgress starts showing the progress of a plan on a terminal with that many columns.
func NewProgress(terminal io.Writer, width int, plan *Plan) *Progress {
	p := &Progress{terminal: terminal, width: width, began: time.Now()}
	for _, s := range plan.Suites {
		p.total += len(s.Selected) * plan.Count
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(redrawInterval, p.redraw)
	return p
}

func (p *Progress) redraw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	doing := "building"
	if len(p.running) > 0 {
		doing = p.running[0]
	}
	line := fmt.Sprintf("[%d/%d] %.0fs %s", p.finished, p.total, time.Since(p.began).Seconds(), doing)
	fmt.Fprintf(p.terminal, "%s%.*s", eraseLine, max(p.width-1, 0), line)
	p.isShown = true
	p.timer.Reset(redrawInterval)
}

func (p *Progress) start(t Test) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = append(p.running, t.ID)
}

func (p *Progress) end(t Test) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.Index(p.running, t.ID)
	p.running, p.finished = slices.Delete(p.running, i, i+1), p.finished+1
}

// hide erases the line while something else is printed.
func (p *Progress) hide(print func()) {
	if p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.isShown {
			fmt.Fprint(p.terminal, eraseLine)
			p.isShown = false
		}
	}
	print()
}

// Stop erases the line for good.
func (p *Progress) Stop() {
	if p != nil {
		p.hide(func() { p.timer = nil })
	}
}
