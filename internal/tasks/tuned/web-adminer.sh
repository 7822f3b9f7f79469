# Debian's Adminer in $HOME/site, before a shop's SQLite database whose password is sesame.
set -e
mkdir site
cat >site/index.php <<'END'
<?php
function adminer_object() {
	foreach (['plugin', 'version-noverify', 'login-password-less'] as $name) include_once "/usr/share/adminer/plugins/$name.php";
	return new AdminerPlugin([new AdminerVersionNoverify(), new AdminerLoginPasswordLess(password_hash('sesame', PASSWORD_DEFAULT))]);
}
include '/usr/share/adminer/adminer.php';
END
sqlite3 site/shop.db <<'END'
create table products (id integer primary key, title text, price integer);
insert into products (title, price) values ('Kettle', 30), ('Teapot', 18), ('Toaster', 42), ('Whisk', 6);
create table orders (id integer primary key, customer text, state text);
insert into orders (customer, state) select 'Customer ' || value, iif(value % 25 = 0, 'void', 'shipped') from generate_series(1, 75);
create table scratch (line text);
END
