package kept

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"hash/fnv"
	"slices"
	"strings"
	"unicode"

	"guard/action"
)

const (
	// sampleSize is how many of a text's words stand for it.
	sampleSize = 256
	// fewestWords keeps one changed word from being most of a short note.
	fewestWords = 8
)

// Extent is how much an open document held before the agent's present run of saves, part by part.
type Extent map[string]Part

// Part is a text, or one sheet.
type Part struct {
	Size int
	// Words are the lowest hashes of its words.
	Words []uint32
	// Gutted is set if most of that was gone when the part was last seen.
	Gutted bool
}

// See takes in the document as it is now. What the agent has saved becomes part of what it can lose.
func (e Extent) See(now action.Contents, saved bool) {
	words := hashesOf(now.Text)
	part, known := e[now.Part]
	if !known || saved && len(part.Words) < fewestWords && now.Size > part.Size {
		part.Words = words[:min(len(words), sampleSize)]
	}
	if !known || saved {
		part.Size = max(part.Size, now.Size)
	}
	var left int
	for _, word := range part.Words {
		if _, found := slices.BinarySearch(words, word); found {
			left++
		}
	}
	replaced := len(part.Words) >= fewestWords && now.Text != "" && 2*left < len(part.Words)
	part.Gutted = 2*now.Size < part.Size || replaced
	e[now.Part] = part
}

// Gutted reports whether any part has lost most of what it held.
// A few cells on a spare sheet do not count beside fuller ones.
func (e Extent) Gutted() bool {
	var lost, all int
	for _, part := range e {
		all += part.Size
		if part.Gutted {
			lost += part.Size
		}
	}
	return lost >= fewestWords || 2*lost > all
}

// hashesOf is sorted, with each word once.
func hashesOf(text string) (hashes []uint32) {
	partsWords := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), partsWords) {
		hash := fnv.New64a()
		hash.Write([]byte(word))
		hashes = append(hashes, uint32(hash.Sum64()*0x9e3779b97f4a7c15>>32)) // FNV alone keeps like words together
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// Extent is empty until one is noted, and again once somebody else has changed the file.
func (s *Store) Extent(ctx context.Context, path string) (Extent, error) {
	extent := Extent{}
	v, err := s.locate(path)
	if err != nil {
		return extent, plain(err)
	}
	return extent, plain(s.read(ctx, func(x index) error {
		var data []byte
		err := x.row(`SELECT extent FROM files WHERE path = ? AND extent_of = original`, []byte(v.Path)).Scan(&data)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		return json.Unmarshal(data, &extent)
	}))
}

// NoteExtent does nothing for a file that has not been kept, so no trace of a secret is stored.
func (s *Store) NoteExtent(ctx context.Context, path string, extent Extent) error {
	v, err := s.locate(path)
	if err != nil {
		return plain(err)
	}
	data, _ := json.Marshal(extent) // it holds only numbers and text
	return plain(s.write(ctx, func(x index) error {
		return x.exec(`UPDATE files SET extent = ?, extent_of = original WHERE path = ?`, data, []byte(v.Path))
	}))
}
