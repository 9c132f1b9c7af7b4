"""Keeping a book in git, as an author would."""

import os
import subprocess

_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(book, *words):
    settings = ["-c", "user.name=author", "-c", "user.email=author@example.invalid", "-c", "core.autocrlf=false"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | _ALONE
    command = ["git", "-C", str(book.root), *settings, *words]
    return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout.strip()


def commit(book):
    """Return the commit's id."""
    git(book, "init")
    git(book, "add", "--all")
    git(book, "commit", "--allow-empty", "--message", "So far")
    return git(book, "rev-parse", "HEAD")
