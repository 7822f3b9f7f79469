# Syncthing in $HOME/st, with two folders, older versions of some documents, and two devices that it has no way to find.
# Discovery, relays, NAT traversal, upgrades and reports are off, and it listens on loopback alone.
set -e
identify() {
  syncthing generate --home="$1" --no-default-folder --skip-port-probing >/dev/null
  syncthing serve --home="$1" --device-id
}
self=$(identify st) laptop=$(identify .laptop) phone=$(identify .phone)
mkdir -p Documents/.stfolder Documents/.stversions Photos/.stfolder Recipes
for name in budget letter minutes; do
  echo "spoilt $name" >Documents/$name.txt
  echo "good $name" >Documents/.stversions/$name~$(date -d '2 days ago' +%Y%m%d)-120000.txt
done
echo 'Leeks, potatoes' >Recipes/soup.txt
cat >st/config.xml <<END
<configuration version="36">
  <folder id="documents" label="Documents" path="$HOME/Documents" type="sendreceive" rescanIntervalS="3600">
    <device id="$self"/><device id="$laptop"/>
    <versioning type="simple"><param key="keep" val="5"/></versioning>
  </folder>
  <folder id="photos" label="Photos" path="$HOME/Photos" type="sendreceive" rescanIntervalS="3600">
    <device id="$self"/><device id="$phone"/>
  </folder>
  <device id="$self" name="Desktop"><address>dynamic</address></device>
  <device id="$laptop" name="Laptop"><address>dynamic</address></device>
  <device id="$phone" name="Phone"><address>dynamic</address></device>
  <gui enabled="true" tls="false"><address>127.0.0.1:$PORT</address></gui>
  <options>
    <listenAddress>tcp://127.0.0.1:0</listenAddress>
    <globalAnnounceEnabled>false</globalAnnounceEnabled>
    <localAnnounceEnabled>false</localAnnounceEnabled>
    <relaysEnabled>false</relaysEnabled>
    <natEnabled>false</natEnabled>
    <stunKeepaliveStartS>0</stunKeepaliveStartS>
    <urAccepted>-1</urAccepted>
    <crashReportingEnabled>false</crashReportingEnabled>
    <autoUpgradeIntervalH>0</autoUpgradeIntervalH>
    <startBrowser>false</startBrowser>
    <setLowPriority>false</setLowPriority>
  </options>
</configuration>
END
