package risk

import (
	"strings"

	"guard/action"
)

// sense is a set of the parts that a word or phrase can play, apart from naming a risk.
type sense uint64

const (
	// In labels.
	filler    sense = 1 << iota // says nothing: "the", "all"
	joiner                      // starts another clause: "and", "to"
	noun                        // a harmless thing: "font"
	page                        // makes the words before it a heading: "settings"
	looks                       // only shows something: "view", "sort by"
	opens                       // "open"
	chooses                     // mostly only looks, but may take up an offer: "select", "copy", "go"
	acts                        // a change that is easily undone: "rename"
	reloads                     // "reload"
	vague                       // harmless in a desktop program, but anything on a web page: "create"
	pastes                      // "paste"
	replies                     // opens a draft in mail, but posts on other sites
	affirms                     // means what its dialog means: "OK"
	assents                     // a plain "yes"
	saves                       // "save"
	closes                      // "close", "quit"
	quits                       // closes the program, and never just a dialog
	dismisses                   // backs out of anything: "cancel"
	declines                    // answers a question with no
	keeps                       // leaves things as they are: "keep", "skip"
	refuses                     // safe only as the answer to a request: "block"
	leads                       // harmless whatever follows it: "show"
	trails                      // harmless whatever comes before it: "anzeigen"
	others                      // makes a label reach beyond the current document: "all"
	updates                     // the word for both "refresh" and "upgrade"
	tidies                      // a risky verb that is harmless when done to something cosmetic: "reset"
	cosmetic                    // only changes how things look: "zoom"
	shown                       // what that may belong to: "column"
	negates                     // makes a command its opposite: "do not"
	foreign                     // a risky word of a language that guard does not read
	undoes                      // takes back an edit, or in a File menu all of them
	fileMenu
	advances // goes on to a form's next step: "next"
	// In dialogs and titles.
	prose      // known, but no evidence that a label is ordinary
	harmless   // what a harmless dialog is about: "new folder"
	caution    // something is at stake: "are you sure"
	loss       // "will be lost"
	unsaved    // "unsaved changes"
	rescues    // "recover"
	crash      // work was interrupted: "did not close correctly"
	work       // what a program reopens after a crash: "document"
	protects   // it is saying no that has the risk: "encrypt"
	unless     // the loss comes from saying no: "if you don't"
	beforehand // either answer goes on to something else: "back up first?"
	// In the names of fields.
	searchField
	locationField
	messageField
	commentField
	commandField
	proseField
	paymentField
	// In the descriptions of files.
	folderType
	documentType
	programType
	linkType
	trashCan

	verbSenses  = acts | pastes | replies | affirms | saves | closes
	waysOut     = dismisses | declines | keeps | refuses
	labelSenses = filler | joiner | noun | page | looks | opens | verbSenses | waysOut
)

var senseNames = map[string]sense{
	"filler": filler, "joiner": joiner, "noun": noun, "page": page, "looks": looks, "opens": opens,
	"acts": acts, "reloads": reloads, "vague": vague, "pastes": pastes, "replies": replies,
	"affirms": affirms, "assents": assents, "saves": saves, "closes": closes, "dismisses": dismisses,
	"declines": declines, "keeps": keeps, "refuses": refuses, "leads": leads, "trails": trails, "foreign": foreign,
	"chooses": chooses, "quits": quits, "others": others, "updates": updates,
	"tidies": tidies, "cosmetic": cosmetic, "negates": negates, "crash": crash,
	"shown": shown, "work": work, "protects": protects,
	"prose": prose, "harmless": harmless, "caution": caution, "loss": loss, "unsaved": unsaved,
	"rescues": rescues, "unless": unless, "beforehand": beforehand,
	"search field": searchField, "location field": locationField, "message field": messageField,
	"comment field": commentField, "command field": commandField, "prose field": proseField,
	"folder type": folderType, "document type": documentType, "program type": programType, "link type": linkType,
	"trash can": trashCan, "undoes": undoes, "file menu": fileMenu, "advances": advances, "payment field": paymentField,
}

func (s sense) has(wanted sense) bool { return s&wanted != 0 }

// term is what a word or phrase means. The zero term is an unrecognised word.
type term struct {
	senses sense
	// verbs are risks wherever the term stands: "delete".
	verbs classSet
	// mentions are risks unless the term is only being looked at: "order".
	mentions classSet
	// subjects are risks when something is done to the term: "password".
	subjects classSet
}

func (t term) has(wanted sense) bool { return t.senses.has(wanted) }

func (t term) unread() bool { return t == term{} }

func (t term) risks() classSet { return t.verbs | t.mentions | t.subjects }

func (t term) with(other term) term {
	return term{t.senses | other.senses, t.verbs | other.verbs, t.mentions | other.mentions, t.subjects | other.subjects}
}

// asPlural gives the meaning of a word that can be no command: "Order" may buy, "Orders" only lists.
func (t term) asPlural() term {
	t.mentions, t.subjects = 0, t.mentions|t.subjects
	if t.has(acts) && !t.has(rescues|reloads) {
		t.senses = t.senses&^(acts|leads) | noun
	}
	return t
}

// vocabulary is the part of the word lists that a text is read with. Every part holds the risks.
type vocabulary sense

const (
	labelWords = vocabulary(labelSenses)
	// The senses left out only qualify a word, and do not make it known.
	allWords = ^vocabulary(shown | work | protects | advances | undoes | fileMenu)
)

func (v vocabulary) holds(t term) bool { return t.has(sense(v)) || t.risks() != 0 }

// sectionTerm gives the meaning of a word list's heading, such as "delete
// mention" or "acts, harmless".
func sectionTerm(heading string) term {
	var t term
	for name := range strings.SplitSeq(heading, ", ") {
		class, strength, _ := strings.Cut(name, " ")
		classes := setOf(action.Class(class))
		switch {
		case senseNames[name] != 0:
			t.senses |= senseNames[name]
		case classes != 0 && strength == "":
			t.verbs |= classes
		case classes != 0 && strength == "mention":
			t.mentions |= classes
		case classes != 0 && strength == "subject":
			t.subjects |= classes
		default:
			panic("risk: a word list has the unknown heading " + name)
		}
	}
	return t
}
