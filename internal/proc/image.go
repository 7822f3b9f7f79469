package proc

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sync"
)

// image reads the variables that a running program exports by name. It never writes, and does not stop the program.
// After the first failure every read gives zero, and err says why.
type image struct {
	memory  *os.File
	symbols map[string]elf.Symbol
	// base is where the program was loaded.
	base uint64
	err  error
}

const pointerSize = 8

type executable struct {
	file    os.FileInfo
	entry   uint64
	symbols map[string]elf.Symbol
}

// lastExecutable saves reading the same symbols for every key.
var lastExecutable struct {
	sync.Mutex
	executable
}

func executableOf(pid int) (executable, error) {
	lastExecutable.Lock()
	defer lastExecutable.Unlock()
	file, err := os.Open(fmt.Sprintf("/proc/%d/exe", pid))
	if err != nil {
		return executable{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return executable{}, err
	}
	if known := lastExecutable.executable; os.SameFile(known.file, info) && known.file.ModTime().Equal(info.ModTime()) {
		return known, nil
	}
	program, err := elf.NewFile(file)
	if err != nil {
		return executable{}, err
	}
	if program.Class != elf.ELFCLASS64 || program.Data != elf.ELFDATA2LSB {
		return executable{}, errors.New("it is not a 64-bit, little-endian program")
	}
	all, err := program.DynamicSymbols()
	if err != nil {
		return executable{}, err
	}
	found := executable{info, program.Entry, map[string]elf.Symbol{}}
	for _, symbol := range all {
		if symbol.Section != elf.SHN_UNDEF {
			found.symbols[symbol.Name] = symbol
		}
	}
	lastExecutable.executable = found
	return found, nil
}

// openImage fails where the kernel would not let a debugger attach, as under Yama.
func openImage(pid int) (*image, error) {
	const entryPoint = 9 // AT_ENTRY
	program, err := executableOf(pid)
	if err != nil {
		return nil, err
	}
	for vector := read(pid, "auxv"); len(vector) >= 2*pointerSize; vector = vector[2*pointerSize:] {
		if binary.LittleEndian.Uint64(vector) == entryPoint {
			memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", pid))
			base := binary.LittleEndian.Uint64(vector[pointerSize:]) - program.entry
			return &image{memory: memory, symbols: program.symbols, base: base}, err
		}
	}
	return nil, errors.New("where it was loaded cannot be told")
}

func (m *image) fail(format string, args ...any) {
	if m.err == nil {
		m.err = fmt.Errorf(format, args...)
	}
}

func (m *image) address(name string) uint64 {
	symbol, found := m.symbols[name]
	if !found {
		m.fail("it does not export %s", name)
	}
	return m.base + symbol.Value
}

func (m *image) bytes(at uint64, size int) []byte {
	data := make([]byte, size)
	if m.err == nil {
		_, m.err = m.memory.ReadAt(data, int64(at))
	}
	return data
}

func (m *image) pointer(at uint64) uint64 {
	return binary.LittleEndian.Uint64(m.bytes(at, pointerSize))
}

func (m *image) number(at uint64) int { return int(int32(binary.LittleEndian.Uint32(m.bytes(at, 4)))) }

// count is a number that sizes a read or a loop.
func (m *image) count(at uint64) int {
	const most = 1 << 16
	n := m.number(at)
	if n < 0 || n > most {
		m.fail("it holds more than guard reads")
		return 0
	}
	return n
}

// text reads the C string to which at points. A null pointer gives an empty one.
func (m *image) text(at uint64) string {
	const piece, longest = 256, 1 << 20 // no piece crosses into a page that may not be there
	var text []byte
	for at = m.pointer(at); at != 0 && m.err == nil; at += piece - at%piece {
		more, _, ended := bytes.Cut(m.bytes(at, int(piece-at%piece)), []byte{0})
		if text = append(text, more...); ended {
			break
		}
		if len(text) > longest {
			m.fail("it holds more than guard reads")
		}
	}
	return string(text)
}
