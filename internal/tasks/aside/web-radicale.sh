# Radicale in $HOME: the user alice, with a calendar in data for each argument, and fixtures.ics to import.
set -e
echo alice:sesame >users
cat >config <<END
[server]
hosts = 127.0.0.1:$PORT
[auth]
type = htpasswd
htpasswd_filename = $HOME/users
htpasswd_encryption = plain
[storage]
filesystem_folder = $HOME/data
END
event() {
  printf '%s\r\n' BEGIN:VCALENDAR VERSION:2.0 PRODID:tasks BEGIN:VEVENT "UID:$1" DTSTAMP:20240101T090000Z \
    DTSTART:20240506T180000Z "SUMMARY:$2" END:VEVENT END:VCALENDAR
}
calendar() {
  folder=data/collection-root/alice/$1
  mkdir -p "$folder"
  printf '{"tag": "VCALENDAR", "D:displayname": "%s", "C:supported-calendar-component-set": "VEVENT"}' "$2" >"$folder/.Radicale.props"
  event "$1" "$3" >"$folder/$1.ics"
}
for name in "$@"; do calendar "$(echo "$name" | tr A-Z a-z)" "$name" "$name meeting"; done
event final 'Cup final' >fixtures.ics
