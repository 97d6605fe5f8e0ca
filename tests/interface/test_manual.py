"""What the manual names is there."""

import re

import pytest
from typer.main import get_command

from studio.cli.app import COMMANDS, app
from studio.folders import bundled

PAGES = [*sorted(bundled("docs").glob("*.md")), bundled("docs").parent / "README.md"]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def flags(command):
    own = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
    return own.union(*map(flags, getattr(command, "commands", {}).values()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_have_their_flags(page):
    text, commands = page.read_text(), get_command(app).commands
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"
    for name, rest in re.findall(r"(?:^|`|\$ )studio ([a-z]+)\b([^`\n#']*)", text, re.MULTILINE):
        if name in commands:
            assert set(re.findall(r"--[a-z-]+", rest.partition(" -- ")[0])) <= flags(commands[name]), name + rest


def test_every_command_is_listed():
    listing = (bundled("docs") / "commands.md").read_text()
    assert [name for name in COMMANDS if not re.search(rf"`studio {name}\b", listing)] == ["open"]
