"""Real git repositories in the working directory."""

import subprocess

from support.command import write_tree


def git(*arguments):
    identity = "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def repository(folder, files):
    write_tree(folder, files)
    git("init", "-b", "main")
    commit()


def commit():
    git("add", "-A")
    git("commit", "--allow-empty", "-m", "Change")


def move(folder, old, new):
    (folder / new).parent.mkdir(parents=True, exist_ok=True)
    git("mv", old, new)
