package risk_test

import (
	"slices"
	"strings"
	"testing"

	"guard/action"
	"guard/risk"
)

func to(address string) detail {
	return func(t *action.Target) { t.Address = "https://example.org" + address }
}

func marked(m action.Markup) detail { return func(t *action.Target) { t.Markup = m } }

// submitting makes the target the default button of a form. A field's name that starts with * is a password's.
func submitting(form action.Form, fields ...string) detail {
	for _, name := range fields {
		field := action.Control{Role: "entry", Name: name, Editable: true}
		if rest, ok := strings.CutPrefix(name, "*"); ok {
			field.Role, field.Name = "password text", rest
		}
		form.Fields = append(form.Fields, field)
	}
	return func(t *action.Target) { t.Submits, t.Default, t.Form = true, true, &form }
}

func expectRule(t *testing.T, rule string, want bool, a action.Action, targets ...action.Target) {
	t.Helper()
	for _, target := range targets {
		if v := risk.Classify(a, target); (v.Ordinary() && slices.Contains(v.Rules, rule)) != want {
			t.Errorf("%s %q %s: got %s by %s, want %s to be %t", target.Role, target.Name, target.Address, v.Classes, v.Rules, rule, want)
		}
	}
}

func TestALinkWithARealAddressNeedsOnlyAName(t *testing.T) {
	for name, address := range map[string]string{
		"alice.berg": "/users/7/change/", "2": "/?p=2", "»": "/?page=3&order=name", "Lentil soup": "/#Lentil%20soup", "Log In": "/?do=login&sectok=1f",
		"Quarterly report": "/files/report", "Add user": "/admin/user/add/", "Zork": "/uploads/aB3rm9pay2Q/#$:/core", "Edit zork": "/?id=1&sesskey=x",
		"Plugh": "/?q=delete&next=/logout", "Xyzzy": "/archive/?start=20", "Upload": "/?tab=upload", "Change password": "/change_password",
		"Frotz": "/mail/trash", "Gnusto": "/news/close-to-home",
	} {
		expectRule(t, "plain-link", true, click, on("link", name, web, to(address)))
		expectRule(t, "plain-link", true, key("Return"), on("link", name, web, to(address)))
	}
	expectRule(t, "plain-link", true, click, on("link", "Yes", web, to("/?staff=1"), under("list item", ""), in("chromium", "Select user to change")))
	link := func(name, address string, more ...detail) action.Target {
		return on("link", name, append(more, web, to(address))...)
	}
	check(t, []example{
		{click, link("Details", "/users/7/delete"), "delete"},
		{click, link("Details", "/index.php?action=removeUser"), "delete"},
		{click, link("Help", "/#/items/deleteall"), "delete"},
		{click, link("Help", "/eliminar.php?id=1"), "delete"},
		{click, link("alice", "/logout"), "discard"},
		{click, link("Erase alice", "/users/7"), "delete"},
		{click, link("Ban alice", "/users/7"), "permission"},
		{click, link("Add user", "/groups/7/add"), "permission"},
		{click, link("Upload", "/", marked(action.AsButton)), "send"},
		{click, link("Upload", "/7/delete"), "delete"},
		{click, link("Reset password", "/users/7"), "permission"},
		{click, link("Log in with Acme", "/sso"), "permission"},
		{click, link("alice", "/users/7", described("Remove this user")), "delete unknown"},
		{click, link("Zork", "/#"), "unknown"},
		{click, link("Zork", "/#!"), "unknown"},
		{click, on("link", "Zork", web, func(t *action.Target) { t.Address = "javascript:zork()" }), "unknown"},
		{click, link("Zork", "/users/7", marked(action.AsButton)), "unknown"},
		{click, link("Zork", "/users/7?_wpnonce=1f"), "unknown"},
		{click, link("Details", "/issues/7/close"), "unknown"},
		{click, link("Details", "/?action=lock"), "unknown"},
		{click, link("here", "/unsubscribe?u=1"), "unknown"},
		{click, link("here", "/email/opt_out"), "unknown"},
		{click, link("alice", "/dologout"), "unknown"},
		{click, link("here", "/orders/cancel/7"), "unknown"},
		{click, link("here", "/subscription/cancel"), "unknown"},
		{click, link("here", "/reject.php?id=7"), "unknown"},
		{click, link("here", "/delcomment.php?id=7"), "delete"},
		{click, link("Opt out", "/u/7"), "unknown"},
		{click, link("Stop receiving these emails", "/u/7"), "send"},
		{click, link("Del", "/u/7"), "unknown"},
		{click, link("Disable", "/plugins/7"), "unknown"},
		{click, link("x", "/tags/7"), "unknown"},
		{click, link("\u3164", "/items/7"), "unknown"},
		{click, link("★", "/items/7"), "unknown"},
		{click, link("Accept zork", "/offers/7"), "unknown"},
		{click, link("Yes", "/?id=7"), "unknown"},
		{click, link("Yes", "/?id=7&confirm=1", under("list item", "")), "unknown"},
		{click, link("Zork", "/users/7", dialog("", "Delete this user?")), "delete unknown"},
	})
}

