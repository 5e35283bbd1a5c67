"""A django-machina forum in one file. `fill` loads known.json into it, and `serve` serves it."""

import json
import os
import sys

import django
from django.conf import settings
from machina import MACHINA_MAIN_STATIC_DIR, MACHINA_MAIN_TEMPLATE_DIR

FOLDER = os.environ["SITE_FOLDER"]
APPS = (
    "forum forum_conversation forum_conversation.forum_attachments forum_conversation.forum_polls forum_feeds "
    "forum_moderation forum_search forum_tracking forum_member forum_permission"
)
settings.configure(
    SECRET_KEY="a test site",
    ALLOWED_HOSTS=["*"],
    ROOT_URLCONF=__name__,
    USE_TZ=True,
    TIME_ZONE="UTC",
    STATIC_URL="/static/",
    STATICFILES_DIRS=[MACHINA_MAIN_STATIC_DIR],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{FOLDER}/forum.db"}},
    INSTALLED_APPS=[
        *(f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions", "messages", "staticfiles")),
        *("mptt", "haystack", "widget_tweaks", "machina"),
        *(f"machina.apps.{app}" for app in APPS.split()),
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "machina.apps.forum_permission.middleware.ForumPermissionMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "DIRS": [MACHINA_MAIN_TEMPLATE_DIR],
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "machina.core.context_processors.metadata",
                ]
            },
        }
    ],
    CACHES={
        name: {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"} for name in ("default", "machina_attachments")
    },
    HAYSTACK_CONNECTIONS={"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}},
    MACHINA_TOPIC_POSTS_NUMBER_PER_PAGE=4,
    MACHINA_FORUM_TOPICS_NUMBER_PER_PAGE=4,
)
django.setup()

from django.contrib.auth.models import User
from django.core.management import call_command
from django.urls import include, path
from machina import urls
from machina.apps.forum.models import Forum
from machina.apps.forum_conversation.models import Post, Topic
from machina.apps.forum_permission.shortcuts import assign_perm

urlpatterns = [path("", include(urls))]


def fill():
    from django.contrib.auth.models import AnonymousUser

    call_command("migrate", verbosity=0)
    boards = [Forum.objects.get_or_create(name=name, type=Forum.FORUM_POST)[0] for name in ("Vegetables", "Tools")]
    if not Topic.objects.exists():
        for permission in ("can_see_forum", "can_read_forum"):
            assign_perm(permission, AnonymousUser())
    with open(f"{FOLDER}/known.json") as known:
        threads = json.load(known)
    for at, thread in enumerate(threads):
        people = [User.objects.get_or_create(username=post["author"])[0] for post in thread["posts"]]
        fields = {"forum": boards[at % 2], "poster": people[0], "type": Topic.TOPIC_POST, "status": 0}
        topic = Topic.objects.get_or_create(subject=thread["title"], defaults=fields)[0]
        for person, post in list(zip(people, thread["posts"]))[topic.posts.count() :]:
            saved = Post.objects.create(topic=topic, poster=person, subject=thread["title"], content=post["text"])
            Post.objects.filter(pk=saved.pk).update(created=post["date"], updated=post["date"])
        topic.update_trackers()


if sys.argv[1] == "fill":
    fill()
else:
    call_command("runserver", os.environ["SITE_URL"].removeprefix("http://"), "--noreload", "--skip-checks")
