package action

// Clipboard is one of a desktop's clipboards, by its name in X11.
type Clipboard string

// The clipboards that programs use.
const (
	// Copied holds what was copied or cut.
	Copied Clipboard = "CLIPBOARD"
	// Selected holds the text that was last selected, which the middle button pastes.
	Selected Clipboard = "PRIMARY"
)

// ReadClipboard is the verb of a Command that hands a clipboard's content to the agent.
const ReadClipboard = "clipboard-get"
