package mc

// This file writes DWARF's call frame instructions. On every processor a frame starts
// with two words: the return address and, below that, the caller's frame pointer.
// The frame pointer points at those, and the saved registers come next.

import (
	"encoding/binary"
	"math/bits"
)

// FrameRecordSize is the size of those two words. The stack arguments lie above them.
const FrameRecordSize = 16

// A Frame is what an unwinder must know to find a function's caller. Its zero
// value is how every function starts.
type Frame struct {
	Stage FrameStage
	// Saved has a bit for each register that was pushed after linking, the lowest first.
	Saved uint64
	// Lost are those that may have been changed without being saved.
	Lost uint64
}

// FrameStage is how far a frame has been linked to its caller's.
type FrameStage uint8

const (
	Bare   FrameStage = iota // the stack is as the call left it
	Pushed                   // the two words are on top of it
	Linked                   // the frame pointer points there
)

// An Unwinding is how a processor's frames are described. It is never changed.
type Unwinding struct {
	// CodeUnit is what the size of every instruction is a multiple of.
	CodeUnit uint32
	// These are DWARF's numbers, which it calls columns. Columns is by register.
	StackPointer, FramePointer, ReturnAddress byte
	Columns                                   [64]byte
	// CallPushes says that a call leaves its return address on the stack, and not in a register.
	CallPushes bool
}

type frameChange struct {
	at Place
	Frame
}

// SetFrame says what frame the code to come has.
func (b *Buffer) SetFrame(f Frame) {
	if n := len(b.frames); n > 0 && b.frames[n-1].at == b.Here() {
		b.frames = b.frames[:n-1]
	}
	if n := len(b.frames); n > 0 && b.frames[n-1].Frame != f || n == 0 && f != (Frame{}) {
		b.frames = append(b.frames, frameChange{b.Here(), f})
	}
}

const (
	cfaNothing         = 0x00
	cfaAdvance1        = 0x02
	cfaAdvance4        = 0x04
	cfaOffsetExtended  = 0x05
	cfaRestoreExtended = 0x06
	cfaUndefined       = 0x07
	cfaRemember        = 0x0a
	cfaRecall          = 0x0b
	cfaDefine          = 0x0c
	cfaDefineRegister  = 0x0d
	cfaDefineOffset    = 0x0e

	// These hold a distance or a column that is less than cfaLimit.
	cfaAdvance = 0x40
	cfaOffset  = 0x80
	cfaRestore = 0xc0
	cfaLimit   = 0x40
)

// Units returns the middle of a common information entry: the units of code and
// of the stack, and the return address's column.
func (u *Unwinding) Units() []byte {
	const minusEight = 0x78
	return []byte{byte(u.CodeUnit), minusEight, u.ReturnAddress}
}

// Entry returns the call frame instructions for a Bare frame.
func (u *Unwinding) Entry() []byte {
	if u.CallPushes {
		return []byte{cfaDefine, u.StackPointer, 8, cfaOffset | u.ReturnAddress, 1}
	}
	return []byte{cfaDefine, u.StackPointer, 0}
}

// Unwind returns the piece's call frame instructions, one at least, between Finish and Reset.
func (b *Buffer) Unwind(u *Unwinding) []byte {
	if len(b.frames) == 0 {
		return []byte{cfaNothing}
	}
	const usualSize = 24
	out, last := make([]byte, 0, usualSize), frameChange{}
	isRemembered := false
	for i, change := range b.frames {
		out = appendAdvance(out, (b.OffsetOf(change.at)-b.OffsetOf(last.at))/u.CodeUnit)
		if isRemembered {
			out, isRemembered, last = append(out, cfaRecall), false, change
			continue
		}
		// After an early return the frame is as it was, which takes long to say if registers are saved.
		if last.Saved != 0 && i+1 < len(b.frames) && b.frames[i+1].Frame == last.Frame {
			out, isRemembered = append(out, cfaRemember), true
		}
		out = u.appendStage(out, last.Stage, change.Stage)
		out = u.appendSaved(out, last.Saved|last.Lost, change.Saved)
		for rest := change.Lost; rest != 0; rest &= rest - 1 {
			out = append(out, cfaUndefined, u.lowest(rest))
		}
		last = change
	}
	return out
}

func appendAdvance(out []byte, distance uint32) []byte {
	switch {
	case distance < cfaLimit:
		return append(out, cfaAdvance|byte(distance))
	case distance < 1<<8:
		return append(out, cfaAdvance1, byte(distance))
	}
	return binary.LittleEndian.AppendUint32(append(out, cfaAdvance4), distance)
}

func (u *Unwinding) appendStage(out []byte, from, to FrameStage) []byte {
	switch {
	case from == to:
		return out
	case to == Bare && u.CallPushes:
		return append(out, cfaDefine, u.StackPointer, 8, cfaRestore|u.FramePointer)
	case to == Bare:
		return append(out, cfaDefine, u.StackPointer, 0, cfaRestore|u.FramePointer, cfaRestore|u.ReturnAddress)
	case to == Pushed && from == Bare:
		return u.appendRecord(append(out, cfaDefineOffset, FrameRecordSize))
	case to == Pushed:
		return append(out, cfaDefine, u.StackPointer, FrameRecordSize)
	case from == Pushed:
		return append(out, cfaDefineRegister, u.FramePointer)
	}
	return u.appendRecord(append(out, cfaDefine, u.FramePointer, FrameRecordSize))
}

// appendRecord says that the frame's first two words have been written.
func (u *Unwinding) appendRecord(out []byte) []byte {
	out = append(out, cfaOffset|u.FramePointer, 2)
	if u.CallPushes {
		return out
	}
	return append(out, cfaOffset|u.ReturnAddress, 1)
}

func (u *Unwinding) appendSaved(out []byte, from, to uint64) []byte {
	for rest := from &^ to; rest != 0; rest &= rest - 1 {
		out = appendAbout(out, u.lowest(rest), cfaRestore, cfaRestoreExtended)
	}
	word := byte(2)
	for rest := to; rest != 0; rest &= rest - 1 {
		word++
		out = append(appendAbout(out, u.lowest(rest), cfaOffset, cfaOffsetExtended), word)
	}
	return out
}

// appendAbout appends the short or the long form of an instruction about a column.
func appendAbout(out []byte, column, short, long byte) []byte {
	if column < cfaLimit {
		return append(out, short|column)
	}
	return append(out, long, column)
}

// lowest returns the column of a set's lowest register.
func (u *Unwinding) lowest(set uint64) byte { return u.Columns[bits.TrailingZeros64(set)] }