func TestNoReasonQuotesAnAddress(t *testing.T) {
	for _, address := range []string{"/löschhunter", "/7/delete?key=hunter", "/7/close?csrf=hunter", "/hunter"} {
		if v := risk.Classify(click, on("link", "Zork", web, to(address))); strings.Contains(v.Why, "hunter") {
			t.Errorf("%s: %s", address, v.Why)
		}
	}
}

func FuzzALinksAddress(f *testing.F) {
	for _, seed := range []string{"/a/7/add?x[0]=%zz;=#!/b?c", "/%00/?=&&", "#", "/\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		if v := risk.Classify(click, on("link", "Erase", web, to(address))); !slices.Contains(v.Classes, action.Delete) {
			t.Errorf("%q made Erase %s", address, v.Classes)
		}
	})
}

func TestOnlyAStrictLogInIsOrdinary(t *testing.T) {
	button := func(label string, form action.Form, fields ...string) action.Target {
		return on("push button", label, web, submitting(form, fields...))
	}
	var plain action.Form
	logIn := button("Log in", action.Form{Lead: "You were logged out. Sign in with your name.", Chosen: []string{"Remember me"}}, "Name", "*Password")
	field := on("password text", "Password", web)
	field.Editable, field.Form, field.Reaches = true, logIn.Form, []action.Control{logIn.Control}
	expectRule(t, "logs-in", true, key("Return"), field)
	expectRule(t, "logs-in", true, click, logIn, button("Anmelden", plain, "E-Mail", "*Passwort"), button("Login", plain, "Server", "", "*", ""))
	for _, other := range []action.Target{
		button("Sign up", plain, "Email", "*Password"),
		button("Save", plain, "Username", "*Password"),
		button("OK", plain, "*Password"),
		button("Log in", plain, "Email"),
		button("Log in", plain, "Email", "*Password", "*"),
		button("Log in", plain, "Email", "*New password"),
		button("Anmelden", plain, "Name", "E-Mail", "*Passwort"),
		button("Log in and allow", plain, "Email", "*Password"),
		button("Sign in with Acme", plain, "Email", "*Password"),
		button("Log in", action.Form{Text: "Acme wants to access your mail"}, "Email", "*Password"),
		button("Log in", action.Form{Lead: "Authorize Acme"}, "Email", "*Password"),
		button("Log in", action.Form{Chosen: []string{"I agree to the terms"}}, "Email", "*Password"),
		button("Log in", action.Form{Lead: "Register"}, "Email", "*Password"),
		button("Log in", action.Form{Lead: "Connect Acme to your account"}, "Email", "*Password"),
		button("Log in", action.Form{Text: "If you have no account, one will be created"}, "Email", "*Password"),
		button("Log in", action.Form{Partial: true}, "Email", "*Password"),
	} {
		if v := risk.Classify(click, other); v.Class() != action.Permission {
			t.Errorf("%q in %+v is %s", other.Name, *other.Form, v.Classes)
		}
	}
}

func TestOnlyASearchLooksUp(t *testing.T) {
	var plain action.Form
	byType := action.Form{Fields: []action.Control{{Role: "entry", Editable: true, Markup: action.SearchField}}}
	expectRule(t, "looks-up", true, click, on("push button", "Search", web, submitting(plain, "Town", "Date")),
		on("push button", "Go", web, submitting(plain, "Search")), on("push button", "", web, submitting(byType)),
		on("push button", "Apply filters", web, submitting(action.Form{Chosen: []string{"Open"}})))
	expectRule(t, "looks-up", false, click, on("push button", "Go", web, submitting(action.Form{Chosen: []string{"Zork"}}, "Search")),
		on("push button", "Save search", web, submitting(plain, "Search")), on("push button", "Zork", web, submitting(byType)),
		on("push button", "Go", web, submitting(plain, "SQL query")), on("push button", "Search", web, submitting(plain, "*Password")))
	expectRule(t, "looks-up", true, key("Return"), on("entry", "Planet", web, marked(action.SearchField)))
	expectRule(t, "looks-up", false, key("Return"), on("entry", "Message", web, marked(action.SearchField)),
		on("entry", "Rename", web), on("entry", "New name", web), on("entry", "Search", web, inForm("", "Search", "Title")))
}

func TestAFormGivesItsButtonAClass(t *testing.T) {
	comment := action.Form{Fields: []action.Control{{Role: "entry", Name: "Comment", Editable: true, Multiline: true}}}
	check(t, []example{
		{click, on("push button", "Go", web, submitting(action.Form{Chosen: []string{"Delete selected users"}})), "delete unknown"},
		{click, on("push button", "Yes, I'm sure", web, submitting(action.Form{Lead: "Do you want to delete these?"})), "delete unknown"},
		{click, on("push button", "Zork", web, submitting(action.Form{Lead: "Here you can delete things."})), "unknown"},
		{click, on("push button", "Save", web, submitting(comment)), "publish unknown"},
		{click, on("push button", "View", web, submitting(comment)), "unknown"},
		{click, on("push button", "Save and continue editing", web, submitting(action.Form{}, "Title")), "unknown"},
	})
}

