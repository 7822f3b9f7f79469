# A TiddlyWiki in $HOME/wiki, with a few notes.
set -e
"$NPM/tiddlywiki/node_modules/.bin/tiddlywiki" wiki --init server
mkdir wiki/tiddlers
note() { printf 'modified: 20260101120000000\ntags: %s\ntitle: %s\n\n%s\n' "$2" "$1" "$3" >"wiki/tiddlers/$1.tid"; }
note Home '' '[[Lentil soup]], [[Garden plan]], [[Old ideas]]'
note 'Lentil soup' Recipes 'Lentils, carrots, cumin.'
note 'Garden plan' Projects 'Beans by the fence.'
note 'Old ideas' Projects 'A boat.'
printf 'title: $:/DefaultTiddlers\n\nHome' >wiki/tiddlers/default.tid
