# A Django project in $HOME, with an administrator, 120 users and two groups.
set -e
/usr/bin/python3 -m django startproject shop .
/usr/bin/python3 manage.py shell <<'END'
from django.core.management import call_command
call_command("migrate", verbosity=0)
from django.contrib.auth.models import User, Group
User.objects.create_superuser("admin", "admin@example.test", "sesame")
firsts = "alice bruno carla dmitri elena farid greta hiro ines jonas kofi lena".split()
lasts = "adams berg costa diaz evans fox gray holm ito jung".split()
User.objects.bulk_create([
    User(username=f"{f}.{l}", first_name=f.title(), last_name=l.title(), email=f"{f}.{l}@example.test", is_staff=l == "fox", is_active=l != "jung")
    for f in firsts for l in lasts])
Group.objects.bulk_create([Group(name=n) for n in ("Editors", "Support")])
END
