package action

// Request is the operation of what guard browser has held. No agent can propose it.
const Request Op = "request"

// The methods of a Write that is no HTTP request.
const (
	// Message is the first that a page sends over a WebSocket or a data channel.
	Message  = "MESSAGE"
	Download = "DOWNLOAD"
)

// Write is a request by which a page may change something. Only Method and Origin may be logged.
type Write struct {
	Method string `json:"method"`
	Origin string `json:"origin"`
	Path   string `json:"path"`
	// Form is set for a form's submission.
	Form bool `json:"form"`
	// Fields and Files are names. Each of Amounts is a field's name and its number.
	Fields  []string `json:"fields"`
	Files   []string `json:"files"`
	Amounts []string `json:"amounts"`
	// Commands are the values of the fields that say what to do, such as "action". They are judged, and never shown.
	Commands []string `json:"commands"`
	// Unread describes a body that has no fields, by its type and size.
	Unread string `json:"unread"`
	// Again is set if it may be the page's retry of one that was stopped.
	Again bool `json:"again"`
}

// String is as much of a write as the log and the agent get.
func (w Write) String() string { return w.Method + " " + w.Origin }

// Fate says what became of the requests that guard browser held for a step.
type Fate string

// The fates. After RequestStopped the input has reached the page, and a request that it caused has not left.
const (
	RequestSent    Fate = "sent"
	RequestStopped Fate = "stopped"
)
