package review

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"guard/internal/store"
)

// WriteJSON writes a value as one line. It also escapes the controls that JSON allows raw but a terminal would obey.
func WriteJSON(out io.Writer, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return writeLine(out, encoded)
}

func writeLine(out io.Writer, encoded []byte) error {
	line := make([]byte, 0, len(encoded)+1)
	for _, r := range string(encoded) {
		if r > '~' && r <= 0xffff && (unicode.IsControl(r) || unicode.Is(unicode.Cf, r)) {
			line = fmt.Appendf(line, `\u%04x`, r)
		} else {
			line = utf8.AppendRune(line, r)
		}
	}
	_, err := out.Write(append(line, '\n'))
	return err
}

// ExportJSON writes the selection as JSON Lines.
func ExportJSON(ctx context.Context, out io.Writer, s Selection) error {
	buffer := bufio.NewWriterSize(out, 64<<10)
	err := s.each(ctx, func(e Entry) error {
		encoded, err := e.MarshalJSON()
		if err != nil {
			return err
		}
		return writeLine(buffer, encoded)
	})
	return cmp.Or(err, buffer.Flush())
}

func (e Entry) columns() [][2]string {
	var confidence, characters, last string
	if e.Confidence != nil {
		confidence = strconv.FormatFloat(*e.Confidence, 'f', -1, 64)
	}
	if e.Characters != 0 {
		characters = strconv.Itoa(e.Characters)
	}
	if !e.Last.IsZero() {
		last = e.Last.Format(time.RFC3339Nano)
	}
	return [][2]string{
		{"id", strconv.FormatInt(e.ID, 10)}, {"time", e.Time.Format(time.RFC3339Nano)},
		{"agent", e.Agent}, {"origin", e.Origin}, {"run", e.Run}, {"sandbox", e.Sandbox},
		{"operation", string(e.Operation)}, {"detail", e.Detail}, {"characters", characters},
		{"app", e.App}, {"window", e.Window}, {"web_origin", e.WebOrigin},
		{"target_role", e.Target.Role}, {"target_name", e.Target.Name},
		{"object", e.Object}, {"class", string(e.class())}, {"classes", e.classes(" ")}, {"why", e.Why},
		{"confidence", confidence},
		{"claimed_harmless", strconv.FormatBool(e.ClaimedHarmless)}, {"remote_warning", strconv.FormatBool(e.RemoteWarning)},
		{"authority", e.Authority}, {"mandate", e.Mandate}, {"user", e.User}, {"device", e.Device},
		{"policy_revision", e.PolicyRevision}, {"screen_hash", e.ScreenHash}, {"window_digest", e.WindowDigest},
		{"status", string(e.Status)}, {"reason", string(e.Reason)}, {"delivery", string(e.Delivery)}, {"message", e.Message},
		{"count", strconv.FormatInt(e.Count, 10)}, {"last", last}, {"last_check", string(e.LastCheck)},
	}
}

// ExportCSV writes the selection as CSV, under a row of names.
func ExportCSV(ctx context.Context, out io.Writer, s Selection) error {
	sheet := csv.NewWriter(bufio.NewWriterSize(out, 64<<10))
	var cells []string
	for _, column := range (Entry{}).columns() {
		cells = append(cells, column[0])
	}
	if err := sheet.Write(cells); err != nil {
		return err
	}
	err := s.each(ctx, func(e Entry) error {
		for i, column := range e.columns() {
			cells[i] = inert(clean(column[1], maxProse))
		}
		return sheet.Write(cells)
	})
	sheet.Flush()
	return cmp.Or(err, sheet.Error())
}

// inert puts an apostrophe before what a spreadsheet would take for a formula.
// Where the decimal mark is a comma, a spreadsheet starts a cell at each semicolon too.
func inert(text string) string {
	if before, after, found := strings.Cut(text, ";"); found {
		return inert(before) + ";" + inert(after)
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(text, ` "`))
	if strings.ContainsRune("=+-@＝＋－＠", first) {
		return "'" + text
	}
	return text
}

// Replace puts a private file on disk whole, or leaves the old one as it was.
// It follows a link, and writes to a device directly.
func Replace(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(write(device), device.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return store.Replace(path, func(draft *os.File) error { return cmp.Or(write(draft), draft.Sync()) })
}
