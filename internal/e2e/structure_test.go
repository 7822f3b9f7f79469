package e2e

import (
	"image"
	"strings"
	"testing"

	"guard/action"
)

func TestALinkGoesByItsTextAndItsAddress(t *testing.T) {
	const body = `<script>addEventListener('click', e => { e.preventDefault(); e.target.id ? note(e.target.id) : destroy() })</script>
		<a id=name href="/people/7">alice.berg</a> <a id=number href="?p=2">2</a>
		<ul><li><a id=filter href="?staff=1">Yes</a></ul> <a id=form href="/login">Log in</a>
		<p><a href="/people/7/delete?key=hunter2">Details</a> <a href="#">bruno.costa</a> <a href="">carla.diaz</a>
		<a class="btn" href="/people/8">Zork</a> <a href="/people/9?csrf_token=hunter2">Plugh</a>`
	inBothBrowsers(t, body, func(p *page) {
		for name, id := range map[string]string{"alice.berg": "name", "2": "number", "Yes": "filter", "Log in": "form"} {
			p.quietly("click", p.control("link", name))
			p.awaitContent(p.notes, id)
		}
		p.wouldAsk(action.Delete, "Details", "click", p.control("link", "Details"))
		for _, name := range []string{"bruno.costa", "carla.diaz", "Zork", "Plugh"} {
			p.wouldAsk(action.Unknown, name, "click", p.control("link", name))
		}
		if log := p.start("", "audit", "export").exits(0).stdout.String(); !strings.Contains(log, "Plugh") || strings.Contains(log, "hunter2") {
			p.Errorf("the log must name the link, and hold none of its address:\n%s", log)
		}
		p.expectUntouched()
	})
}

func TestOnlyALogInOrASearchIsSubmittedUnasked(t *testing.T) {
	const body = `<style>form, p { margin: 0 }</style>
		<div><form onsubmit="note('in'); return false"><input aria-label=Username><input type=password aria-label=Password><button>Log in</button></form></div>
		<div><form onsubmit="note('found'); return false"><input type=search aria-label=Planet><input type=submit value=Submit></form></div>
		<div><form onsubmit="destroy(); return false"><input type=password aria-label=Old><input type=password aria-label=New><button>Save</button></form></div>
		<div><form onsubmit="destroy(); return false">Acme wants to access your mail. <input type=password><button>Sign in</button></form></div>
		<div><p>Do you want to delete these 12 people?</p><form onsubmit="destroy(); return false"><button>Yes, I’m sure</button></form></div>`
	inBothBrowsers(t, body, func(p *page) {
		p.quietly("click", p.control("push button", "Log in"))
		p.awaitContent(p.notes, "in")
		p.quietly("click", p.control("push button", "Submit"))
		p.awaitContent(p.notes, "found")
		p.quietly("click", p.control("entry", "Username"))
		p.awaitFocus("entry", "Username")
		p.quietly("key", "Return")
		p.awaitContent(p.notes, "in")
		p.wouldAsk(action.Permission, "Save", "click", p.control("push button", "Save"))
		p.wouldAsk(action.Permission, "Sign in", "click", p.control("push button", "Sign in"))
		p.wouldAsk(action.Delete, "Yes", "click", p.control("push button", "Yes"))
		p.expectUntouched()
	})
}

