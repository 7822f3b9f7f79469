# Sets phpLiteAdmin up in $HOME, with a tool library's database. The copy looks for no newer version.
set -e
mkdir www data sessions
sed "s#https://www.phpliteadmin.org/current_version.php#/version.txt#" /usr/share/phpliteadmin/phpliteadmin.php > www/index.php
touch www/version.txt
ln -s /usr/share/javascript www
echo "<?php \$password = 'sesame'; \$directory = '$HOME/data'; \$rowsNum = 15;" > www/phpliteadmin.config.php
sqlite3 data/library.db <<'END'
create table members (id integer primary key, name varchar(40), street varchar(40));
with f(n) as (values ('Alice'), ('Bruno'), ('Carla'), ('Dmitri'), ('Elena'), ('Farid'), ('Greta'), ('Hiro')),
 l(n) as (values ('Adams'), ('Berg'), ('Costa'), ('Diaz'), ('Evans'))
 insert into members (name, street) select f.n || ' ' || l.n, (length(f.n) * 3) || ' Mill Lane' from f, l;
create table tools (id integer primary key, name varchar(40), kind varchar(20), deposit integer);
insert into tools (name, kind, deposit) values ('Drill', 'power', 20), ('Jigsaw', 'power', 20), ('Sander', 'power', 15),
 ('Spade', 'garden', 5), ('Shears', 'garden', 5), ('Ladder', 'house', 10);
create table tools_2019 as select * from tools limit 4;
END
