package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"guard/internal/authority"
	"guard/internal/safetext"
	"guard/internal/store"
	"guard/policy"
)

// reviewPolicy finds the parts of a policy that do not do what they seem to.
func reviewPolicy(ctx context.Context, p policy.Policy, paths store.Paths) (doubts []doubt) {
	for _, flaw := range p.Flaws() {
		doubts = append(doubts, doubt{flaw.Error(), true})
	}
	mentions := p.Mentions()
	if len(mentions) == 0 {
		return doubts
	}
	var restricted []string
	for _, mention := range mentions {
		if !mention.Exact {
			restricted = append(restricted, mention.App)
		}
	}
	m := survey(ctx, paths.Database)
	for _, mention := range mentions {
		var found []doubt
		switch {
		case mention.Mandate != nil:
			found = m.doubtsOfGrant(*mention.Mandate)
		case mention.Exact:
			found = present(m.doubtOfExact(mention.App))
		case mention.Labelled && m.isCommand(mention.App):
			found = present(surely("the app %s has no windows, and a command has no label; leave the label out, or use a class (%s)", quote(mention.App), vouch))
		default:
			found = present(m.doubtOfRestriction(mention.App, restricted))
		}
		for _, d := range found {
			doubts = append(doubts, doubt{fmt.Sprintf("line %d: %s", mention.Line, d.Text), d.Sure})
		}
	}
	return doubts
}

// reviewSystem is Review for the machine's policy, whose lines are not the user's file's.
func reviewSystem(ctx context.Context, paths store.Paths) []doubt {
	p, _ := policy.Load(authority.SystemPolicy) // one that cannot be read stops guard, and says why
	doubts := reviewPolicy(ctx, p, paths)
	for i := range doubts {
		doubts[i].Text = authority.SystemPolicy + ": " + doubts[i].Text
	}
	return doubts
}

// reviewGrant is Review for a Checked mandate that is about to be granted.
func reviewGrant(ctx context.Context, terms policy.Mandate, paths store.Paths) []doubt {
	if flaw := terms.Flaw(); flaw != nil {
		return []doubt{{flaw.Error(), true}}
	}
	return survey(ctx, paths.Database).doubtsOfGrant(terms)
}

func (m *machine) doubtsOfGrant(terms policy.Mandate) []doubt {
	if terms.Command != "" {
		return present(m.doubtOfAgent(terms.Agent))
	}
	return present(m.doubtOfMandate(terms), m.doubtOfAgent(terms.Agent))
}

func present(doubts ...*doubt) (found []doubt) {
	for _, doubt := range doubts {
		if doubt != nil {
			found = append(found, *doubt)
		}
	}
	return found
}

// unreadFiles finds files that may have been meant as the policy. Once there is one,
// backups of it and files outside guard's own folders are taken to be deliberate.
func unreadFiles(paths store.Paths) (doubts []doubt) {
	inUse, err := os.Stat(paths.Policy)
	system, _ := os.Stat(authority.SystemPolicy)
	missing := err != nil
	folders := []string{filepath.Dir(paths.Policy), paths.StateDir}
	var outside []string
	if missing {
		outside = []string{filepath.Dir(folders[0]), xdg.ConfigHome, xdg.DataHome, xdg.StateHome, xdg.Home, filepath.Join(xdg.Home, ".config"), "/etc"}
	}
	for _, parent := range slices.Concat(folders, outside) {
		for _, name := range namesIn(parent) {
			if safetext.Slip(strings.ToLower(strings.TrimPrefix(name, ".")), "guard") || slices.Contains(folders[:2], parent) && resembles(name, "policy", "policies", "config", "conf") {
				folders = append(folders, filepath.Join(parent, name))
			}
		}
	}
	var files []string
	for _, folder := range folders {
		for _, name := range namesIn(folder) {
			if passesForPolicy(name, missing) {
				files = append(files, filepath.Join(folder, name))
			}
		}
	}
	for _, folder := range outside {
		for _, name := range []string{"policy.toml", "guard.toml", ".guard.toml", "guard-policy.toml"} {
			files = append(files, filepath.Join(folder, name))
		}
	}
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && !os.SameFile(info, inUse) && !os.SameFile(info, system) {
			doubts = append(doubts, doubt{Text: fmt.Sprintf("%s is not read: the policy is %s; if it was meant as that, move it there", file, paths.Policy)})
		}
	}
	return doubts
}

func passesForPolicy(name string, missing bool) bool {
	extension := strings.ToLower(filepath.Ext(name))
	if resembles(name, "policy", "policies") {
		return missing || !isBackup(name)
	}
	isSettings := slices.Contains([]string{".toml", ".yaml", ".yml", ".conf", ".ini"}, extension)
	return isSettings && resembles(name, "guard", "config", "rules", "settings") || missing && extension == ".toml"
}

// resembles reports whether a name begins with one of the words, or a slip for it.
func resembles(name string, words ...string) bool {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	return len(parts) > 0 && slices.ContainsFunc(words, func(word string) bool { return safetext.Slip(parts[0], word) || parts[0] == word+"toml" })
}

func isBackup(name string) bool {
	return strings.HasSuffix(name, "~") || slices.Contains([]string{".bak", ".old", ".orig", ".swp", ".tmp"}, filepath.Ext(name))
}
