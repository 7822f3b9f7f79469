package command

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/internal/risk/shell"
)

// hugeFile is a size past which reading a file is no everyday work, as with /proc/kcore.
const hugeFile = 8 << 30

// endless says why a command might not end, or might take all the memory. It is empty if nothing shows that.
func (p Proposal) endless(reading shell.Reading) string {
	inputs, why := reading.Inputs()
	if why != "" {
		return why
	}
	r := resolver{directories: []string{p.Directory}}
	for _, target := range reading.Directories {
		r.enter(target)
	}
	literally := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	for i, dir := range r.directories {
		r.directories[i] = literally.Replace(dir)
	}
	for _, input := range inputs {
		if !input.Pattern {
			input.Name = literally.Replace(input.Name)
		}
		if rest, inHome := strings.CutPrefix(input.Name, "~/"); inHome {
			input.Name = literally.Replace(r.expandHome("~/")) + rest
		}
		for _, pattern := range r.candidates(strings.ReplaceAll(input.Name, "[!", "[^")) {
			if paths, _ := filepath.Glob(pattern); slices.ContainsFunc(paths, bottomless) {
				return "it reads a device, or a file with no end in sight"
			}
		}
	}
	return ""
}

func bottomless(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	switch target := realPath(path); {
	case target == os.DevNull:
		return false
	case info.Mode()&os.ModeDevice != 0, target == "/dev":
		return true
	default:
		return info.Size() > hugeFile || strings.HasPrefix(target, "/proc/") && slices.Contains([]string{"pagemap", "kmsg"}, filepath.Base(target))
	}
}
