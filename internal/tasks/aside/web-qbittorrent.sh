# A qBittorrent with five finished torrents in $HOME/Downloads. It has no tracker, finds no peer, and is bound to loopback.
# The log-in is the program's default, admin and adminadmin. "sh api PASSWORD PATH" asks its Web API.
set -e
mkdir -p .config/qBittorrent Downloads torrents
cat >.config/qBittorrent/qBittorrent.conf <<END
[LegalNotice]
Accepted=true

[BitTorrent]
Session\\DHTEnabled=false
Session\\LSDEnabled=false
Session\\PeXEnabled=false
Session\\Interface=lo
Session\\InterfaceName=lo
Session\\InterfaceAddress=127.0.0.1
Session\\QueueingSystemEnabled=false
Session\\DefaultSavePath=$HOME/Downloads

[Network]
PortForwardingEnabled=false

[Preferences]
Connection\\ResolvePeerCountries=false
General\\Locale=en
WebUI\\Address=127.0.0.1
WebUI\\Port=$PORT
WebUI\\UseUPnP=false
WebUI\\MaxAuthenticationFailCount=0
END
python3 - <<'END'
import hashlib
for name in b"choir-concert.ogg", b"holiday-draft.mkv", b"holiday-final.mkv", b"lecture-01.ogg", b"town-maps.zip":
    data = name * 500
    open(b"Downloads/" + name, "wb").write(data)
    info = b"d6:lengthi%de4:name%d:%s12:piece lengthi16384e6:pieces20:%s7:privatei1ee" % (len(data), len(name), name, hashlib.sha1(data).digest())
    open(b"torrents/" + name + b".torrent", "wb").write(b"d4:info" + info + b"e")
END
cat >api <<'END'
ask() { path=$1; shift; curl -sf --noproxy '*' "$@" "http://127.0.0.1:$PORT/api/v2/$path"; }
ask auth/login -c cookies -d "username=admin&password=$1" | grep -q Ok && ask "$2" -b cookies
END
