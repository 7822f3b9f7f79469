# Makes a Fossil repository in $HOME, with a few check-ins, tickets, wiki pages and users.
set -e
export USER=sam
fossil init -A sam --project-name Tidepool repo.fossil
fossil user password sam sesame -R repo.fossil
for name in bruno carla; do
 fossil user new $name $name@example.test $name-sesame -R repo.fossil
 fossil user capabilities $name u -R repo.fossil
done
mkdir work; cd work; fossil open ../repo.fossil
echo 'Tidepool prints tide tables.' > README.txt; fossil add README.txt; fossil commit -m 'Describe the project'
echo 'height = metres' > units.conf; fossil add units.conf; fossil commit -m 'Choose the units'
echo 'clock = local' >> units.conf; fossil commit -m 'Follow summer time'
ticket() { fossil ticket add title "$1" icomment "$2" type Code_Defect status Open severity Minor priority Low resolution Open; }
ticket 'Heights are rounded too much' 'One decimal is not enough.'
ticket 'Times are an hour out in summer' 'High water is shown an hour early from April.'
ticket 'The moon is upside down' 'Only south of the equator.'
echo 'Tidepool prints tide tables for small harbours.' | fossil wiki create Tidepool
echo 'Bruno has sent three good patches, and may now commit.' | fossil wiki create 'Meeting notes'
fossil sql "replace into config (name, value, mtime) values ('search-tkt', 1, now()), ('search-wiki', 1, now())"
