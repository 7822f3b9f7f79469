package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"guard/internal/safetext"
	"guard/policy"
)

// This file holds the names in rules and mandates against those of this machine.

// doubt is something in a policy or a grant that may not do what was meant. It says what to do.
type doubt struct {
	Text string
	// Sure is set where it cannot apply at all.
	Sure bool
}

func surely(format string, args ...any) *doubt  { return &doubt{fmt.Sprintf(format, args...), true} }
func perhaps(format string, args ...any) *doubt { return &doubt{fmt.Sprintf(format, args...), false} }
func quote(name string) string                  { return safetext.Quote(name, 120) }

// vouch is the way out where guard has misread a program.
const vouch = "if guard is wrong, try `guard act click X Y` there once, which sends nothing and puts it in the log"

func (m *machine) names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.programs)), func(name string) bool { return *m.programs[name] == program{} })
}

func (m *machine) knows(name string) bool { return *m.named(name) != program{} }

// isCommand is true of a program that is there, with no sign that it opens windows.
func (m *machine) isCommand(name string) bool {
	p := m.named(name)
	process, _ := m.process(name)
	return (p.path != "" || p.ran) && policy.ProcessOf(name) == "" && !p.hasWindows() && !m.named(process).hasWindows()
}

// doubtOfRestriction is about the app of a forbid or ask rule. others are those of all such rules.
func (m *machine) doubtOfRestriction(app string, others []string) *doubt {
	matches := func(name string) bool { return policy.MatchProgram(app, name) }
	name := strings.TrimSuffix(app, ".desktop")
	if !m.knows(name) {
		if slices.ContainsFunc(m.names(), matches) {
			return nil
		}
		return m.doubtOfUnknown(app)
	}
	process, sure := m.process(name)
	switch {
	case !sure && m.named(name).inMenu:
		return doubtOfScript(app)
	case slices.ContainsFunc(others, func(other string) bool { return policy.MatchProgram(other, process) }):
		return nil
	case m.named(name).path == "":
		return surely("the app %s is a desktop entry, whose program is %s; write that", quote(app), quote(process))
	case m.named(process).hasWindows() || m.named(name).inMenu:
		return perhaps("the app %s only starts %s, so the rule does not hold in its windows; write app = [%q, %q]", quote(app), quote(process), app, process)
	}
	return nil
}

func doubtOfScript(app string) *doubt {
	return perhaps("the app %s is a script, so its windows may belong to another program; `guard act click X Y` on one sends nothing and gives the name", quote(app))
}

func (m *machine) doubtOfUnknown(app string) *doubt {
	if first, _, several := strings.Cut(app, " "); several && m.named(first).path != "" {
		return surely(`the app %s is not one program's name; write %s, or for several in a rule a list such as ["gimp", "thunar"]`, quote(app), quote(first))
	}
	return perhaps("guard knows no program %s: it is not on PATH, has no desktop entry, is not running and is not in the log; the nearest is %s",
		quote(app), quote(safetext.Nearest(app, m.names())))
}

// doubtOfExact is about an app that is matched to the letter, and only in its windows.
func (m *machine) doubtOfExact(app string) *doubt {
	if !m.knows(app) {
		for _, name := range m.names() {
			if !policy.MatchProgram(app, name) {
				continue
			}
			if process, _ := m.process(name); process == app {
				return nil
			}
		}
		return m.doubtOfUnknown(app)
	}
	switch process, sure := m.process(app); {
	case m.isCommand(app):
		return surely("the app %s has no windows, and an app covers no shell command; for one of those use `guard mandate grant --command` or command_digest (%s)", quote(app), vouch)
	case process != app:
		return surely("the app %s only starts %s, which owns the windows; write that (%s)", quote(app), quote(process), vouch)
	case !sure:
		return doubtOfScript(app)
	}
	return nil
}

func (m *machine) doubtOfMandate(terms policy.Mandate) *doubt {
	if doubt := m.doubtOfExact(terms.App); doubt != nil {
		return doubt
	}
	p := m.named(terms.App)
	switch {
	case terms.Origin == "" && p.browser:
		return perhaps("the app %s is a browser, and without an origin only its own controls are covered, and no page; give one, such as https://example.org", quote(terms.App))
	case terms.Origin != "" && start(p.path) != "" && !strings.HasPrefix(start(p.path), "#!") && !p.showsPages():
		return surely("the app %s shows no web pages, so nothing in it has the origin %s; leave that out (%s)", quote(terms.App), quote(terms.Origin), vouch)
	}
	return nil
}

// doubtOfAgent lets a new name pass, since an agent may be given a mandate before its first step.
func (m *machine) doubtOfAgent(agent string) *doubt {
	nearest := safetext.Nearest(agent, m.agents)
	switch meant := policy.ProgramsMeant(agent); {
	case nearest == agent:
	case len(meant) > 0 || policy.IsPattern(agent):
		return surely("the agent %s is not one agent's name; write it as the audit log shows it, with no folder, and give each a mandate of its own", quote(agent))
	case nearest != "" && (safetext.Slip(agent, nearest) || policy.MatchProgram(agent, nearest)):
		return perhaps("the log has no agent %s; the nearest is %s", quote(agent), quote(nearest))
	}
	return nil
}
