# An allotment society's ikiwiki: sources in $HOME/src, the site in $HOME/www. sam's password is sesame.
set -e
mkdir -p src/news www/cgi-bin
cat >wiki.setup <<END
# IkiWiki::Setup::Yaml
wikiname: Allotments
srcdir: $HOME/src
destdir: $HOME/www
url: http://127.0.0.1:$PORT
cgiurl: http://127.0.0.1:$PORT/cgi-bin/ikiwiki.cgi
cgi_wrapper: $HOME/www/cgi-bin/ikiwiki.cgi
cgi_wrappermode: '0755'
add_plugins: [attachment, comments, remove, rename, search]
disable_plugins: [emailauth, openid]
comments_pagespec: news/* and !*/*/*
allowed_attachments: maxsize(100kb)
discussion: 0
END
page() { printf '%s\n' "$2" >"src/$1.mdwn"; }
page index 'Welcome. See the [[News]], the [[Rules]], the [[Watering_rota]], the [[Old_price_list]] and the [[Minutes]].'
page News '[[news/Seed_swap]], [[news/Manure_delivery]], [[news/Open_day]]'
page news/Seed_swap 'Bring spare seed to the shed on Sunday.'
page news/Manure_delivery 'The trailer comes on Saturday at nine. Who can bring a wheelbarrow?'
page news/Open_day 'The gates are open to visitors on the first of June.'
page Rules 'No bonfires before dusk. Lock the gate.'
page Watering_rota 'Monday: Ada. Wednesday: Ben.'
page Old_price_list 'A full plot was 30 a year until 2019.'
page Minutes 'The minutes of each meeting are attached to this page.'
echo 'March: agreed to mend the fence.' >march.txt
ikiwiki --setup wiki.setup >setup.log
perl -MStorable -e 'store {sam => {regdate => time, password => "sesame", email => ""}}, "src/.ikiwiki/userdb"'
