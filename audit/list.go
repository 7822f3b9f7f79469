package audit

import (
	"context"
	"fmt"

	"guard/action"
)

// Query selects entries. The zero Query selects all.
type Query struct {
	// Limit keeps only that many of the newest entries; 0 keeps all.
	Limit int
}

// List returns the selected entries, oldest first. It does not verify them.
func (l *Log) List(ctx context.Context, query Query) ([]Entry, error) {
	if query.Limit < 0 {
		return nil, fmt.Errorf("%w: the limit %d is negative", action.ErrInvalid, query.Limit)
	}
	var entries []Entry
	err := l.rows.Select(ctx, Filter{Limit: query.Limit}, Quietly, func(a Action) error {
		entry := Entry{ID: a.ID, Time: a.Begun, Count: a.Count, Last: a.Last}
		err := a.Decode(&entry.Intent, &entry.Result)
		entries = append(entries, entry)
		return err
	})
	if err != nil {
		return nil, err
	}
	return entries, nil
}
