package desktop

import (
	"regexp"
	"strings"
	"unicode"
)

// This file tells the signs that only lay a value out, which a masked field may drop, from those that are part of it.

var (
	numberBefore = regexp.MustCompile(`[+(]*\d[\d.,/()' -]*$`)
	numberAfter  = regexp.MustCompile(`^(\d+[.,/-])*\d+`)
	// A % in these stands for the point or comma in question.
	inThousands = regexp.MustCompile(`(^|[^\d.,])[1-9]\d{0,2}([.,]\d{3})*%\d{3}($|[.,])`)
	// No amount has a country code, an area code, or a hyphen after its point.
	inPhoneNumber = regexp.MustCompile(`^\+\d{1,3}[ -].*%\d{3}|\d\).*%\d{3}|^\d{3}-\d{3}%\d{4}|%\d{3}-\d{4}`)
	phoneField    = regexp.MustCompile(`(?i)phone|\btel\b|tel[eé]f[oó]n|\bmobile\b|\bfax\b`)
)

// maskRole is what it means that a field did not take a sign.
type maskRole int

const (
	partOfValue maskRole = iota
	layout
	// layoutIfRestored is the point of 1.250, which only a field that puts it back shows to be no decimal point.
	layoutIfRestored
)

// roleOf judges a sign by the text on either side of it, and the field's name.
func roleOf(before string, sign rune, after, fieldName string) maskRole {
	endsIn := func(text string, is func(rune) bool) bool { return strings.TrimRightFunc(text, is) != text }
	afterDigit := endsIn(before, unicode.IsDigit)
	beforeDigit := strings.TrimLeftFunc(after, unicode.IsDigit) != after
	var idle bool
	switch sign {
	case '.', ',':
		if afterDigit && beforeDigit {
			return roleInNumber(numberBefore.FindString(before), string(sign), numberAfter.FindString(after), fieldName)
		}
	case '-', '/':
		// Anywhere else a hyphen may be a minus sign.
		idle = endsIn(before, essential) || strings.HasSuffix(before, ")") ||
			endsIn(strings.TrimRight(before, " )"), unicode.IsDigit) && strings.HasPrefix(after, " ")
	case '+':
		idle = strings.Trim(before, " (") == ""
	case ':', '\'', '’':
		idle = afterDigit && beforeDigit
	default:
		isCurrency := unicode.Is(unicode.Sc, sign) && (afterDigit || beforeDigit && before == "")
		idle = unicode.IsSpace(sign) || sign == '(' || sign == ')' || isCurrency
	}
	if idle {
		return layout
	}
	return partOfValue
}

// roleInNumber judges a point or comma between digits. A number has one decimal sign at most, after all the others.
func roleInNumber(before, sign, after, fieldName string) maskRole {
	number := before + "%" + after
	// With a space in between they may be two amounts.
	ownDigits := before[strings.LastIndexAny(before, " -/")+1:]
	thousands := inThousands.MatchString(number)
	switch {
	case strings.Contains(after, sign) && !strings.ContainsAny(after, "-/"),
		strings.Contains(ownDigits, sign) && (thousands || sign == "."):
		return layout
	case inPhoneNumber.MatchString(number), phoneField.MatchString(fieldName) && len(after) >= 3:
		return layout
	case !thousands, strings.ContainsAny(ownDigits, ".,"):
		return partOfValue
	case sign == "," || strings.Contains(after, ","):
		return layout
	default:
		return layoutIfRestored
	}
}
