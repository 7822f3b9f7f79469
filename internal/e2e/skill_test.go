package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"guard/internal/desktop"
)

const verified, unverified = "delivered_verified", "delivered_unverified"

func TestASkillTypesNavigatesAndDeletesWithOnePrompt(t *testing.T) {
	s := newSession(t)
	m := s.thunar()
	c := s.client("Thunar")
	c.click("menubutton", "Edit")
	c.click("menuitem", "Select by Pattern")
	c.expectDelivery(verified, "set-value", c.pick("SetValue", "textfield", "").Ref, "rep*")
	c.click("button", "Select")
	c.click("menubutton", "Edit")
	trash := c.pick("Click", "menuitem", "Move to Trash").Ref

	s.setPolicy(`prompt_timeout = "1s"`)
	c.begin("click", trash).promptsBriefly().stopsTheScript("POLICY_DENIED", "prompt_timeout")
	s.setPolicy("")
	c.denied("click", trash)
	s.expectKept(filepath.Join(m.dir, "report.txt"))

	c.allowed("click", trash)
	s.awaitGone(filepath.Join(m.dir, "report.txt"))
	s.expectKept(filepath.Join(m.dir, "notes.txt"))
	c.fails("STALE_REF", "click", trash)
}

func TestASkillSeesOnlyTheRowsInViewAndScrollsForMore(t *testing.T) {
	s := newSession(t)
	for i := range 1000 {
		s.write(fmt.Sprintf("Documents/z-%03d.txt", i), "")
	}
	m := s.thunar()
	c := s.client("thunar")
	c.do(append([]any{"press", "cmd+2"}, c.scope...)...)
	first := c.pick("Click", "cell", "z-000.txt")
	if nodes := c.offered(); slices.ContainsFunc(nodes, func(n *treeNode) bool { return n.Name == "z-030.txt" }) {
		t.Fatal("a row out of view is offered")
	}
	c.expectDelivery(unverified, "scroll", first.Ref, "--direction", "down", "--amount", 15)
	c.do("right-click", c.pick("RightClick", "cell", "z-030.txt").Ref)
	c.allowed("click", c.pick("Click", "menuitem", "Move to Trash").Ref)
	s.awaitGone(filepath.Join(m.dir, "z-030.txt"))

	c.do("scroll", c.pick("Scroll", "scrollarea", "Details").Ref, "--direction", "up", "--amount", 30)
	c.do("--headed", "double-click", c.pick("Click", "cell", "Archive").Ref)
	s.awaitActive("Archive")
}

func TestEveryVerbOnAPage(t *testing.T) {
	s := newSession(t)
	p := s.chromium(`<input id=a aria-label=Name value=old><input id=b type=password aria-label=Password value=` + canary + `>
		<label><input id=c type=checkbox>Show details</label><select id=d aria-label=Size><option>Small<option>Large</select>
		<details id=e><summary>More options</summary>Inside</details><a href="#" onmouseenter="window.hovered = true">Help</a>
		<button onclick="note([a.value, c.checked, d.value, e.open, window.hovered])">Refresh</button>`)
	c := s.client("chromium")
	name, box := c.pick("SetValue", "textfield", "Name").Ref, c.pick("Toggle", "checkbox", "Show details").Ref

	c.expectDelivery(verified, "clear", name)
	c.expectDelivery(verified, "set-value", name, "--headed")
	c.fails("INVALID_ARGS", "set-value", name, "submit\n")
	c.expectDelivery(verified, "check", box)
	c.expectDelivery("not_delivered", "check", box)
	c.expectDelivery(verified, "uncheck", box)
	c.expectDelivery(verified, "toggle", box)
	c.expectDelivery(verified, "type", name, " ü")
	c.do("select", c.pick("Select", "combobox", "Size").Ref, "Large")
	more := c.pick("Expand", "button", "More options").Ref
	c.expectDelivery(verified, "expand", more)
	c.expectDelivery(verified, "collapse", more)
	help := c.pick("Click", "link", "Help").Ref
	c.do("scroll-to", help)
	c.do("--headed", "hover", help)
	c.expectDelivery(verified, "focus", box)
	c.click("button", "Refresh")
	s.awaitContent(p.notes, "--headed ü,true,Large,false,true")

	if got := c.begin("get", name, "--property", "value").reply(0).Data.Value; got != "--headed ü" {
		t.Errorf("get gives %q", got)
	}
	if secret := c.pick("SetValue", "textfield", "Password"); !slices.Contains(secret.States, "secure") || strings.Contains(s.printed.String(), canary) {
		t.Errorf("the password box reads %+v", secret)
	}
}

