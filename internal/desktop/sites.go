package desktop

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/action"
	"guard/internal/proc"
	"guard/risk"
)

// This file keeps the record of the sites that the person has opened or allowed.
//
// A page can go anywhere by itself, at any time after a step has led to it, and a step in any program may open one.
// So only a browser that started while no agent was at work counts, and only until the next input on its display.

const (
	familiarLifetime, visitedLifetime = 24 * time.Hour, 30 * 24 * time.Hour
	// startingTime is how long a step may take to start a browser.
	startingTime = 30 * time.Second
)

// sites is the folder that has the record, which all displays share.
type sites string

func (d *Desktop) sites() sites { return sites(filepath.Dir(d.state)) }

func (s sites) familiar() Known { return Known(filepath.Join(string(s), "familiar.sites")) }

// visited has the other sites that agents have been to, which a browser may bring back when it next starts.
func (s sites) visited() Known { return Known(filepath.Join(string(s), "visited.sites")) }

func siteSum(address string) Sum { return sha256.Sum256([]byte(risk.SiteOf(address))) }

func noteSite(record Known, address string, lifetime time.Duration) {
	const mostSites = 500
	if risk.SiteOf(address) != "" {
		record.note("site", mostSites, siteSum(address), lifetime)
	}
}

// NoteOpened records that the person has opened the site of an address. If that fails, guard only asks about the site.
func NoteOpened(stateDir, address string) {
	noteSite(sites(stateDir).familiar(), address, familiarLifetime)
}

// familiarAmong gives those of a step's sites that the person has opened or allowed.
func (s sites) familiarAmong(a action.Action, t action.Target) (familiar []string) {
	for _, site := range risk.Strangers(a, t) {
		if s.familiar().Holds(siteSum("//" + site)) {
			familiar = append(familiar, "//"+site)
		}
	}
	return familiar
}

// LeadsAstray reports whether a page's going to an address may carry data to a site that the person has neither opened nor allowed.
func (d *Desktop) LeadsAstray(origin, address string, allowed []string) bool {
	follow := action.Action{Op: action.Click}
	t := action.Target{Control: action.Control{Role: "link", Address: address}, Origin: origin}
	t.Familiar = append(d.sites().familiarAmong(follow, t), allowed...)
	return len(risk.Strangers(follow, t)) > 0
}

// noteVisits goes before a step's input.
func (s sites) noteVisits(a action.Action, t action.Target) {
	addresses := []string{t.Origin}
	for _, d := range risk.Destinations(a, t) {
		addresses = append(addresses, "//"+d.Site)
	}
	for _, address := range slices.Compact(addresses) {
		if sum := siteSum(address); risk.SiteOf(address) != "" && !s.familiar().Holds(sum) && !s.visited().Holds(sum) {
			noteSite(s.visited(), address, visitedLifetime)
		}
	}
}

// AllowSite records that the person has let an address carry data to a site.
func (s *scene) AllowSite(site string) { NoteOpened(string(s.desktop.sites()), "//"+site) }

// AllowSite is the same for a launch.
func (s *launchScene) AllowSite(site string) { NoteOpened(string(s.desktop.sites()), "//"+site) }

// noteLaunch keeps a browser that a launch starts from passing for the person's.
func (d *Desktop) noteLaunch() error {
	if err := os.WriteFile(d.state+".launched", []byte("\n"), 0o600); err != nil {
		return fmt.Errorf("cannot note the launch for the next step: %w", err)
	}
	return nil
}

// noteOpenedSites goes before a step, and finds the browsers that have started since the last.
func (d *Desktop) noteOpenedSites(ctx context.Context) {
	idle := d.SinceInput()
	if launch, err := os.Stat(d.state + ".launched"); err == nil {
		idle = min(idle, time.Since(launch.ModTime()))
	}
	if idle <= startingTime {
		return
	}
	windows, _ := d.display.Clients() // what is not seen is not the person's
	for _, w := range windows {
		if age, ok := proc.Age(w.PID); !ok || age > idle-startingTime || !risk.Browser.Has(ProgramName(w.PID)) {
			continue
		}
		// Its page may not have loaded yet. Chromium rewrites its command line as one word.
		opened := filter(strings.Fields(strings.Join(proc.Arguments(w.PID), " ")), func(word string) bool {
			return strings.HasPrefix(word, "http://") || strings.HasPrefix(word, "https://")
		})
		if tree, err := d.controlTree(ctx); err == nil {
			isNew := func(address string) bool { return !d.sites().visited().Holds(siteSum(address)) }
			opened = append(opened, filter(tree.Addresses(ctx, Query{Window: w}), isNew)...)
		}
		for _, address := range distinct(opened) {
			NoteOpened(string(d.sites()), address)
		}
	}
}
