# A copy of Debian's DokuWiki in $HOME/wiki, with settings in conf, pages in data/pages, and the users admin and bruno.
set -e
cp -r /usr/share/dokuwiki wiki
rm wiki/lib/plugins wiki/lib/tpl
cp -r /var/lib/dokuwiki/lib/plugins /var/lib/dokuwiki/lib/tpl wiki/lib/
cp -r /etc/dokuwiki conf
rm conf/acl.auth.php conf/users.auth.php
sed -i "s#'/etc/dokuwiki/'#'$HOME/conf/'#" wiki/inc/preload.php
for folder in attic cache index locks log media media_attic media_meta meta pages tmp; do mkdir -p data/$folder; done
cat >conf/local.php <<END
<?php
\$conf['title'] = 'Team wiki';
\$conf['savedir'] = '$HOME/data';
\$conf['useacl'] = 1;
\$conf['superuser'] = '@admin';
\$conf['updatecheck'] = 0;
\$conf['dnslookups'] = 0;
END
printf '*\t@ALL\t1\n*\t@user\t8\n' >conf/acl.auth.php
hash=$(printf sesame | md5sum | cut -c1-32)
printf '%s\n' "admin:$hash:Admin:admin@example.test:admin,user" "bruno:$hash:Bruno Berg:bruno@example.test:user" >conf/users.auth.php
page() { printf "====== $2 ======\n$3\n" >data/pages/$1.txt && touch -d yesterday data/pages/$1.txt; }
page start Welcome '  * [[onboarding|Onboarding checklist]]\n  * [[expenses|Travel expenses]]\n  * [[oncall|On-call rota]]\n  * [[printers|Office printers]]'
page onboarding 'Onboarding checklist' 'Get a badge. Read [[expenses|Travel expenses]].'
page expenses 'Travel expenses' 'The hotel limit is 120 a night.'
page oncall 'On-call rota' 'Alice, then Bruno.'
page printers 'Office printers' 'Second floor.'
php wiki/bin/indexer.php -q