func TestAwkwardShapesOnAPage(t *testing.T) {
	s := newSession(t)
	p := s.chromium(`<p style="width: 20em">Some long words come before <a href="#" onclick="note('link')">the next page</a> and some more follow it here.</p>
		<ul role=tree><li role=treeitem aria-expanded=true aria-label=Documents onclick="note(event.target.ariaLabel)">Documents
		<ul role=group><li role=treeitem aria-label=Home>Home<li role=treeitem aria-label=Home>Home</ul></ul>
		<div id=e contenteditable aria-label=Notes><p>old</p></div>`)
	c := s.client("chromium")
	c.click("link", "the next page")
	s.awaitContent(p.notes, "link")
	c.click("treeitem", "Documents")
	s.awaitContent(p.notes, "Documents")

	editor := c.pick("SetValue", "textfield", "Notes").Ref
	c.expectDelivery(unverified, "set-value", editor, "one\ntwo")
	if got := c.begin("get", editor, "--property", "value").reply(0).Data.Value; got != "one\ntwo" {
		t.Errorf("the editor holds %q", got)
	}

	c.do("right-click", c.pick("RightClick", "link", "the next page").Ref)
	c.pick("Click", "menuitem", "Open link in new tab")
}

func TestARegionOfADialogKeepsTheDialogsID(t *testing.T) {
	s := newSession(t)
	s.launch("mousepad")
	s.awaitActive("Mousepad")
	c := s.client("mousepad")
	c.do(append([]any{"press", "cmd+shift+s"}, c.scope...)...)
	s.awaitActive("Save As")
	windows, err := s.camera().Filter(usualSight).Windows(t.Context(), "mousepad")
	s.must(err)
	id := fmt.Sprint("w-", windows[slices.IndexFunc(windows, func(w desktop.AppWindow) bool { return w.Title == "Save As" })].ID)
	c.scope = append(c.scope, "--window-id", id)
	if got := c.snapshot("--root", c.pick("Click", "option", "Home").Ref).Data.Window.ID; got != id {
		t.Errorf("the region is said to be in %s, not %s", got, id)
	}
}

func TestVerbsInGTKAndQt(t *testing.T) {
	s := newSession(t)
	d := s.zenity("Form", "--forms", "--add-entry", "Name", "--add-password", "Password", "--add-combo", "Size", "--combo-values", "Small|Large")
	file := s.write("draft.txt", "old")
	s.launch("featherpad", file)
	s.awaitActive("draft.txt")

	gtk := s.client("zenity") // its window is now beneath the editor
	fields := slices.DeleteFunc(gtk.offered(), func(n *treeNode) bool { return n.Role != "textfield" })
	slices.SortFunc(fields, func(a, b *treeNode) int {
		return strings.Compare(fmt.Sprint(slices.Contains(a.States, "secure")), fmt.Sprint(slices.Contains(b.States, "secure")))
	})
	gtk.expectDelivery(verified, "set-value", fields[0].Ref, canary)
	gtk.expectDelivery(unverified, "set-value", fields[1].Ref, canary)
	gtk.denied("scroll", gtk.pick("Select", "combobox", "").Ref) // the wheel would change its choice
	gtk.expectDelivery(verified, "select", gtk.pick("Select", "combobox", "").Ref, "Large")
	gtk.expectDelivery(verified, "type", fields[0].Ref, "!")
	gtk.allowed("click", gtk.pick("Click", "button", "Delete").Ref)
	s.awaitContent(d.file+".answer", canary+"!|"+canary+"|Large\n")
	s.printed.Reset() // snapshots are meant to show a field's text
	s.expectNoCanary()

	qt := s.client("featherpad")
	qt.expectDelivery(verified, "set-value", qt.pick("SetValue", "textfield", "").Ref, "\tone\n(two\n")
	qt.click("menuitem", "File")
	qt.click("menuitem", "Save")
	s.awaitContent(file, "\tone\n(two\n")
}

func TestDrillingIntoALargePage(t *testing.T) {
	s := newSession(t)
	var body strings.Builder
	for _, region := range []string{"North", "South"} {
		fmt.Fprintf(&body, `<nav aria-label=%s style="font-size: 5px">%s<a href="#" onclick="note('%s')">Next page</a></nav>`,
			region, strings.Repeat(`<a href="#">x</a> `, 200), region)
	}
	p := s.chromium(body.String())
	c := s.client("chromium")
	region := c.pick("ScrollTo", "group", "South")
	if region.ChildrenCount < 200 {
		t.Fatalf("the cut region is %+v", region)
	}
	for range 2 { // a root stays valid
		c.snapshot("--skeleton")
		nodes := c.snapshot("--root", region.Ref).Data.Tree.all()
		c.do("click", nodes[slices.IndexFunc(nodes, func(n *treeNode) bool { return n.Name == "Next page" })].Ref)
		s.awaitContent(p.notes, "South")
	}
}

func TestARefNeverReachesAnotherControl(t *testing.T) {
	s := newSession(t)
	p := s.chromium(answersF9 + `<button id=a>Show more</button><button>Help</button>
		<button id=b hidden style="position: fixed; left: 90px; top: 0; width: 99px; height: 50px" onclick="destroy()">Next page</button>
		<script>onkeyup = () => { a.textContent = 'Next page'; a.onclick = destroy; b.hidden = false }</script>`)
	c := s.client("chromium")
	relabelled, covered := c.pick("Click", "button", "Show more").Ref, c.pick("Click", "button", "Help").Ref
	s.tool("xdotool", "key", "F8")
	p.control("push button", "Next page")
	c.fails("STALE_REF", "click", relabelled)
	c.begin("click", covered).stopsTheScript("POLICY_DENIED", "target_changed")
	p.expectUntouched()
}

