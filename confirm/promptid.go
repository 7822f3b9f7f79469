package confirm

// WindowClass is the class of the prompt's window and, where it has one, its title.
const WindowClass = "guard-confirm"

// IndicatorClass is the class of the window that says that an agent is being guarded.
const IndicatorClass = "guard-indicator"
