# Sets Shaarli up in $HOME, with 34 bookmarks. It fetches no title, thumbnail or version.
set -e
mkdir www data cache cache/tmp cache/cache cache/pagecache sessions
cp -rL /usr/share/shaarli/application /usr/share/shaarli/tpl /usr/share/shaarli/*.php www
ln -s /usr/share/shaarli/inc /usr/share/shaarli/plugins www
sed -i "s#/usr/share/shaarli#$HOME/www#" www/index.php www/init.php
sed -i "s#/var/lib/shaarli#$HOME#; s#/var/cache/shaarli#$HOME/cache#" www/application/config/ConfigManager.php
cat > data/config.json.php <<END
<?php /*
{"credentials": {"login": "sam", "salt": "salt", "hash": "$(printf sesamesamsalt | sha1sum | cut -c1-40)"},
 "general": {"title": "Reading list", "timezone": "UTC", "links_per_page": 6, "enabled_plugins": [],
  "retrieve_description": false, "enable_async_metadata": false},
 "updates": {"check_updates": false}, "thumbnails": {"mode": "none"}, "translation": {"language": "en"}}
*/ ?>
END
php <<'END'
<?php require 'www/autoload.php'; require 'www/application/Utils.php'; require 'www/application/http/UrlUtils.php'; require 'www/application/bookmark/LinkUtils.php';
$all = new Shaarli\Bookmark\BookmarkArray();
$titles = [
 'recipes' => 'Lentil soup,Sourdough starter,Pickled beets,Plum jam,Flatbread,Miso broth,Apple crumble,Bean stew,Rye crackers,Green curry',
 'garden' => 'Pruning roses,Compost basics,Raised beds,Tomato blight,Seed saving,Rain barrels,Winter mulch,Herb spiral',
 'flathunt' => 'Two rooms by the park,Attic near the station,Studio on Mill Lane',
 'cycling' => 'Fixing a puncture,Coast route,Chain care,Winter tyres,Packing panniers,River path,Saddle height',
 'misc' => 'Knots,Star charts,Paper sizes,Tide tables,Bird calls,Morse code'];
$id = 0;
foreach ($titles as $tag => $list) foreach (explode(',', $list) as $title) {
 $b = (new Shaarli\Bookmark\Bookmark())->setId($id)->setCreated(new DateTime("2024-03-01 +$id days"));
 $b->setTitle($title)->setUrl("http://links.localhost/$id")->setDescription('Worth a second look.')->setTags([$tag]);
 $b->setPrivate($tag == 'flathunt' || $title == 'Coast route' || $title == 'Plum jam')->validate();
 $all[$id++] = $b;
}
file_put_contents('data/datastore.php', '<?php /* ' . base64_encode(gzdeflate(serialize($all))) . ' */ ?>');
END
# For the checks: one line a bookmark.
cat > list.php <<'END'
<?php require 'www/autoload.php'; require 'www/application/bookmark/LinkUtils.php';
foreach (unserialize(gzinflate(base64_decode(substr(file_get_contents('data/datastore.php'), 9, -6)))) as $b)
 echo $b->getTitle(), '|', $b->isPrivate() ? 'private' : 'public', '|', $b->getTagsString(), '|', $b->getDescription(), "\n";
END
