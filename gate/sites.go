package gate

import (
	"slices"

	"guard/action"
	"guard/confirm"
	"guard/risk"
)

// This file names on the card where an address leads, and notes that the person has allowed that site.

// siteKeeper is a Scene whose desktop remembers the sites that a person has allowed.
type siteKeeper interface{ AllowSite(site string) }

// siteToAllow is the site that an approval of the step makes familiar. Of several, none is.
func (s *step) siteToAllow() (site string, keeper siteKeeper) {
	keeper, keeps := s.scene.(siteKeeper)
	if strangers := risk.Strangers(s.Action, s.target()); keeps && len(strangers) == 1 {
		return strangers[0], keeper
	}
	return "", nil
}

// allowSite follows a step that was sent. A mandate is no person, and allows no site.
func (s *step) allowSite() {
	if s.token == nil {
		return
	}
	if site, keeper := s.siteToAllow(); keeper != nil {
		keeper.AllowSite(site)
	}
}

func (s *step) addDestinations(r *confirm.Request) {
	t := s.target()
	sites := risk.Strangers(s.Action, t)
	var addresses, programs []string
	add := func(list *[]string, name string) {
		if name != "" && !slices.Contains(*list, name) {
			*list = append(*list, name)
		}
	}
	for _, d := range risk.Destinations(s.Action, t) {
		add(&programs, d.Program)
		if d.Program != "" || t.HoldsPasted {
			add(&sites, d.Site)
		}
		// What is pasted may be a password, and a launch shows its own arguments.
		if slices.Contains(sites, d.Site) && !t.HoldsPasted && s.Op != action.Launch {
			add(&addresses, d.Address)
		}
	}
	name(r, "Goes to", sites...)
	name(r, "Address", addresses...)
	name(r, "Fetches", programs...)
	if _, keeper := s.siteToAllow(); keeper != nil {
		r.Details = append(r.Details, "For a day, agents may then open any address at the site that this goes to.")
	}
}
