package desktop

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"guard/internal/safetext"
)

// This file reads the label under a point from the screen's pixels, with the tesseract program.

const (
	deadline = 5 * time.Second
	// longestLabel, in characters, bounds how much of a terminal or a field can reach the log.
	longestLabel = 40
	// leastConfidence, out of 100, keeps icons from being read as letters.
	leastConfidence = 25
)

// labelAt is text that was read. It is zero where there is none.
type labelAt struct {
	Text   string
	Bounds image.Rectangle
	// Cut is set when the line goes on beyond Text.
	Cut bool
}

// ocrReach is the part of the screen that Read needs for a point.
func ocrReach(point image.Point) image.Rectangle {
	return image.Rectangle{Min: point.Sub(image.Pt(400, 70)), Max: point.Add(image.Pt(400, 70))}
}

// recognise gives the label at a point of the picture. It fails if tesseract is absent or too slow.
func recognise(ctx context.Context, picture *image.RGBA, point image.Point) (labelAt, error) {
	found, ok := findLine(picture, point)
	if !ok {
		return labelAt{}, nil
	}
	page := found.print()
	table, err := tesseract(ctx, page.encode(),
		"stdin", "stdout", "--psm", "7", "--dpi", "300", "-l", languages(), "-c", "tessedit_create_tsv=1")
	if err != nil {
		return labelAt{}, err
	}
	text, cut := around(parseWords(table), page.column(point.X))
	if !strings.ContainsFunc(text, unicode.IsLetter) {
		return labelAt{}, nil
	}
	return labelAt{Text: text, Bounds: found.bounds, Cut: cut}, nil
}

func tesseract(ctx context.Context, input []byte, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	command := exec.CommandContext(ctx, "tesseract", args...)
	// On one line of text, more threads only wait for each other.
	command.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1")
	command.Stdin, command.WaitDelay = bytes.NewReader(input), time.Second
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("cannot run tesseract: %w", err)
	}
	return string(out), nil
}

// languages names the installed models of the languages that guard reads.
var languages = sync.OnceValue(func() string {
	listed, _ := tesseract(context.Background(), nil, "--list-langs") // the reading that follows reports any fault
	return usable(strings.Fields(listed))
})

func usable(installed []string) string {
	wanted := []string{"eng", "deu", "fra", "spa", "por", "rus", "jpn", "chi_sim"}
	if wanted = slices.DeleteFunc(wanted, func(name string) bool { return !slices.Contains(installed, name) }); len(wanted) == 0 {
		return "eng"
	}
	return strings.Join(wanted, "+")
}

type word struct {
	text string
	left int
}

// parseWords reads tesseract's table, whose last column is a word.
func parseWords(table string) []word {
	const leftColumn, confidenceColumn, textColumn = 6, 10, 11
	var words []word
	for row := range strings.Lines(table) {
		cells := strings.Split(row, "\t")
		if len(cells) <= textColumn {
			continue
		}
		left, _ := strconv.Atoi(cells[leftColumn])
		confidence, _ := strconv.ParseFloat(cells[confidenceColumn], 64)
		if text := strings.TrimSpace(cells[textColumn]); text != "" && confidence >= leastConfidence {
			words = append(words, word{text, left})
		}
	}
	return words
}

// around gives a label's worth of the words nearest to a column, and whether any were left out.
func around(words []word, column int) (text string, cut bool) {
	for {
		var texts []string
		for _, w := range words {
			texts = append(texts, w.text)
		}
		if text = strings.Join(texts, " "); utf8.RuneCountInString(text) <= longestLabel || len(words) == 1 {
			return safetext.Line(text, longestLabel), cut || utf8.RuneCountInString(text) > longestLabel
		}
		if cut = true; column-words[1].left > words[len(words)-1].left-column {
			words = words[1:]
		} else {
			words = words[:len(words)-1]
		}
	}
}