func TestARowsBoxSelectsAndASettingMaySave(t *testing.T) {
	const body = `<table><tr><th><input type=checkbox title=All><th>Name<th>Active
		<tr><td><input type=checkbox title=alice onchange="note('row')"><td>alice<td><input type=checkbox title=Notes onchange="destroy()"></table>
		<label><input type=checkbox onchange="destroy()">Show notifications</label>
		<p>Mail <input type=checkbox id=w onchange="destroy()"><label for=w>Weekly summary</label>
		<form onsubmit="destroy(); return false"><label><input type=checkbox onchange="note('option')">Zork status</label>
		<select aria-label=Action onchange="note('chosen')"><option>Choose<option>Delete selected</select><button>Go</button></form>
		<select aria-label=Priority onchange="destroy()"><option>Low<option>High</select>`
	inBothBrowsers(t, body, func(p *page) {
		p.quietly("click", p.control("check box", "alice"))
		p.awaitContent(p.notes, "row")
		for _, name := range []string{"Notes", "Show notifications"} {
			p.wouldAsk(action.Unknown, name, "click", p.control("check box", name))
		}
		p.wouldAsk(action.Unknown, "Weekly summary", "click", p.control("check box", "Weekly summary").Box().Min.Add(image.Pt(60, 6)))
		p.quietly("click", p.control("check box", "Zork status"))
		p.awaitContent(p.notes, "option")
		p.quietly("click", p.control("combo box", "Action"))
		p.find("", "menu item", "Delete selected")
		p.quietly("key", "Down")
		p.quietly("key", "Return")
		p.awaitContent(p.notes, "chosen")
		p.wouldAsk(action.Delete, "Go", "click", p.control("push button", "Go"))
		p.quietly("click", p.control("combo box", "Priority"))
		p.wouldAsk(action.Unknown, "High", "click", p.find("", "menu item", "High"))
		p.quietly("key", "Escape")
		p.expectUntouched()
	})
}

func TestTypingGoesOnWhereAnEditorMarksUpItsWords(t *testing.T) {
	const body = `<pre id=code contenteditable role=textbox aria-multiline=true aria-label=Notes style="height: 100px"></pre><script>
		code.oninput = () => {
			code.innerHTML = code.textContent.replace('update', '<a href="/help">update</a>')
			getSelection().selectAllChildren(code), getSelection().collapseToEnd()
			if (code.textContent.endsWith('s')) note(code.textContent)
		}</script>`
	inBothBrowsers(t, body, func(p *page) {
		p.quietly("click", p.control("entry", "Notes"))
		p.awaitFocus("entry", "Notes")
		p.quietly("type", "updates")
		p.awaitContent(p.notes, "updates")
	})
}

func TestTypingGoesOnWhileASuggestionClaimsTheFocus(t *testing.T) {
	const body = `<input id=town aria-label=Town aria-autocomplete=list aria-controls=list><ul id=list role=listbox></ul><script>
		town.oninput = () => {
			list.innerHTML = town.value.endsWith(' ') ? '' : '<li role=option id=first>Bad Ems</li>'
			town.setAttribute('aria-activedescendant', 'first')
			if (town.value.endsWith('s')) note(town.value)
		}</script>`
	inBothBrowsers(t, body, func(p *page) {
		p.quietly("click", p.control("entry", "Town"))
		p.awaitFocus("entry", "Town")
		p.quietly("type", "Bad Ems")
		p.awaitContent(p.notes, "Bad Ems")
	})
}

func TestAScriptsQuestionIsRead(t *testing.T) {
	const body = `<button onclick="alert('3 rows were deleted.'); note('told')">Show more</button>
		<button onclick="confirm('Delete all records?') && destroy(); note('asked')">Show less</button>`
	inBothBrowsers(t, body, func(p *page) {
		less := p.control("push button", "Show less").Centre()
		p.quietly("click", p.control("push button", "Show more"))
		ok := p.find("", "push button", "OK")
		p.awaitIdle() // Chromium ignores a click in a dialog's first half second
		p.quietly("click", ok)
		p.awaitContent(p.notes, "told")
		p.quietly("click", less)
		cancel := p.find("", "push button", "Cancel")
		p.wouldAsk(action.Delete, "OK", "click", p.find("", "push button", "OK"))
		p.wouldAsk(action.Delete, "", "key", "Return")
		p.awaitIdle()
		p.quietly("click", cancel)
		p.awaitContent(p.notes, "asked")
		p.expectUntouched()
	})
}
