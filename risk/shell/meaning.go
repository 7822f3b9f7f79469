package shell

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// meaning writes out a syntax tree without its positions, comments and quotes.
func meaning(file *syntax.File, source string) string {
	var out strings.Builder
	visit := func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			out.WriteString(")")
			return true
		case *syntax.Comment:
			return false
		case *syntax.Word:
			fmt.Fprintf(&out, "%q", readWord(node, source).meaning)
			// Two dialects may agree on a word's extent and not on its parts.
			for part := range syntax.Preorder(node) {
				if kind := expansionKind(part); kind != "" {
					out.WriteString(kind)
				}
			}
			return false
		}
		fmt.Fprintf(&out, "%T%s(", node, distinction(node, source))
		return true
	}
	syntax.Walk(file, visit)
	return out.String()
}

func expansionKind(node syntax.Node) string {
	switch node.(type) {
	case *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		return ""
	default:
		return fmt.Sprintf("%T", node)
	}
}

// distinction is what a node says beyond its type and its children.
func distinction(node syntax.Node, source string) string {
	switch node := node.(type) {
	case *syntax.Lit:
		return fmt.Sprintf("%q", node.Value)
	case *syntax.Stmt:
		return fmt.Sprint(node.Negated, node.Background)
	case *syntax.BinaryCmd:
		return node.Op.String()
	case *syntax.Assign:
		return fmt.Sprint(node.Append, node.Naked)
	case *syntax.DeclClause:
		return node.Variant.Value
	case *syntax.IfClause:
		return fmt.Sprint(len(node.Cond))
	case *syntax.WhileClause:
		return fmt.Sprint(len(node.Cond), node.Until)
	case *syntax.ForClause:
		return fmt.Sprint(node.Select)
	case *syntax.WordIter:
		return fmt.Sprint(node.InPos.IsValid())
	case *syntax.CaseItem:
		return node.Op.String()
	case *syntax.TimeClause:
		return fmt.Sprint(node.PosixFormat)
	case *syntax.Redirect:
		if node.Hdoc == nil {
			return node.Op.String()
		}
		// Quotes round the delimiter change what the document says, and the parser misses some.
		return fmt.Sprintf("%s%t%q", node.Op, strings.ContainsAny(sourceOf(node.Word, source), `'"\`), sourceOf(node.Hdoc, source))
	default:
		return ""
	}
}
