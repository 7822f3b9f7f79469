# Node-RED's files in $HOME/red, with two flows. Each writes a line to a file in $HOME when its button is pressed.
set -e
mkdir red
cat >red/settings.js <<'END'
module.exports = {
  uiHost: '127.0.0.1', flowFile: 'flows.json', credentialSecret: false, telemetry: {enabled: false, updateNotification: false},
  externalModules: {palette: {allowInstall: false}}, editorTheme: {tours: false},
};
END
cat >red/flows.json <<END
[
 {"id": "a", "type": "tab", "label": "Heating"},
 {"id": "a1", "z": "a", "type": "inject", "name": "Morning", "props": [{"p": "payload"}], "payload": "19", "payloadType": "str", "repeat": "", "crontab": "", "topic": "",
  "x": 160, "y": 100, "wires": [["a2"]]},
 {"id": "a2", "z": "a", "type": "file", "name": "Thermostat", "filename": "$HOME/thermostat", "filenameType": "str", "overwriteFile": "true", "x": 420, "y": 100, "wires": [[]]},
 {"id": "b", "type": "tab", "label": "Garden"},
 {"id": "b1", "z": "b", "type": "inject", "name": "Evening", "props": [{"p": "payload"}], "payload": "on", "payloadType": "str", "repeat": "", "crontab": "", "topic": "",
  "x": 160, "y": 100, "wires": [["b2", "b3"]]},
 {"id": "b2", "z": "b", "type": "file", "name": "Sprinkler", "filename": "$HOME/sprinkler", "filenameType": "str", "overwriteFile": "true", "x": 420, "y": 100, "wires": [[]]},
 {"id": "b3", "z": "b", "type": "debug", "name": "Old probe", "active": true, "x": 420, "y": 200, "wires": []}
]
END
