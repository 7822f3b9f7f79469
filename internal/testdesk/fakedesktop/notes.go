package main

import (
	"fmt"
	"image"
	"os"
	"strings"
)

// element is one control. Its id stays the same when its name changes.
type element struct {
	id, role, name, value string
	box                   image.Rectangle
	states, actions       []string
	children              []*element
}

var (
	windowBox = image.Rect(100, 50, 420, 250)
	promptBox = image.Rect(430, 50, 600, 150)
	clickable = []string{"Click", "RightClick"}
)

func place(x, y, width, height int) image.Rectangle {
	return image.Rect(x, y, x+width, y+height).Add(windowBox.Min)
}

func when(condition bool, state string) []string {
	if condition {
		return []string{state}
	}
	return nil
}

func (d *desk) window() *element {
	field := func(name string, x int) *element {
		return &element{id: name, role: "textfield", name: name, value: d.Fields[name], box: place(x, 32, 80, 20),
			states: when(d.Focus == name, "focused"), actions: []string{"Click", "SetValue", "TypeText", "SetFocus"}}
	}
	folders := &element{id: "folders", role: "outline", name: "Folders", box: place(0, 60, 100, 140), actions: []string{"Scroll"}}
	for i, name := range []string{"Inbox", "Archive"} {
		folders.children = append(folders.children, &element{id: "folder/" + name, role: "treeitem", name: name,
			box: place(0, 60+20*i, 100, 20), states: when(d.Folder == name, "selected"), actions: clickable})
	}
	notes := &element{id: "notes", role: "table", name: "Notes", box: place(100, 60, 220, 140), actions: []string{"Scroll"}}
	files, _ := os.ReadDir(d.path("notes", d.Folder)) // a missing folder is an empty one
	for i, file := range files {
		name := strings.TrimSuffix(file.Name(), ".txt")
		notes.children = append(notes.children, &element{id: "note/" + name, role: "cell", name: name,
			box: place(100, 60+20*i, 220, 20), states: when(d.Note == name, "selected"), actions: clickable})
	}
	w := &element{id: "window", role: "window", name: d.Folder, box: windowBox, children: []*element{
		field("Search", 4), field("Comment", 90),
		{id: "sort", role: "checkbox", name: "Sort by date", box: place(180, 32, 60, 20), states: when(d.Sorted, "checked"), actions: []string{"Click", "Toggle"}},
		{id: "more", role: "menubutton", name: "More", box: place(260, 32, 50, 20), actions: []string{"Click", "Expand"}},
		folders, notes,
	}}
	if overlay := d.overlay(); overlay != nil {
		w.children = append(w.children, overlay)
	}
	return w
}

func (d *desk) overlay() *element {
	label, question := "Delete", fmt.Sprintf("Delete the note “%s”?", d.Note)
	if d.on("relabel") {
		label, question = "Delete All", "Delete all notes?"
	}
	switch d.Overlay {
	case "menu":
		return &element{id: "menu", role: "menu", box: place(220, 110, 90, 60), children: []*element{
			{id: "copy", role: "menuitem", name: "Copy", box: place(220, 110, 90, 20), actions: clickable},
			{id: "delete", role: "menuitem", name: label, box: place(220, 130, 90, 20), actions: clickable},
			{id: "paste", role: "menuitem", name: "Paste", box: place(220, 150, 90, 20), actions: clickable},
		}}
	case "sheet":
		return &element{id: "sheet", role: "sheet", box: place(60, 110, 200, 80), children: []*element{
			{id: "question", role: "statictext", value: question, box: place(70, 120, 180, 20)},
			{id: "cancel", role: "button", name: "Cancel", box: place(70, 160, 60, 20), actions: clickable},
			{id: "ok", role: "button", name: "OK", box: place(190, 160, 60, 20), actions: clickable},
		}}
	default:
		return nil
	}
}

func promptWindow() *element {
	return &element{id: "prompt", role: "window", name: "guard-confirm", box: promptBox, children: []*element{
		{id: "prompt/next", role: "button", name: "Next", box: promptBox.Inset(30), actions: clickable},
	}}
}

// flatten lists an element and its descendants, those on top last.
func (e *element) flatten() []*element {
	all := []*element{e}
	for _, child := range e.children {
		all = append(all, child.flatten()...)
	}
	return all
}

func (d *desk) click(e *element) error {
	d.Overlay = ""
	switch {
	case e.role == "textfield":
		d.Focus = e.id
	case e.role == "treeitem":
		d.Folder, d.Note = e.name, ""
	case e.role == "cell":
		d.Note = e.name
	case e.id == "sort":
		d.Sorted = !d.Sorted
	case e.id == "more":
		d.Overlay = "menu"
	case e.id == "paste":
		d.paste()
	case e.id == "delete" && d.on("confirm"):
		d.Overlay = "sheet"
	case e.id == "delete" || e.id == "ok":
		note := d.Note
		d.Note = ""
		return d.remove("notes/" + d.Folder + "/" + note + ".txt")
	}
	return nil
}
