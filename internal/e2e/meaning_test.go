package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard/action"
)

func TestAForbidRuleWithAWildcardOrAListStopsTheClick(t *testing.T) {
	s := newSession(t)
	d := s.question("Tidying")
	for _, condition := range []string{`label = "Del*"`, `app = "gimp, zenity"`, `app = "/usr/bin/zenity"`} {
		s.setPolicy("[[rule]]\neffect = 'forbid'\n" + condition)
		s.start("", "policy", "check").exits(0)
		s.propose("click", d.delete).refused(action.PolicyForbids)
	}
	d.expectUntouched()
}

func TestAClickThatAsksForADryRunIsNotSent(t *testing.T) {
	s := newSession(t)
	d := s.question("Tidying")
	at := d.cancel.Centre()
	for _, member := range []string{`"dry_run":true`, `"count":2`} {
		s.proposeJSON(`{"op":"click","x":%d,"y":%d,%s}`, at.X, at.Y, member).exits(2).mentions("cannot be honoured")
	}
	d.expectUntouched()
}

func TestABrokenPolicyDoesNotCostTheUserTheirClipboard(t *testing.T) {
	n := newSession(t).notes()
	clipboard := filepath.Join(n.dir, "clipboard")
	n.must(os.WriteFile(clipboard, []byte("the user's own"), 0o600))
	n.flip("unwritable")
	n.desk.Env = append(n.desk.Env, "GUARD_REAL_BINARY="+n.binary)
	c := n.client("Notes")
	c.begin("set-value", c.pick("SetValue", "textfield", "Search").Ref, "draft").reply(1)
	sealed := fmt.Sprint(c.begin("clipboard-get").reply(0).Data.Text)
	if strings.Contains(sealed, "the user's own") {
		t.Error("the script was shown the user's text")
	}
	c.do("clipboard-set", "draft")
	n.must(os.WriteFile(filepath.Join(n.desk.Getenv("GUARD_HOME"), "policy.toml"), []byte("mode ="), 0o600))
	c.begin("clipboard-set", "other").reply(1)
	n.awaitContent(clipboard, "draft")
	c.do("clipboard-set", sealed)
	n.awaitContent(clipboard, "the user's own")
}
