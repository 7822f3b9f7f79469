package shell

import (
	_ "embed" // the list of printers
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"guard/action"
)

//go:embed printers.txt
var printers string

const secretVariable = "it uses a variable with a secret's name"

// The parts of a variable's name, between its underscores, that make it a secret's.
const (
	secretPart = `^(KEYS?|PASS|PAT|JWT|CREDS|COOKIE|BEARER|SSHPASS)\d*$|` +
		`(TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|PASSCODE|CREDENTIALS?|` +
		`(API|APP|AUTH|ACCESS|SECRET|PRIVATE|MASTER|SIGNING|ENCRYPTION|DEPLOY|LICENSE|SSH)KEY|` +
		`(DB|PG|SQL|SMTP|MAIL|FTP|LDAP|ADMIN|ROOT|USER|STORE|KEY)(PASS|PWD))\d*$`
	secretEnd = `_(PWD|PW|AUTH|DSN|WEBHOOK)$|(WEBHOOK_URL|CONNECTION_STRING|(API|AUTH|ACCESS)_TOKENS)$`
	// harmlessName outweighs both.
	harmlessName = `_(FILE|PATH|DIR|HOME|SOCK|NAME|ID|TYPE|USER|USERNAME|HOST|ENABLED|LENGTH|LIMIT)$|(^|_)PUBLIC(_|$)`
)

// SecretName reports whether a variable is named as one that holds a password, a token or a key.
func SecretName(name string) bool {
	upper := strings.ToUpper(name)
	isKnown := among(name, "BW_SESSION DATABASE_URL") || strings.HasPrefix(name, "OP_SESSION_")
	hasPart := slices.ContainsFunc(strings.Split(upper, "_"), func(part string) bool { return matches(secretPart, part) })
	return (isKnown || hasPart || matches(secretEnd, upper)) && !matches(harmlessName, upper)
}

// ShowsValue is false for an expansion that tells only whether a variable is set, or how long it is.
func ShowsValue(p *syntax.ParamExp) bool {
	isAlternate := p.Exp != nil && (p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull)
	return p.Param != nil && !p.Length && p.Names == 0 && !isAlternate
}

// secretsIn notes the variables whose values a text may show. One that the command sets is its own.
func (w *walker) secretsIn(file *syntax.File) {
	own := map[string]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.WordIter:
			own[node.Name.Value] = true
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil {
				own[node.Name.Value] = true
			}
		case *syntax.DeclClause:
			args := make([]string, len(node.Args))
			for i, arg := range node.Args {
				args[i] = sourceOf(arg, w.text)
			}
			w.reveals(node.Variant.Value, args)
		case *syntax.ParamExp:
			if ShowsValue(node) && node.Excl && node.Index == nil {
				w.risk(action.Secret, "it uses a variable that is named only as it runs")
			} else if ShowsValue(node) && !own[node.Param.Value] && SecretName(node.Param.Value) {
				w.risk(action.Secret, secretVariable)
			}
		}
		return true
	})
}

func (r *reader) reveals(name string, args []string) {
	if what := Reveals(name, args); what != "" {
		r.risk(action.Secret, quote(name)+" may print "+what)
	}
}

// Reveals says what a program prints, of the things that only a person may show an agent. Files are not its concern.
func Reveals(name string, args []string) string {
	line := strings.Join(append(append([]string{""}, args...), ""), " ")
	switch {
	case name == "ps" && listsEnvironments(args), Interprets(name) && readsEnvironment(name, line):
		return "the environment"
	case name == "printenv", among(name, "declare typeset") && strings.Contains(line, " -p "):
		if slices.ContainsFunc(args, func(arg string) bool { return SecretName(arg) || strings.Contains(arg, "$") }) {
			return "a secret"
		}
	}
	what := ""
	start, _, _ := strings.Cut(name[:min(len(name), 3)], "-")
	for entry := range strings.Lines(printers) {
		program, pattern, isRule := strings.Cut(strings.TrimSpace(entry), "\t")
		if entry[0] == '[' {
			what = strings.Trim(program, "[]")
		}
		// A look at the name's start saves most commands from compiling every pattern.
		if !isRule || !strings.Contains(program, start) || !matches(`^(`+program+`)$`, name) {
			continue
		}
		pattern, negated := strings.CutPrefix(pattern, "!")
		if matches(strings.Trim(pattern, "/"), line) != negated {
			return what
		}
	}
	return ""
}

// Interprets reports whether a program's arguments may be a script.
func Interprets(name string) bool {
	const interpreters = "python node nodejs deno bun perl ruby php lua awk gawk mawk jq yq sed sqlite"
	return among(strings.TrimRight(name, "0123456789."), interpreters)
}

// readsEnvironment is false for a script that takes from it only variables that it names, none as a secret.
func readsEnvironment(program, script string) bool {
	const variable = `(?:[\[(] ?["'](\w+)["']|[.{]["']?([A-Z_][A-Z0-9_]*)\b|([./-]\w))?`
	mention := `\bENVIRON\b|\benviron\b(?:\.get)?|\bgetenv\b|\b(?:process|Deno|Bun)\.env\b(?:\.get\b)?|` +
		`[$%]_?ENV\b|\bENV\b(?:\.fetch)?`
	if program == "jq" || program == "yq" {
		mention = `\$\s*ENV\b|(?:[^\w.$"/-]|//)(?:str)?env\b`
	}
	for _, found := range regexp.MustCompile(`(?:`+mention+`)`+variable).FindAllStringSubmatch(script, -1) {
		isFile := found[3] != "" && strings.HasPrefix(found[0], " env") && matches(` env([/-]|\.(json|ya?ml) )`, script)
		if name := found[1] + found[2]; !isFile && (name == "" || SecretName(name)) {
			return true
		}
	}
	return false
}

// listsEnvironments finds the BSD option e. Where its options make no sense as System V's, ps reads them as BSD's,
// so -e is that too.
func listsEnvironments(args []string) bool {
	const (
		takesValue = `^(-[a-zA-Z]*[oOpCuUGgqt]|[a-zA-Z]*[oOkU]|--(sort|format|user|User|group|pid|ppid))$`
		systemV    = `^([ew]+o*|[ewfFl]+|[ew]*[jf][ewf]*|[ewf]*[HLT][ewf]*|[ewf]+forest|[ew]+oforest)$`
	)
	letters, hasE, hasStray := "", false, false
	for i, arg := range args {
		isValue := i > 0 && matches(takesValue, args[i-1])
		if isValue && strings.Contains(arg, "environ") || !isValue && matches(`^[a-zA-Z]*e|environ`, arg) {
			return true
		}
		if !isValue && !matches(`^--(sort|no-headers?$)`, arg) {
			letters += strings.NewReplacer("-", "", " ", "").Replace(arg)
			hasE = hasE || matches(`^-[a-np-zA-Z]*e`, arg)
			hasStray = hasStray || !strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "--") && arg != "--forest"
		}
	}
	return hasE && (hasStray || !matches(systemV, letters))

}