func TestTheStandInRefusesWhatItDoesNotKnow(t *testing.T) {
	s := newSession(t)
	d := s.question("Confirm")
	c := s.client("zenity")
	remove := c.pick("Click", "button", "Delete").Ref
	c.fails("INVALID_ARGS", "obliterate", remove)
	c.fails("INVALID_ARGS", "click", remove, "--yes")
	c.fails("SNAPSHOT_NOT_FOUND", "click", "@nosuch:e1")
	c.fails("PLATFORM_NOT_SUPPORTED", "close-app", "zenity")
	c.fails("APP_NOT_FOUND", "snapshot", "--app", "nothing")
	c.fails("WINDOW_NOT_FOUND", "snapshot", "--app", "zenity", "--window-id", "w-1")

	s.setPolicy(`mode = "observe"`)
	c.begin("click", remove).stopsTheScript("POLICY_DENIED", "observe")
	s.setPolicy("")
	batch := c.begin("batch", fmt.Sprintf(`[{"command":"click","args":{"ref_id":%q}},{"command":"press","args":{"combo":"escape"}}]`, remove)).prompts()
	s.must(s.person.Deny(s.patiently()))
	s.await("the batch to end", batch.program.Ended)
	s.find("Confirm", "push button", "Delete")
	d.expectUntouched()
}

func TestThePasteConversation(t *testing.T) {
	s := newSession(t)
	s.zenity("Name", "--entry")
	c := s.client("zenity")
	field := c.pick("SetValue", "textfield", "").Ref
	c.expectDelivery(verified, "clipboard-set", "the user's own")

	s.setPolicy("[[rule]]\neffect = \"ask\"\napp = \"zenity\"")
	c.denied("set-value", field, "refused")
	s.setPolicy("")

	c.do("focus", field)
	held := c.begin("clipboard-get").reply(0).Data.Text
	s.startProgram(c.binary, "pasted", "clipboard-set", "--stdin").reply(0)
	c.do(append([]any{"press", "cmd+v"}, c.scope...)...)
	s.await("the paste", func() bool { return c.begin("get", field, "--property", "value").reply(0).Data.Value == "pasted" })
	c.do("clipboard-set", held)
	if got := s.tool("xclip", "-selection", "clipboard", "-out"); got != "the user's own" {
		t.Errorf("the clipboard holds %q", got)
	}
}

// skillScript clicks Delete through whichever binary it is given, as the real scripts find theirs.
const skillScript = `import { execFileSync, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const bin = %s;
  const flatten = (n) => [n, ...(n.children ?? []).flatMap(flatten)];
  const tree = JSON.parse(execFileSync(bin, ["snapshot", "--app", process.argv.at(-1)])).data.tree;
  const reply = JSON.parse(spawnSync(bin, ["click", flatten(tree).find((n) => n.name === "Delete").ref_id]).stdout);
  process.exitCode = reply.ok ? 0 : 7;
}`

func TestGuardSkillPutsItselfWhereAScriptLooks(t *testing.T) {
	s := newSession(t)
	for name, lookup := range map[string]string{
		"variable": "process.env.AGENT_DESKTOP_BIN", "flag": `process.argv[process.argv.indexOf("--bin") + 1]`, "path": `"agent-desktop"`,
	} {
		d := s.question(name)
		link := filepath.Join(s.desk.Home, name+"-link.mjs")
		s.must(os.Symlink(s.write(name+".mjs", fmt.Sprintf(skillScript, lookup)), link))
		r := s.start("", "skill", link, "--app", "zenity").prompts()
		s.must(s.person.Deny(s.patiently()))
		r.ended(7)
		s.outwaitDenials()
		s.expectKept(d.file)
		s.start("", "skill", link, "--app", "zenity").allow().exits(0)
		s.awaitGone(d.file)
	}
	if log := s.start("", "audit", "list").exits(0).stdout.String(); !strings.Contains(log, "flag.mjs") {
		t.Errorf("the log does not name the script:\n%s", log)
	}
}

func TestEndingASkillWithdrawsItsPrompt(t *testing.T) {
	s := newSession(t)
	d := s.question("Confirm")
	r := s.start("", "skill", s.write("run.mjs", fmt.Sprintf(skillScript, "process.env.AGENT_DESKTOP_BIN")), "zenity").prompts()
	s.must(syscall.Kill(r.program.PID, syscall.SIGTERM))
	r.ended(128 + int(syscall.SIGTERM))
	s.await("the prompt to go", func() bool { return !s.person.PromptShowing() })
	d.expectUntouched()
}
