package action

// Use says what a step has to do with a file.
type Use string

// The uses.
const (
	// Shown is the document that is open in the window.
	Shown Use = "shown"
	// Browsed is the folder that the window lists, or what is selected there.
	Browsed Use = "browsed"
	// Opened is read by the step: opened, previewed, uploaded or copied.
	Opened Use = "opened"
	// Saved gets a document's content, and need not exist yet.
	Saved Use = "saved"
	// Placed is where the step creates, renames, pastes or drops something.
	Placed Use = "placed"
	// Taken is renamed, moved or deleted by the step.
	Taken Use = "taken"
)

// File is a file or folder that a step bears on.
type File struct {
	// Path is absolute, and may lead through links. It is empty if guard cannot establish it.
	Path string
	Use  Use

	// The gate finds out the rest.

	// Secret is set for a credential, or a folder of them.
	Secret bool
	// RunsLater is set where what is saved or placed would run, or steer a program.
	RunsLater bool
	// Recoverable is set for a save to a new file, or to one that has a kept copy.
	// Otherwise Unkept says why not.
	Recoverable bool
	Unkept      string
	// Gutted is set for a save of a document that has lost most of its content, and Unseen where that cannot be told.
	Gutted, Unseen bool
}

// Contents is as much of an open document as shows how much of it is left.
type Contents struct {
	// Part names the sheet, where only one can be seen at a time.
	Part string
	// Size is in a unit of the program's kind, such as characters.
	Size int
	// Text is empty if it cannot be compared, and may be only the beginning.
	Text string
}