func TestAVagueQuestionTakesTheClassOfTheStepBefore(t *testing.T) {
	after := func(label string) detail {
		return func(t *action.Target) { t.After = risk.LeftToConfirm(click, on("push button", label, web)) }
	}
	sure := dialog("", "Are you sure?")
	check(t, []example{
		{click, on("push button", "OK", in("chromium", ""), sure, after("Delete")), "delete warning"},
		{click, on("push button", "OK", in("chromium", ""), sure, after("Zork")), "warning"},
		{click, on("push button", "Cancel", in("chromium", ""), sure, after("Delete")), "ordinary"},
		{click, on("push button", "OK", web, dialog("", "Send it?"), after("Delete")), "send"},
		{click, on("push button", "Yes", web, submitting(action.Form{Lead: "Are you sure?"}), after("Delete")), "delete unknown"},
		{click, on("push button", "Continue", web, after("Delete")), "unknown"},
	})
}

func TestAPagesOptionMaySaveByItself(t *testing.T) {
	inList := func(name string) detail { return func(t *action.Target) { t.Section = name } }
	row := func(t *action.Target) {
		t.Clickable, t.Ancestors = true, []action.Control{{Role: "tree item", Markup: action.RowSelector}}
	}
	expectRule(t, "selects-row", true, click, on("check box", "", web, marked(action.RowSelector)),
		on("check box", "Select notes.txt", web), on("static", "alice.berg", web, row))
	expectRule(t, "fills-form", true, click, on("check box", "Zork", web, marked(action.FormOption)),
		on("menu item", "Delete selected", web, marked(action.ActionChoice)))
	expectRule(t, "page-view", true, click, on("radio button", "List view", web), on("push button", "Edit this tiddler", web),
		on("menu item", "Zork", web, marked(action.LoneChoice), inList("Sort by")),
		on("menu item", "Large", web, marked(action.LoneChoice), inList("Size")))
	expectRule(t, "opens-popup", true, click, on("push button", "alice", web, marked(action.Opener)), on("push button", "Account", web, marked(action.Opener)),
		on("push button", "Choose File: No file chosen", web, submits))
	check(t, []example{
		{click, on("check box", "", web), "unknown"},
		{click, on("check box", "Show notifications", web), "unknown"},
		{click, on("check box", "Use Zoom for meetings", web), "unknown"},
		{key("space"), on("switch", "Show notifications", web), "unknown"},
		{click, on("radio button", "Never", web), "unknown"},
		{click, on("menu item", "High", in("firefox", ""), marked(action.LoneChoice)), "unknown"},
		{click, on("menu item", "5", web, marked(action.LoneChoice), inList("Rating")), "unknown"},
		{click, on("menu item", "Large", web, marked(action.LoneChoice), inList("Disk size")), "unknown"},
		{click, on("check box", "Make public", web, marked(action.FormOption)), "publish"},
		{click, on("check box", "Delete", web, marked(action.RowSelector)), "delete"},
		{click, on("static", "\u3164", web, row), "unknown"},
		{click, on("static", "Archive zork", web, row), "unknown"},
		{click, on("push button", "Subscribe", web, marked(action.Opener)), "purchase"},
		{click, on("push button", "Save", web, marked(action.Opener)), "unknown"},
		{click, on("push button", "Hide this tiddler", web), "unknown"},
		{click, on("push button", "Edit zork and plugh", web), "unknown"},
		{click, on("push button", "Edit this tiddler", web, submits), "unknown"},
	})
}

func TestOnlyATextsPreviewIsOrdinary(t *testing.T) {
	text := func(form action.Form) action.Form {
		form.Fields = []action.Control{{Role: "entry", Name: "Text", Editable: true, Multiline: true}}
		return form
	}
	expectRule(t, "previews", true, click, on("push button", "Show preview", web, submitting(text(action.Form{}), "Summary")))
	expectRule(t, "previews", false, click, on("push button", "Preview", web, submitting(action.Form{}, "Amount")),
		on("push button", "Preview and send", web, submitting(text(action.Form{}))),
		on("push button", "Preview", web, submitting(text(action.Form{}), "Card number")),
		on("push button", "Preview", web, submitting(text(action.Form{Chosen: []string{"Delete the attachment"}}))))
}

func TestALinkThatBuysOrDisconnectsAsks(t *testing.T) {
	for _, path := range []string{"/purchase?id=7", "/?add-to-cart=7", "/session/end", "/disconnect/github", "/makeadmin?id=7"} {
		expectRule(t, "plain-link", false, click, on("link", "Blue kettle", web, to("https://shop.example"+path)))
	}
	expectRule(t, "plain-link", true, click, on("link", "Blue kettle", web, to("https://shop.example/kettles/7")))
}
