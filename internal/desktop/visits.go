package desktop

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
)

// visit is what a step in a file manager or a chooser leaves for the next one there, which may run in another process.
type visit struct {
	Window uint32 `json:"window"`
	PID    int    `json:"pid"`
	// Folders outlast a location field that is being edited, or a path bar that is put away.
	Folders []string `json:"folders,omitempty"`
	// Selection outlasts a status bar that describes a menu's item.
	Selection *selection `json:"selection,omitempty"`
	// Aside is what a menu or a dialog is about if it came from a side bar or a path bar, and so not the selection.
	Aside *selection `json:"aside,omitempty"`
	// Naming is set while an item's name may be being edited in place.
	Naming bool `json:"naming,omitempty"`
}

func (d *Desktop) visitsPath() string { return d.state + ".folders" }

func (d *Desktop) visits() (all []visit) {
	data, _ := os.ReadFile(d.visitsPath())
	_ = json.Unmarshal(data, &all) // there may be none
	return all
}

func (d *Desktop) lastVisit(w Window) visit {
	for _, v := range d.visits() {
		if v.Window == w.ID && v.PID == w.PID {
			return v
		}
	}
	return visit{Window: w.ID, PID: w.PID}
}

// noteVisit forgets the windows that have closed.
func (d *Desktop) noteVisit(v visit) error {
	all := d.visits()
	if slices.ContainsFunc(all, func(old visit) bool { return reflect.DeepEqual(old, v) }) {
		return nil
	}
	all = those(all, func(old visit) bool {
		w, err := d.display.Window(old.Window)
		return old.Window != v.Window && err == nil && w.PID == old.PID
	})
	if err := overwrite(d.visitsPath(), append(all, v)); err != nil {
		return fmt.Errorf("cannot note the folder for the next step: %w", err)
	}
	return nil
}
